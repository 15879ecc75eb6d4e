//! Which sessions are active, and the orders in which their rows are listed.

use std::cmp::Ordering;

use clap::ValueEnum;

use crate::model::paths;
use crate::model::time::{Time, seconds_between};
use crate::report::sessions::SessionRow;

/// A session that has not ended is active for this long after its last record.
const ACTIVE_SECONDS: f64 = 900.0;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum SessionOrder {
    #[value(alias = "last", alias = "last-activity", alias = "date")]
    Activity,
    Cost,
    #[value(alias = "avoidable-usd", alias = "avoidable_usd")]
    Avoidable,
    Context,
    Grade,
    Advice,
    Turns,
    Project,
    Agent,
    Title,
    Id,
}

pub fn is_active(row: &SessionRow, now: Option<Time>) -> bool {
    let idle = seconds_between(row.last_activity, now);
    row.terminal_state.is_none()
        && row.outcome.is_none()
        && idle.is_some_and(|seconds| seconds < ACTIVE_SECONDS)
}

/// The last name of the project's path.
pub fn project_name(row: &SessionRow) -> &str {
    paths::last_name(row.project.as_deref().unwrap_or_default())
}

impl SessionOrder {
    /// Names from A to Z, and everything else newest, largest or worst first. Ties go by activity.
    pub fn compare(self, a: &SessionRow, b: &SessionRow) -> Ordering {
        let title = |row: &SessionRow| row.title.as_ref().map(|title| title.to_lowercase());
        let ordering = match self {
            Self::Activity => Ordering::Equal,
            Self::Cost => b.cost_usd.cmp(&a.cost_usd),
            Self::Avoidable => b.avoidable_usd.cmp(&a.avoidable_usd),
            Self::Context => b.context_tokens.cmp(&a.context_tokens),
            Self::Grade => b.grade.cmp(&a.grade),
            Self::Advice => b.advice.cmp(&a.advice),
            Self::Turns => b.turns.cmp(&a.turns),
            Self::Project => project_name(a).to_lowercase().cmp(&project_name(b).to_lowercase()),
            Self::Agent => a.agent.cmp(b.agent),
            Self::Title => title(a).cmp(&title(b)),
            Self::Id => a.id.cmp(&b.id),
        };
        ordering
            .then_with(|| b.last_activity.cmp(&a.last_activity))
            .then_with(|| a.path.cmp(&b.path))
            .then_with(|| a.id.cmp(&b.id))
    }
}
