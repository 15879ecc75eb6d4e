//! What the page of `audit` shows beside the changes.

use super::usage::UsageRow;

/// The rows that `usage` gives for the same period and filters.
pub struct SpendingOverview {
    /// The days that had a call, in order, and then any calls without a time.
    pub days: Vec<UsageRow>,
    pub sources: Vec<UsageRow>,
    pub tools: Vec<UsageRow>,
    pub projects: Vec<UsageRow>,
    pub models: Vec<UsageRow>,
    pub sessions: Vec<UsageRow>,
}
