//! What has happened in a live session since it was last looked at.

use crate::model::id::Serial;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::report::advice::Action;
use crate::report::context::ContextReport;
use crate::report::health::Grade;
use crate::report::live::LiveEvent;
use crate::report::loops::Loop;
use crate::report::stats::Stats;
use crate::session::item::Item;
use crate::session::state::Session;

const LARGE_RESULT_BYTES: u32 = 20_000;
/// An alert that compaction would forestall rings at this share of the way to compaction.
const LATEST_ALERT: f64 = 0.95;

/// Remembers enough of the last report to tell what is new in the next.
#[derive(Default)]
pub struct ChangeDetector {
    /// The percentage of the usable window at which to alert.
    alert_percent: Option<f64>,
    was_over_context: bool,
    was_over_cost: bool,
    seen: SeenSoFar,
}

#[derive(Default)]
struct SeenSoFar {
    compactions: usize,
    misses: usize,
    loops: Vec<Loop>,
    next_item: Serial,
    warnings: Vec<String>,
    grade: Option<Grade>,
    action: Option<Action>,
}

impl ChangeDetector {
    pub fn new(alert_percent: Option<f64>) -> Self {
        Self { alert_percent, ..Self::default() }
    }

    /// Forgets the log's contents. An alert that is still on does not ring again.
    pub fn start_afresh(&mut self) {
        self.seen = SeenSoFar::default();
    }

    /// What is new: findings in the order of the log, then warnings, the grade, advice and alerts.
    pub fn detect(&mut self, stats: &Stats, session: &Session) -> Vec<LiveEvent> {
        let mut events = self.new_findings(stats, session);
        for warning in &stats.input.warnings {
            if !self.seen.warnings.contains(warning) {
                events.push(LiveEvent::Notice(warning.clone()));
            }
        }
        if let Some(from) = self.seen.grade
            && let Some(to) = stats.signal.grade
            && from != to
        {
            events.push(LiveEvent::GradeChange { from, to });
        }
        let advice = &stats.advice;
        if advice.action != Action::Continue && self.seen.action != Some(advice.action) {
            events.push(LiveEvent::Advice(advice.sentence()));
        }
        self.add_alerts(stats, &mut events);

        self.seen = SeenSoFar {
            compactions: stats.compactions.len(),
            misses: stats.cache.misses.len(),
            loops: stats.loops.clone(),
            next_item: session.context.next_serial(),
            warnings: stats.input.warnings.clone(),
            grade: stats.signal.grade,
            action: Some(advice.action),
        };
        events
    }

    fn new_findings(&self, stats: &Stats, session: &Session) -> Vec<LiveEvent> {
        let mut by_line = Vec::new();
        for compaction in stats.compactions.iter().skip(self.seen.compactions) {
            let line = compaction.line;
            by_line.push((line, LiveEvent::Compaction { line, before: compaction.before_tokens }));
        }
        let is_new = |item: &&Item| item.serial >= self.seen.next_item;
        for item in session.context.all().rev().take_while(is_new) {
            let Item { line, bytes, source, .. } = *item;
            if source == ItemSource::ToolResult && bytes >= LARGE_RESULT_BYTES {
                by_line
                    .push((line, LiveEvent::LargeResult { line, tool: item.name.clone(), bytes }));
            }
        }
        for miss in stats.cache.misses.iter().skip(self.seen.misses) {
            by_line.push((miss.line, LiveEvent::Miss(miss.clone())));
        }
        for found in stats.loops.iter().filter(|found| found.is_new_since(&self.seen.loops)) {
            by_line.push((found.last_line, LiveEvent::Loop(found.clone())));
        }
        by_line.order_by_key(|(line, _)| *line);
        by_line.into_iter().map(|(_, event)| event).collect()
    }

    /// An alert rings when its limit is crossed, and again only after it has been clear.
    fn add_alerts(&mut self, stats: &Stats, events: &mut Vec<LiveEvent>) {
        let reached_percent = self.alert_percent.and_then(|limit| reached(limit, &stats.context));
        if let Some(percent) = reached_percent
            && !self.was_over_context
        {
            events.push(LiveEvent::ContextAlert { percent });
        }
        if let Some(limit) = stats.cost.alert_usd
            && !self.was_over_cost
        {
            events.push(LiveEvent::CostAlert(limit));
        }
        self.was_over_context = reached_percent.is_some();
        self.was_over_cost = stats.cost.alert_usd.is_some();
    }
}

/// The percentage of the usable window at which an alert for `limit` rings, if it has been reached.
fn reached(limit: f64, context: &ContextReport) -> Option<f64> {
    let compacts_at = 100.0 * context.compact_at?.share_of(context.usable_window?);
    let rings_at = if limit > compacts_at { (compacts_at * LATEST_ALERT).floor() } else { limit };
    (context.usable_percent? >= rings_at).then_some(rings_at)
}
