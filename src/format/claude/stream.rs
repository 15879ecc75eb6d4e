//! Claude Code's `--output-format stream-json`.

use super::message::{self, Origin};
use crate::format::fields::Fields;
use crate::format::{EventBuilder, Format};
use crate::json::Json;
use crate::model::event::{
    Charge, CompactionMarker, Dialect, Fact, LogOnly, Record, Removal, TerminalState, Thread,
    TriggerRule,
};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

pub struct Stream;

impl Format for Stream {
    fn name(&self) -> &'static str {
        "claude-stream"
    }

    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            many_sessions: true,
            trigger: TriggerRule::ClaudeCode,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session] = record.pick(["type", "session_id"]);
        session.exists()
            && matches!(
                kind.text(),
                "system" | "assistant" | "user" | "result" | "stream_event" | "rate_limit_event"
            )
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, subtype, session, parent, time, message] = record.pick([
            "type",
            "subtype",
            "session_id",
            "parent_tool_use_id",
            "timestamp",
            "message",
        ]);
        let thread = parent.nonempty().map_or(Thread::Main, |call| Thread::Agent(call.into()));
        builder.session(session);
        builder.record(Record { time: time.time(), thread, ..Record::default() });
        if parent.nonempty().is_some() {
            builder.log_only(LogOnly::Sidechains, record);
        }
        match (kind.text(), subtype.text()) {
            ("assistant", _) => {
                if let Some(response) = message::response(message, builder) {
                    builder.response(response);
                    message::reply_content(message, builder);
                }
            }
            ("user", _) => {
                let origin =
                    if record.get("isSynthetic").is_true() { Origin::Host } else { Origin::User };
                message::user_content(message, origin, Json::default(), builder);
                builder.log_only(LogOnly::ToolMetadata, record.get("tool_use_result"));
            }
            ("result", _) => result(record, builder),
            ("system", "init") => builder.cwd(record.get("cwd")),
            ("system", "compact_boundary") => {
                let [trigger, before, after] =
                    record.get("compact_metadata").pick(["trigger", "pre_tokens", "post_tokens"]);
                let (before, after) = (before.count().map(Tokens), after.count().map(Tokens));
                builder.cut(Removal::Compaction(CompactionMarker {
                    trigger: trigger.nonempty().map(Into::into),
                    before,
                    after,
                    ..CompactionMarker::default()
                }));
            }
            ("stream_event" | "tool_progress", _) => builder.log_only(LogOnly::Progress, record),
            ("system" | "rate_limit_event" | "tool_use_summary" | "auth_status", _) => {
                builder.log_only(LogOnly::Other, record)
            }
            _ => builder.unknown(record),
        }
    }
}

/// Its `usage` is a sum over the run, not a context size, so only `modelUsage` is read.
fn result(record: Json<'_>, builder: &mut EventBuilder) {
    let total = |(model, total): (&str, Json<'_>)| {
        let buckets = total.pick([
            "inputTokens",
            "outputTokens",
            "cacheReadInputTokens",
            "cacheCreationInputTokens",
        ]);
        let [input, output, cache_read, cache_write] = buckets.map(|count| builder.tokens(count));
        let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
        let charge = Charge {
            model: model.into(),
            usage,
            logged_cost: total.get("costUSD").dollars(),
            ..Charge::default()
        };
        (charge, total.get("contextWindow").count().map(Tokens))
    };
    let mut totals: Vec<_> = record.get("modelUsage").members().map(total).collect();
    totals.sort_by(|a, b| a.0.model.cmp(&b.0.model));
    builder.fact(Fact::Totals(totals));
    record
        .get("total_cost_usd")
        .dollars()
        .into_iter()
        .for_each(|total| builder.fact(Fact::HostTotal(total)));
    let failed =
        record.get("is_error").is_true() || record.get("subtype").text().starts_with("error");
    builder.fact(Fact::Ended(if failed {
        TerminalState::Errored
    } else {
        TerminalState::Completed
    }));
}
