//! Sessions in portable formats. Each writer turns a profile into JSON values, one a line.

pub mod native;
mod opentraces;
pub mod redact;
pub mod table;

use crate::format::DSPY;
use crate::metric::calls::{Call, Calls};
use crate::metric::profile::Profile;
use crate::model::units::Usd;
use crate::model::usage::Usage;
use crate::report::stats::{SessionInfo, Stats};
use crate::session::journal::ToolUseEntry;

/// A session that is ready to be written. Its profile must have kept its text.
pub struct Export<'a> {
    profile: &'a Profile,
    info: SessionInfo,
    calls: Calls<'a>,
    is_lower_bound: bool,
    with_content: bool,
}

impl<'a> Export<'a> {
    pub fn new(profile: &'a Profile, stats: Stats, with_content: bool) -> Self {
        let (info, is_lower_bound) = (stats.session, stats.cost.lower_bound);
        Self { profile, info, calls: profile.calls(), is_lower_bound, with_content }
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

    fn content<T>(&self, content: Option<T>) -> Option<T> {
        content.filter(|_| self.with_content)
    }

    /// Error messages quote inputs and outputs, so they are content too.
    fn error<'t>(&self, failed: bool, message: Option<&'t str>) -> Option<&'t str> {
        failed.then(|| self.content(message).filter(|text| !text.is_empty()).unwrap_or("error"))
    }

    fn tool_error<'t>(&self, tool: &'t ToolUseEntry) -> Option<&'t str> {
        let result = tool.result.as_ref()?;
        let opening = result.text.as_deref().map(|text| &text[..text.floor_char_boundary(500)]);
        self.error(result.outcome.failed, result.outcome.error.as_deref().or(opening))
    }

    /// The agent's name, or for DSPy the outermost module's.
    fn program(&self) -> &str {
        let unnamed = if self.framework() == DSPY { "dspy-agent" } else { self.framework() };
        self.profile.session.facts.program.as_deref().unwrap_or(unnamed)
    }

    /// For a coding agent, the agent itself.
    fn framework(&self) -> &str {
        self.profile.session.facts.framework.as_deref().unwrap_or(self.info.format)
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
    let logged = call.entry.tools[index].id.as_deref();
    logged.map_or_else(|| format!("call-{}-{}", call.seq, index + 1), Into::into)
}

fn tool_duration_ms(tool: &ToolUseEntry) -> Option<u64> {
    let result = tool.result.as_ref()?;
    let elapsed = result
        .time
        .zip(tool.time)
        .map(|(end, start)| end.seconds_since(start))
        .filter(|seconds| *seconds > 0.0);
    result.outcome.duration_ms.or(elapsed.map(|seconds| (seconds * 1e3) as u64))
}
