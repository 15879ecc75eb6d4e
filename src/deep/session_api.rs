//! The session API: what the model's scripts can call, and all that it can learn of a session.
//!
//! Text is redacted on its way out of here, before a script could cut a secret into pieces that no
//! pattern knows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::outbound::OutboundFilter;
use crate::metric::analysis::filtered_scored_text;
use crate::metric::model_calls::{ModelCall, ModelCalls, new_messages};
use crate::metric::repetition::repeated_passage;
use crate::model::order::Order;
use crate::model::overlap::{self, Wording, round};
use crate::report::analysis::{Analysis, Repetition};
use crate::report::stats::Stats;
use crate::session::call_text::ToolText;

const SCORE_DECIMALS: usize = 3;

pub struct SessionApi<'a> {
    pub stats: &'a Stats,
    pub analysis: &'a Analysis,
    pub filter: OutboundFilter,
    calls: &'a ModelCalls<'a>,
    /// A tool call's id is its place here, from 1.
    tool_calls: Vec<ListedToolCall>,
}

struct ListedToolCall {
    /// The `seq` of the model call that made it.
    seq: u64,
    text: ToolText,
}

/// All the calls to one tool. The model is sent this as JSON.
#[derive(Default, Serialize)]
pub struct ToolOutputTotal<'a> {
    pub name: &'a str,
    pub calls: u64,
    pub errors: u64,
    pub output_bytes: u64,
}

impl<'a> SessionApi<'a> {
    pub fn new(
        stats: &'a Stats,
        analysis: &'a Analysis,
        calls: &'a ModelCalls<'a>,
        filter: OutboundFilter,
    ) -> Self {
        let mut tool_calls = Vec::new();
        for call in &calls.list {
            for text in call.header.text().tools {
                tool_calls.push(ListedToolCall { seq: call.seq, text });
            }
        }
        Self { stats, analysis, filter, calls, tool_calls }
    }

    /// Answers a script's call to any function but `llm_query`. An error is thrown in the script.
    pub fn answer(&self, function: &str, arguments: &[Value]) -> Result<Value, String> {
        let first = arguments.first().unwrap_or(&Value::Null);
        match function {
            "session" => Ok(self.session_global()),
            "compute_all_repetition_scores" => Ok(json!(self.repetition_scores())),
            "compute_repetition_score" => match arguments.get(1) {
                Some(second) => self.score_pair(first, second),
                None => Ok(json!(self.repetition_score(self.find_call(first)?.seq))),
            },
            "get_completion_text" => {
                Ok(self.filter.value(&self.find_call(first)?.header.text().reply))
            }
            "get_messages_json" => Ok(self.messages_json(self.find_call(first)?)),
            "get_tool_input" => Ok(self.tool_input(self.find_tool_call(first)?)),
            "get_tool_output" => Ok(self.tool_output(self.find_tool_call(first)?)),
            _ => Err("there is no such function".to_owned()),
        }
    }

    /// The reports of `stats` and `analyze`, without what places the session on this machine, and
    /// without excerpts that were cut before they were redacted.
    pub fn metrics(&self) -> Value {
        let mut stats = json!(self.stats);
        remove_members(&mut stats, &["input"]);
        remove_members(&mut stats["session"], &["path", "cwd", "title"]);

        let mut analysis = json!(self.analysis);
        if let Some(cycles) = analysis["cycles"].as_array_mut() {
            for cycle in cycles {
                remove_members(cycle, &["passage"]);
            }
        }
        if let Some(evidence) = &self.analysis.evidence {
            let text = self.text_to_score(&evidence.seq.into()).unwrap_or_default();
            let earlier = self.text_to_score(&evidence.repeats_seq.into()).unwrap_or_default();
            analysis["evidence"]["passage"] = repeated_passage(&text, &earlier).into();
        }
        self.filter.value(json!({"stats": stats, "analysis": analysis}))
    }

    /// Most output first. The names have not been through the filter.
    pub fn tool_totals(&self) -> Vec<ToolOutputTotal<'_>> {
        let mut by_name = BTreeMap::new();
        for tool_call in &self.tool_calls {
            let name = tool_call.text.name.as_str();
            let total =
                by_name.entry(name).or_insert(ToolOutputTotal { name, ..Default::default() });
            total.calls += 1;
            if let Some(result) = &tool_call.text.result {
                total.output_bytes = total.output_bytes.saturating_add(result.bytes);
                if result.failed {
                    total.errors += 1;
                }
            }
        }
        let mut totals: Vec<_> = by_name.into_values().collect();
        totals.order_by_key(|total| Reverse(total.output_bytes));
        totals
    }

    /// A row for each call whose text was captured.
    pub fn repetition_scores(&self) -> &'a [Repetition] {
        self.analysis.repetition.as_deref().unwrap_or_default()
    }

    pub fn repetition_score(&self, seq: u64) -> Option<&'a Repetition> {
        self.repetition_scores().iter().find(|row| row.seq == seq)
    }

    /// The value of a script's `session`.
    fn session_global(&self) -> Value {
        let mut session = self.metrics();
        session["calls"] = self.calls.list.iter().map(|call| self.call_row(call)).collect();
        let numbered = (1..).zip(&self.tool_calls);
        session["tools"] = numbered.map(|(id, call)| self.tool_call_row(id, call)).collect();
        session
    }

    fn call_row(&self, call: &ModelCall<'_>) -> Value {
        let header = call.header;
        let usage = call.usage();
        json!({
            "seq": call.seq,
            "line": header.line,
            "model": self.filter.value(&header.model),
            "agent": self.filter.value(header.thread.subagent()),
            "prompt_tokens": usage.prompt(),
            "completion_tokens": usage.output,
            "cache_read_tokens": usage.cache_read,
            "cost_usd": call.cost(),
            "error": self.filter.value(&header.detail().error),
        })
    }

    fn tool_call_row(&self, id: u64, tool_call: &ListedToolCall) -> Value {
        let result = tool_call.text.result.as_ref();
        json!({
            "id": id,
            "seq": tool_call.seq,
            "name": self.filter.value(&tool_call.text.name),
            "output_bytes": result.map(|result| result.bytes),
            "failed": result.map(|result| result.failed),
        })
    }

    /// A call's whole prompt, or only its new messages if the log has no more.
    fn messages_json(&self, call: &ModelCall<'a>) -> Value {
        let messages = self.calls.prompt(call).unwrap_or_else(|| new_messages(&call.header.text()));
        Value::String(self.filter.value(messages).to_string())
    }

    fn tool_input(&self, tool_call: &ToolText) -> Value {
        self.filter.json_text(tool_call.input.as_deref())
    }

    fn tool_output(&self, tool_call: &ToolText) -> Value {
        let Some(result) = &tool_call.result else {
            return Value::Null;
        };
        self.filter.value(result.text.as_ref().or(result.error.as_ref()))
    }

    fn score_pair(&self, first: &Value, second: &Value) -> Result<Value, String> {
        let first = self.text_to_score(first)?;
        let second = self.text_to_score(second)?;
        let jaccard = Wording::of(&first).jaccard(&Wording::of(&second));
        let similarity = overlap::sequence_similarity(&first, &second);
        Ok(json!({
            "ngram_jaccard": round(jaccard, SCORE_DECIMALS),
            "sequence_similarity": round(similarity, SCORE_DECIMALS),
        }))
    }

    /// A script's own text, or that of the call with this `seq`.
    fn text_to_score(&self, text_or_seq: &Value) -> Result<String, String> {
        if let Some(text) = text_or_seq.as_str() {
            return Ok(overlap::clean(text));
        }
        let call = self.find_call(text_or_seq)?;
        filtered_scored_text(call.header, self.calls.reply_style, &|text| {
            self.filter.text(text).into()
        })
        .ok_or_else(|| format!("call {text_or_seq} has no text to score"))
    }

    fn find_call(&self, seq: &Value) -> Result<&ModelCall<'a>, String> {
        let seq = whole_number(seq).ok_or("expected a call's seq")?;
        // A call's `seq` is its place in the list, unless the log has its own numbering.
        if let Some(call) = nth_from_one(&self.calls.list, seq)
            && call.seq == seq
        {
            return Ok(call);
        }
        let found = self.calls.list.iter().find(|call| call.seq == seq);
        found.ok_or_else(|| format!("no call has the seq {seq}. See session.calls"))
    }

    fn find_tool_call(&self, id: &Value) -> Result<&ToolText, String> {
        let id = whole_number(id).ok_or("expected a tool call's id")?;
        match nth_from_one(&self.tool_calls, id) {
            Some(tool_call) => Ok(&tool_call.text),
            None => Err(format!("no tool call has the id {id}. See session.tools")),
        }
    }
}

/// A number, or a string that holds one.
fn whole_number(value: &Value) -> Option<u64> {
    match value {
        Value::String(text) => text.parse().ok(),
        _ => value.as_u64(),
    }
}

fn nth_from_one<T>(list: &[T], place: u64) -> Option<&T> {
    list.get((place as usize).checked_sub(1)?)
}

fn remove_members(object: &mut Value, names: &[&str]) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|name, _| !names.contains(&name.as_str()));
    }
}
