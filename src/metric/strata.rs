//! Context at each turn, by where it came from.

use schemars::JsonSchema;
use serde::Serialize;

use super::timeline::{Life, Timeline};
use crate::model::units::{Time, Tokens, Usd};
use crate::session::item::Source;

/// Sources, merged into as many as a chart can tell apart. Bottom first.
pub const LAYERS: [&str; 6] = [
    "startup",
    "prompts, notices",
    "replies, thinking",
    "tool calls",
    "tool results",
    "not in the log",
];

pub fn layer_of(source: Source) -> usize {
    match source {
        Source::Startup => 0,
        Source::Prompt | Source::Notice | Source::Summary => 1,
        Source::Thinking | Source::Reply => 2,
        Source::ToolCall => 3,
        Source::ToolResult | Source::Image => 4,
        Source::Unattributed => 5,
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stratum {
    pub turn: u64,
    pub line: u64,
    pub time: Option<Time>,
    pub tokens: Tokens,
    pub layers: [Tokens; LAYERS.len()],
    /// The main thread's cost up to and including this turn.
    pub cost_so_far_usd: Usd,
}

pub fn strata(timeline: &Timeline, lives: &[Life<'_>]) -> Vec<Stratum> {
    let mut changes = vec![[(Tokens::ZERO, Tokens::ZERO); LAYERS.len()]; timeline.turns.len() + 1];
    for life in lives.iter().filter(|life| life.item.turn < life.last_turn) {
        let layer = layer_of(life.item.source);
        changes[life.item.turn as usize][layer].0 += life.item.tokens;
        changes[life.last_turn as usize][layer].1 += life.item.tokens;
    }
    let (mut layers, mut cost) = ([Tokens::ZERO; LAYERS.len()], Usd::ZERO);
    let stratum =
        |(turn, changes): (&crate::session::turn::Turn, [(Tokens, Tokens); LAYERS.len()])| {
            layers
                .iter_mut()
                .zip(changes)
                .for_each(|(layer, (entered, left))| *layer = *layer + entered - left);
            cost += turn.dollars();
            Stratum {
                turn: turn.number,
                line: turn.line,
                time: turn.time,
                tokens: turn.context,
                layers,
                cost_so_far_usd: cost,
            }
        };
    timeline.turns.iter().map(|entry| &entry.turn).zip(changes).map(stratum).collect()
}

/// At most `most` of `values`: the first, the last, and the peak of each equal run between.
pub fn thinned<T, K: PartialOrd>(values: &[T], most: usize, height: impl Fn(&T) -> K) -> Vec<&T> {
    let [first, between @ .., last] = values else { return values.iter().collect() };
    let runs = between.chunks(between.len().div_ceil(most.max(3) - 2).max(1));
    let peaks = runs.filter_map(|run| {
        run.iter().reduce(|peak, value| if height(value) > height(peak) { value } else { peak })
    });
    std::iter::once(first).chain(peaks).chain([last]).collect()
}
