//! The Python ctxrot's export, with its field names.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Export, tool_duration_ms, tool_id};
use crate::format::SUB_QUERIES;
use crate::format::native::VERSION;
use crate::metric::calls::Call;
use crate::model::event::{TerminalState, UNATTRIBUTED};
use crate::model::units::{Time, Tokens, Usd};
use crate::model::usage::Usage;

/// A line of `ctxrot export -f ctxrot`. Content that was left out or not captured is null.
#[derive(Serialize, JsonSchema)]
pub struct NativeExport<'a> {
    ctxrot_version: &'static str,
    format_version: u64,
    session: Header<'a>,
    summary: Summary,
    lm_calls: Vec<ModelCall<'a>>,
    tool_calls: Vec<ToolCall<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Header<'a> {
    id: &'a str,
    started_at: Option<String>,
    ended_at: Option<String>,
    model: Option<&'a str>,
    /// The agent's or outermost module's name.
    mode: &'a str,
    terminal_state: Option<TerminalState>,
    framework: &'a str,
    cwd: Option<&'a str>,
    title: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    total_calls: usize,
    total_prompt: Tokens,
    total_completion: Tokens,
    total_cache_read: Tokens,
    cache_hit_pct: f64,
    total_cost: Option<Usd>,
    total_duration_ms: Option<u64>,
    max_prompt_tokens: u64,
    lower_bound: bool,
}

#[derive(Default, Serialize, JsonSchema)]
struct ModelCall<'a> {
    id: String,
    seq: u64,
    model: &'a str,
    /// Cached tokens included.
    prompt_tokens: Tokens,
    completion_tokens: Tokens,
    cache_read_tokens: Tokens,
    cache_write_tokens: Tokens,
    cache_write_1h_tokens: Tokens,
    cost: Option<Usd>,
    started_at: Option<String>,
    ended_at: Option<String>,
    duration_ms: Option<u64>,
    error: Option<&'a str>,
    prompt_char_count: Option<usize>,
    messages_json: Option<String>,
    /// `messages_json` holds only what was added since the call before.
    messages_are_new: bool,
    completion: Option<&'a str>,
    completion_char_count: Option<usize>,
    reasoning: Option<&'a str>,
    /// `action`, `sub_query`, or `unattributed` for what was billed and is no turn.
    call_type: Option<&'a str>,
    iteration: Option<u64>,
    parent_seq: Option<u64>,
    /// The subagent that made it.
    agent: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct ToolCall<'a> {
    id: String,
    after_seq: u64,
    tool_name: &'a str,
    started_at: Option<String>,
    ended_at: Option<String>,
    duration_ms: Option<u64>,
    output_tokens_est: Option<u64>,
    error: Option<&'a str>,
    input_json: Option<String>,
    output_text: Option<&'a str>,
    output_char_count: Option<u64>,
}

impl Export<'_> {
    pub fn native(&self) -> NativeExport<'_> {
        let (info, totals, list) = (&self.info, self.totals(), &self.calls.list);
        let last_seq = list.iter().map(|call| call.seq).max().unwrap_or(0);
        let extras = (last_seq + 1..).zip(&self.calls.extras).map(|(seq, extra)| {
            let model = &self.profile.session.models[extra.model].name;
            let cost = extra.cost.map(|cost| cost.total());
            ModelCall { call_type: Some(UNATTRIBUTED), ..billing(seq, model, extra.usage, cost) }
        });
        let tool_calls = list.iter().flat_map(|call| {
            (0..call.entry.tools.len()).map(move |index| self.tool_call(call, index))
        });
        let hit_rate = totals.usage.cache_read.share_of(totals.usage.prompt());
        NativeExport {
            ctxrot_version: env!("CARGO_PKG_VERSION"),
            format_version: VERSION,
            session: Header {
                id: &info.id,
                started_at: info.started_at.map(Time::python_style),
                ended_at: info.ended_at.map(Time::python_style),
                model: info.model.as_deref(),
                mode: self.program(),
                terminal_state: info.terminal_state,
                framework: self.framework(),
                cwd: info.cwd.as_deref(),
                title: self.content(self.profile.session.facts.title.as_deref()),
            },
            summary: Summary {
                total_calls: list.len(),
                total_prompt: totals.usage.prompt(),
                total_completion: totals.usage.output,
                total_cache_read: totals.usage.cache_read,
                cache_hit_pct: (hit_rate * 1e3).round() / 10.0,
                total_cost: totals.cost,
                total_duration_ms: totals.duration_ms,
                max_prompt_tokens: totals.max_prompt,
                lower_bound: self.is_lower_bound,
            },
            lm_calls: list.iter().map(|call| self.model_call(call)).chain(extras).collect(),
            tool_calls: tool_calls.collect(),
        }
    }

    fn model_call<'a>(&'a self, call: &Call<'a>) -> ModelCall<'a> {
        let (entry, detail) = (call.entry, &call.entry.detail);
        let whole = self.calls.prompt(call);
        // An agent's log has no whole prompts, and making them would square the export's size.
        let are_new = whole.is_none() && !detail.is_unscored;
        let prompt_char_count = whole.as_ref().map(|messages| {
            let texts = messages.iter().filter_map(|message| message["content"].as_str());
            texts.map(|text| text.chars().count()).sum()
        });
        let messages = self.content(whole.or_else(|| are_new.then(|| call.new_messages())));
        let ended = entry
            .time
            .zip(detail.duration_ms)
            .map(|(start, millis)| start.plus_seconds(millis as f64 / 1e3));
        let billed = billing(call.seq, &entry.model, call.usage(), call.cost());
        let id = detail.id.clone().or(entry.id.map(|id| format!("{:016x}", id.0)));
        ModelCall {
            id: id.unwrap_or_else(|| billed.id.clone()),
            started_at: entry.time.map(Time::python_style),
            ended_at: ended.map(Time::python_style),
            duration_ms: detail.duration_ms,
            error: self.error(detail.error.is_some(), detail.error.as_deref()),
            prompt_char_count,
            messages_json: messages.map(|messages| Value::from(messages).to_string()),
            messages_are_new: are_new,
            completion: self.content(entry.reply.as_deref()),
            completion_char_count: entry.reply.as_ref().map(|reply| reply.chars().count()),
            reasoning: self.content(entry.thinking.as_deref()),
            call_type: detail.call_type.as_deref(),
            iteration: detail.iteration,
            parent_seq: call.parent.map(|parent| self.calls.list[parent].seq),
            agent: entry
                .agent
                .as_deref()
                .filter(|agent| *agent != SUB_QUERIES || detail.call_type.is_none()),
            ..billed
        }
    }

    fn tool_call<'a>(&self, call: &Call<'a>, index: usize) -> ToolCall<'a> {
        let tool = &call.entry.tools[index];
        let result = tool.result.as_ref();
        let characters = result.map(|result| {
            result.text.as_ref().map_or(result.bytes, |text| text.chars().count() as u64)
        });
        let estimate = result.and_then(|result| result.outcome.estimate).map(|tokens| tokens.0);
        ToolCall {
            id: tool_id(call, index),
            after_seq: call.seq,
            tool_name: &tool.name,
            started_at: tool.time.map(Time::python_style),
            ended_at: result.and_then(|result| result.time).map(Time::python_style),
            duration_ms: tool_duration_ms(tool),
            output_tokens_est: estimate.or(characters.map(|count| count / 4)),
            error: self.tool_error(tool),
            input_json: self.content(tool.input.as_deref()).map(|text| as_kwargs(text).to_string()),
            output_text: self.content(result.and_then(|result| result.text.as_deref())),
            output_char_count: characters,
        }
    }
}

fn as_kwargs(input: &str) -> Value {
    match serde_json::from_str::<Value>(input) {
        Ok(parsed) if parsed.get("kwargs").is_some() => parsed,
        Ok(parsed) if parsed.is_object() => json!({"kwargs": parsed}),
        _ => json!({"kwargs": {"input": input}}),
    }
}

fn billing(seq: u64, model: &str, usage: Usage, cost: Option<Usd>) -> ModelCall<'_> {
    ModelCall {
        id: format!("call-{seq}"),
        seq,
        model,
        prompt_tokens: usage.prompt(),
        completion_tokens: usage.output,
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write,
        cache_write_1h_tokens: usage.cache_write_1h,
        cost,
        ..ModelCall::default()
    }
}
