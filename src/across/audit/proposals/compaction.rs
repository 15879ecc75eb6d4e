//! Sweeps the point of compaction on one host, and chooses a point.
//!
//! The cheapest point lies just above a cliff, where a session compacts again before it has paid for
//! the last time. So the choice is the *highest* point that gets most of the best saving, among those
//! that keep half of theirs if the agent fetches twice as much again.

use super::proposal::Proposal;
use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::Change;
use crate::across::audit::trial::{in_parallel, total_savings, try_on_each};
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::replay::replay;
use crate::model::controls::WantedSetting;
use crate::model::figures::{counted, tokens};
use crate::model::units::{Tokens, Usd};
use crate::report::audit::{FindingId, SweepPoint};

const POINTS: [u64; 10] =
    [67_000, 80_000, 100_000, 120_000, 140_000, 167_000, 200_000, 267_000, 367_000, 567_000];
/// A lower point is shown, and never recommended: too little is left to work in.
const LEAST_RECOMMENDED: Tokens = Tokens(100_000);
/// The share of the best saving, against the host's default, that a recommended point gets.
const MOST: f64 = 0.85;
/// A point that the user has set is left alone if it gets this share.
const ENOUGH: f64 = 0.75;
/// The least share of the replayed saving that a real host has made.
const LEAST_SHARE_SEEN: f64 = 0.1;

pub struct Sweep<'a> {
    pub points: Vec<SweepPoint>,
    pub proposals: Vec<Proposal<'a>>,
}

/// `sessions` are those of one host.
pub fn sweep<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Sweep<'a> {
    let latest = sessions.iter().filter_map(|session| session.baseline.compact_at).max();
    let controls = sessions.iter().filter_map(|session| session.controls.as_ref());
    let least = controls.map(|controls| controls.least_compaction_point()).max();
    let mut points = Vec::new();
    let mut trials_by_point = Vec::new();
    for point in POINTS.map(Tokens) {
        if Some(point) < least || Some(point) >= latest {
            continue;
        }
        let trials = try_on_each(sessions, &Change::CompactAt(point), threads);
        let total = total_savings(&trials);
        points.push(SweepPoint {
            compact_at: point,
            saving_usd: total.expected.net,
            low_usd: total.low(),
            compactions: total.expected.compactions,
        });
        trials_by_point.push(trials);
    }
    let Some(chosen) = choose(&points, saved_by_own_setting(sessions, threads)) else {
        return Sweep { points, proposals: Vec::new() };
    };
    let point = points[chosen].compact_at;
    let wanted = |session: &AuditedSession| {
        Some(WantedSetting::CompactAt { point, window: session.digest().window? })
    };
    let trials = trials_by_point.swap_remove(chosen);
    let mut proposals =
        Proposal::for_setting(FindingId::CompactEarlier, &Change::CompactAt(point), trials, wanted);
    for proposal in &mut proposals {
        let now = proposal.sessions().find_map(|session| session.baseline.compact_at);
        proposal.title =
            format!("Compact at about {}, not {}", tokens(point), tokens(now.unwrap_or_default()));
        let added = proposal.savings.expected.compactions.max(0).unsigned_abs();
        proposal.tradeoff = match added {
            0 => "It compacts sooner, and each compaction loses some detail.".to_owned(),
            _ => format!(
                "About {} in this period; each loses some detail.",
                counted(added, "more compaction")
            ),
        };
        let is_rough = |session: &AuditedSession| {
            session.controls.as_ref().is_some_and(|controls| !controls.compacts_as_replayed())
        };
        if proposal.sessions().any(is_rough) {
            let savings = &mut proposal.savings;
            savings.cautious = savings.low().min(savings.expected.net.times(LEAST_SHARE_SEEN));
            proposal.tradeoff += " This agent compacts in a way of its own, and may save far less.";
        }
    }
    Sweep { points, proposals }
}

/// What the point in force already saves, against the host's default.
fn saved_by_own_setting(sessions: &[&AuditedSession], threads: usize) -> Usd {
    let earlier =
        sessions.iter().filter(|session| session.baseline.compact_at < session.default_point);
    let saved = in_parallel(earlier, threads, |session| {
        let default = ContextPolicy { compact_at: session.default_point, ..session.baseline };
        session.baseline_savings.expected.net - replay(session.recording(), &default).net
    });
    saved.into_iter().sum::<Usd>().max(Usd::ZERO)
}

/// The index of the point to recommend.
fn choose(points: &[SweepPoint], already_saved: Usd) -> Option<usize> {
    let is_safe = |point: &SweepPoint| {
        point.compact_at >= LEAST_RECOMMENDED
            && point.saving_usd > Usd::ZERO
            && point.low_usd >= point.saving_usd.times(0.5)
    };
    let best_further =
        points.iter().filter(|point| is_safe(point)).map(|point| point.saving_usd).max()?;
    let best = already_saved + best_further;
    if already_saved >= best.times(ENOUGH) {
        return None;
    }
    points
        .iter()
        .rposition(|point| is_safe(point) && already_saved + point.saving_usd >= best.times(MOST))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is a point in thousands, its saving, and its saving with twice the regrowth.
    fn chosen(curve: &[(u64, f64, f64)], already_saved: f64) -> Option<u64> {
        let point = |&(thousands, saving, low): &(u64, f64, f64)| SweepPoint {
            compact_at: Tokens(thousands * 1000),
            saving_usd: Usd::from_dollars(saving),
            low_usd: Usd::from_dollars(low),
            compactions: 0,
        };
        let points: Vec<_> = curve.iter().map(point).collect();
        choose(&points, Usd::from_dollars(already_saved)).map(|index| curve[index].0)
    }

    #[test]
    fn the_choice_keeps_away_from_the_cliff() {
        let curve = [
            (80, 30.0, 20.0),
            (100, 25.0, 5.0),
            (120, 20.0, 14.0),
            (140, 18.0, 15.0),
            (167, 14.0, 13.0),
        ];
        assert_eq!(chosen(&curve, 0.0), Some(140));
        assert_eq!(chosen(&curve[..2], 0.0), None);
    }

    #[test]
    fn a_good_setting_is_not_lowered_for_the_last_bit() {
        let curve = [(100, 5.0, 4.0), (120, 3.0, 3.0)];
        assert_eq!(chosen(&curve, 18.0), None);
        assert_eq!(chosen(&curve, 2.0), Some(100));
    }
}
