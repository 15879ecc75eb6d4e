//! The steps of an opentraces record: each is a message, with its tool calls and their results.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat::{self, PromptTracker};
use crate::format::common::content::ReplyScoring;
use crate::format::common::dspy::{DSPY, SUB_QUERIES};
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::collections::{Map, Name};
use crate::model::content::{ContentKind, ToolResult};
use crate::model::event::Record;
use crate::model::id::{Digest, ResponseId, ToolCallId};
use crate::model::response::{CallDetail, CallType, Charge, Response};
use crate::model::thread::Thread;
use crate::model::usage::Usage;

/// What a trace says outside its steps that bears on how they are read.
pub struct TraceHeader<'a> {
    pub session_id: &'a str,
    /// The model of steps that name none.
    pub model: &'a str,
    pub metadata: Json<'a>,
}

/// Decodes one trace's steps, in order.
pub struct StepDecoder<'a> {
    /// A hash of the session's id, from which the responses' ids are made.
    session: Digest,
    default_model: &'a str,
    /// This ctxrot or the Python one wrote the trace. Both count cached tokens as input too, and
    /// write one step for each response.
    is_from_ctxrot: bool,
    scoring: ReplyScoring,
    /// Each step's cost, by its index.
    costs: Vec<Json<'a>>,
    prompts: PromptTracker,
    /// Each subagent's last response, and under `None` the main thread's.
    last_responses: Map<Option<Name>, LastResponse>,
}

struct LastResponse {
    id: ResponseId,
    usage: Usage,
}

impl<'a> StepDecoder<'a> {
    pub fn new(header: &TraceHeader<'a>, steps: Json<'a>) -> Self {
        let metadata = header.metadata;
        let loops_show_in_text =
            metadata.get("framework").text() == DSPY || !steps.elements().any(has_tool_calls);
        let scoring =
            if loops_show_in_text { ReplyScoring::WholeText } else { ReplyScoring::Unscored };
        Self {
            session: Digest::of(header.session_id),
            default_model: header.model,
            is_from_ctxrot: metadata.get("ctxrot_version").is_some(),
            scoring,
            costs: metadata.get("step_costs_usd").elements().collect(),
            prompts: PromptTracker::default(),
            last_responses: Map::default(),
        }
    }

    pub fn decode(&mut self, index: usize, step: Json<'_>, builder: &mut EventBuilder) {
        let [role, content] = step.pick(["role", "content"]);
        let subagent = self.subagent_of(step);
        let thread = match &subagent {
            Some(subagent) => Thread::Subagent(subagent.clone()),
            None => Thread::Main,
        };
        let time = step.get("timestamp").time();
        builder.begin_record(Record { time, thread, ..Record::default() });
        match (role.text(), content.str()) {
            ("agent" | "assistant", _) => self.add_reply(index, step, subagent, builder),
            ("user", Some(text)) => builder.add_prompt(text),
            (_, Some(text)) => builder.add_notice("system_message", &[text]),
            (_, None) => {}
        }
        add_tool_calls_and_results(step, content, builder);
    }

    /// The subagent whose step this is, or `None` on the main thread.
    fn subagent_of(&self, step: Json<'_>) -> Option<Name> {
        let [call_type, parent, agent_role] = step.pick(["call_type", "parent_step", "agent_role"]);
        match (call_type.text(), agent_role.nonempty()) {
            ("sub_query", _) => Some(SUB_QUERIES.into()),
            ("subagent", Some(agent)) if self.is_from_ctxrot => Some(agent.into()),
            ("subagent", _) => Some(format!("step-{}", parent.count().unwrap_or(0)).into()),
            ("warmup", role) if role != Some(CallType::Unattributed.as_str()) => {
                Some("warmup".into())
            }
            _ => None,
        }
    }

    fn add_reply(
        &mut self,
        index: usize,
        step: Json<'_>,
        subagent: Option<Name>,
        builder: &mut EventBuilder,
    ) {
        let [content, messages, call_type, token_usage] =
            step.pick(["content", "messages", "call_type", "token_usage"]);
        if subagent.is_none() {
            self.prompts.follow(messages, builder);
        }

        let usage = self.read_usage(token_usage, builder);
        let number = step.get("step_index").count().unwrap_or(index as u64);
        let id = match self.last_responses.get(&subagent) {
            Some(last) if self.is_same_response(last.usage, usage) => last.id,
            _ => self.response_id(number),
        };
        self.last_responses.insert(subagent, LastResponse { id, usage });

        let charge = Charge {
            model: step.get("model").nonempty().unwrap_or(self.default_model).into(),
            usage,
            logged_cost: self.costs.get(index).and_then(|cost| cost.dollars()),
            ..Charge::default()
        };
        let rlm_call_type = call_type.str().filter(|kind| matches!(*kind, "action" | "sub_query"));
        let detail = CallDetail {
            call_type: rlm_call_type.map(Into::into),
            parent: step.get("parent_step").count().map(|parent| self.response_id(parent)),
            prompt: chat::copy_prompt(messages, builder),
            // The Python ctxrot calls the model `assistant`, and scores only calls with messages.
            is_unscored: step.get("role").text() == "assistant" && !messages.is_some(),
            ..CallDetail::default()
        };
        builder.add_response(Response {
            id: Some(id),
            charge,
            is_remainder: step.get("agent_role").text() == CallType::Unattributed.as_str(),
            detail: Some(Box::new(detail)),
            ..Response::default()
        });

        if let Some(reasoning) = step.get("reasoning_content").str() {
            builder.add_text(ContentKind::Thinking, &[reasoning]);
        }
        if let Some(completion) = content.str() {
            builder.add_completion(completion, self.scoring);
        }
    }

    fn read_usage(&self, token_usage: Json<'_>, builder: &mut EventBuilder) -> Usage {
        let counts = token_usage.pick([
            "input_tokens",
            "output_tokens",
            "cache_read_tokens",
            "cache_write_tokens",
        ]);
        let [input, output, cache_read, cache_write] = builder.token_counts(counts);
        if self.is_from_ctxrot {
            Usage::from_inclusive(input, output, cache_read, cache_write)
        } else {
            Usage { input, output, cache_read, cache_write, ..Usage::default() }
        }
    }

    /// The opentraces parser spreads a response over several steps, and repeats its usage on each.
    /// Only the output count may differ between them.
    fn is_same_response(&self, last: Usage, usage: Usage) -> bool {
        let has_same_prompt = Usage { output: usage.output, ..last } == usage;
        !self.is_from_ctxrot && !usage.prompt().is_zero() && has_same_prompt
    }

    fn response_id(&self, step_number: u64) -> ResponseId {
        ResponseId(self.session.and_number(step_number))
    }
}

fn has_tool_calls(step: Json<'_>) -> bool {
    step.get("tool_calls").elements().next().is_some()
}

fn add_tool_calls_and_results(step: Json<'_>, content: Json<'_>, builder: &mut EventBuilder) {
    // A duration is logged with the call, and belongs to its result.
    let mut durations = Map::<Option<ToolCallId>, Json<'_>>::default();
    for call in step.get("tool_calls").elements() {
        let [id, tool, input, duration] =
            call.pick(["tool_call_id", "tool_name", "input", "duration_ms"]);
        // In a step without content, an empty input is one that was left out.
        let is_captured = content.is_some() || input.members().next().is_some();
        let input = if is_captured { input } else { Json::default() };
        builder.add_tool_call(id, tool.text(), input);
        durations.insert(id.id(), duration);
    }
    for observation in step.get("observations").elements() {
        let [call, output, error] = observation.pick(["source_call_id", "content", "error"]);
        let result = ToolResult {
            call: call.id(),
            duration_ms: durations.get(&call.id()).and_then(|duration| duration.count()),
            ..ToolResult::default()
        };
        builder.add_framework_tool_result(result, output, error, None);
    }
}
