//! A session's calls as a summary keeps them: in stretches, each with its sum. Most reports need
//! only the sums, and the calls are there for a stretch that is copied or cut.

use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use super::spent_call::SpentCall;
use super::summaries::bytes::{Bytes, append};
use crate::model::id::Digest;
use crate::model::time::{Period, SECONDS_PER_HOUR, Time};
use crate::model::units::Tokens;
use crate::model::usage::{Cost, Usage};

/// Calls that follow each other in one hour, and differ only in their [`CallFigures`].
#[derive(Serialize, Deserialize)]
pub struct Stretch<'a> {
    /// Stands for all the calls, and has the time of the latest.
    sum: SpentCall,
    earliest: Option<Time>,
    /// Eight bytes for each call.
    #[serde(borrow)]
    ids: Bytes<'a>,
    figures: Bytes<'a>,
}

#[derive(Serialize, Deserialize)]
struct CallFigures {
    time: Option<Time>,
    usage: Usage,
    cost: Option<Cost>,
    context: Tokens,
}

/// The times between which a report tells calls apart.
#[derive(Clone)]
pub struct Boundaries {
    /// Every midnight is a boundary.
    calendar: Calendar,
    /// So is the start and the end of each period.
    instants: Vec<Time>,
}

impl Boundaries {
    pub fn new(calendar: Calendar, periods: Vec<Period>) -> Self {
        let ends = periods.into_iter().flat_map(|period| [period.start, period.end]);
        Self { calendar, instants: ends.flatten().collect() }
    }
}

/// Adds the stretches of `calls` to the end of `bytes`.
pub fn append_stretches(bytes: &mut Vec<u8>, calls: &[(Digest, SpentCall)]) {
    let mut ids = Vec::new();
    let mut figures = Vec::new();
    for alike in calls.chunk_by(|(_, a), (_, b)| are_alike(a, b)) {
        let mut sum = alike[0].1.clone();
        let mut earliest = sum.time;
        for (_, call) in &alike[1..] {
            sum.absorb(call);
            earliest = earliest.min(call.time);
        }
        ids.clear();
        figures.clear();
        for (id, call) in alike {
            let SpentCall { time, usage, cost, context, .. } = *call;
            ids.extend_from_slice(&id.0.to_le_bytes());
            append(&mut figures, &CallFigures { time, usage, cost, context });
        }
        append(bytes, &Stretch { sum, earliest, ids: Bytes(&ids), figures: Bytes(&figures) });
    }
}

/// The stretches that [`append_stretches`] wrote.
pub fn read_stretches(mut bytes: &[u8]) -> Vec<Stretch<'_>> {
    let mut stretches = Vec::new();
    while let Ok((stretch, rest)) = postcard::take_from_bytes(bytes) {
        stretches.push(stretch);
        bytes = rest;
    }
    stretches
}

fn are_alike(a: &SpentCall, b: &SpentCall) -> bool {
    let hour = |time: Time| time.timestamp().as_second() / SECONDS_PER_HOUR as i64;
    let marks = |call: &SpentCall| {
        [call.cost.is_some(), call.is_turn, call.has_unfinished_output, call.is_lower_bound]
    };
    a.time.map(hour) == b.time.map(hour)
        && a.model == b.model
        && marks(a) == marks(b)
        && a.subagent_turns == b.subagent_turns
}

impl Stretch<'_> {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Digest> {
        self.ids.0.as_chunks().0.iter().map(|id| Digest(u64::from_le_bytes(*id)))
    }

    /// Whether the calls lie on both sides of a boundary.
    pub fn is_cut_by(&self, boundaries: &Boundaries) -> bool {
        let Some((first, last)) = self.earliest.zip(self.sum.time) else { return false };
        boundaries.instants.iter().any(|&instant| first < instant && instant <= last)
            || boundaries.calendar.day(first) != boundaries.calendar.day(last)
    }

    /// One call that stands for all, under the id of the first.
    pub fn sum(&self) -> (Digest, SpentCall) {
        (self.ids().next().unwrap_or_default(), self.sum.clone())
    }

    pub fn calls(&self) -> impl Iterator<Item = (Digest, SpentCall)> {
        let mut bytes = self.figures.0;
        self.ids().map_while(move |id| {
            let (figures, rest) = postcard::take_from_bytes(bytes).ok()?;
            bytes = rest;
            let CallFigures { time, usage, cost, context } = figures;
            Some((id, SpentCall { time, usage, cost, context, count: 1, ..self.sum.clone() }))
        })
    }
}
