//! Context at each turn, by where it came from.

use crate::model::source::ItemSource;
use crate::model::units::{Tokens, Usd};
use crate::report::detail::{ContextAtTurn, LAYERS};
use crate::session::context::Context;
use crate::session::history::History;

/// Tokens for each of [`LAYERS`].
type LayerTokens = [Tokens; LAYERS.len()];

/// An index into [`LAYERS`].
pub fn layer_of(source: ItemSource) -> usize {
    match source {
        ItemSource::Startup => 0,
        ItemSource::Prompt | ItemSource::Notice | ItemSource::Summary => 1,
        ItemSource::Thinking | ItemSource::Reply => 2,
        ItemSource::ToolCall => 3,
        ItemSource::ToolResult | ItemSource::Image => 4,
        ItemSource::Unattributed => 5,
    }
}

pub fn context_by_turn(history: &History, context: &Context) -> Vec<ContextAtTurn> {
    // What enters and leaves after each number of turns.
    let mut entering = vec![LayerTokens::default(); history.turns.len() + 1];
    let mut leaving = entering.clone();
    for span in history.spans(context).iter().filter(|span| span.was_ever_carried()) {
        let layer = layer_of(span.item.source);
        entering[span.item.entered_after() as usize][layer] += span.item.tokens;
        leaving[span.last_turn as usize][layer] += span.item.tokens;
    }
    let mut layers = LayerTokens::default();
    let mut cost = Usd::ZERO;
    let mut all = Vec::with_capacity(history.turns.len());
    for (turns_before, turn) in history.main_turns().enumerate() {
        for (layer, tokens) in layers.iter_mut().enumerate() {
            *tokens += entering[turns_before][layer];
            *tokens -= leaving[turns_before][layer];
        }
        cost += turn.dollars();
        all.push(ContextAtTurn {
            turn: turn.number,
            line: turn.line,
            time: turn.time,
            tokens: turn.context,
            layers,
            output: turn.own.usage.output,
            cost_usd: turn.is_priced().then(|| turn.dollars()),
            cost_so_far_usd: cost,
        });
    }
    all
}
