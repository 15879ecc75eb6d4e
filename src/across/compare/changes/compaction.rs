//! A change in the point of compaction: one side compacts at a size that the other runs past.
//!
//! If each side only does what its host does by default, as with a smaller model window, then no
//! setting has changed.

use super::change::{SettingChange, median};
use super::session::HostedSession;
use crate::metric::limits::DefaultLimits;
use crate::metric::simulation::recording::RecordedCompaction;
use crate::model::collections::{Map, Name};
use crate::model::figures::tokens;
use crate::model::units::Tokens;
use crate::report::compare::Setting;

/// Sizes within this factor of each other are taken for one point. A host compacts at the first
/// request past its point, and its default has moved a little between versions.
const SAME_POINT: f64 = 1.12;

/// A side's turns from one compaction to the next.
struct Stretch<'a> {
    peak: Tokens,
    /// Where the host ended the stretch for its size, if it did.
    compacted_at: Option<Tokens>,
    default: Tokens,
    model: &'a Name,
}

enum Point {
    Chosen(Tokens),
    /// With the default that the side shows for each model.
    Default(Map<Name, Tokens>),
    /// Past the default, and never reached. With the largest context.
    Beyond(Tokens),
}

/// The points of two sides, of which `low` compacts sooner.
struct Points {
    low: Point,
    high: Point,
}

pub fn change(a: &[HostedSession], b: &[HostedSession]) -> Option<SettingChange> {
    let stretches_a: Vec<_> = a.iter().flat_map(stretches).collect();
    let stretches_b: Vec<_> = b.iter().flat_map(stretches).collect();
    if let Some(Points { low, high }) = points(&stretches_b, &stretches_a) {
        return Some(change_between(high, &low, b));
    }
    let Points { low, high } = points(&stretches_a, &stretches_b)?;
    Some(change_between(low, &high, b))
}

fn change_between(earlier: Point, later: &Point, replayed: &[HostedSession]) -> SettingChange {
    SettingChange {
        setting: Setting::CompactAt,
        earlier: earlier.in_words(replayed),
        later: later.in_words(replayed),
        add_to: Box::new(move |policies, session| {
            policies.earlier.compact_at = earlier.size_for(session);
            policies.earlier.undoes_compactions = policies.earlier.compact_at.is_some();
        }),
    }
}

/// `None` unless `low` keeps to a point that `high` passes more often than it compacts there.
fn points(low: &[Stretch<'_>], high: &[Stretch<'_>]) -> Option<Points> {
    let chosen = steady_point(low, Stretch::chosen_point);
    let size = chosen.or_else(|| steady_point(low, Stretch::default_point))?;
    // A default holds only for the sessions that have it.
    let is_bound = |stretch: &&Stretch<'_>| chosen.is_some() || is_near(stretch.default, size);
    let passing: Vec<_> = high.iter().filter(is_bound).filter(|one| one.passes(size)).collect();
    if passing.len() <= high.iter().filter(|stretch| stretch.ends_near(size)).count() {
        return None;
    }
    let low = match chosen {
        Some(size) => Point::Chosen(size),
        None => Point::default_of(low.iter().filter(is_bound)),
    };
    let high = point_of_passing(&passing)?;
    let are_defaults = matches!((&low, &high), (Point::Default(_), Point::Default(_)));
    (!are_defaults).then_some(Points { low, high })
}

/// The median of the points that `shown_by` finds, if at least two thirds of the stretches that
/// could have ended there did.
fn steady_point<'a>(
    stretches: &[Stretch<'a>],
    shown_by: fn(&Stretch<'a>) -> Option<Tokens>,
) -> Option<Tokens> {
    let size = median(stretches.iter().filter_map(shown_by))?;
    let mut agreeing = 0;
    let mut disagreeing = 0;
    for stretch in stretches {
        if stretch.ends_near(size) {
            agreeing += 1;
        } else if stretch.passes(size) || stretch.chosen_point().is_some() {
            disagreeing += 1;
        }
    }
    (agreeing >= 2 * disagreeing).then_some(size)
}

fn point_of_passing(passing: &[&Stretch<'_>]) -> Option<Point> {
    let peak = passing.iter().map(|stretch| stretch.peak).max()?;
    if let Some(size) = median(passing.iter().filter_map(|stretch| stretch.chosen_point())) {
        let agreeing = passing.iter().filter(|stretch| stretch.ends_near(size)).count();
        if agreeing > passing.iter().filter(|stretch| stretch.passes(size)).count() {
            return Some(Point::Chosen(size));
        }
    }
    let past_default = passing.iter().filter(|stretch| stretch.passes(stretch.default)).count();
    if past_default > passing.iter().filter_map(|stretch| stretch.default_point()).count() {
        return Some(Point::Beyond(peak));
    }
    Some(Point::default_of(passing.iter().copied()))
}

/// The stretches that have a counted turn. With several models, a session's default is not known.
fn stretches(session: &HostedSession) -> Vec<Stretch<'_>> {
    if !session.has_one_model {
        return Vec::new();
    }
    let Some(limits) = session.default_limits else { return Vec::new() };
    let recording = &session.recording;
    let mut stretches = Vec::new();
    let mut start = 0;
    for compaction in recording.compactions.iter().map(Some).chain([None]) {
        let end = compaction.map_or(recording.turns.len(), |real| real.turn as usize - 1);
        let turns = &recording.turns[start..end];
        start = end;
        let counted = turns.iter().filter(|turn| turn.is_counted);
        let Some(peak) = counted.map(|turn| turn.prompt.size).max() else { continue };
        let last = &turns[turns.len() - 1];
        let for_size = compaction.filter(|real| real.is_for_size && last.is_counted);
        let compacted_at = for_size.map(|real| point_of(real, last.prompt.size, limits.trigger));
        stretches.push(Stretch {
            peak,
            compacted_at,
            default: limits.trigger,
            model: &session.model,
        });
    }
    stretches
}

/// The point lies between the `last` request and the one that the host did not send. It is taken
/// to be the `default` if that fits, and else to be halfway.
fn point_of(compaction: &RecordedCompaction, last: Tokens, default: Tokens) -> Tokens {
    let reached = compaction.before.max(last + compaction.unsent);
    if (last..=reached).contains(&default) { default } else { (last + reached).times(0.5) }
}

fn is_near(one: Tokens, other: Tokens) -> bool {
    one.max(other) <= one.min(other).times(SAME_POINT)
}

impl Stretch<'_> {
    fn chosen_point(&self) -> Option<Tokens> {
        self.compacted_at.filter(|size| !is_near(*size, self.default))
    }

    fn default_point(&self) -> Option<Tokens> {
        self.ends_near(self.default).then_some(self.default)
    }

    fn ends_near(&self, size: Tokens) -> bool {
        self.compacted_at.is_some_and(|point| is_near(point, size))
    }

    fn passes(&self, size: Tokens) -> bool {
        self.peak > size.times(SAME_POINT)
    }
}

impl Point {
    fn default_of<'a>(stretches: impl Iterator<Item = &'a Stretch<'a>>) -> Self {
        let mut by_model = Map::<Name, Tokens>::default();
        for stretch in stretches {
            let largest = by_model.entry(stretch.model.clone()).or_default();
            *largest = stretch.default.max(*largest);
        }
        Self::Default(by_model)
    }

    /// Where `session` would have compacted. A session that stayed small does not show its window,
    /// so another's default for the same model comes before its own.
    fn size_for(&self, session: &HostedSession) -> Option<Tokens> {
        let DefaultLimits { window, trigger } = session.default_limits?;
        Some(match self {
            Self::Chosen(size) if *size < window => *size,
            Self::Chosen(_) => trigger,
            Self::Default(by_model) => by_model.get(&session.model).copied().unwrap_or(trigger),
            Self::Beyond(_) => window,
        })
    }

    fn in_words(&self, replayed: &[HostedSession]) -> String {
        match self {
            Self::Chosen(size) => format!("about {}", tokens(*size)),
            Self::Beyond(peak) => format!("over {}", tokens(*peak)),
            Self::Default(_) => {
                match median(replayed.iter().filter_map(|one| self.size_for(one))) {
                    Some(size) => format!("the default of {}", tokens(size)),
                    None => "the default".to_owned(),
                }
            }
        }
    }
}
