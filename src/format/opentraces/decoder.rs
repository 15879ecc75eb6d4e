//! Decodes an opentraces record, which is a whole session.

use super::steps::{StepDecoder, TraceHeader};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, Record, TerminalState};

pub struct OpenTracesDecoder;

impl Decoder for OpenTracesDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [trace_id, steps, version] = record.pick(["trace_id", "steps", "schema_version"]);
        trace_id.exists() && (steps.is_array() || version.exists())
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        if !self.recognises(record) {
            builder.add_unknown_record(record);
            return;
        }
        let [agent, metadata, outcome] = record.pick(["agent", "metadata", "outcome"]);
        let session = record.get("session_id").or(record.get("trace_id"));
        builder.set_session(session);
        let started = record.get("timestamp_start").time();
        builder.begin_record(Record { time: started, ..Record::default() });
        builder.set_cwd(metadata.get("cwd"));
        builder.set_title(record.get("task").get("description"));
        builder.add_name_fact(Fact::Program, agent.get("name"));
        builder.add_name_fact(Fact::Framework, metadata.get("framework"));
        if metadata.get("lower_bound").is_true() {
            builder.add_fact(Fact::Incomplete);
        }

        let header =
            TraceHeader { session_id: session.text(), model: agent.get("model").text(), metadata };
        let steps = record.get("steps");
        let mut step_decoder = StepDecoder::new(&header, steps);
        builder.add_exported_session(metadata.get("ctxrot_events"), |builder| {
            for (index, step) in steps.elements().enumerate() {
                step_decoder.decode(index, step, builder);
            }
        });

        let ended = record.get("timestamp_end").time();
        builder.begin_record(Record { time: ended, ..Record::default() });
        // In ctxrot's own export, this total is ctxrot's. The host's is among the events.
        if !metadata.get("ctxrot_version").exists()
            && let Some(total) = record.get("metrics").get("estimated_cost_usd").dollars()
        {
            builder.add_fact(Fact::HostTotal(total));
        }
        match outcome.get("terminal_state").text() {
            "goal_reached" => builder.add_fact(Fact::Ended(TerminalState::Completed)),
            "error" => builder.add_fact(Fact::Ended(TerminalState::Errored)),
            _ => {}
        }
    }
}
