//! Groups each side's runs by task, and compares their pass rates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::paired::LEAST_PAIRS;
use super::resampling::LEAST_SESSIONS;
use super::side::{Selection, SessionPart, Side};
use crate::format::trial::Trial;
use crate::model::time::Period;
use crate::model::units::rounded;
use crate::report::evaluation::{Evaluation, GradedRuns, Outcome, PassRate};

/// How many standard errors make a 95% interval.
const STANDARD_ERRORS: f64 = 1.96;

/// One trial, and what a side has of its sessions.
pub(super) struct Attempt<'a> {
    trial: &'a Trial,
    pub sessions: Vec<&'a SessionPart>,
    is_unfinished: bool,
}

impl Attempt<'_> {
    pub fn has_passed(&self) -> bool {
        self.trial.outcome == Some(Outcome::Passed)
    }
}

/// A side's graded attempts, by task.
pub(super) type Tasks<'a> = BTreeMap<&'a str, Vec<Attempt<'a>>>;

pub(super) struct GradedSides<'a> {
    /// If the report is paired, the two have the same tasks.
    pub tasks: [Tasks<'a>; 2],
    pub report: Evaluation,
}

/// `None` unless each side has a graded run.
pub(super) fn grade<'a>(sides: [(&Selection<'a>, &'a Side<'a>); 2]) -> Option<GradedSides<'a>> {
    let attempts = sides.map(|(selection, side)| attempts_of(selection, side));
    let [a, b] = [count(&attempts[0]), count(&attempts[1])];
    if a.tasks == 0 || b.tasks == 0 {
        return None;
    }
    let mut tasks = attempts.map(by_task);
    let shared: BTreeSet<&str> =
        tasks[0].keys().copied().filter(|task| tasks[1].contains_key(task)).collect();
    // Pairing leaves out the other tasks, so it must keep at least half of the smaller side.
    let paired = shared.len() >= LEAST_PAIRS && 2 * shared.len() >= a.tasks.min(b.tasks);
    if paired {
        for side in &mut tasks {
            side.retain(|task, _| shared.contains(task));
        }
    }
    let pass_rate = pass_rate(&tasks, paired);
    Some(GradedSides {
        tasks,
        report: Evaluation { a, b, shared_tasks: shared.len(), paired, pass_rate },
    })
}

fn attempts_of<'a>(selection: &Selection<'a>, side: &'a Side<'a>) -> Vec<Attempt<'a>> {
    let without_sessions = |trial: &'a Trial| Attempt {
        trial,
        sessions: Vec::new(),
        is_unfinished: trial.was_stopped,
    };
    let mut by_place = BTreeMap::<&Path, Attempt<'a>>::new();
    // A run without a turn has no time, agent or project by which a filter could take it.
    let filter = selection.filter;
    if selection.period == Period::default() && filter.agent.is_none() && filter.project.is_none() {
        let trials = &selection.logs.spending.trials;
        for trial in trials.with_log.iter().chain(&trials.without_log) {
            by_place.insert(&trial.place, without_sessions(trial));
        }
    }
    for session in &side.sessions {
        let run = &selection.logs.spending.sessions[session.index].run;
        let Some(trial) = &run.trial else { continue };
        let attempt = by_place.entry(&trial.place).or_insert_with(|| without_sessions(trial));
        attempt.sessions.push(session);
        attempt.is_unfinished |= run.is_unfinished;
    }
    by_place.into_values().collect()
}

fn count(attempts: &[Attempt<'_>]) -> GradedRuns {
    let with = |outcome| attempts.iter().filter(|attempt| attempt.trial.outcome == outcome).count();
    let graded = attempts.iter().filter(|attempt| attempt.trial.outcome.is_some());
    GradedRuns {
        tasks: graded.map(|attempt| &attempt.trial.task).collect::<BTreeSet<_>>().len(),
        passed: with(Some(Outcome::Passed)),
        failed: with(Some(Outcome::Failed)),
        errored: with(Some(Outcome::Errored)),
        ungraded: with(None),
        unfinished: attempts.iter().filter(|attempt| attempt.is_unfinished).count(),
        without_log: attempts.iter().filter(|attempt| attempt.sessions.is_empty()).count(),
    }
}

fn by_task(attempts: Vec<Attempt<'_>>) -> Tasks<'_> {
    let mut tasks = Tasks::new();
    for attempt in attempts {
        if attempt.trial.outcome.is_some() {
            tasks.entry(&attempt.trial.task).or_default().push(attempt);
        }
    }
    tasks
}

/// The intervals add two made-up tasks, without which a few tasks that all agree would seem to leave
/// no doubt. Paired, one is gained and one lost (Bonett and Price). Otherwise each side gets a pass
/// and a failure (Agresti and Caffo).
fn pass_rate(tasks: &[Tasks<'_>; 2], paired: bool) -> PassRate {
    let [a, b] = tasks.each_ref().map(pass_rates_by_task);
    let estimate = if paired {
        let changes: Vec<f64> = a.iter().zip(&b).map(|(a, b)| b - a).collect();
        Mean::of(&changes, [-1.0, 1.0])
    } else {
        let [a, b] = [&a, &b].map(|rates| Mean::of(rates, [0.0, 1.0]));
        Mean { value: b.value - a.value, variance: a.variance + b.variance }
    };
    let margin = STANDARD_ERRORS * estimate.variance.sqrt();
    let low = (estimate.value - margin).max(-1.0);
    let high = (estimate.value + margin).min(1.0);
    let has_interval = a.len().min(b.len()) >= LEAST_SESSIONS;
    PassRate {
        a: rounded(mean(&a)),
        b: rounded(mean(&b)),
        difference: rounded(mean(&b) - mean(&a)),
        low: has_interval.then(|| rounded(low)),
        high: has_interval.then(|| rounded(high)),
        is_clear: has_interval && (low > 0.0 || high < 0.0),
    }
}

fn pass_rates_by_task(tasks: &Tasks<'_>) -> Vec<f64> {
    let mut rates = Vec::new();
    for attempts in tasks.values() {
        let passes = attempts.iter().filter(|attempt| attempt.has_passed()).count();
        rates.push(passes as f64 / attempts.len() as f64);
    }
    rates
}

struct Mean {
    value: f64,
    variance: f64,
}

impl Mean {
    /// `variance = Σ (x − mean)² / n²`
    fn of(values: &[f64], made_up: [f64; 2]) -> Self {
        let all = [values, &made_up].concat();
        let value = mean(&all);
        let squares: f64 = all.iter().map(|x| (x - value).powi(2)).sum();
        Self { value, variance: squares / (all.len() as f64).powi(2) }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
