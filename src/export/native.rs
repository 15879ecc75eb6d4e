//! The Python ctxrot's export, with its field names. Fields that it lacks are marked below.

use serde_json::{Value, json};

use super::{Export, tool_duration_ms, tool_id};
use crate::event::UNATTRIBUTED;
use crate::format::native::{SUB_QUERIES, VERSION};
use crate::metric::calls::Call;
use crate::units::{Time, Usd};
use crate::usage::Usage;

impl Export<'_> {
    pub fn native(&self) -> Value {
        let (info, totals, list) = (&self.info, self.totals(), &self.calls.list);
        let last_seq = list.iter().map(|call| call.seq).max().unwrap_or(0);
        let extras = (last_seq + 1..).zip(&self.calls.extras).map(|(seq, extra)| {
            let mut row = billing(
                seq,
                &self.profile.session.models[extra.model].name,
                extra.usage,
                extra.cost.map(|cost| cost.total()),
            );
            row["call_type"] = UNATTRIBUTED.into();
            row
        });
        let tool_calls = list.iter().flat_map(|call| {
            (0..call.entry.tools.len()).map(move |index| self.tool_call(call, index))
        });
        json!({
            "ctxrot_version": env!("CARGO_PKG_VERSION"),
            "format_version": VERSION,
            "session": {
                "id": info.id,
                "started_at": info.started_at.map(Time::python_style),
                "ended_at": info.ended_at.map(Time::python_style),
                "model": info.model,
                "mode": self.program(),
                "terminal_state": info.terminal_state,
                // Ours.
                "cwd": info.cwd,
                "title": self.content(self.profile.session.facts.title.as_deref()),
            },
            "summary": {
                "total_calls": list.len(),
                "total_prompt": totals.usage.prompt(),
                "total_completion": totals.usage.output,
                "total_cache_read": totals.usage.cache_read,
                "cache_hit_pct": (totals.usage.cache_read.share_of(totals.usage.prompt()) * 1e3).round() / 10.0,
                "total_cost": totals.cost,
                "total_duration_ms": totals.duration_ms,
                "max_prompt_tokens": totals.max_prompt,
            },
            "lm_calls": list.iter().map(|call| self.model_call(call)).chain(extras).collect::<Vec<_>>(),
            "tool_calls": tool_calls.collect::<Vec<_>>(),
        })
    }

    fn model_call(&self, call: &Call<'_>) -> Value {
        let (entry, detail) = (call.entry, &call.entry.detail);
        let whole = self.calls.prompt(call);
        // An agent's log has no whole prompts, and making them would square the export's size.
        let are_new = whole.is_none() && !detail.is_unscored;
        let messages = whole.or_else(|| are_new.then(|| call.new_messages()));
        let characters = |messages: &Vec<Value>| -> usize {
            messages
                .iter()
                .filter_map(|message| message["content"].as_str())
                .map(|text| text.chars().count())
                .sum()
        };
        let ended = entry
            .time
            .zip(detail.duration_ms)
            .map(|(start, millis)| start.plus_seconds(millis as f64 / 1e3));
        let mut row = billing(call.seq, &entry.model, call.usage(), call.cost());
        for (key, value) in [
            ("id", json!(detail.id.clone().or(entry.id.map(|id| format!("{:016x}", id.0))))),
            ("started_at", json!(entry.time.map(Time::python_style))),
            ("ended_at", json!(ended.map(Time::python_style))),
            ("duration_ms", json!(detail.duration_ms)),
            ("error", self.error(detail.error.is_some(), detail.error.as_deref())),
            ("prompt_char_count", json!(messages.as_ref().filter(|_| !are_new).map(characters))),
            (
                "messages_json",
                self.content(messages.map(|messages| Value::from(messages).to_string())),
            ),
            ("completion", self.content(entry.reply.as_deref())),
            (
                "completion_char_count",
                json!(entry.reply.as_ref().map(|reply| reply.chars().count())),
            ),
            ("call_type", json!(detail.call_type)),
            ("iteration", json!(detail.iteration)),
            ("parent_seq", json!(call.parent.map(|parent| self.calls.list[parent].seq))),
            // Ours.
            ("messages_are_new", are_new.into()),
            ("reasoning", self.content(entry.thinking.as_deref())),
            (
                "agent",
                json!(
                    entry
                        .agent
                        .as_ref()
                        .filter(|agent| *agent != SUB_QUERIES || detail.call_type.is_none())
                ),
            ),
        ] {
            row[key] = value;
        }
        row
    }

    fn tool_call(&self, call: &Call<'_>, index: usize) -> Value {
        let tool = &call.entry.tools[index];
        let result = tool.result.as_ref();
        let characters = result.map(|result| {
            result.text.as_ref().map_or(result.bytes, |text| text.chars().count() as u64)
        });
        let input = tool.input.as_deref().map(|text| match serde_json::from_str::<Value>(text) {
            Ok(input) if input.get("kwargs").is_some() => input,
            parsed => json!({"kwargs": parsed.ok().filter(Value::is_object).unwrap_or_else(|| json!({"input": text}))}),
        });
        json!({
            "id": tool_id(call, index),
            "after_seq": call.seq,
            "tool_name": tool.name,
            "started_at": tool.time.map(Time::python_style),
            "ended_at": result.and_then(|result| result.time).map(Time::python_style),
            "duration_ms": tool_duration_ms(tool),
            "output_tokens_est": result.and_then(|result| result.outcome.estimate).map(|tokens| tokens.0).or(characters.map(|count| count / 4)),
            "error": self.tool_error(tool),
            "input_json": self.content(input.map(|input| input.to_string())),
            "output_text": self.content(result.and_then(|result| result.text.as_deref())),
            "output_char_count": characters,
        })
    }
}

fn billing(seq: u64, model: &str, usage: Usage, cost: Option<Usd>) -> Value {
    json!({
        "id": format!("call-{seq}"),
        "seq": seq,
        "model": model,
        "prompt_tokens": usage.prompt(),
        "completion_tokens": usage.output,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write,
        "cost": cost,
        // Ours.
        "cache_write_1h_tokens": usage.cache_write_1h,
    })
}
