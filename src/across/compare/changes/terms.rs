//! A change in the cache's lifetime or in the tier, both of which each turn shows.

use super::change::SettingChange;
use super::session::HostedSession;
use crate::metric::recorded_turn::{RecordedTurn, Tier};
use crate::metric::simulation::policy;
use crate::report::compare::Setting;

/// A side has a value if at least this share of its turns do.
const PREVAILING_SHARE: f64 = 0.8;

pub fn lifetime_change(a: &[HostedSession], b: &[HostedSession]) -> Option<SettingChange> {
    let of_writes =
        |turn: &RecordedTurn| if turn.usage.cache_write.is_zero() { None } else { turn.lifetime };
    let earlier = prevailing(a, of_writes)?;
    let later = prevailing(b, of_writes)?;
    (earlier != later).then(|| SettingChange {
        setting: Setting::CacheLifetime,
        earlier: policy::in_words(earlier).to_owned(),
        later: policy::in_words(later).to_owned(),
        add_to: Box::new(move |policies, _| policies.earlier.terms.lifetime = Some(earlier)),
    })
}

pub fn tier_change(a: &[HostedSession], b: &[HostedSession]) -> Option<SettingChange> {
    let earlier = prevailing(a, tier_of)?;
    let later = prevailing(b, tier_of)?;
    (earlier != later).then(|| SettingChange {
        setting: Setting::Tier,
        earlier: tier_in_words(earlier).to_owned(),
        later: tier_in_words(later).to_owned(),
        add_to: Box::new(move |policies, _| policies.earlier.terms.tier = Some(earlier)),
    })
}

fn tier_of(turn: &RecordedTurn) -> Option<Tier> {
    if turn.modifiers.unknown_tier || turn.modifiers.batch {
        return None;
    }
    Some(if turn.modifiers.fast { Tier::Premium } else { Tier::Standard })
}

fn tier_in_words(tier: Tier) -> &'static str {
    match tier {
        Tier::Standard => "standard",
        Tier::Premium => "premium",
    }
}

/// The value that nearly all the turns have, among those that show one of two.
fn prevailing<T: Copy + PartialEq>(
    sessions: &[HostedSession],
    value_of: impl Fn(&RecordedTurn) -> Option<T>,
) -> Option<T> {
    let turns = sessions.iter().flat_map(|session| session.recording.counted_turns());
    let values: Vec<T> = turns.filter_map(value_of).collect();
    let first = *values.first()?;
    let others: Vec<T> = values.iter().copied().filter(|value| *value != first).collect();
    let least = PREVAILING_SHARE * values.len() as f64;
    if others.len() as f64 >= least {
        return Some(others[0]);
    }
    ((values.len() - others.len()) as f64 >= least).then_some(first)
}
