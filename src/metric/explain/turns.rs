//! The turns that stand out: by how much the context grew, and by cost.

use std::cmp::Reverse;

use super::items::item_row;
use crate::metric::composition;
use crate::metric::item_cost::ItemCosts;
use crate::model::order::Order;
use crate::report::cache::Miss;
use crate::report::explain::{CostlyTurn, Jump};
use crate::session::history::History;
use crate::session::state::Session;
use crate::session::turn::Turn;

const TURNS_LISTED: usize = 5;

pub fn jumps(session: &Session, history: &History, costs: &ItemCosts<'_>) -> Vec<Jump> {
    let mut jumps = Vec::new();
    for (before, turn) in history.main_turns().zip(history.main_turns().skip(1)) {
        let growth_tokens = turn.context.since(before.context);
        if growth_tokens > 0 {
            jumps.push(Jump { turn: turn.number, line: turn.line, growth_tokens, cause: None });
        }
    }
    jumps.order_by_key(|jump| Reverse(jump.growth_tokens));
    jumps.truncate(TURNS_LISTED);

    let jump_turns: Vec<u64> = jumps.iter().map(|jump| jump.turn).collect();
    let items = costs.first_carried_by(&jump_turns, session.turns());
    let is_priced = composition::is_priced(session);
    for jump in &mut jumps {
        let entered = items.iter().filter(|carried| carried.item.turn + 1 == jump.turn);
        let largest = entered.max_by_key(|carried| carried.tokens);
        jump.cause = largest.map(|carried| item_row(carried, session, history, is_priced));
    }
    jumps
}

pub fn costliest_turns(history: &History, misses: &[Miss]) -> Vec<CostlyTurn> {
    let mut turns: Vec<&Turn> = history.main_turns().filter(|turn| turn.is_priced()).collect();
    turns.order_by_key(|turn| Reverse(turn.dollars()));
    let mut rows = Vec::new();
    for turn in turns.into_iter().take(TURNS_LISTED) {
        let miss = misses.iter().find(|miss| miss.turn == turn.number);
        rows.push(CostlyTurn {
            turn: turn.number,
            line: turn.line,
            context_tokens: turn.context,
            output_tokens: turn.own.usage.output,
            cost_usd: turn.dollars(),
            cache_miss: miss.map(|miss| miss.cause.clone()),
            likely_cause: miss.and_then(|miss| miss.likely_cause),
        });
    }
    rows
}
