//! What the summary worker is asked for, and what it sends.

use jiff::civil::Date;

use crate::model::time::Time;
use crate::model::units::Usd;
use crate::report::audit::Audit;
use crate::report::usage::UsageReport;

/// As many as `audit` reads unless it is told otherwise.
pub const RECENT_DAYS: u8 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SummarySpan {
    /// The last [`RECENT_DAYS`], or everything if those have no turn.
    #[default]
    Recent,
    Everything,
}

pub enum SummaryPart {
    /// Comes first, as it takes less time.
    Spending(Box<PeriodSpending>),
    /// Without the warnings about logs, which the list of sessions gives.
    Audit(Box<Audit>),
    Failed(String),
}

pub struct PeriodSpending {
    /// The period runs from here on.
    pub since: Time,
    /// The span that the period turned out to be.
    pub span: SummarySpan,
    /// By day, week or month.
    pub usage: UsageReport,
    /// The rows of `usage`, with one for each day, week or month between them that has none.
    pub trend: Vec<TrendBar>,
}

pub struct TrendBar {
    pub first_day: Date,
    /// `None` if nothing in it has a price.
    pub cost: Option<Usd>,
    pub is_lower_bound: bool,
}
