//! An opentraces TraceRecord, version 0.3.0.

use serde_json::{Value, json};

use super::{Export, tool_duration_ms, tool_id};
use crate::metric::calls::Call;
use crate::metric::rounded;
use crate::model::event::{TerminalState, UNATTRIBUTED};
use crate::model::usage::Usage;
use crate::session::item::Source;
use crate::session::journal::Message;

impl Export<'_> {
    pub fn opentraces(&self) -> Value {
        let (info, totals) = (&self.info, self.totals());
        let (mut steps, mut step_of_call) = (Vec::new(), Vec::new());
        for call in &self.calls.list {
            let parent = call.parent.and_then(|parent| step_of_call.get(parent).copied());
            let call_type = if call.entry.agent.is_some() { "subagent" } else { "main" };
            let place = json!({"call_type": call_type, "agent_role": call.entry.agent.as_deref().unwrap_or("main"), "parent_step": parent});
            steps.extend(
                call.entry
                    .messages
                    .iter()
                    .map(|message| (merged(self.message_step(message), &place), None)),
            );
            steps.push((merged(self.agent_step(call), &place), call.cost()));
            step_of_call.push(steps.len());
        }
        steps.extend(
            self.profile
                .journal()
                .unanswered()
                .iter()
                .map(|message| (self.message_step(message), None)),
        );
        for extra in &self.calls.extras {
            let model = &self.profile.session.models[extra.model].name;
            let step = json!({"role": "agent", "call_type": "warmup", "agent_role": UNATTRIBUTED, "model": model, "token_usage": token_usage(extra.usage)});
            steps.push((step, extra.cost.map(|cost| cost.total())));
        }
        let (steps, costs): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        let steps: Vec<_> = (1..)
            .zip(steps)
            .map(|(index, step)| merged(json!({"step_index": index}), &step))
            .collect();
        let elapsed =
            info.ended_at.zip(info.started_at).map(|(end, start)| end.seconds_since(start));

        let mut record = json!({
            "schema_version": "0.3.0",
            "trace_id": info.id,
            "session_id": info.id,
            "timestamp_start": info.started_at,
            "timestamp_end": info.ended_at,
            "lifecycle": if info.terminal_state.is_some() { "final" } else { "provisional" },
            "task": {"description": self.content(info.title.as_deref())},
            "agent": {"name": self.program().to_lowercase(), "model": info.model},
            "metrics": {
                "total_steps": steps.len(),
                "total_input_tokens": totals.usage.prompt(),
                "total_output_tokens": totals.usage.output,
                "total_cache_read_tokens": totals.usage.cache_read,
                "total_cache_creation_tokens": totals.usage.cache_write,
                "total_duration_s": totals.duration_ms.map(|millis| millis as f64 / 1e3).or(elapsed),
                "cache_hit_rate": (!totals.usage.prompt().is_zero()).then(|| rounded(totals.usage.cache_read.share_of(totals.usage.prompt()))),
                "estimated_cost_usd": totals.cost,
            },
            "metadata": {
                "ctxrot_version": env!("CARGO_PKG_VERSION"),
                "source": info.format,
                "framework": self.framework(),
                "lower_bound": self.is_lower_bound,
                "mode": self.profile.session.facts.program,
                "max_prompt_tokens": totals.max_prompt,
                "token_convention": "input_tokens includes cached tokens",
                "cwd": info.cwd,
                "step_costs_usd": costs,
            },
        });
        record["steps"] = steps.into();
        match info.terminal_state {
            Some(TerminalState::Completed) => {
                record["outcome"] = json!({"success": true, "terminal_state": "goal_reached"})
            }
            Some(TerminalState::Errored) => {
                record["outcome"] = json!({"success": false, "terminal_state": "error"})
            }
            None => {}
        }
        record
    }

    fn message_step(&self, message: &Message) -> Value {
        let role = if message.source == Source::Prompt { "user" } else { "system" };
        json!({"role": role, "content": self.content(message.text.as_deref()), "timestamp": message.time})
    }

    fn agent_step(&self, call: &Call<'_>) -> Value {
        let (entry, mut tool_calls, mut observations) = (call.entry, Vec::new(), Vec::new());
        for (index, tool) in entry.tools.iter().enumerate() {
            // The schema wants an object here, and has no way to say that there was none to have.
            let input = match tool.input.as_deref().filter(|_| self.with_content) {
                Some(text) => serde_json::from_str(text)
                    .ok()
                    .filter(Value::is_object)
                    .unwrap_or_else(|| json!({"input": text})),
                None => json!({}),
            };
            let id = tool_id(call, index);
            tool_calls.push(json!({"tool_call_id": id, "tool_name": tool.name, "input": input, "duration_ms": tool_duration_ms(tool)}));
            if let Some(result) = &tool.result {
                observations.push(json!({"source_call_id": id, "content": self.content(result.text.as_deref()), "error": self.tool_error(tool)}));
            }
        }
        json!({
            "role": "agent",
            "content": self.content(entry.reply.as_deref()),
            "reasoning_content": self.content(entry.thinking.as_deref()),
            "model": entry.model,
            "timestamp": entry.time,
            "token_usage": token_usage(call.usage()),
            "tool_calls": tool_calls,
            "observations": observations,
        })
    }
}

fn token_usage(usage: Usage) -> Value {
    json!({
        "input_tokens": usage.prompt(),
        "output_tokens": usage.output,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write,
    })
}

fn merged(mut object: Value, more: &Value) -> Value {
    for (key, value) in more.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    object
}
