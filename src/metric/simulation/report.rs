//! Replays each standard policy, and ranks them.

use std::cmp::Reverse;

use super::policy::ContextPolicy;
use super::recording::Recording;
use super::replay::{PolicySaving, replay};
use crate::metric::profile::Profile;
use crate::model::controls::CacheLifetime;
use crate::model::order::Order;
use crate::model::units::{Tokens, Usd};
use crate::report::cost::UsageTotals;
use crate::report::schema_version::SchemaVersion;
use crate::report::simulation::{Availability, PolicyRanking, PolicyRow, Simulation};
use crate::report::stats::Stats;
use crate::session::history::History;

/// What the replayed sessions really used, subagents included.
pub struct RealTotals {
    pub usage: UsageTotals,
    pub cost: Option<Usd>,
    pub is_lower_bound: bool,
}

pub fn simulation(
    profile: &Profile,
    history: &History,
    stats: &Stats,
    chosen: ContextPolicy,
) -> Simulation {
    let real = RealTotals {
        usage: stats.usage,
        cost: stats.cost.total_usd,
        is_lower_bound: stats.cost.lower_bound,
    };
    Simulation {
        schema_version: SchemaVersion::default(),
        session: stats.session.clone(),
        ranking: ranking(&[&Recording::new(profile, history)], &real, chosen),
        warnings: stats.warnings.clone(),
    }
}

/// If `chosen` has several rules, they are also replayed together.
pub fn ranking(
    recordings: &[&Recording],
    real: &RealTotals,
    chosen: ContextPolicy,
) -> PolicyRanking {
    let chosen_rules = chosen.rules_in_words();
    let mut policies = chosen.each_alone(less_used_lifetime(recordings));
    if chosen_rules.len() > 1 {
        policies.push(("combined", chosen));
    }
    let usage = &real.usage;
    let all_input = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
    let is_priced = recordings.iter().any(|recording| recording.is_priced);
    let mean_prices: Vec<f64> = recordings.iter().map(|recording| mean_price(recording)).collect();

    let mut rows = Vec::new();
    for (name, policy) in policies {
        let mut saving = PolicySaving::default();
        let mut naive_saving = Usd::ZERO;
        for (recording, mean_price) in recordings.iter().zip(&mean_prices) {
            let own = replay(recording, &policy);
            saving += own;
            naive_saving += Usd::from_dollars(own.tokens as f64 * mean_price);
        }
        let rules = policy.rules_in_words();
        let chosen = !rules.is_empty() && rules.iter().all(|rule| chosen_rules.contains(rule));
        let mut row = PolicyRow {
            name,
            chosen,
            availability: availability(policy, chosen, recordings),
            description: if rules.is_empty() { "as it ran".to_owned() } else { rules.join("; ") },
            input_tokens: Tokens(all_input.0.saturating_add_signed(saving.tokens.saturating_neg())),
            saved_tokens: saving.tokens,
            cost_usd: None,
            naive_saving_usd: None,
            net_saving_usd: None,
        };
        if let Some(total) = real.cost
            && (rules.is_empty() || is_priced)
        {
            row.cost_usd = Some(total - saving.net);
            row.naive_saving_usd = Some(naive_saving);
            row.net_saving_usd = Some(saving.net);
        }
        rows.push(row);
    }
    rows.order_by_key(|row| Reverse((row.net_saving_usd.unwrap_or_default(), row.saved_tokens)));
    let best = rows.iter().find(|row| is_gain(row) && row.availability == Availability::Available);
    PolicyRanking {
        cache_in_use: recordings.iter().any(|recording| recording.uses_cache),
        lower_bound: real.is_lower_bound,
        best: best.map(|row| row.name),
        policies: rows,
    }
}

fn is_gain(row: &PolicyRow) -> bool {
    match row.net_saving_usd {
        Some(net) => net > Usd::ZERO,
        None => row.saved_tokens > 0,
    }
}

/// The lifetime under which less was spent. `None` if no model offered a choice.
fn less_used_lifetime(recordings: &[&Recording]) -> Option<CacheLifetime> {
    let spent_under = |lifetime| {
        let turns = recordings.iter().flat_map(|recording| recording.counted_turns());
        turns.filter(|turn| turn.lifetime == Some(lifetime)).map(|turn| turn.cost).sum::<Usd>()
    };
    let short = spent_under(CacheLifetime::FiveMinutes);
    let long = spent_under(CacheLifetime::Hour);
    if long > short {
        Some(CacheLifetime::FiveMinutes)
    } else {
        (short > Usd::ZERO).then_some(CacheLifetime::Hour)
    }
}

fn availability(policy: ContextPolicy, is_chosen: bool, recordings: &[&Recording]) -> Availability {
    if policy.phases.is_some() && !recordings.iter().all(|recording| recording.has_named_phases) {
        return Availability::Bound;
    }
    let is_own_agent = recordings.iter().all(|recording| recording.is_own_agent);
    if is_chosen || is_own_agent || policy.is_a_hosts_setting() {
        Availability::Available
    } else {
        Availability::NeedsOwnAgent
    }
}

/// `the input-side cost / the tokens sent`, in dollars. The naive saving is priced at this, as if the
/// cache were never disturbed.
fn mean_price(recording: &Recording) -> f64 {
    let sent: Tokens = recording.counted_turns().map(|turn| turn.prompt.size).sum();
    let cost: Usd = recording.counted_turns().map(|turn| turn.input_cost).sum();
    cost.dollars() / sent.0.max(1) as f64
}
