//! What other context policies would have cost.

use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::stats::{SessionInfo, Stats};
use crate::metric::composition;
use crate::metric::profile::Profile;
use crate::metric::simulation::{MaskTiming, PhaseStart, Policy, Simulator};
use crate::model::figures::{bytes, counted, tokens};
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot simulate --json`. The agent's behaviour is held fixed, and subagents are
/// left as they were.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Simulation {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    pub cache_in_use: bool,
    pub lower_bound: bool,
    /// Best net saving first.
    pub policies: Vec<PolicyRow>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PolicyRow {
    pub name: &'static str,
    pub description: String,
    /// A flag asked for it.
    pub chosen: bool,
    /// All input over the whole session, cached or not.
    pub input_tokens: Tokens,
    pub saved_tokens: i64,
    pub cost_usd: Option<Usd>,
    /// The saved tokens at the session's average price, as if the cache were never disturbed.
    pub naive_saving_usd: Option<Usd>,
    /// With the cache priced in. Negative if the policy costs more.
    pub net_saving_usd: Option<Usd>,
}

/// Each policy alone, with the numbers of `chosen` where it has them.
fn standard(chosen: &Policy, batch: Tokens) -> Vec<(&'static str, Policy)> {
    let none = Policy::default();
    let masked = |timing| Policy {
        mask: Some((
            chosen.mask.map_or(Simulation::DEFAULT_MASK_TURNS, |(turns, _)| turns),
            timing,
        )),
        ..none
    };
    vec![
        ("none", none),
        ("keep_turns", Policy { keep_turns: chosen.keep_turns.or(Some(20)), ..none }),
        ("keep_images", Policy { keep_images: chosen.keep_images.or(Some(3)), ..none }),
        (
            "max_result",
            Policy { max_result_bytes: chosen.max_result_bytes.or(Some(10_000)), ..none },
        ),
        (
            "references",
            Policy { reference_from_bytes: chosen.reference_from_bytes.or(Some(20_000)), ..none },
        ),
        ("mask_every_turn", masked(MaskTiming::EveryTurn)),
        ("mask_in_batches", masked(MaskTiming::InBatches(batch))),
        ("mask_when_cold", masked(MaskTiming::WhenCold)),
        ("fresh_phases", Policy { phases: Some(PhaseStart::Fresh), ..none }),
        ("last_phase_output", Policy { phases: Some(PhaseStart::WithLastReply), ..none }),
        (
            "token_budget",
            Policy { token_budget: chosen.token_budget.or(Some(Tokens(80_000))), ..none },
        ),
        ("compact_at", Policy { compact_at: chosen.compact_at.or(Some(Tokens(120_000))), ..none }),
    ]
}

fn rules_of(policy: &Policy) -> Vec<String> {
    let mask = |(turns, timing)| match timing {
        MaskTiming::EveryTurn => format!("mask results after {turns} turns, every turn"),
        MaskTiming::InBatches(batch) => {
            format!("mask results after {turns} turns, {} at once", tokens(batch))
        }
        MaskTiming::WhenCold => format!("mask results after {turns} turns, when cold"),
    };
    let phases = |start| match start {
        PhaseStart::Fresh => "start each phase fresh".to_owned(),
        PhaseStart::WithLastReply => "start each phase from the last reply".to_owned(),
    };
    let rules = [
        policy.keep_turns.map(|turns| format!("keep the last {}", counted(turns, "turn"))),
        policy.keep_images.map(|images| format!("keep the last {}", counted(images, "image"))),
        policy.max_result_bytes.map(|most| format!("cut tool results to {}", bytes(most))),
        policy
            .reference_from_bytes
            .map(|from| format!("refer to images and results over {}", bytes(from))),
        policy.mask.map(mask),
        policy.phases.map(phases),
        policy.token_budget.map(|budget| format!("drop the oldest items over {}", tokens(budget))),
        policy.compact_at.map(|limit| format!("compact at {}", tokens(limit))),
    ];
    rules.into_iter().flatten().collect()
}

impl Simulation {
    pub const DEFAULT_MASK_TURNS: u64 = 10;
    const DEFAULT_BATCH: Tokens = Tokens(20_000);

    /// `profile` must have kept its history.
    pub fn of(profile: &Profile, stats: &Stats, chosen: Policy) -> Self {
        let simulator = Simulator::new(&profile.session, profile.history(), &profile.cache);
        let batch = match chosen.mask {
            Some((_, MaskTiming::InBatches(batch))) => batch,
            _ => Self::DEFAULT_BATCH,
        };
        let (mut policies, chosen_rules) = (standard(&chosen, batch), rules_of(&chosen));
        if chosen_rules.len() > 1 {
            policies.push(("combined", chosen));
        }
        let sent = stats.usage.input_tokens
            + stats.usage.cache_read_tokens
            + stats.usage.cache_write_tokens;
        let row = |(name, policy): (&'static str, Policy)| {
            let (saving, rules) = (simulator.run(policy), rules_of(&policy));
            let is_priced = composition::is_priced(&profile.session) || rules.is_empty();
            let priced = |amount| stats.cost.total_usd.filter(|_| is_priced).map(|_| amount);
            PolicyRow {
                name,
                chosen: !rules.is_empty() && rules.iter().all(|rule| chosen_rules.contains(rule)),
                description: if rules.is_empty() {
                    "as it ran".to_owned()
                } else {
                    rules.join("; ")
                },
                input_tokens: Tokens(sent.0.saturating_add_signed(saving.tokens.saturating_neg())),
                saved_tokens: saving.tokens,
                cost_usd: priced(stats.cost.total_usd.unwrap_or_default() - saving.net),
                naive_saving_usd: priced(saving.naive),
                net_saving_usd: priced(saving.net),
            }
        };
        let mut policies: Vec<_> = policies.into_iter().map(row).collect();
        policies.sort_by_key(|row| {
            std::cmp::Reverse((row.net_saving_usd.unwrap_or_default(), row.saved_tokens))
        });
        Self {
            schema_version: SchemaVersion::default(),
            session: stats.session.clone(),
            cache_in_use: stats.cache.in_use,
            lower_bound: stats.cost.lower_bound,
            policies,
        }
    }
}
