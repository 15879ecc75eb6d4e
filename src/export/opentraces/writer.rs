//! Makes a TraceRecord of a session.

use std::iter::repeat_n;

use serde_json::{Value, json};

use super::record::{
    SCHEMA_VERSION, TraceAgent, TraceMetadata, TraceMetrics, TraceObservation, TraceOutcome,
    TraceRecord, TraceStep, TraceStepBody, TraceTask, TraceThread, TraceTokenUsage, TraceToolCall,
};
use crate::export::conversation::{
    ContentPolicy, ConversationTotals, ExportedConversation, tool_duration_ms, tool_id,
};
use crate::export::output::ExportOutput;
use crate::export::replay;
use crate::export::writer::ExportWriter;
use crate::metric::model_calls::ModelCall;
use crate::metric::settings::ReportSettings;
use crate::model::event::TerminalState;
use crate::model::response::CallType;
use crate::model::source::ItemSource;
use crate::model::units::{Usd, rounded};
use crate::model::usage::Usage;
use crate::read::session::ReadSession;
use crate::report::stats::SessionInfo;
use crate::session::call_text::{CallText, MessageText};
use crate::session::keep::HistoryWithText;
use crate::session::turn::BilledCall;

pub struct OpenTracesWriter {
    pub content_policy: ContentPolicy,
    pub settings: ReportSettings,
}

impl ExportWriter for OpenTracesWriter {
    type Kept = HistoryWithText;

    fn write(
        &mut self,
        read: &ReadSession<'_, Self::Kept>,
        out: &mut ExportOutput<'_>,
    ) -> anyhow::Result<()> {
        let conversation = ExportedConversation::new(read, self.content_policy, &self.settings);
        if conversation.has_content() {
            out.expect_content();
        }
        let costs = step_costs(&conversation);
        out.line(
            json!(outline(&conversation, costs.len())),
            &mut [
                ("step_costs_usd", &mut |out| out.list(&mut costs.iter().map(|cost| json!(cost)))),
                ("ctxrot_events", &mut |out| replay::write_events(&conversation, out)),
                ("steps", &mut |out| out.list(&mut steps(&conversation))),
            ],
        )
    }
}

/// The record without its steps, their costs and the events.
fn outline<'a>(conversation: &'a ExportedConversation<'_>, total_steps: usize) -> TraceRecord<'a> {
    let info = &conversation.info;
    let totals = conversation.totals();
    TraceRecord {
        schema_version: SCHEMA_VERSION,
        trace_id: &info.id,
        session_id: &info.id,
        timestamp_start: info.started_at,
        timestamp_end: info.ended_at,
        lifecycle: if info.terminal_state.is_some() { "final" } else { "provisional" },
        task: TraceTask { description: conversation.content(info.title.as_deref()) },
        agent: TraceAgent {
            name: conversation.program().to_lowercase(),
            model: info.model.as_deref(),
        },
        metrics: TraceMetrics {
            total_steps,
            total_input_tokens: totals.usage.prompt(),
            total_output_tokens: totals.usage.output,
            total_cache_read_tokens: totals.usage.cache_read,
            total_cache_creation_tokens: totals.usage.cache_write,
            total_duration_s: duration_seconds(&totals, info),
            cache_hit_rate: cache_hit_rate(totals.usage),
            estimated_cost_usd: totals.cost,
        },
        metadata: TraceMetadata {
            ctxrot_version: env!("CARGO_PKG_VERSION"),
            source: info.format,
            framework: conversation.framework(),
            lower_bound: conversation.is_lower_bound,
            mode: conversation.profile.session.facts.program.as_deref(),
            max_prompt_tokens: totals.max_prompt,
            token_convention: "input_tokens includes cached tokens",
            cwd: info.cwd.as_deref(),
            step_costs_usd: Vec::new(),
            ctxrot_events: Value::Null,
        },
        steps: Vec::new(),
        outcome: info.terminal_state.map(outcome),
    }
}

/// The time spent in model calls where the log has it, and else the time from start to end.
fn duration_seconds(totals: &ConversationTotals, info: &SessionInfo) -> Option<f64> {
    match totals.duration_ms {
        Some(duration_ms) => Some(duration_ms as f64 / 1e3),
        None => Some(info.ended_at?.seconds_since(info.started_at?)),
    }
}

/// `tokens read from the cache / all prompt tokens`, if there were any.
fn cache_hit_rate(usage: Usage) -> Option<f64> {
    if usage.prompt().is_zero() {
        return None;
    }
    Some(rounded(usage.cache_read.share_of(usage.prompt())))
}

fn outcome(state: TerminalState) -> TraceOutcome {
    match state {
        TerminalState::Completed => TraceOutcome { success: true, terminal_state: "goal_reached" },
        TerminalState::Errored => TraceOutcome { success: false, terminal_state: "error" },
    }
}

/// The cost of each of the [`steps`], for which a step has no field.
fn step_costs(conversation: &ExportedConversation<'_>) -> Vec<Option<Usd>> {
    let calls = &conversation.calls;
    let mut costs = Vec::new();
    for call in &calls.list {
        costs.extend(repeat_n(None, call.header.message_count as usize));
        costs.push(call.cost());
    }
    costs.extend(repeat_n(None, calls.unanswered.len()));
    costs.extend(calls.extras.iter().map(|extra| extra.cost.map(|cost| cost.total())));
    costs
}

/// Each call after the messages that led to it, then the messages that got no answer, and then
/// what was billed and is no call.
fn steps(conversation: &ExportedConversation<'_>) -> impl Iterator<Item = Value> {
    let calls = &conversation.calls;
    let mut step_of_call = Vec::with_capacity(calls.list.len());
    let mut last_step = 0;
    for call in &calls.list {
        last_step += call.header.message_count as usize + 1;
        step_of_call.push(last_step);
    }
    let of_calls =
        calls.list.iter().enumerate().flat_map(move |(index, call)| {
            steps_of_call(conversation, call, &step_of_call[..index])
        });
    let unanswered = calls.unanswered.iter().map(|message| message_step(conversation, message));
    let extras = calls.extras.iter().map(|extra| unattributed_step(conversation, extra));
    let others = (last_step + 1..).zip(unanswered.chain(extras));
    of_calls
        .chain(others.map(|(step_index, body)| json!(TraceStep { step_index, body, thread: None })))
}

/// The steps of a call's messages, and then its own. `step_of_call` is as for [`thread_of`].
fn steps_of_call(
    conversation: &ExportedConversation<'_>,
    call: &ModelCall<'_>,
    step_of_call: &[usize],
) -> Vec<Value> {
    let text = call.header.text();
    let thread = Some(thread_of(call, step_of_call));
    let messages = text.messages.iter().map(|message| message_step(conversation, message));
    let bodies = messages.chain([response_step(conversation, call, &text)]);
    let first_step = step_of_call.last().map_or(1, |last| last + 1);
    let numbered = (first_step..).zip(bodies);
    numbered.map(|(step_index, body)| json!(TraceStep { step_index, body, thread })).collect()
}

/// `step_of_call` holds the `step_index` of each call before this one.
fn thread_of<'a>(call: &ModelCall<'a>, step_of_call: &[usize]) -> TraceThread<'a> {
    let parent_step = call.parent.and_then(|parent| step_of_call.get(parent).copied());
    match call.header.thread.subagent() {
        Some(agent) => TraceThread { call_type: "subagent", agent_role: agent, parent_step },
        None => TraceThread { call_type: "main", agent_role: "main", parent_step },
    }
}

fn message_step<'a>(
    conversation: &ExportedConversation<'_>,
    message: &'a MessageText,
) -> TraceStepBody<'a> {
    TraceStepBody::Message {
        role: if message.source == ItemSource::Prompt { "user" } else { "system" },
        content: conversation.content(message.text.as_deref()),
        timestamp: message.time,
    }
}

fn response_step<'a>(
    conversation: &ExportedConversation<'_>,
    call: &ModelCall<'a>,
    text: &'a CallText,
) -> TraceStepBody<'a> {
    let mut tool_calls = Vec::new();
    let mut observations = Vec::new();
    for (index, tool) in text.tools.iter().enumerate() {
        let id = tool_id(call, index, tool);
        if let Some(result) = &tool.result {
            observations.push(TraceObservation {
                source_call_id: id.clone(),
                content: conversation.content(result.text.as_deref()),
                error: conversation.tool_error(tool),
            });
        }
        tool_calls.push(TraceToolCall {
            tool_call_id: id,
            tool_name: &tool.name,
            input: input_object(conversation.content(tool.input.as_deref())),
            duration_ms: tool_duration_ms(tool),
        });
    }
    TraceStepBody::Response {
        role: "agent",
        content: conversation.content(text.reply.as_deref()),
        reasoning_content: conversation.content(text.thinking.as_deref()),
        model: &call.header.model,
        timestamp: call.header.time,
        token_usage: token_usage(call.usage()),
        tool_calls,
        observations,
    }
}

/// A tool's input. The schema wants an object, and has no way to say that there was none to have.
fn input_object(input: Option<&str>) -> Value {
    let Some(text) = input else { return json!({}) };
    match serde_json::from_str(text) {
        Ok(object @ Value::Object(_)) => object,
        _ => json!({"input": text}),
    }
}

fn unattributed_step<'a>(
    conversation: &'a ExportedConversation<'_>,
    extra: &BilledCall,
) -> TraceStepBody<'a> {
    TraceStepBody::Unattributed {
        role: "agent",
        call_type: "warmup",
        agent_role: CallType::Unattributed.as_str(),
        model: conversation.model_name(extra),
        token_usage: token_usage(extra.usage),
    }
}

fn token_usage(usage: Usage) -> TraceTokenUsage {
    TraceTokenUsage {
        input_tokens: usage.prompt(),
        output_tokens: usage.output,
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write,
    }
}
