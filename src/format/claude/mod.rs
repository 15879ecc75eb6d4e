//! Claude Code's transcripts, from version 1.0 on.

mod attachment;
mod files;
mod message;
mod request;
pub mod stream;

use std::path::{Path, PathBuf};

use super::{Companion, EventBuilder, Format};
use crate::format::fields::Fields;
use crate::json::{Json, Marks};
use crate::model::event::{
    CompactionMarker, Dialect, Fact, LogOnly, Parent, Record, Removal, Thread, TriggerRule,
};
use crate::model::units::{Tokens, Usd};
use crate::sys::env::Env;

pub struct ClaudeCode;

/// Records that only the client reads.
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

/// The members of a record that any kind may have.
#[derive(Default)]
struct Envelope<'a> {
    kind: &'a str,
    session: Json<'a>,
    cwd: Json<'a>,
    uuid: Json<'a>,
    parent: Json<'a>,
    timestamp: Json<'a>,
    is_sidechain: bool,
    agent: &'a str,
    message: Json<'a>,
    tool_metadata: Json<'a>,
    is_meta: bool,
    is_summary: bool,
    logged_cost: Json<'a>,
    request: Json<'a>,
    request_id: Json<'a>,
}

impl<'a> Envelope<'a> {
    fn of(record: Json<'a>) -> Self {
        let mut envelope = Self::default();
        for (key, value) in record.keyed_values() {
            match key {
                b"type" => envelope.kind = value.text(),
                b"sessionId" => envelope.session = value,
                b"cwd" => envelope.cwd = value,
                b"uuid" => envelope.uuid = value,
                b"parentUuid" => envelope.parent = value,
                b"timestamp" => envelope.timestamp = value,
                b"isSidechain" => envelope.is_sidechain = value.is_true(),
                b"agentId" => envelope.agent = value.text(),
                b"message" => envelope.message = value,
                b"toolUseResult" => envelope.tool_metadata = value,
                b"isMeta" => envelope.is_meta = value.is_true(),
                b"isCompactSummary" => envelope.is_summary = value.is_true(),
                b"costUSD" => envelope.logged_cost = value,
                b"requestRef" => envelope.request = value,
                b"requestId" => envelope.request_id = value,
                _ => {}
            }
        }
        envelope
    }

    fn header(&self) -> Record {
        let parent = Parent::of(self.parent.id(), self.parent.exists());
        let thread =
            if self.is_sidechain { Thread::Agent(self.agent.into()) } else { Thread::Main };
        Record {
            time: self.timestamp.time(),
            id: self.uuid.id(),
            parent,
            thread,
            ..Record::default()
        }
    }

    fn reply(&self, builder: &mut EventBuilder) {
        if let Some(mut response) = message::response(self.message, builder) {
            response.id = response.id.or(self.request_id.id());
            response.request = self.request.id();
            response.charge.logged_cost = self.logged_cost.dollars();
            builder.response(response);
            message::reply_content(self.message, builder);
        }
    }
}

impl Format for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, trigger: TriggerRule::ClaudeCode, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session, parent, message] =
            record.pick(["type", "sessionId", "parentUuid", "message"]);
        match kind.str() {
            Some("summary") => record.get("leafUuid").exists(),
            Some("file-history-snapshot") => true,
            Some("user" | "assistant")
                if message.is_object() && !record.get("session_id").exists() =>
            {
                true
            }
            Some(_) => session.exists() || parent.exists(),
            None => false,
        }
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let envelope = Envelope::of(record);
        builder.session(envelope.session);
        builder.record(envelope.header());
        builder.cwd(envelope.cwd);
        if envelope.is_sidechain {
            builder.log_only(LogOnly::Sidechains, record);
        }
        match envelope.kind {
            "assistant" => envelope.reply(builder),
            "user" => {
                let origin = match envelope {
                    Envelope { is_summary: true, .. } => message::Origin::Summary,
                    Envelope { is_meta: true, .. } => message::Origin::Host,
                    _ => message::Origin::User,
                };
                message::user_content(envelope.message, origin, envelope.tool_metadata, builder);
                builder.log_only(LogOnly::ToolMetadata, envelope.tool_metadata);
            }
            "attachment" => attachment::decode(record, builder),
            "system" => system(record, builder),
            "progress" => progress(record, builder),
            "api-request" | "api-request-shape" | "api-request-blob" | "api-request-route"
            | "call-started" => request::decode(envelope.kind, record, builder),
            kind if kind.starts_with("file-history-") => {
                builder.log_only(LogOnly::Snapshots, record)
            }
            "cost-state" | "summary" | "ai-title" | "custom-title" => {
                let [total, summary, generated, custom] =
                    record.pick(["totalCostUSD", "summary", "aiTitle", "customTitle"]);
                builder.title(custom.or(generated).or(summary));
                total
                    .dollars()
                    .into_iter()
                    .for_each(|total: Usd| builder.fact(Fact::HostTotal(total)));
                builder.log_only(LogOnly::Other, record);
            }
            kind if BOOKKEEPING.contains(&kind) => builder.log_only(LogOnly::Other, record),
            _ => builder.unknown(record),
        }
    }

    fn billing_marks(&self) -> Option<&'static Marks> {
        Some(&["assistant", "agentId", "compact_boundary"])
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        files::homes(env)
    }

    fn is_filed_under(&self, path: &Path, project: &str) -> bool {
        files::is_filed_under(path, project)
    }

    fn is_companion(&self, path: &Path) -> bool {
        files::is_companion(path)
    }

    fn is_clutter(&self, path: &Path) -> bool {
        path.ancestors().take(5).any(|folder| folder.ends_with("subagents"))
    }

    fn companions(&self, path: &Path) -> Vec<Companion> {
        files::companions(path)
    }

    fn shared_companions(&self, folder: &Path) -> Vec<Companion> {
        files::shared_companions(folder)
    }

    fn companion_label(&self, path: &Path) -> Option<String> {
        files::label(path)
    }
}

fn system(record: Json<'_>, builder: &mut EventBuilder) {
    let ids = |list: Json<'_>| list.elements().filter_map(Json::id).collect::<Vec<_>>();
    let subtype = record.get("subtype").text();
    match subtype {
        "compact_boundary" => {
            let metadata = record.get("compactMetadata");
            let preserved = ids(metadata.get("preservedMessages").get("uuids"));
            let segment = metadata.get("preservedSegment").get("headUuid");
            builder.cut(Removal::Compaction(CompactionMarker {
                trigger: metadata.get("trigger").nonempty().map(Into::into),
                before: metadata.get("preTokens").count().map(Tokens),
                after: metadata.get("postTokens").count().map(Tokens),
                preserved_from: segment.id().filter(|_| preserved.is_empty()),
                preserved,
            }));
        }
        "microcompact_boundary" if builder.wants_content() => {
            builder.cut(Removal::Results(ids(record
                .get("microcompactMetadata")
                .get("compactedToolIds"))));
        }
        _ => {}
    }
    let kind = if subtype == "stop_hook_summary" { LogOnly::Hooks } else { LogOnly::Other };
    builder.log_only(kind, record);
}

/// A subagent's replies are repeated in its parent's progress records.
fn progress(record: Json<'_>, builder: &mut EventBuilder) {
    builder.log_only(LogOnly::Progress, record);
    let [message, agent] = record.get("data").pick(["message", "agentId"]);
    let echoed = Envelope::of(message);
    if echoed.kind == "assistant"
        && let Some(response) = message::response(echoed.message, builder)
    {
        let agent = agent.or(record.get("parentToolUseID")).text();
        let time = echoed.timestamp.or(record.get("timestamp")).time();
        builder.record(Record { time, thread: Thread::Echo(agent.into()), ..Record::default() });
        builder.response(response);
    }
}
