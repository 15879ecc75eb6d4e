//! All that the model can learn of a session. Text is redacted on its way out of here, before a
//! script could cut a secret into pieces that no pattern knows.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::secrets::Secrets;
use crate::export::redact::Redactor;
use crate::metric::calls::{Call, Calls};
use crate::metric::repetition::repeated_passage;
use crate::model::overlap::{self, Wording, round};
use crate::report::analysis::{Analysis, scored_text};
use crate::report::stats::Stats;
use crate::session::journal::ToolUseEntry;

pub struct Dossier<'a> {
    pub stats: &'a Stats,
    pub analysis: &'a Analysis,
    pub calls: &'a Calls<'a>,
    /// Each with the `seq` of its call. A tool call's id is its place here, from 1.
    tools: Vec<(u64, &'a ToolUseEntry)>,
    redacts: bool,
    secrets: Secrets,
}

#[derive(Default, Serialize)]
pub struct ToolTotal<'a> {
    pub name: &'a str,
    pub calls: u64,
    pub errors: u64,
    pub output_bytes: u64,
}

impl<'a> Dossier<'a> {
    pub fn new(
        stats: &'a Stats,
        analysis: &'a Analysis,
        calls: &'a Calls<'a>,
        redacts: bool,
        secrets: Secrets,
    ) -> Self {
        let tools_of = |call: &'a Call<'a>| call.entry.tools.iter().map(|tool| (call.seq, tool));
        let tools = calls.list.iter().flat_map(tools_of).collect();
        Self { stats, analysis, calls, tools, redacts, secrets }
    }

    /// `value`, fit to be sent.
    pub fn released(&self, value: impl Serialize) -> Value {
        let mut value = json!(value);
        self.hide_credentials(&mut value);
        if self.redacts {
            Redactor::default().value(&mut value);
        }
        value
    }

    pub fn released_text(&self, text: &str) -> String {
        self.released(text).as_str().unwrap_or_default().to_owned()
    }

    fn hide_credentials(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.secrets.hide(text),
            Value::Array(values) => values.iter_mut().for_each(|it| self.hide_credentials(it)),
            Value::Object(members) => members.values_mut().for_each(|it| self.hide_credentials(it)),
            _ => {}
        }
    }

    /// The reports of `stats` and `analyze`, without what places the session on this machine, and
    /// without excerpts that were cut before they were redacted.
    pub fn metrics(&self) -> Value {
        let (mut stats, mut analysis) = (json!(self.stats), json!(self.analysis));
        remove(&mut stats, &["input"]);
        remove(&mut stats["session"], &["path", "cwd", "title"]);
        for cycle in analysis["cycles"].as_array_mut().into_iter().flatten() {
            remove(cycle, &["passage"]);
        }
        if let Some(echo) = &self.analysis.evidence {
            let [text, earlier] = [echo.seq, echo.repeats_seq]
                .map(|seq| self.text_to_score(&seq.into()).unwrap_or_default());
            analysis["evidence"]["passage"] = repeated_passage(&text, &earlier).into();
        }
        self.released(json!({"stats": stats, "analysis": analysis}))
    }

    /// Most output first.
    pub fn tool_totals(&self) -> Vec<ToolTotal<'a>> {
        let mut totals: BTreeMap<&str, ToolTotal<'_>> = BTreeMap::new();
        for (_, tool) in &self.tools {
            let name = tool.name.as_str();
            let total = totals.entry(name).or_insert(ToolTotal { name, ..ToolTotal::default() });
            total.calls += 1;
            if let Some(result) = &tool.result {
                total.errors += u64::from(result.outcome.failed);
                total.output_bytes = total.output_bytes.saturating_add(result.bytes);
            }
        }
        let mut totals: Vec<_> = totals.into_values().collect();
        totals.sort_by_key(|total| std::cmp::Reverse(total.output_bytes));
        totals
    }

    /// Answers a script's call to any function but `llm_query`.
    pub fn answer(&self, function: &str, arguments: &[Value]) -> Result<Value, String> {
        let first = arguments.first().unwrap_or(&Value::Null);
        Ok(match function {
            "session" => self.session(),
            "compute_all_repetition_scores" => {
                json!(self.analysis.repetition.as_deref().unwrap_or_default())
            }
            "compute_repetition_score" => match arguments.get(1) {
                Some(second) => self.overlap(first, second)?,
                None => {
                    let seq = self.call(first)?.seq;
                    json!(self.analysis.repetition.iter().flatten().find(|row| row.seq == seq))
                }
            },
            "get_completion_text" => self.released(&self.call(first)?.entry.reply),
            "get_messages_json" => {
                let call = self.call(first)?;
                let messages = self.calls.prompt(call).unwrap_or_else(|| call.new_messages());
                self.released(messages).to_string().into()
            }
            "get_tool_input" => self.released_json(self.tool(first)?.input.as_deref()),
            "get_tool_output" => {
                let result = self.tool(first)?.result.as_ref();
                self.released(result.and_then(|it| it.text.as_ref().or(it.outcome.error.as_ref())))
            }
            _ => return Err("there is no such function".to_owned()),
        })
    }

    /// Where the text is JSON, its members' names tell which values are secret.
    fn released_json(&self, text: Option<&str>) -> Value {
        self.released(json!({"text_json": text}))["text_json"].take()
    }

    fn session(&self) -> Value {
        let call = |call: &Call<'_>| {
            let (entry, usage) = (call.entry, call.usage());
            json!({
                "seq": call.seq,
                "line": entry.line,
                "model": self.released(&entry.model),
                "agent": self.released(&entry.agent),
                "prompt_tokens": usage.prompt(),
                "completion_tokens": usage.output,
                "cache_read_tokens": usage.cache_read,
                "cost_usd": call.cost(),
                "error": self.released(&entry.detail.error),
            })
        };
        let tool = |(id, (seq, tool)): (u64, &(u64, &ToolUseEntry))| {
            json!({
                "id": id,
                "seq": seq,
                "name": self.released(&tool.name),
                "output_bytes": tool.result.as_ref().map(|result| result.bytes),
                "failed": tool.result.as_ref().map(|result| result.outcome.failed),
            })
        };
        let mut session = self.metrics();
        session["calls"] = self.calls.list.iter().map(call).collect();
        session["tools"] = (1..).zip(&self.tools).map(tool).collect();
        session
    }

    fn overlap(&self, a: &Value, b: &Value) -> Result<Value, String> {
        let (a, b) = (self.text_to_score(a)?, self.text_to_score(b)?);
        Ok(json!({
            "ngram_jaccard": round(Wording::of(&a).jaccard(&Wording::of(&b)), 3),
            "sequence_similarity": round(overlap::sequence_similarity(&a, &b), 3),
        }))
    }

    /// A script's own text, or that of the call with this `seq`.
    fn text_to_score(&self, given: &Value) -> Result<String, String> {
        if let Some(text) = given.as_str() {
            return Ok(overlap::clean(text));
        }
        let text = scored_text(self.call(given)?, self.calls.prose);
        Ok(self.released_text(&text.ok_or(format!("call {given} has no text to score"))?))
    }

    fn call(&self, seq: &Value) -> Result<&Call<'a>, String> {
        let (list, seq) = (&self.calls.list, number(seq).ok_or("expected a call's seq")?);
        let in_place = list.get((seq as usize).wrapping_sub(1)).filter(|call| call.seq == seq);
        let found = in_place.or_else(|| list.iter().find(|call| call.seq == seq));
        found.ok_or(format!("no call has the seq {seq}. See session.calls"))
    }

    fn tool(&self, id: &Value) -> Result<&ToolUseEntry, String> {
        let id = number(id).ok_or("expected a tool call's id")?;
        let found = self.tools.get((id as usize).wrapping_sub(1)).map(|(_, tool)| *tool);
        found.ok_or(format!("no tool call has the id {id}. See session.tools"))
    }
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn remove(object: &mut Value, names: &[&str]) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|name, _| !names.contains(&name.as_str()));
    }
}
