//! `-f ctxrot`: a session on each line, as in the Python ctxrot's export.

use serde_json::{Value, json};

use super::conversation::{ContentPolicy, ExportedConversation, tool_duration_ms, tool_id};
use super::output::ExportOutput;
use super::replay;
use super::writer::ExportWriter;
use crate::format::SUB_QUERIES;
use crate::format::native::VERSION;
use crate::metric::model_calls::{ModelCall, new_messages};
use crate::metric::settings::ReportSettings;
use crate::model::response::CallType;
use crate::model::time::Time;
use crate::model::units::Usd;
use crate::model::usage::Usage;
use crate::read::session::ReadSession;
use crate::report::export::{
    NativeExport, NativeModelCall, NativeSession, NativeSummary, NativeToolCall,
};
use crate::session::call_text::{ResultText, ToolText};
use crate::session::keep::HistoryWithText;

/// The estimate for a tool's output whose tokens the log does not give.
const CHARACTERS_PER_TOKEN: u64 = 4;

pub struct NativeWriter {
    pub content_policy: ContentPolicy,
    pub settings: ReportSettings,
}

impl ExportWriter for NativeWriter {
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
        let outline = NativeExport {
            ctxrot_version: env!("CARGO_PKG_VERSION"),
            format_version: VERSION,
            session: session(&conversation),
            summary: summary(&conversation),
            lm_calls: Vec::new(),
            tool_calls: Vec::new(),
            events: None,
        };
        out.line(
            json!(outline),
            &mut [
                ("lm_calls", &mut |out| out.list(&mut model_calls(&conversation))),
                ("tool_calls", &mut |out| out.list(&mut tool_calls(&conversation))),
                ("events", &mut |out| replay::write_events(&conversation, out)),
            ],
        )
    }
}

fn session<'a>(conversation: &'a ExportedConversation<'_>) -> NativeSession<'a> {
    let info = &conversation.info;
    NativeSession {
        id: &info.id,
        started_at: info.started_at.map(Time::python_style),
        ended_at: info.ended_at.map(Time::python_style),
        model: info.model.as_deref(),
        mode: conversation.program(),
        terminal_state: info.terminal_state,
        framework: conversation.framework(),
        cwd: info.cwd.as_deref(),
        title: conversation.content(conversation.profile.session.facts.title.as_deref()),
    }
}

fn summary(conversation: &ExportedConversation<'_>) -> NativeSummary {
    let totals = conversation.totals();
    let hit_rate = totals.usage.cache_read.share_of(totals.usage.prompt());
    let hits_per_thousand = (hit_rate * 1e3).round();
    NativeSummary {
        total_calls: conversation.calls.list.len(),
        total_prompt: totals.usage.prompt(),
        total_completion: totals.usage.output,
        total_cache_read: totals.usage.cache_read,
        cache_hit_pct: hits_per_thousand / 10.0,
        total_cost: totals.cost,
        total_duration_ms: totals.duration_ms,
        max_prompt_tokens: totals.max_prompt.0,
        lower_bound: conversation.is_lower_bound,
    }
}

/// The session's calls, and after them, numbered on, what was billed and is no call.
fn model_calls(conversation: &ExportedConversation<'_>) -> impl Iterator<Item = Value> {
    let calls = &conversation.calls;
    let last_seq = calls.list.iter().map(|call| call.seq).max().unwrap_or(0);
    let extras = (last_seq + 1..).zip(&calls.extras).map(|(seq, extra)| {
        let cost = extra.cost.map(|cost| cost.total());
        let billed = billed_call(seq, conversation.model_name(extra), extra.usage, cost);
        json!(NativeModelCall { call_type: Some(CallType::Unattributed.as_str()), ..billed })
    });
    calls.list.iter().map(|call| model_call(conversation, call)).chain(extras)
}

/// A call of which only the bill is known.
fn billed_call(seq: u64, model: &str, usage: Usage, cost: Option<Usd>) -> NativeModelCall<'_> {
    NativeModelCall {
        id: format!("call-{seq}"),
        seq,
        model,
        prompt_tokens: usage.prompt(),
        completion_tokens: usage.output,
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write,
        cache_write_1h_tokens: usage.cache_write_1h,
        cost,
        ..NativeModelCall::default()
    }
}

fn model_call<'p>(conversation: &ExportedConversation<'p>, call: &ModelCall<'p>) -> Value {
    let header = call.header;
    let text = header.text();
    let whole_prompt = conversation.calls.prompt(call);
    let prompt_char_count = whole_prompt.as_deref().map(characters_in_messages);
    // An agent's log has no whole prompts, and making them would square the export's size.
    let messages_are_new = whole_prompt.is_none() && !header.detail().is_unscored;
    let messages = if messages_are_new { Some(new_messages(&text)) } else { whole_prompt };
    let messages = conversation.content(messages);
    let billed = billed_call(call.seq, &header.model, call.usage(), call.cost());
    json!(NativeModelCall {
        id: logged_id(call).unwrap_or(billed.id),
        started_at: header.time.map(Time::python_style),
        ended_at: end_time(call).map(Time::python_style),
        duration_ms: header.detail().duration_ms,
        error: conversation.call_error(call),
        prompt_char_count,
        messages_json: messages.map(|messages| Value::Array(messages).to_string()),
        messages_are_new,
        completion: conversation.content(text.reply.as_deref()),
        completion_char_count: text.reply.as_ref().map(|reply| reply.chars().count()),
        reasoning: conversation.content(text.thinking.as_deref()),
        call_type: header.detail().call_type.as_ref().map(CallType::as_str),
        iteration: header.detail().iteration,
        parent_seq: call.parent.map(|parent| conversation.calls.list[parent].seq),
        agent: subagent(call),
        ..billed
    })
}

fn characters_in_messages(messages: &[Value]) -> usize {
    let texts = messages.iter().filter_map(|message| message["content"].as_str());
    texts.map(|text| text.chars().count()).sum()
}

/// The id that the log gives the call, or else the hash that stands for its response's id.
fn logged_id(call: &ModelCall<'_>) -> Option<String> {
    if let Some(id) = &call.header.detail().id {
        return Some(id.clone());
    }
    let response = call.header.id?;
    Some(format!("{:016x}", response.0.0))
}

fn end_time(call: &ModelCall<'_>) -> Option<Time> {
    let start = call.header.time?;
    let duration_ms = call.header.detail().duration_ms?;
    Some(start.plus_seconds(duration_ms as f64 / 1e3))
}

/// The subagent that made the call. A sub-query has none, as its `call_type` says what it is.
fn subagent<'a>(call: &ModelCall<'a>) -> Option<&'a str> {
    let agent = call.header.thread.subagent()?.as_str();
    let is_sub_query = agent == SUB_QUERIES && call.header.detail().call_type.is_some();
    if is_sub_query { None } else { Some(agent) }
}

fn tool_calls(conversation: &ExportedConversation<'_>) -> impl Iterator<Item = Value> {
    conversation.calls.list.iter().flat_map(move |call| {
        let tools = call.header.text().tools.into_iter().enumerate();
        tools.map(move |(index, tool)| json!(tool_call(conversation, call, index, &tool)))
    })
}

fn tool_call<'a>(
    conversation: &ExportedConversation<'_>,
    call: &ModelCall<'_>,
    index: usize,
    tool: &'a ToolText,
) -> NativeToolCall<'a> {
    let input = conversation.content(tool.input.as_deref());
    let result = tool.result.as_ref();
    let characters = result.map(characters_in_output);
    let logged_tokens = result.and_then(|result| result.estimate).map(|tokens| tokens.0);
    let estimated_tokens = characters.map(|characters| characters / CHARACTERS_PER_TOKEN);
    NativeToolCall {
        id: tool_id(call, index, tool),
        after_seq: call.seq,
        tool_name: &tool.name,
        started_at: tool.time.map(Time::python_style),
        ended_at: result.and_then(|result| result.time).map(Time::python_style),
        duration_ms: tool_duration_ms(tool),
        output_tokens_est: logged_tokens.or(estimated_tokens),
        error: conversation.tool_error(tool),
        input_json: input.map(|input| as_kwargs(input).to_string()),
        output_text: conversation.content(result.and_then(|result| result.text.as_deref())),
        output_char_count: characters,
    }
}

/// The length of a tool's output, for which its bytes stand in if its text was not kept.
fn characters_in_output(result: &ResultText) -> u64 {
    match &result.text {
        Some(text) => text.chars().count() as u64,
        None => result.bytes,
    }
}

/// A tool's input in the shape of a Python call: `{"kwargs": {...}}`.
fn as_kwargs(input: &str) -> Value {
    match serde_json::from_str::<Value>(input) {
        Ok(parsed) if parsed.get("kwargs").is_some() => parsed,
        Ok(parsed) if parsed.is_object() => json!({"kwargs": parsed}),
        _ => json!({"kwargs": {"input": input}}),
    }
}
