//! What has happened in a session since it was last looked at.

use super::stats::Stats;
use crate::metric::advice::Action;
use crate::metric::cache::Miss;
use crate::metric::loops::Loop;
use crate::metric::noise::Grade;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::session::Session;
use crate::session::item::Source;

const LARGE_RESULT_BYTES: u32 = 20_000;
/// A subagent that has been silent for this long has stopped, whatever its log says.
const SILENT_SECONDS: f64 = 600.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Compaction { line: u64, before: Option<Tokens> },
    GradeChange { from: Grade, to: Grade },
    LargeResult { line: u64, tool: Name, bytes: u32 },
    Miss(Miss),
    Loop(Loop),
    Advice(Action, String),
    ContextAlert { percent: f64 },
    CostAlert(Usd),
    Notice(String),
}

impl Happening {
    pub fn is_alert(&self) -> bool {
        matches!(self, Self::ContextAlert { .. } | Self::CostAlert(_))
    }
}

/// Remembers enough of the last look to tell what is new in the next.
#[derive(Default)]
pub struct Lookout {
    /// The percentage of the window at which to alert.
    alert_percent: Option<f64>,
    compactions: usize,
    misses: usize,
    loops: usize,
    action: Option<Action>,
    next_serial: u64,
    warnings: Vec<String>,
    grade: Option<Grade>,
    was_over_context: bool,
    was_over_cost: bool,
}

impl Lookout {
    pub fn new(alert_percent: Option<f64>) -> Self {
        Self { alert_percent, ..Self::default() }
    }

    /// Forgets the log's contents. An alert that is still on does not ring again.
    pub fn start_afresh(&mut self) {
        let Self { alert_percent, was_over_context, was_over_cost, .. } = *self;
        *self = Self { alert_percent, was_over_context, was_over_cost, ..Self::default() };
    }

    pub fn look(&mut self, stats: &Stats, session: &Session) -> Vec<Happening> {
        let mut located = Vec::new();
        for compaction in stats.compactions.iter().skip(self.compactions) {
            let line = compaction.line;
            located.push((line, Happening::Compaction { line, before: compaction.before_tokens }));
        }
        for item in session.context.all().rev().take_while(|item| item.serial >= self.next_serial) {
            if item.source == Source::ToolResult && item.bytes >= LARGE_RESULT_BYTES {
                located.push((
                    item.line,
                    Happening::LargeResult {
                        line: item.line,
                        tool: item.name.clone(),
                        bytes: item.bytes,
                    },
                ));
            }
        }
        (self.compactions, self.next_serial) =
            (stats.compactions.len(), session.context.next_serial());
        located.extend(
            stats
                .cache
                .misses
                .iter()
                .skip(self.misses)
                .map(|miss| (miss.line, Happening::Miss(miss.clone()))),
        );
        located.extend(
            stats
                .loops
                .iter()
                .skip(self.loops)
                .map(|found| (found.last_line, Happening::Loop(found.clone()))),
        );
        (self.misses, self.loops) = (stats.cache.misses.len(), stats.loops.len());
        located.sort_by_key(|(line, _)| *line);
        let mut news: Vec<_> = located.into_iter().map(|(_, happening)| happening).collect();

        let warnings =
            stats.input.warnings.iter().filter(|warning| !self.warnings.contains(warning));
        news.extend(warnings.cloned().map(Happening::Notice));
        self.warnings.clone_from(&stats.input.warnings);
        let grades = std::mem::replace(&mut self.grade, stats.signal.grade).zip(stats.signal.grade);
        news.extend(
            grades
                .filter(|(from, to)| from != to)
                .map(|(from, to)| Happening::GradeChange { from, to }),
        );

        let advice = &stats.advice;
        if self.action.replace(advice.action) != Some(advice.action)
            && advice.action != Action::Continue
        {
            news.push(Happening::Advice(advice.action, advice.reason.clone()));
        }

        let over = self
            .alert_percent
            .filter(|limit| stats.context.percent.is_some_and(|percent| percent >= *limit));
        if !std::mem::replace(&mut self.was_over_context, over.is_some()) {
            news.extend(over.map(|percent| Happening::ContextAlert { percent }));
        }
        if !std::mem::replace(&mut self.was_over_cost, stats.cost.alert_usd.is_some()) {
            news.extend(stats.cost.alert_usd.map(Happening::CostAlert));
        }
        news
    }
}

pub fn running_subagents(stats: &Stats, now: Option<Time>) -> Vec<&crate::metric::cost::AgentCost> {
    let is_recent = |time: Option<Time>| {
        now.zip(time).is_some_and(|(now, time)| now.seconds_since(time) < SILENT_SECONDS)
    };
    stats
        .cost
        .subagents()
        .filter(|agent| !agent.finished && is_recent(agent.last_turn_at))
        .collect()
}
