//! Each phase's size and cost, and how much of it was inherited.

use schemars::JsonSchema;
use serde::Serialize;

use super::ledger::Ledger;
use super::rounded;
use super::timeline::Timeline;
use crate::model::units::{Tokens, Usd};
use crate::session::subagents::SideTurn;

/// A named stage, or else the stretch from one human prompt to the next. Turns and cost include
/// the subagents that ran meanwhile.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PhaseRow {
    pub name: String,
    pub line: u64,
    pub turns: u64,
    pub first_tokens: Tokens,
    pub last_tokens: Tokens,
    pub peak_tokens: Tokens,
    pub growth_tokens: i64,
    /// The part of `first_tokens` that earlier phases added.
    pub inherited_tokens: Tokens,
    pub cost_usd: Option<Usd>,
    /// What it cost to carry earlier phases' items through this one.
    pub inherited_cost_usd: Option<Usd>,
    /// Its fraction of the session's cost.
    pub share: Option<f64>,
}

pub fn phases(
    timeline: &Timeline,
    ledger: &Ledger<'_>,
    side_turns: &[&SideTurn],
    total: Option<Usd>,
) -> Vec<PhaseRow> {
    let runs: Vec<_> = timeline.turns.chunk_by(|a, b| a.phase == b.phase).collect();
    let mut own = vec![(Tokens::ZERO, Usd::ZERO); runs.len()];
    for life in &ledger.lives {
        let phase = timeline.phase_of(life.item);
        if let Some(run) = runs.get(phase) {
            let is_there_at_first = life.is_carried_by(run[0].turn.number);
            own[phase].0 += if is_there_at_first { life.item.tokens } else { Tokens::ZERO };
            own[phase].1 += ledger.cost(life, run[run.len() - 1].turn.number);
        }
    }
    let mut side = vec![(0, Usd::ZERO); runs.len()];
    for turn in side_turns.iter().map(|side| &side.turn) {
        let phase = timeline.phases[..runs.len()]
            .partition_point(|phase| phase.started <= turn.time)
            .saturating_sub(1);
        if let Some((turns, cost)) = side.get_mut(phase) {
            (*turns, *cost) = (*turns + 1, *cost + turn.dollars());
        }
    }
    let cost_of = |phase: usize| {
        runs[phase].iter().map(|entry| entry.turn.dollars()).sum::<Usd>() + side[phase].1
    };

    let row = |phase: usize| {
        let run = runs[phase];
        let (first, last) = (run[0].turn.context, run[run.len() - 1].turn.context);
        let input_side: Usd = run.iter().map(|entry| entry.turn.input_side()).sum();
        let inherited =
            if phase == 0 { Usd::ZERO } else { (input_side - own[phase].1).max(Usd::ZERO) };
        PhaseRow {
            name: timeline.phases[phase].name.clone(),
            line: timeline.phases[phase].line,
            turns: run.len() as u64 + side[phase].0,
            first_tokens: first,
            last_tokens: last,
            peak_tokens: run.iter().map(|entry| entry.turn.context).max().unwrap_or_default(),
            growth_tokens: last.since(first),
            inherited_tokens: first - own[phase].0,
            cost_usd: total.map(|_| cost_of(phase)),
            inherited_cost_usd: total.map(|_| inherited),
            share: total.map(|total| rounded(cost_of(phase).share_of(total))),
        }
    };
    (0..runs.len()).map(row).collect()
}
