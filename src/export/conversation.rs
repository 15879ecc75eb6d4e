//! A session's calls, text and totals, for the formats that write a whole session as one record.

use crate::format::DSPY;
use crate::metric::limits::host_rules;
use crate::metric::model_calls::{ModelCall, ModelCalls};
use crate::metric::profile::Profile;
use crate::metric::settings::ReportSettings;
use crate::model::host::HostRules;
use crate::model::redact;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::Usage;
use crate::read::session::ReadSession;
use crate::report::stats::SessionInfo;
use crate::session::call_text::ToolText;
use crate::session::event_log::EventLog;
use crate::session::keep::HistoryWithText;
use crate::session::turn::BilledCall;

/// How many bytes of a failed tool's output stand in for an error message that the log lacks.
const ERROR_EXCERPT_BYTES: usize = 500;

/// What to do with prompts, replies, and tools' inputs and outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum ContentPolicy {
    Include,
    /// Included, and redacted once the record is made.
    Redact,
    Omit,
}

/// A session that is ready to be written.
pub struct ExportedConversation<'a> {
    pub profile: &'a Profile,
    pub info: SessionInfo,
    pub calls: ModelCalls<'a>,
    is_for_redaction: bool,
    pub events: &'a EventLog,
    pub host: HostRules,
    /// The session may have cost more than its total.
    pub is_lower_bound: bool,
    pub content_policy: ContentPolicy,
}

/// Sums over everything that was billed.
#[derive(Default)]
pub struct ConversationTotals {
    pub usage: Usage,
    /// `None` if no call has a known cost.
    pub cost: Option<Usd>,
    pub max_prompt: Tokens,
    /// The time spent in model calls, where the log has it.
    pub duration_ms: Option<u64>,
}

impl ConversationTotals {
    fn add_bill(&mut self, billed: &BilledCall) {
        self.usage += billed.usage;
        if let Some(cost) = billed.cost {
            self.cost = Some(self.cost.unwrap_or_default() + cost.total());
        }
    }

    fn add_call(&mut self, call: &ModelCall<'_>) {
        if let Some(turn) = call.turn {
            self.add_bill(&turn.own);
        }
        self.max_prompt = self.max_prompt.max(call.usage().prompt());
        if let Some(duration_ms) = call.header.detail().duration_ms {
            self.duration_ms = Some(self.duration_ms.unwrap_or(0).saturating_add(duration_ms));
        }
    }
}

impl<'a> ExportedConversation<'a> {
    pub fn new(
        read: &ReadSession<'a, HistoryWithText>,
        content_policy: ContentPolicy,
        settings: &ReportSettings,
    ) -> Self {
        let stats = read.stats(settings);
        Self {
            profile: read.profile,
            info: stats.session,
            calls: read.calls(),
            is_for_redaction: read.log.is_for_redaction,
            events: &read.history.events,
            host: host_rules(&read.profile.session, &read.log, settings),
            is_lower_bound: stats.cost.lower_bound,
            content_policy,
        }
    }

    /// Whether any text of the conversation would be written.
    pub fn has_content(&self) -> bool {
        if self.content_policy == ContentPolicy::Omit {
            return false;
        }
        self.calls.list.iter().any(has_text) || !self.calls.unanswered.is_empty()
    }

    /// `content`, unless content is to be left out. All text of the conversation passes through
    /// here.
    pub fn content<T>(&self, content: Option<T>) -> Option<T> {
        match self.content_policy {
            ContentPolicy::Include | ContentPolicy::Redact => content,
            ContentPolicy::Omit => None,
        }
    }

    /// What to write as the error of a model call, if it failed.
    pub fn call_error<'c>(&self, call: &ModelCall<'c>) -> Option<&'c str> {
        let message = call.header.detail().error.as_deref()?;
        Some(self.error_text(Some(message)))
    }

    /// What to write as the error of a tool call, if it failed.
    pub fn tool_error(&self, tool: &ToolText) -> Option<String> {
        let result = tool.result.as_ref()?;
        if !result.failed {
            return None;
        }
        if let Some(message) = result.error.as_deref() {
            return Some(self.error_text(Some(message)).into());
        }
        let output = self.error_text(result.text.as_deref());
        let mut excerpt =
            if self.is_for_redaction { redact::masked(output) } else { output.to_owned() };
        excerpt.truncate(excerpt.floor_char_boundary(ERROR_EXCERPT_BYTES));
        Some(excerpt)
    }

    /// Error messages quote inputs and outputs, so they are content too.
    fn error_text<'t>(&self, message: Option<&'t str>) -> &'t str {
        match self.content(message) {
            Some(message) if !message.is_empty() => message,
            _ => "error",
        }
    }

    /// The agent's name, or for DSPy the outermost module's.
    pub fn program(&self) -> &str {
        if let Some(program) = self.profile.session.facts.program.as_deref() {
            return program;
        }
        if self.framework() == DSPY { "dspy-agent" } else { self.framework() }
    }

    /// The framework that made the calls. For a coding agent, that is the agent itself.
    pub fn framework(&self) -> &str {
        self.profile.session.facts.framework.as_deref().unwrap_or(self.info.format)
    }

    pub fn model_name(&self, billed: &BilledCall) -> &str {
        &self.profile.session.models[billed.model].name
    }

    pub fn totals(&self) -> ConversationTotals {
        let mut totals = ConversationTotals::default();
        for call in &self.calls.list {
            totals.add_call(call);
        }
        for extra in &self.calls.extras {
            totals.add_bill(extra);
        }
        totals
    }
}

fn has_text(call: &ModelCall<'_>) -> bool {
    let header = call.header;
    header.has_output || header.text().messages.iter().any(|message| message.text.is_some())
}

/// The id of `tool`, which is at `index` in `call`: the log's, or else one such as `call-12-1`.
pub fn tool_id(call: &ModelCall<'_>, index: usize, tool: &ToolText) -> String {
    match tool.id.as_deref() {
        Some(logged) => logged.to_owned(),
        None => format!("call-{}-{}", call.seq, index + 1),
    }
}

/// How long a tool ran: what the log says, or else the time from its call to its result.
pub fn tool_duration_ms(tool: &ToolText) -> Option<u64> {
    let result = tool.result.as_ref()?;
    if let Some(logged) = result.duration_ms {
        return Some(logged);
    }
    let seconds = result.time?.seconds_since(tool.time?);
    if seconds > 0.0 { Some((seconds * 1e3) as u64) } else { None }
}
