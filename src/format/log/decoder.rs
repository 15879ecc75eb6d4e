//! Decodes the records of a ctxrot log.

use super::model_call;
use crate::format::common::builder::EventBuilder;
use crate::format::common::dspy::thread_of;
use crate::format::common::fields::Fields;
use crate::format::common::warning::RecordWarning;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::dialect::{Dialect, ReplyStyle};
use crate::model::event::{Fact, Record, TerminalState};
use crate::model::removal::{CompactionMarker, Removal};

/// The latest version of the format, which every record gives as `ctxrot`.
pub const VERSION: u64 = 1;

pub struct LogDecoder;

impl Decoder for LogDecoder {
    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            many_sessions: true,
            reply_style: ReplyStyle::Recorded,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("ctxrot").count().is_some() && record.get("type").exists()
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [version, kind, session, time, phase] =
            record.pick(["ctxrot", "type", "session", "time", "phase"]);
        builder.set_session(session);
        let thread = thread_of(record);
        builder.begin_record(Record { time: time.time(), thread, ..Record::default() });
        if version.count().is_some_and(|version| version > VERSION) {
            builder.warn(RecordWarning::NewerVersion);
            return;
        }
        builder.add_name_fact(Fact::Phase, phase);
        match kind.text() {
            "session_start" => decode_session_start(record, builder),
            "session_end" => decode_session_end(record, builder),
            "user_prompt" => decode_user_prompt(record, builder),
            "model_call" => model_call::decode(record, session.text(), builder),
            "tool_call" => decode_tool_call(record, builder),
            "compaction" => decode_compaction(record, builder),
            _ => builder.add_unknown_record(record),
        }
    }
}

fn decode_session_start(record: Json<'_>, builder: &mut EventBuilder) {
    builder.set_cwd(record.get("cwd"));
    builder.set_title(record.get("title"));
    builder.add_name_fact(Fact::Framework, record.get("framework"));
    builder.add_name_fact(Fact::Program, record.get("name"));
    if let Some(window) = record.get("context_window").tokens() {
        builder.add_fact(Fact::Window(window));
    }
}

fn decode_session_end(record: Json<'_>, builder: &mut EventBuilder) {
    if let Some(state) = TerminalState::named(record.get("state").text()) {
        builder.add_fact(Fact::Ended(state));
    }
}

fn decode_user_prompt(record: Json<'_>, builder: &mut EventBuilder) {
    if let Some(text) = record.get("text").str() {
        builder.add_prompt(text);
    } else {
        let kind = ContentKind::Prompt { hash: None, opening: "(a prompt)".into() };
        builder.add_uncaptured(kind, record.get("bytes").count().unwrap_or(0));
    }
}

/// One record holds both a call and its result.
fn decode_tool_call(record: Json<'_>, builder: &mut EventBuilder) {
    let [id, name, input, output, error] = record.pick(["id", "name", "input", "output", "error"]);
    builder.add_tool_call(id, name.text(), input);
    let result = ToolResult {
        call: id.id(),
        duration_ms: record.get("duration_ms").count(),
        ..ToolResult::default()
    };
    builder.add_framework_tool_result(result, output, error, record.get("result_bytes").count());
}

fn decode_compaction(record: Json<'_>, builder: &mut EventBuilder) {
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: record.get("trigger").nonempty().map(Into::into),
        before: record.get("before_tokens").tokens(),
        after: record.get("after_tokens").tokens(),
        ..CompactionMarker::default()
    }));
    if let Some(summary) = record.get("summary").str() {
        builder.add_text(ContentKind::Summary, &[summary]);
    }
}
