//! Each phase's size and cost, and how much of it was inherited.

use super::item_cost::ItemCosts;
use crate::model::units::{Tokens, Usd, rounded};
use crate::report::explain::PhaseRow;
use crate::session::history::{History, PastTurn};
use crate::session::turn::Turn;

/// What a phase added itself, and what its subagents did.
#[derive(Clone, Copy, Default)]
struct PhaseSums {
    /// The phase's own items that its first turn carried.
    own_tokens_at_first: Tokens,
    /// What carrying its own items cost, up to its last turn.
    own_cost: Usd,
    subagent_turns: u64,
    subagent_cost: Usd,
    priced_subagent_turns: u64,
}

/// A row for each phase that had a turn. Costs are given only with the session's `total`, and only
/// for a phase that has a priced turn.
///
/// ```text
/// inherited tokens = the first turn's context − the phase's own items in it
/// inherited cost   = the input-side cost of its turns − the cost of its own items
/// ```
pub fn phases(
    history: &History,
    costs: &ItemCosts<'_>,
    subagent_turns: &[&Turn],
    total: Option<Usd>,
) -> Vec<PhaseRow> {
    let runs: Vec<&[PastTurn]> = history.turns.chunk_by(|a, b| a.phase == b.phase).collect();
    let mut sums = vec![PhaseSums::default(); runs.len()];
    for span in &costs.spans {
        let phase = history.phase_of(span.item);
        let Some(run) = runs.get(phase) else { continue };
        if span.is_carried_by(run[0].turn.number) {
            sums[phase].own_tokens_at_first += span.item.tokens;
        }
        sums[phase].own_cost += costs.cost(span, run[run.len() - 1].turn.number);
    }
    for turn in subagent_turns {
        let begun =
            history.phases[..runs.len()].partition_point(|phase| phase.started <= turn.time);
        if let Some(sums) = sums.get_mut(begun.saturating_sub(1)) {
            sums.subagent_turns += 1;
            sums.subagent_cost += turn.dollars();
            sums.priced_subagent_turns += u64::from(turn.is_priced());
        }
    }

    let mut rows = Vec::new();
    for (index, (run, sums)) in runs.into_iter().zip(sums).enumerate() {
        let turns = run.iter().map(|past| &past.turn);
        let first = run[0].turn.context;
        let last = run[run.len() - 1].turn.context;
        let cost = turns.clone().map(Turn::dollars).sum::<Usd>() + sums.subagent_cost;
        let input_side: Usd = turns.clone().map(Turn::input_side).sum();
        let inherited_cost =
            if index == 0 { Usd::ZERO } else { (input_side - sums.own_cost).max(Usd::ZERO) };
        let all_turns = run.len() as u64 + sums.subagent_turns;
        let priced_turns = turns.clone().filter(|turn| turn.is_priced()).count() as u64
            + sums.priced_subagent_turns;
        let total = if priced_turns > 0 { total } else { None };
        rows.push(PhaseRow {
            name: history.phases[index].name.clone(),
            is_named: history.phases[index].is_named,
            line: history.phases[index].line,
            first_turn: run[0].turn.number,
            turns: all_turns,
            first_tokens: first,
            last_tokens: last,
            peak_tokens: turns.map(|turn| turn.context).max().unwrap_or_default(),
            growth_tokens: last.since(first),
            inherited_tokens: first - sums.own_tokens_at_first,
            cost_usd: total.is_some().then_some(cost),
            has_unpriced_turns: priced_turns < all_turns,
            inherited_cost_usd: total.is_some().then_some(inherited_cost),
            share: total.map(|total| rounded(cost.share_of(total))),
        });
    }
    rows
}
