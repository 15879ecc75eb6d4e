//! Decodes a trajectory, which is one record for a whole run.

use super::steps::StepDecoder;
use super::tools;
use super::usage::{self, Counts};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::dialect::Dialect;
use crate::model::event::{Event, Fact, Record, TerminalState};
use crate::model::id::Digest;
use crate::model::removal::Removal;
use crate::model::thread::Thread;

/// What Terminus puts between a run's id and the number of a continuation.
const CONTINUATION: &str = "-cont-";

pub struct AtifDecoder;

impl Decoder for AtifDecoder {
    /// Only some converters mark compactions.
    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, hides_compaction_requests: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("schema_version").text().starts_with("ATIF")
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [agent, steps, subagents] = record.pick(["agent", "steps", "subagent_trajectories"]);
        if !steps.is_array() {
            builder.add_unknown_record(record);
            return;
        }
        let logged_id = record.get("session_id").or(record.get("trajectory_id"));
        let id = match logged_id.nonempty() {
            Some(id) => id.to_owned(),
            None => steps.digest().short_text(),
        };
        let run = id.split(CONTINUATION).next().unwrap_or_default();
        builder.events.push(Event::Session(run.into()));
        builder.begin_record(Record::default());
        builder.add_name_fact(Fact::Program, agent.get("name"));
        builder.set_cwd(agent.get("extra").get("cwd"));
        builder.set_stamp(Json::default(), agent.get("version"), "");
        let starts_with_copy = steps.elements().take(1).any(is_copied);
        if starts_with_copy {
            builder.add_removal(Removal::All);
        }

        let step_lines = builder.lines_of_elements("steps");
        let subagent_lines = builder.lines_of_elements("subagent_trajectories");
        let mut decoder = StepDecoder::new(record, Digest::of(&id), Thread::Main);
        let all_steps: Vec<Json<'_>> = steps.elements().collect();
        for index in 0..all_steps.len() {
            builder.move_to_line(step_lines.get(index));
            decoder.decode(index, &all_steps, builder);
        }
        for (index, subagent) in subagents.elements().enumerate() {
            builder.move_to_line(subagent_lines.get(index));
            decode_subagent(
                subagent,
                Digest::of(&id).and_number(index as u64),
                &mut decoder.logged,
                builder,
            );
        }

        builder.move_to_line(step_lines.last());
        let time = steps.elements().last().and_then(|step| step.get("timestamp").time());
        builder.begin_record(Record { time, ..Record::default() });
        let breaks_off = decoder.add_dropped_response(record.get("final_metrics"), builder);
        // The totals of a run in several files are those of all its files so far.
        if !starts_with_copy && !decoder.refers_to_files {
            usage::add_remainder(record, &decoder.billing, decoder.logged, builder);
        }
        if !breaks_off && !record.get("continued_trajectory_ref").is_some() && ends_its_work(steps)
        {
            builder.add_fact(Fact::Ended(TerminalState::Completed));
        }
    }
}

/// Decodes an embedded subagent and those that it started, and adds their counts to `logged`.
fn decode_subagent(
    trajectory: Json<'_>,
    key: Digest,
    logged: &mut Counts,
    builder: &mut EventBuilder,
) {
    let name = match trajectory.get("trajectory_id").nonempty() {
        Some(id) => id.into(),
        None => key.short_text().into(),
    };
    let mut decoder = StepDecoder::new(trajectory, key, Thread::Subagent(name));
    let steps: Vec<Json<'_>> = trajectory.get("steps").elements().collect();
    for index in 0..steps.len() {
        decoder.decode(index, &steps, builder);
    }
    logged.add(decoder.logged);
    for (index, nested) in trajectory.get("subagent_trajectories").elements().enumerate() {
        decode_subagent(nested, key.and_number(index as u64), logged, builder);
    }
}

fn is_copied(step: Json<'_>) -> bool {
    step.get("is_copied_context").is_true()
}

/// Whether the agent's last step asks for nothing more: it calls no tool, or one that finishes.
fn ends_its_work(steps: Json<'_>) -> bool {
    let is_main_agents = |step: &Json<'_>| {
        step.get("source").text() == "agent" && !step.get("extra").get("is_sidechain").is_true()
    };
    let Some(last) = steps.elements().filter(is_main_agents).last() else { return false };
    match last.get("tool_calls").elements().last() {
        Some(call) => tools::finishes(call),
        None => !last.get("observation").is_some(),
    }
}
