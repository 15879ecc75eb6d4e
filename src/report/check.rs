//! Whether sessions are within limits.

use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::advice::what_repeated;
use super::stats::Stats;
use crate::metric::budget::Risk;
use crate::metric::ledger::Ledger;
use crate::metric::noise::Grade;
use crate::metric::phases;
use crate::metric::profile::Profile;
use crate::model::figures::{self, grouped};
use crate::model::units::{Tokens, Usd};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub max_cost: Option<Usd>,
    pub max_context: Option<Tokens>,
    pub max_phase_tokens: Option<Tokens>,
    pub min_grade: Option<Grade>,
    pub max_entropy: Option<f64>,
    pub no_loops: bool,
    pub within_budget: bool,
    pub max_risk: Option<Risk>,
}

/// The output of `ctxrot check --json`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Check {
    pub schema_version: SchemaVersion,
    /// No limit was crossed, and every session could be read.
    pub passed: bool,
    pub sessions: Vec<Verdict>,
    /// Why each unreadable session could not be read.
    pub errors: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Verdict {
    pub id: String,
    pub path: String,
    pub breaches: Vec<Finding>,
    /// Limits that the log cannot settle. They do not fail the check.
    pub unchecked: Vec<Finding>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// The flag, without its dashes.
    pub limit: &'static str,
    pub line: Option<u64>,
    pub message: String,
}

impl Verdict {
    /// For `max_phase_tokens`, `profile` must have kept its history.
    pub fn of(profile: &Profile, stats: &Stats, limits: &Limits) -> Self {
        let (id, path) = (stats.session.id.clone(), stats.session.path.clone());
        let mut verdict = Self { id, path, breaches: Vec::new(), unchecked: Vec::new() };
        let last_line = profile.session.last_turn().map(|turn| turn.line);
        verdict.compare("max-cost", limits.max_cost, stats.cost.total_usd, None, |cost, limit| {
            (cost > limit).then(|| {
                format!(
                    "cost {} is over {}",
                    figures::total(Some(cost), stats.cost.lower_bound),
                    figures::usd(limit)
                )
            })
        });
        verdict.doubt("max-cost", limits.max_cost, stats.cost.total_usd, stats.cost.lower_bound);
        verdict.compare(
            "max-context",
            limits.max_context,
            stats.context.tokens,
            last_line,
            |tokens, limit| {
                (tokens > limit).then(|| {
                    format!("context of {} tokens is over {}", grouped(tokens.0), grouped(limit.0))
                })
            },
        );
        verdict.compare("min-grade", limits.min_grade, stats.signal.grade, None, |grade, limit| {
            (grade > limit).then(|| format!("grade {grade:?} is below {limit:?}"))
        });
        verdict.compare(
            "max-entropy",
            limits.max_entropy,
            stats.entropy.score,
            None,
            |score, limit| (score > limit).then(|| format!("entropy {score:.1} is over {limit}")),
        );
        let budget = stats.budget.as_ref();
        let weekly = budget.map(|budget| budget.weekly_usd).filter(|_| limits.within_budget);
        verdict.compare(
            "within-budget",
            weekly,
            budget.map(|budget| budget.spent_usd),
            None,
            |spent, weekly| {
                (spent > weekly).then(|| {
                    format!(
                        "{} spent this week is over {}",
                        figures::usd(spent),
                        figures::usd(weekly)
                    )
                })
            },
        );
        let is_short = budget.is_some_and(|budget| budget.lower_bound);
        verdict.doubt("within-budget", weekly, budget.map(|budget| budget.spent_usd), is_short);
        verdict.compare(
            "max-risk",
            limits.max_risk,
            budget.map(|budget| budget.risk),
            None,
            |risk, limit| {
                (risk > limit)
                    .then(|| format!("budget risk {risk:?} is over {limit:?}").to_lowercase())
            },
        );
        if let Some(limit) = limits.max_phase_tokens {
            let ledger = Ledger::new(profile.history(), &profile.session.context);
            for phase in phases::phases(profile.history(), &ledger, &[], None)
                .iter()
                .filter(|phase| phase.peak_tokens > limit)
            {
                let message = format!(
                    "phase \"{}\" reached {} tokens, over {}",
                    phase.name,
                    grouped(phase.peak_tokens.0),
                    grouped(limit.0)
                );
                verdict.breaches.push(Finding {
                    limit: "max-phase-tokens",
                    line: Some(phase.line),
                    message,
                });
            }
        }
        for found in stats.loops.iter().filter(|_| limits.no_loops) {
            verdict.breaches.push(Finding {
                limit: "no-loops",
                line: Some(found.line),
                message: format!("a loop: {}", what_repeated(found)),
            });
        }
        verdict
    }

    /// Notes a cost that passes, and might not if all of it were known.
    fn doubt(
        &mut self,
        limit: &'static str,
        bound: Option<Usd>,
        cost: Option<Usd>,
        is_lower_bound: bool,
    ) {
        if is_lower_bound && cost.is_some() && cost <= bound {
            let message = format!(
                "cost {} is within the limit, but is a lower bound",
                figures::total(cost, true)
            );
            self.unchecked.push(Finding { limit, line: None, message });
        }
    }

    fn compare<T>(
        &mut self,
        limit: &'static str,
        bound: Option<T>,
        value: Option<T>,
        line: Option<u64>,
        breach: impl Fn(T, T) -> Option<String>,
    ) {
        match (bound, value) {
            (Some(bound), Some(value)) => self
                .breaches
                .extend(breach(value, bound).map(|message| Finding { limit, line, message })),
            (Some(_), None) => self.unchecked.push(Finding {
                limit,
                line: None,
                message: "the figure is unknown for this session".to_owned(),
            }),
            (None, _) => {}
        }
    }
}
