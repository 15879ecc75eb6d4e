//! Decodes the records of an OpenCode session. A record is the session's header, one message in the
//! store's envelope, or a whole export.

use super::{reply, tools};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::common::names::UNKNOWN_TYPE;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{COMMAND, ContentKind};
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, Record};
use crate::model::id::ToolCallId;
use crate::model::removal::{CompactionMarker, CompactionRequest, CompactionTrigger, Removal};
use crate::model::thread::Thread;
use crate::model::time::Time;

pub struct OpenCodeDecoder;

/// A message of either version, from the store or from an export.
struct Message<'a> {
    id: Json<'a>,
    /// Version 2's type, or version 1's role.
    kind: &'a str,
    info: Json<'a>,
    parts: Vec<Json<'a>>,
    thread: Thread,
    /// Version 1's part that asked for this summary.
    compaction: Json<'a>,
    /// The calls whose results were pruned since the message before.
    pruned: Vec<ToolCallId>,
}

impl Decoder for OpenCodeDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, info] = record.pick(["sessionID", "info"]);
        info.is_object() && session.or(info.get("id")).text().starts_with("ses_")
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [session, info, version] = record.pick(["sessionID", "info", "version"]);
        if session.is_some() {
            builder.set_session(session);
            add_message(Message::of(record), version, builder);
            if record.get("subagent").is_some() {
                builder.add_log_only(LogOnly::Sidechains, record);
            }
        } else if info.get("id").is_some() {
            add_header(info, builder);
            add_exported_messages(record.get("messages"), info.get("version"), builder);
        } else {
            builder.begin_record(Record::default());
            builder.add_unknown_record(record);
        }
    }
}

impl<'a> Message<'a> {
    fn of(record: Json<'a>) -> Self {
        let [id, kind, info, parts, subagent, compaction, pruned] =
            record.pick(["id", "type", "info", "parts", "subagent", "compaction", "pruned"]);
        let info = info.or(record);
        let mut content: Vec<_> = info.get("content").elements().collect();
        if content.is_empty() {
            content.extend(parts.elements());
        }
        Self {
            id: id.or(info.get("id")),
            kind: kind.or(info.get("role")).text(),
            info,
            parts: content,
            thread: subagent.nonempty().map_or(Thread::Main, |id| Thread::Subagent(id.into())),
            compaction,
            pruned: pruned.elements().filter_map(Json::id).collect(),
        }
    }

    fn created(&self) -> Option<Time> {
        self.info.get("time").get("created").time()
    }
}

fn add_header(info: Json<'_>, builder: &mut EventBuilder) {
    builder.set_session(info.get("id"));
    let time = info.get("time").get("created").time();
    builder.begin_record(Record { time, ..Record::default() });
    builder.set_cwd(info.get("directory").or(info.get("location").get("directory")));
    builder.set_client_version(info.get("version"));
    builder.set_title(info.get("title"));
    // The request for a title is in no message.
    if !info.get("parentID").is_some() {
        builder.add_fact(Fact::UnloggedRequest);
    }
}

/// Gives each message what the store would have put in its envelope.
fn add_exported_messages(messages: Json<'_>, version: Json<'_>, builder: &mut EventBuilder) {
    let mut request = Json::default();
    let mut prunings: Vec<(Time, ToolCallId)> = Vec::new();
    for listed in messages.elements() {
        let mut message = Message::of(listed);
        message.compaction = std::mem::take(&mut request);
        let created = message.created();
        let due = prunings.extract_if(.., |(time, _)| Some(*time) <= created);
        message.pruned = due.map(|(_, call)| call).collect();
        for &part in &message.parts {
            if part.get("type").text() == "compaction" {
                request = part;
            }
            let pruned_at = part.get("state").get("time").get("compacted").time();
            prunings.extend(pruned_at.zip(part.get("callID").id()));
        }
        builder.advance_to_line_with(message.id.text());
        add_message(message, version, builder);
    }
}

fn add_message(message: Message<'_>, version: Json<'_>, builder: &mut EventBuilder) {
    let info = message.info;
    builder.begin_record(Record {
        time: message.created(),
        id: message.id.id(),
        thread: message.thread.clone(),
        ..Record::default()
    });
    let mut subagent_type = "";
    if message.thread.is_main() {
        name_model(&message, builder);
    } else {
        subagent_type = info.get("agent").or(info.get("mode")).nonempty().unwrap_or(UNKNOWN_TYPE);
    }
    builder.set_stamp(Json::default(), version, subagent_type);
    if !message.pruned.is_empty() {
        builder.add_removal(Removal::Results(message.pruned.clone()));
    }
    match message.kind {
        "user" => add_prompt(&message, builder),
        "assistant" if info.get("summary").is_true() => add_summary(&message, builder),
        "assistant" => reply::add_reply(info, &message.parts, builder),
        "compaction" => add_compaction(info, builder),
        "synthetic" | "system" | "skill" => {
            builder.add_notice(message.kind, &[info.get("text").text()]);
        }
        "shell" => {
            let output = info.get("output").get("output");
            builder.add_notice(COMMAND, &[info.get("command").text(), output.text()]);
        }
        "idle" | "agent-switched" | "model-switched" | "location-switched" => {
            builder.add_log_only(LogOnly::Other, info);
        }
        kind => builder.add_unknown_kind(kind, info),
    }
}

/// A summary may be written by another model than the session's.
fn name_model(message: &Message<'_>, builder: &mut EventBuilder) {
    if message.kind == "assistant" && !message.info.get("summary").is_true() {
        let [model, provider] = reply::model_of(message.info);
        builder.add_name_fact(Fact::Model, model);
        builder.add_name_fact(Fact::Provider, provider);
    }
}

fn add_prompt(message: &Message<'_>, builder: &mut EventBuilder) {
    let mut typed = Vec::from_iter(message.info.get("text").nonempty());
    let mut injected = Vec::new();
    for part in &message.parts {
        let Some(text) = part.get("text").nonempty() else { continue };
        if part.get("ignored").is_true() {
            builder.add_log_only(LogOnly::Other, *part);
        } else if part.get("synthetic").is_true() {
            injected.push(text);
        } else {
            typed.push(text);
        }
    }
    if !typed.is_empty() {
        builder.add_prompt(&typed.join("\n"));
    }
    if !injected.is_empty() {
        builder.add_notice("synthetic", &injected);
    }
    for file in message.parts.iter().copied().chain(message.info.get("files").elements()) {
        tools::add_if_image(file, None, builder);
    }
}

/// Version 1's reply to a request for a compaction. One that failed leaves the history as it was.
fn add_summary(message: &Message<'_>, builder: &mut EventBuilder) {
    let has_usage = reply::add_side_request(message.info, builder);
    if message.info.get("error").is_some() || !has_usage {
        return;
    }
    let [is_automatic, first_kept] = message.compaction.pick(["auto", "tail_start_id"]);
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: is_automatic.is_some().then(|| trigger(is_automatic.is_true())),
        preserved_from: first_kept.id(),
        request: CompactionRequest::Logged,
        ..CompactionMarker::default()
    }));
    let texts = message.parts.iter().filter(|part| part.get("type").text() == "text");
    let texts: Vec<&str> = texts.map(|part| part.get("text").text()).collect();
    builder.add_text(ContentKind::Summary, &texts);
}

/// Version 2's message for a compaction.
fn add_compaction(info: Json<'_>, builder: &mut EventBuilder) {
    let has_usage = reply::add_side_request(info, builder);
    if info.get("status").text() != "completed" {
        return;
    }
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: Some(trigger(info.get("reason").text() == "auto")),
        preserved_from: info.get("metadata").get("keepID").id(),
        request: if has_usage { CompactionRequest::Logged } else { CompactionRequest::Unlogged },
        ..CompactionMarker::default()
    }));
    let texts: Vec<&str> =
        info.pick(["summary", "recent"]).iter().filter_map(|text| text.str()).collect();
    builder.add_text(ContentKind::Summary, &texts);
}

fn trigger(is_automatic: bool) -> CompactionTrigger {
    if is_automatic { CompactionTrigger::Auto } else { CompactionTrigger::from("manual") }
}
