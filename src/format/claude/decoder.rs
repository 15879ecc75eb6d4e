//! Decodes the records of a Claude Code transcript.

use super::content::{self, UserRoleAuthor};
use super::envelope::Envelope;
use super::response::read_response;
use super::{attachment, request};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::{Decoder, Launch};
use crate::json::{Json, Marks};
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, Record};
use crate::model::id::Digest;
use crate::model::removal::{CompactionMarker, Removal};
use crate::model::response::{IdKind, Response};
use crate::model::thread::Thread;

/// The kinds of record that only the client reads.
const BOOKKEEPING: [&str; 16] = [
    "agent-color",
    "agent-name",
    "agent-setting",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "content-replacement",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "tag",
    "task-summary",
    "tools-used",
    "worktree-state",
];

/// A shorter id is a constant or a counter, which every session of a gateway may have.
const LEAST_RANDOM_ID: usize = 16;

pub struct ClaudeDecoder;

impl Decoder for ClaudeDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session, parent, message] =
            record.pick(["type", "sessionId", "parentUuid", "message"]);
        let has_ids = session.exists() || parent.exists();
        match kind.str() {
            Some("summary") => record.get("leafUuid").exists(),
            Some("file-history-snapshot") => true,
            // A message with a `session_id` is from the stream.
            Some("user" | "assistant") => {
                has_ids || (message.is_object() && !record.get("session_id").exists())
            }
            Some(_) => has_ids,
            None => false,
        }
    }

    fn launch(&self, record: Json<'_>) -> Option<Launch> {
        if record.get("entrypoint").text() == "sdk-cli" {
            return Some(Launch::Scripted);
        }
        let text = record.get("message").get("content").text();
        text.contains("<command-name>/clear</command-name>").then_some(Launch::AfterClear)
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let envelope = Envelope::of(record);
        builder.set_session(envelope.session);
        builder.begin_record(envelope.to_record());
        builder.set_cwd(envelope.cwd);
        if envelope.is_sidechain {
            builder.add_log_only(LogOnly::Sidechains, record);
        }
        match envelope.kind {
            "assistant" => decode_assistant(&envelope, builder),
            "user" => decode_user(&envelope, builder),
            "attachment" => attachment::decode(record, builder),
            "system" => decode_system(record, builder),
            "progress" => decode_progress(record, &envelope, builder),
            "api-request" | "api-request-shape" | "api-request-blob" | "api-request-route"
            | "call-started" => request::decode(envelope.kind, record, builder),
            "cost-state" | "summary" | "ai-title" | "custom-title" => {
                decode_title_or_total(record, builder);
            }
            kind if kind.starts_with("file-history-") => {
                builder.add_log_only(LogOnly::Snapshots, record);
            }
            kind if BOOKKEEPING.contains(&kind) => builder.add_log_only(LogOnly::Other, record),
            _ => builder.add_unknown_record(record),
        }
    }

    fn prefilter_words(&self) -> Option<&'static Marks> {
        Some(&["assistant", "agentId", "compact_boundary", "modelUsage"])
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[
            r#""type":"user""#,
            r#""role":"user""#,
            r#""attachment":{"#,
            r#""type":"attachment""#,
            r#""type":"file-history-"#,
            r#""type":"queue-operation""#,
        ]
    }
}

fn decode_assistant(envelope: &Envelope<'_>, builder: &mut EventBuilder) {
    let Some(mut response) = read_logged_response(envelope, builder) else { return };
    builder.set_client_version(envelope.version);
    let subagent_type = if envelope.is_sidechain { envelope.agent_type.text() } else { "" };
    builder.set_stamp(envelope.branch, envelope.version, subagent_type);
    response.id = response.id.or(envelope.request_id.id());
    response.request = envelope.request_ref.id();
    response.charge.logged_cost = envelope.logged_cost.dollars();
    builder.add_response(response);
    content::add_assistant_content(envelope.message, builder);
}

/// The vendor's own API gives each request an id. Without one, the response came by a gateway.
fn read_logged_response(envelope: &Envelope<'_>, builder: &mut EventBuilder) -> Option<Response> {
    let mut response = read_response(envelope.message, builder)?;
    if !envelope.request_id.is_some() {
        let mut salt = None;
        if envelope.message.get("id").text().len() < LEAST_RANDOM_ID {
            salt = Some(Digest::of(envelope.timestamp.text()));
        } else if let IdKind::Reusable { salt: shared } = response.id_kind {
            salt = shared;
        }
        response.id_kind = IdKind::Reusable { salt };
    }
    Some(response)
}

fn decode_user(envelope: &Envelope<'_>, builder: &mut EventBuilder) {
    let author = if envelope.is_summary {
        UserRoleAuthor::Compaction
    } else if envelope.is_meta {
        envelope.loading_call.id().map_or(UserRoleAuthor::Host, UserRoleAuthor::HostForCall)
    } else {
        UserRoleAuthor::Person
    };
    content::add_user_content(envelope.message, author, envelope.tool_metadata, builder);
    builder.add_log_only(LogOnly::ToolMetadata, envelope.tool_metadata);
}

fn decode_system(record: Json<'_>, builder: &mut EventBuilder) {
    let subtype = record.get("subtype").text();
    match subtype {
        "compact_boundary" => {
            let marker = compaction_marker(record.get("compactMetadata"));
            builder.add_removal(Removal::Compaction(marker));
        }
        "microcompact_boundary" if builder.wants_content() => {
            let calls = record.get("microcompactMetadata").get("compactedToolIds");
            builder.add_removal(Removal::Results(ids_in(calls)));
        }
        _ => {}
    }
    let kind = if subtype == "stop_hook_summary" { LogOnly::Hooks } else { LogOnly::Other };
    builder.add_log_only(kind, record);
}

fn compaction_marker(metadata: Json<'_>) -> CompactionMarker {
    let mut marker = CompactionMarker {
        trigger: metadata.get("trigger").nonempty().map(Into::into),
        before: metadata.get("preTokens").tokens(),
        after: metadata.get("postTokens").tokens(),
        preserved: ids_in(metadata.get("preservedMessages").get("uuids")),
        ..CompactionMarker::default()
    };
    if marker.preserved.is_empty() {
        marker.preserved_from = metadata.get("preservedSegment").get("headUuid").id();
    }
    marker
}

fn ids_in<T: From<Digest>>(list: Json<'_>) -> Vec<T> {
    list.elements().filter_map(Json::id).collect()
}

/// A subagent's replies are repeated in its parent's progress records.
fn decode_progress(record: Json<'_>, envelope: &Envelope<'_>, builder: &mut EventBuilder) {
    builder.add_log_only(LogOnly::Progress, record);
    let [message, agent, hook] = record.get("data").pick(["message", "agentId", "hookEvent"]);
    attachment::note_hook_event(hook, builder);
    let echoed = Envelope::of(message);
    if echoed.kind != "assistant" {
        return;
    }
    let Some(response) = read_logged_response(&echoed, builder) else { return };
    let agent = agent.or(record.get("parentToolUseID")).text();
    let time = echoed.timestamp.or(record.get("timestamp")).time();
    let thread = Thread::Subagent(agent.into());
    builder.set_stamp(envelope.branch, envelope.version, "");
    if builder.wants_names()
        && let Some(call) = record.get("parentToolUseID").id()
    {
        builder.add_fact(Fact::SpawnedBy(agent.into(), call));
    }
    builder.begin_record(Record { time, thread, is_copy: true, ..Record::default() });
    builder.add_response(response);
}

fn decode_title_or_total(record: Json<'_>, builder: &mut EventBuilder) {
    let [total, summary, generated_title, custom_title] =
        record.pick(["totalCostUSD", "summary", "aiTitle", "customTitle"]);
    builder.set_title(custom_title.or(generated_title).or(summary));
    if let Some(total) = total.dollars() {
        builder.add_fact(Fact::HostTotal(total));
    }
    let by_model = record.get("modelUsage");
    if by_model.is_object() {
        let keys = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        let counts = by_model.members().flat_map(|(_, usage)| usage.pick(keys));
        builder.add_fact(Fact::HostPrompts(counts.filter_map(Json::tokens).sum()));
    }
    builder.add_log_only(LogOnly::Other, record);
}
