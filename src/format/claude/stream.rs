//! Decodes the records of Claude Code's `--output-format stream-json`.

use super::content::{self, UserRoleAuthor};
use super::response::read_response;
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, ModelTotal, Record, TerminalState};
use crate::model::order::Order;
use crate::model::removal::{CompactionMarker, Removal};
use crate::model::response::Charge;
use crate::model::thread::Thread;
use crate::model::usage::Usage;

pub struct ClaudeStreamDecoder;

impl Decoder for ClaudeStreamDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, many_sessions: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session] = record.pick(["type", "session_id"]);
        let is_known_kind = matches!(
            kind.text(),
            "system" | "assistant" | "user" | "result" | "stream_event" | "rate_limit_event"
        );
        session.exists() && is_known_kind
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, subtype, session, spawning_call, time, message] = record.pick([
            "type",
            "subtype",
            "session_id",
            "parent_tool_use_id",
            "timestamp",
            "message",
        ]);
        // A subagent is known by the id of the tool call that started it.
        let agent = spawning_call.nonempty();
        let thread = match agent {
            Some(agent) => Thread::Subagent(agent.into()),
            None => Thread::Main,
        };
        // Cowork's copy of the stream has the time under a name of its own.
        let time = time.or(record.get("_audit_timestamp"));
        builder.set_session(session);
        builder.begin_record(Record { time: time.time(), thread, ..Record::default() });
        if agent.is_some() {
            builder.add_log_only(LogOnly::Sidechains, record);
        }
        match (kind.text(), subtype.text()) {
            ("assistant", _) => decode_assistant(message, builder),
            ("user", _) => decode_user(record, message, builder),
            ("result", _) => decode_run_result(record, builder),
            ("system", "init") => {
                builder.set_cwd(record.get("cwd"));
                builder.set_client_version(record.get("claude_code_version"));
                builder.set_stamp(Json::default(), record.get("claude_code_version"), "");
            }
            ("system", "compact_boundary") => decode_compaction(record, builder),
            ("stream_event" | "tool_progress", _) => {
                builder.add_log_only(LogOnly::Progress, record);
            }
            ("system" | "rate_limit_event" | "tool_use_summary" | "auth_status", _) => {
                builder.add_log_only(LogOnly::Other, record);
            }
            _ => builder.add_unknown_record(record),
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#"{"type":"user""#, r#"{"type":"stream_event""#]
    }
}

fn decode_assistant(message: Json<'_>, builder: &mut EventBuilder) {
    let Some(response) = read_response(message, builder) else { return };
    builder.add_response(response);
    content::add_assistant_content(message, builder);
}

fn decode_user(record: Json<'_>, message: Json<'_>, builder: &mut EventBuilder) {
    let is_synthetic = record.get("isSynthetic").is_true();
    let author = if is_synthetic { UserRoleAuthor::Host } else { UserRoleAuthor::Person };
    let no_tool_metadata = Json::default();
    content::add_user_content(message, author, no_tool_metadata, builder);
    builder.add_log_only(LogOnly::ToolMetadata, record.get("tool_use_result"));
}

fn decode_compaction(record: Json<'_>, builder: &mut EventBuilder) {
    let [trigger, before, after] =
        record.get("compact_metadata").pick(["trigger", "pre_tokens", "post_tokens"]);
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: trigger.nonempty().map(Into::into),
        before: before.tokens(),
        after: after.tokens(),
        ..CompactionMarker::default()
    }));
}

/// Decodes the record that ends a run. The record's `usage` is a sum over the run, not a context
/// size, so only `modelUsage` is read.
fn decode_run_result(record: Json<'_>, builder: &mut EventBuilder) {
    let mut totals = Vec::new();
    for (model, total) in record.get("modelUsage").members() {
        let charge = read_model_total(model, total, builder);
        let window = total.get("contextWindow").tokens();
        totals.push(ModelTotal { charge, window });
    }
    totals.order_by(|left, right| left.charge.model.cmp(&right.charge.model));
    builder.add_fact(Fact::Totals(totals));

    if let Some(total) = record.get("total_cost_usd").dollars() {
        builder.add_fact(Fact::HostTotal(total));
    }
    let failed =
        record.get("is_error").is_true() || record.get("subtype").text().starts_with("error");
    let state = if failed { TerminalState::Errored } else { TerminalState::Completed };
    builder.add_fact(Fact::Ended(state));
}

fn read_model_total(model: &str, total: Json<'_>, builder: &mut EventBuilder) -> Charge {
    let counts = total.pick([
        "inputTokens",
        "outputTokens",
        "cacheReadInputTokens",
        "cacheCreationInputTokens",
    ]);
    let [input, output, cache_read, cache_write] = builder.token_counts(counts);
    Charge {
        model: model.into(),
        usage: Usage { input, output, cache_read, cache_write, ..Usage::default() },
        logged_cost: total.get("costUSD").dollars(),
        ..Charge::default()
    }
}
