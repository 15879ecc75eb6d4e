//! opentraces records, and the near miss that the Python ctxrot writes. A line is a session.

use super::chat::Conversation;
use super::native::{DSPY, SUB_QUERIES};
use super::{EventBuilder, Format};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    CallDetail, Charge, ContentKind, Dialect, Fact, Record, Response, TerminalState, Thread,
    ToolResult, UNATTRIBUTED,
};
use crate::model::id::Digest;
use crate::model::units::{Map, Name, Usd};
use crate::model::usage::Usage;

pub struct OpenTraces;

impl Format for OpenTraces {
    fn name(&self) -> &'static str {
        "opentraces"
    }

    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, ..Dialect::PLAIN }
    }

    fn is_export(&self) -> bool {
        true
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [trace, steps, version] = record.pick(["trace_id", "steps", "schema_version"]);
        trace.exists() && (steps.is_array() || version.exists())
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        if !self.recognises(record) {
            return builder.unknown(record);
        }
        let [agent, metadata, outcome] = record.pick(["agent", "metadata", "outcome"]);
        let session = record.get("session_id").or(record.get("trace_id"));
        builder.session(session);
        builder.record(Record { time: record.get("timestamp_start").time(), ..Record::default() });
        builder.cwd(metadata.get("cwd"));
        builder.title(record.get("task").get("description"));
        builder.named(Fact::Program, agent.get("name"));
        builder.named(Fact::Framework, metadata.get("framework"));
        if metadata.get("lower_bound").is_true() {
            builder.fact(Fact::Incomplete);
        }
        let mut trace = Trace {
            ids: Digest::of(session.text()),
            model: agent.get("model").text(),
            is_ctxrots: metadata.get("ctxrot_version").is_some(),
            loops_in_text: metadata.get("framework").text() == DSPY
                || record
                    .get("steps")
                    .elements()
                    .all(|step| step.get("tool_calls").elements().next().is_none()),
            costs: metadata.get("step_costs_usd").elements().map(Json::dollars).collect(),
            conversation: Conversation::default(),
            latest: Map::default(),
        };
        record
            .get("steps")
            .elements()
            .enumerate()
            .for_each(|(index, step)| trace.step(index, step, builder));
        builder.record(Record { time: record.get("timestamp_end").time(), ..Record::default() });
        record
            .get("metrics")
            .get("estimated_cost_usd")
            .dollars()
            .into_iter()
            .for_each(|total| builder.fact(Fact::HostTotal(total)));
        match outcome.get("terminal_state").text() {
            "goal_reached" => builder.fact(Fact::Ended(TerminalState::Completed)),
            "error" => builder.fact(Fact::Ended(TerminalState::Errored)),
            _ => {}
        }
    }
}

struct Trace<'a> {
    ids: Digest,
    model: &'a str,
    /// Either ctxrot counts cached tokens as input too, and writes one step for each response.
    is_ctxrots: bool,
    /// It is from DSPy, or has no tool calls.
    loops_in_text: bool,
    costs: Vec<Option<Usd>>,
    conversation: Conversation,
    /// Each agent's last response, whose usage the opentraces parser repeats on its next steps.
    latest: Map<Option<Name>, (Usage, Digest)>,
}

impl Trace<'_> {
    fn step(&mut self, index: usize, step: Json<'_>, builder: &mut EventBuilder) {
        let [role, content, call_type, parent, agent_role] =
            step.pick(["role", "content", "call_type", "parent_step", "agent_role"]);
        let agent: Option<Name> = match (call_type.text(), agent_role.nonempty()) {
            ("sub_query", _) => Some(SUB_QUERIES.into()),
            ("subagent", Some(agent)) if self.is_ctxrots => Some(agent.into()),
            ("subagent", _) => Some(format!("step-{}", parent.count().unwrap_or(0)).into()),
            ("warmup", role) if role != Some(UNATTRIBUTED) => Some("warmup".into()),
            _ => None,
        };
        builder.record(Record {
            time: step.get("timestamp").time(),
            thread: agent.clone().map_or(Thread::Main, Thread::Agent),
            ..Record::default()
        });
        match (role.text(), content.str()) {
            ("agent" | "assistant", _) => self.reply(index, step, agent, builder),
            ("user", Some(text)) => builder.prompt(text),
            (_, Some(text)) => builder.notice("system_message", &[text]),
            (_, None) => {}
        }
        let mut durations = Map::default();
        for call in step.get("tool_calls").elements() {
            let [id, name, input, duration] =
                call.pick(["tool_call_id", "tool_name", "input", "duration_ms"]);
            let is_captured = content.is_some() || input.members().next().is_some();
            builder.call(id, name.text(), if is_captured { input } else { Json::default() });
            durations.insert(id.id::<Digest>(), duration.count());
        }
        for observation in step.get("observations").elements() {
            let [call, output, error] = observation.pick(["source_call_id", "content", "error"]);
            let outcome = ToolResult {
                call: call.id(),
                duration_ms: durations.get(&call.id()).copied().flatten(),
                ..ToolResult::default()
            };
            builder.reported_result(outcome, output, error, None);
        }
    }

    fn reply(
        &mut self,
        index: usize,
        step: Json<'_>,
        agent: Option<Name>,
        builder: &mut EventBuilder,
    ) {
        let [content, messages, call_type, counts] =
            step.pick(["content", "messages", "call_type", "token_usage"]);
        let [input, output, cache_read, cache_write] = counts
            .pick(["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"])
            .map(|count| builder.tokens(count));
        let usage = match self.is_ctxrots {
            true => Usage::from_inclusive(input, output, cache_read, cache_write),
            false => Usage { input, output, cache_read, cache_write, ..Usage::default() },
        };
        let own_id = self.ids.and_number(step.get("step_index").count().unwrap_or(index as u64));
        let is_repeat = |(before, _): &&(Usage, Digest)| {
            !self.is_ctxrots && !usage.prompt().is_zero() && Usage { output, ..*before } == usage
        };
        let id = self.latest.get(&agent).filter(is_repeat).map_or(own_id, |(_, id)| *id);
        let detail = CallDetail {
            call_type: call_type
                .nonempty()
                .filter(|kind| matches!(*kind, "action" | "sub_query"))
                .map(Into::into),
            parent: step.get("parent_step").count().map(|parent| self.ids.and_number(parent)),
            prompt: self.conversation.next(messages, agent.is_none(), builder),
            // The Python ctxrot calls the model `assistant`, and scores only calls with messages.
            is_unscored: step.get("role").text() == "assistant" && !messages.is_some(),
            ..CallDetail::default()
        };
        self.latest.insert(agent, (usage, id));
        let model = step.get("model").nonempty().unwrap_or(self.model).into();
        builder.response(Response {
            id: Some(id),
            charge: Charge {
                model,
                usage,
                logged_cost: self.costs.get(index).copied().flatten(),
                ..Charge::default()
            },
            is_remainder: step.get("agent_role").text() == UNATTRIBUTED,
            detail: Some(Box::new(detail)),
            ..Response::default()
        });
        step.get("reasoning_content")
            .str()
            .into_iter()
            .for_each(|text| builder.text(ContentKind::Thinking, &[text]));
        content
            .str()
            .into_iter()
            .for_each(|text| builder.worded_reply(text, self.loops_in_text, str::to_owned));
    }
}
