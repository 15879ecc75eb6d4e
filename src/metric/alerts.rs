//! What is worth interrupting a running session for, each with its price.

use super::advice::decision::pays;
use super::loops::{RepeatedError, UnloggedError};
use super::profile::Profile;
use super::{cache, regrowth};
use crate::model::figures::{self, counted, duration, tokens, usd};
use crate::model::id::Digest;
use crate::model::time::{SECONDS_PER_HOUR, Time, seconds_between};
use crate::model::units::Usd;
use crate::pricing::traits::CacheStyle;
use crate::report::advice::{Action, Choice};
use crate::report::budget::Budget;
use crate::report::stats::Stats;

/// A cheaper rewrite is not worth a message.
const LEAST_REWRITE_DOLLARS: f64 = 0.5;

pub struct Alert {
    /// The same for two alerts that say the same thing.
    pub subject: Digest,
    pub text: String,
}

impl Alert {
    fn about(name: &str, number: u64, text: String) -> Self {
        Self { subject: Digest::of(name).and_number(number), text }
    }
}

/// That compacting or restarting pays. It is one subject from one compaction to the next.
pub fn advice(stats: &Stats) -> Option<Alert> {
    let advised = option(stats, stats.advice.action).filter(|choice| pays(choice))?;
    let what = match advised.action {
        Action::Compact => "Compacting now",
        Action::Restart => "A fresh start from `ctxrot handoff`",
        Action::Continue | Action::Intervene => return None,
    };
    let when = match advised.break_even_turns {
        Some(0) | None => "at once".to_owned(),
        Some(turns) => format!("in ~{}", counted(turns, "turn")),
    };
    let text = format!(
        "Carrying {} tokens costs ~{} a turn. {what} pays back {when}, and saves ~{} if you go on for {}.",
        tokens(stats.context.tokens?),
        usd(option(stats, Action::Continue)?.per_turn_usd),
        usd(advised.saving_usd),
        counted(stats.advice.horizon_turns, "turn"),
    );
    Some(Alert::about("advice", stats.compactions.len() as u64, text))
}

fn option(stats: &Stats, action: Action) -> Option<&Choice> {
    stats.advice.options.iter().find(|choice| choice.action == action)
}

/// That the next prompt will write a large context to the cache again. It is one subject for each
/// pause.
pub fn cold_context(profile: &Profile, stats: &Stats, now: Option<Time>) -> Option<Alert> {
    let session = &profile.session;
    let last = session.last_turn()?;
    let idle = seconds_between(last.time, now)?;
    // An automatic cache often outlasts the lifetime that its vendor promises.
    let is_certain =
        session.model_of(last).traits.cache == CacheStyle::Explicit || idle > SECONDS_PER_HOUR;
    let extra = stats.cache.expiry_cost_usd?;
    if !cache::is_cold(&stats.cache, now)
        || !is_certain
        || last.context < regrowth::LARGE_COLD_CONTEXT
        || extra.dollars() < LEAST_REWRITE_DOLLARS
    {
        return None;
    }
    let mut text = format!(
        "The cache is cold after {}, so this prompt sends all {} tokens at full price, for ~{} extra.",
        duration(idle),
        tokens(last.context),
        usd(extra)
    );
    if let Some(restart) =
        option(stats, Action::Restart).filter(|choice| choice.saving_usd > Usd::ZERO)
    {
        text += &format!(" A fresh start from `ctxrot handoff` costs ~{}.", usd(restart.once_usd));
    }
    Some(Alert::about("cold", last.number, text))
}

pub fn cost_alert(stats: &Stats) -> Option<Alert> {
    let limit = stats.cost.alert_usd?;
    let total = figures::total(stats.cost.total_usd, stats.cost.lower_bound);
    let text =
        format!("This session has cost {total} at list prices, past your alert of {}.", usd(limit));
    Some(Alert::about("cost", limit.dollars().to_bits(), text))
}

/// The subject of the alert on a weekly budget, which can be known before the week's spending is.
pub fn budget_subject(allowed: Usd, week_started: Time) -> Digest {
    Digest::of(format!("budget {allowed:?} {week_started:?}"))
}

pub fn budget_crossed(budget: &Budget) -> Option<Alert> {
    if budget.spent_usd < budget.weekly_usd {
        return None;
    }
    let spent = figures::total(Some(budget.spent_usd), budget.lower_bound);
    Some(Alert {
        subject: budget_subject(budget.weekly_usd, budget.week_started_at),
        text: format!(
            "This week's sessions have cost {spent} at list prices, past your weekly budget of {}.",
            usd(budget.weekly_usd)
        ),
    })
}

/// For the model: that it is hitting one error again and again. It quotes no tool's output.
pub fn same_error(profile: &Profile, unlogged: Option<&UnloggedError<'_>>) -> Option<Alert> {
    let RepeatedError { tool, first_line, times, cost } =
        profile.loops.repeated_error(unlogged, &profile.session)?;
    let price = cost.map(|cost| format!(", at a cost of {} so far", usd(cost))).unwrap_or_default();
    let text = format!(
        "{tool} has now given the same error {times} times{price}. Do not retry it as it is: find the \
         cause, try another way, or ask the user."
    );
    Some(Alert::about("loop", first_line, text))
}

/// For the model: the highest of the `percentages` of the usable window that the context has passed.
/// Each is one subject from one compaction to the next.
pub fn context_fullness(stats: &Stats, percentages: &[u8]) -> Option<Alert> {
    let context = &stats.context;
    if context.provisional {
        return None;
    }
    let used = context.usable_percent?;
    let passed = percentages.iter().filter(|percent| f64::from(**percent) <= used).max()?;
    let mut text = format!(
        "Your context is {used:.0}% full: {} of {} tokens",
        tokens(context.tokens?),
        tokens(context.usable_window?)
    );
    if let Some(carry_on) = option(stats, Action::Continue) {
        text += &format!(", which cost ~{} a turn", usd(carry_on.per_turn_usd));
    }
    text += ".";
    Some(Alert::about(&format!("full {passed}"), stats.compactions.len() as u64, text))
}
