//! Decodes the records of a Qwen Code session.

use super::{content, usage};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::dialect::Dialect;
use crate::model::event::{LogOnly, Parent, Record};
use crate::model::removal::{CompactionMarker, CompactionRequest, Removal};
use crate::model::thread::Thread;

/// The subtypes of system record that are neither sent to the model nor billed.
const BOOKKEEPING: &str = "at_command background_task_completed branch_checkpoint goal_runtime \
    goal_state goal_turn_end parent_session rewind session_artifact_event session_model \
    session_source slash_command turn_result user_text_elements";

pub struct QwenDecoder;

impl Decoder for QwenDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, is_tree: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, message, payload, usage] =
            record.pick(["sessionId", "message", "systemPayload", "usageMetadata"]);
        session.exists() && (message.get("parts").is_array() || payload.exists() || usage.exists())
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, id, parent, time] = record.pick(["type", "uuid", "parentUuid", "timestamp"]);
        let [session, cwd, version, branch] =
            record.pick(["sessionId", "cwd", "version", "gitBranch"]);
        builder.set_session(session);
        let mut thread = Thread::Main;
        if record.get("isSidechain").is_true() {
            thread = Thread::Subagent(record.get("agentId").text().into());
        }
        builder.begin_record(Record {
            time: time.time(),
            id: id.id(),
            parent: Parent::of(parent.id(), parent.exists()),
            thread,
            ..Record::default()
        });
        builder.set_cwd(cwd);
        builder.set_client_version(version);
        builder.set_stamp(branch, version, record.get("agentName").text());
        match kind.text() {
            "user" | "tool_result" => content::add_input(record, builder),
            "assistant" => {
                usage::add_reply(record, builder);
                content::add_output(record.get("message").get("parts"), builder);
            }
            "system" => decode_system_record(record, builder),
            _ => builder.add_unknown_record(record),
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#""type":"user""#, r#""type":"tool_result""#]
    }
}

fn decode_system_record(record: Json<'_>, builder: &mut EventBuilder) {
    let [subtype, payload] = record.pick(["subtype", "systemPayload"]);
    match subtype.text() {
        "ui_telemetry" => usage::add_telemetry(record, payload.get("uiEvent"), builder),
        "chat_compression" => add_compaction(payload, builder),
        "custom_title" => builder.set_title(payload.get("customTitle")),
        name if name.ends_with("_snapshot") => builder.add_log_only(LogOnly::Snapshots, record),
        name if BOOKKEEPING.split(' ').any(|known| known == name) => {
            builder.add_log_only(LogOnly::Other, record);
        }
        _ => builder.add_unknown_record(record),
    }
}

/// The record holds the whole of the new history. Its request is in the telemetry before it.
fn add_compaction(payload: Json<'_>, builder: &mut EventBuilder) {
    let [info, history] = payload.pick(["info", "compressedHistory"]);
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: match info.get("triggerReason").text() {
            "" => None,
            "token_limit" => Some("auto".into()),
            other => Some(other.into()),
        },
        before: info.get("originalTokenCount").tokens(),
        request: CompactionRequest::Logged,
        ..CompactionMarker::default()
    }));
    content::add_compacted_history(history, builder);
}
