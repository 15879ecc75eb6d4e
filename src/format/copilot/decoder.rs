//! Decodes the events of a Copilot CLI session.

use super::{content, usage};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::ContentKind;
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, Record};
use crate::model::removal::{CompactionMarker, CompactionRequest, CompactionTrigger, Removal};
use crate::model::thread::Thread;

/// The types of event that are neither sent to the model nor billed.
const BOOKKEEPING: &str = "abort assistant.reasoning assistant.turn_end assistant.turn_start \
    human_response.recorded session.auto_mode_resolved session.autopilot_objective_changed \
    session.binary_asset session.compaction_start session.completion_receipt session.error \
    session.handoff session.info session.mode_changed session.mode_notice_delivered \
    session.model_deselected session.permission_recovery session.permissions_changed \
    session.plan_changed session.remote_steerable_changed session.session_limits_changed \
    session.request_body_compression_disabled session.schedule_cancelled session.schedule_created \
    session.schedule_rearmed session.task_complete session.truncation session.usage_checkpoint \
    session.warning session.workspace_file_changed tool.execution_start tool.user_requested";
/// The families of such types, by what comes before the first dot.
const BOOKKEEPING_FAMILIES: [&str; 7] =
    ["external_tool", "mcp", "model", "permission", "skill", "subagent", "tool_search"];

/// About as much text as a token stands for.
const BYTES_PER_TOKEN: u64 = 4;

pub struct CopilotDecoder;

impl Decoder for CopilotDecoder {
    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            has_partial_totals: true,
            keeps_startup: true,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, data] = record.pick(["type", "data"]);
        let family = kind.text().split_once('.').map(|(family, _)| family);
        data.is_object() && matches!(family, Some("session" | "user" | "assistant" | "tool"))
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, id, time, data] = record.pick(["type", "id", "timestamp", "data"]);
        let kind = kind.text();
        if kind == "session.start" {
            builder.set_session(data.get("sessionId"));
        }
        // Older clients name a subagent only by the call that started it.
        let agent = record.get("agentId").or(data.get("parentToolCallId")).nonempty();
        let thread = agent.map_or(Thread::Main, |agent| Thread::Subagent(agent.into()));
        builder.begin_record(Record {
            time: time.time(),
            id: id.id(),
            thread,
            ..Record::default()
        });
        if agent.is_some() {
            builder.add_log_only(LogOnly::Sidechains, record);
        }
        match kind {
            "session.usage_record" => usage::add_call(id, data.get("usage"), agent, builder),
            "user.message" => content::add_user_message(data, builder),
            "assistant.message" => {
                usage::expect_call(id, data, builder);
                content::add_reply(data, builder);
            }
            "tool.execution_complete" => content::add_tool_result(data, builder),
            // A skill that the user calls is a part of their message.
            "skill.invoked" | "skill.invoked_ref"
                if data.get("trigger").text() == "agent-invoked" =>
            {
                content::add_skill(data, builder);
            }
            "system.notification" => {
                builder.add_notice("notification", &[data.get("content").text()]);
            }
            "session.compaction_complete" => {
                usage::add_compaction_request(id, data, builder);
                if agent.is_none() && data.get("success").is_true() {
                    add_compaction(data, builder);
                }
            }
            "subagent.started" => {
                if let Some((agent, call)) = agent.zip(data.get("toolCallId").id()) {
                    builder.add_fact(Fact::SpawnedBy(agent.into(), call));
                }
            }
            _ if agent.is_some() => decode_bookkeeping(kind, record, builder),
            _ => decode_session_event(kind, record, builder),
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#""type":"user.message""#, r#""type":"system.message""#, r#""type":"tool.execution_"#]
    }
}

/// Decodes an event that bears on the session only if it is the main thread's.
fn decode_session_event(kind: &str, record: Json<'_>, builder: &mut EventBuilder) {
    let data = record.get("data");
    match kind {
        "session.start" | "session.resume" => {
            let [context, version, model] =
                data.pick(["context", "copilotVersion", "selectedModel"]);
            builder.set_cwd(context.get("cwd"));
            builder.set_client_version(version);
            builder.add_name_fact(Fact::Model, model);
            if version.is_some() {
                builder.set_stamp(context.get("branch"), version, "");
            }
        }
        "session.context_changed" => builder.set_cwd(data.get("cwd")),
        "session.model_change" => builder.add_name_fact(Fact::Model, data.get("newModel")),
        "session.title_changed" => builder.set_title(data.get("title")),
        "session.context_cleared" => builder.add_removal(Removal::All),
        "session.shutdown" => usage::add_totals(data, builder),
        "system.message" => content::add_system_prompt(data, builder),
        _ => decode_bookkeeping(kind, record, builder),
    }
}

fn decode_bookkeeping(kind: &str, record: Json<'_>, builder: &mut EventBuilder) {
    let family = kind.split('.').next().unwrap_or_default();
    let is_of_subagents_session = record.get("agentId").exists()
        && matches!(kind, "system.message" | "session.model_change" | "session.context_changed");
    if family == "hook" {
        builder.add_log_only(LogOnly::Hooks, record);
    } else if is_of_subagents_session
        || BOOKKEEPING_FAMILIES.contains(&family)
        || BOOKKEEPING.split(' ').any(|known| known == kind)
    {
        builder.add_log_only(LogOnly::Other, record);
    } else {
        builder.add_unknown_record(record);
    }
}

fn add_compaction(data: Json<'_>, builder: &mut EventBuilder) {
    let [trigger, usage, summary] =
        data.pick(["trigger", "compactionTokensUsed", "summaryContent"]);
    let trigger = match trigger.text() {
        "" => None,
        "threshold" => Some(CompactionTrigger::Auto),
        other => Some(other.into()),
    };
    let is_logged = usage.get("inputTokens").is_some();
    let left = data.get("conversationTokens").tokens();
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger,
        after: left,
        request: if is_logged { CompactionRequest::Logged } else { CompactionRequest::Unlogged },
        ..CompactionMarker::default()
    }));
    builder.add_text(ContentKind::Summary, &[summary.text()]);
    // The client keeps some messages beside the summary, and logs only the size of the whole.
    let left_bytes = left.unwrap_or_default().0.saturating_mul(BYTES_PER_TOKEN);
    let kept = left_bytes.saturating_sub(summary.text().len() as u64).min(u32::MAX.into());
    if kept > 0 {
        builder.add_uncaptured(ContentKind::Notice("kept_history".into()), kept);
    }
}
