//! Sessions in portable formats. Each writer turns a profile into JSON values, one a line.

mod native;
mod opentraces;
pub mod table;

use serde_json::Value;

use crate::metric::calls::{Call, Calls};
use crate::profile::Profile;
use crate::report::stats::SessionInfo;
use crate::session::journal::ToolCall;
use crate::units::Usd;
use crate::usage::Usage;

/// A session that is ready to be written. Its profile must have kept its text.
pub struct Export<'a> {
    profile: &'a Profile,
    info: SessionInfo,
    calls: Calls<'a>,
    with_content: bool,
}

impl<'a> Export<'a> {
    pub fn new(profile: &'a Profile, info: SessionInfo, with_content: bool) -> Self {
        Self { profile, info, calls: profile.calls(), with_content }
    }

    /// Whether any text of the conversation would be written.
    pub fn has_content(&self) -> bool {
        let has_text = |call: &Call<'_>| {
            let entry = call.entry;
            entry.reply.is_some()
                || entry.messages.iter().any(|message| message.text.is_some())
                || entry.tools.iter().any(|tool| tool.input.is_some())
        };
        self.with_content
            && (self.calls.list.iter().any(has_text)
                || !self.profile.journal().unanswered().is_empty())
    }

    fn content<T: Into<Value>>(&self, content: Option<T>) -> Value {
        content.filter(|_| self.with_content).map_or(Value::Null, Into::into)
    }

    /// Error messages quote inputs and outputs, so they are content too.
    fn error(&self, failed: bool, message: Option<&str>) -> Value {
        if failed {
            message
                .filter(|message| self.with_content && !message.is_empty())
                .unwrap_or("error")
                .into()
        } else {
            Value::Null
        }
    }

    fn tool_error(&self, tool: &ToolCall) -> Value {
        let Some(result) = &tool.result else { return Value::Null };
        let opening = result.text.as_deref().map(|text| &text[..text.floor_char_boundary(500)]);
        self.error(result.outcome.failed, result.outcome.error.as_deref().or(opening))
    }

    /// The agent's name, or for DSPy the outermost module's.
    fn program(&self) -> &str {
        let is_framework = matches!(self.info.format, "ctxrot" | "ctxrot-export");
        self.profile.session.facts.program.as_deref().unwrap_or(if is_framework {
            "dspy-agent"
        } else {
            self.info.format
        })
    }

    fn totals(&self) -> Totals {
        let billed = self.calls.list.iter().filter_map(|call| call.turn).map(|turn| &turn.own);
        let mut totals = Totals::default();
        for call in billed.chain(self.calls.extras.iter().copied()) {
            totals.usage += call.usage;
            totals.cost = call
                .cost
                .map(|cost| cost.total() + totals.cost.unwrap_or_default())
                .or(totals.cost);
        }
        totals.max_prompt =
            self.calls.list.iter().map(|call| call.usage().prompt().0).max().unwrap_or(0);
        totals.duration_ms = self
            .calls
            .list
            .iter()
            .filter_map(|call| call.entry.detail.duration_ms)
            .reduce(u64::saturating_add);
        totals
    }
}

#[derive(Default)]
struct Totals {
    usage: Usage,
    cost: Option<Usd>,
    max_prompt: u64,
    /// The time spent in model calls, where the log has it.
    duration_ms: Option<u64>,
}

fn tool_id(call: &Call<'_>, index: usize) -> String {
    let logged =
        call.entry.tools[index].id.as_deref().filter(|id| *id != call.entry.tools[index].name);
    logged.map_or_else(|| format!("call-{}-{}", call.seq, index + 1), Into::into)
}

fn tool_duration_ms(tool: &ToolCall) -> Option<u64> {
    let result = tool.result.as_ref()?;
    let elapsed = result
        .time
        .zip(tool.time)
        .map(|(end, start)| end.seconds_since(start))
        .filter(|seconds| *seconds > 0.0);
    result.outcome.duration_ms.or(elapsed.map(|seconds| (seconds * 1e3) as u64))
}
