//! Names a session: its short id, and the line that opens each screen about it.

use super::settings::RenderSettings;
use super::{text, words};
use crate::model::{figures, paths};
use crate::pricing::model_id;
use crate::report::period::PeriodTotals;
use crate::report::stats::SessionInfo;

/// The length of a UUID's first group of digits.
pub const SHORT_ID_LENGTH: usize = 8;
/// The length of a UUID's first two groups, with the dash between them.
const TWO_GROUPS_LENGTH: usize = 13;
const UUID_LENGTH: usize = 36;
const UUID_VERSION_OFFSET: usize = 14;
/// OpenCode's ids start with `ses_`, and nine digits that give the millisecond.
const OPENCODE_ID_LENGTH: usize = 30;
const OPENCODE_TIME_END: usize = 13;
const PROJECT_WIDTH: usize = 24;

/// The start of a UUID or of OpenCode's id, or the whole of any other id.
pub fn short_id(id: &str) -> &str {
    if id.len() == OPENCODE_ID_LENGTH && id.starts_with("ses_") {
        return id.get(..OPENCODE_TIME_END).unwrap_or(id);
    }
    let bytes = id.as_bytes();
    let is_uuid = bytes.len() == UUID_LENGTH && bytes[SHORT_ID_LENGTH] == b'-';
    if !is_uuid {
        return id;
    }
    // The first eight digits of a version 7 id are a time, which nearby sessions share.
    let is_version_7 = bytes[UUID_VERSION_OFFSET] == b'7';
    let length = if is_version_7 { TWO_GROUPS_LENGTH } else { SHORT_ID_LENGTH };
    id.get(..length).unwrap_or(id)
}

/// The project, id, model, time span, turns and ending of a session, as far as they are known.
pub fn headline(session: &SessionInfo, turns: u64, settings: &RenderSettings) -> String {
    let mut parts = Vec::new();
    if let Some(cwd) = &session.cwd {
        parts.push(text::clip(paths::last_name(cwd), PROJECT_WIDTH));
    }
    parts.push(short_id(&session.id).to_owned());
    if let Some(model) = &session.model {
        parts.push(model_id::display(model));
    }
    if let (Some(start), Some(end)) = (session.started_at, session.ended_at) {
        parts.push(figures::span(start, end, &settings.zone));
    }
    parts.push(figures::counted(turns, "turn"));
    if let Some(state) = session.terminal_state {
        parts.push(words::name_of(state));
    }
    parts.join("  ")
}

/// The sessions, days, turns and cost of a period.
pub fn period_headline(period: &PeriodTotals, settings: &RenderSettings) -> String {
    let mut parts = vec![figures::counted(period.sessions as u64, "session")];
    if let (Some(first), Some(last)) = (period.first_call_at, period.last_call_at) {
        parts.push(figures::span(first, last, &settings.zone));
    }
    parts.push(figures::counted(period.totals.usage.turns, "turn"));
    parts.push(figures::total(period.totals.cost_usd, period.totals.lower_bound));
    parts.join("  ")
}
