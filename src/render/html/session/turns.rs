//! What the page says of a turn when it is chosen. `assets/session.js` reads these fields by name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::metric::loops::what_repeated;
use crate::model::collections::Map;
use crate::model::figures::{self, change, counted, estimated_cost, grouped, tokens};
use crate::model::order::Order;
use crate::model::units::{Tokens, Usd, sum_of_known};
use crate::render::html::settings::HtmlSettings;
use crate::render::html::thinning::{MOST_POINTS, thinned};
use crate::render::html::words::{item_description, miss_cause};
use crate::render::settings::RenderSettings;
use crate::render::words::{estimated_tokens, tokens_or_unknown};
use crate::report::detail::{ContextAtTurn, LAYERS, SessionDetail};
use crate::report::explain::ItemRow;

const ITEMS_NAMED: usize = 3;
/// However many turns have a finding, this many others keep the chart's shape.
const LEAST_PEAKS: usize = 200;

#[derive(Serialize)]
pub struct ChartedTurn {
    pub turn: u64,
    tokens: Tokens,
    layers: [Tokens; LAYERS.len()],
    cost_so_far_usd: Usd,
    /// The turn's line and time.
    place: String,
    /// Its context, growth, output and cost.
    figures: String,
    /// What is new in it, largest first: a name, a size, and the cost of carrying that from then on.
    added: Vec<[String; 3]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<TurnFinding>,
}

#[derive(Serialize)]
struct TurnFinding {
    mark: Mark,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    /// With its rank.
    Jump(usize),
    Miss,
    Loop,
    Compaction,
    /// A compaction that no turn followed.
    LastCompaction,
}

/// The numbers of the thinned turns, and of all the `wanted` ones.
pub fn turns_to_chart(detail: &SessionDetail, wanted: &BTreeSet<u64>) -> BTreeSet<u64> {
    let all = &detail.context_by_turn;
    let room = if all.len() > MOST_POINTS {
        MOST_POINTS.saturating_sub(wanted.len())
    } else {
        MOST_POINTS
    };
    let peaks = thinned(all, room.max(LEAST_PEAKS), |turn| turn.tokens);
    let mut numbers: BTreeSet<u64> = peaks.into_iter().map(|index| all[index].turn).collect();
    numbers.extend(all.iter().map(|turn| turn.turn).filter(|number| wanted.contains(number)));
    numbers
}

/// `added` has the number of each turn to chart, with the items that it was the first to carry.
pub fn charted_turns(
    detail: &SessionDetail,
    mut added: Map<u64, Vec<ItemRow>>,
    settings: &HtmlSettings,
    render_settings: &RenderSettings,
) -> Vec<ChartedTurn> {
    let mut findings = findings_by_turn(detail);
    let all = &detail.context_by_turn;
    let mut charted = Vec::new();
    for (index, turn) in all.iter().enumerate() {
        let Some(items) = added.remove(&turn.turn) else { continue };
        let mut place = format!("line {}", turn.line);
        if let Some(time) = turn.time {
            place += &figures::clock(time, &render_settings.zone, ", %-d %b %H:%M");
        }
        let before = all[..index].last();
        let with_items = before.map_or(Tokens::ZERO, |before| before.tokens)
            + items.iter().map(|item| item.tokens).sum();
        let mut rows = added_rows(items, settings);
        rows.extend(rest_of_growth(turn.tokens, with_items));
        charted.push(ChartedTurn {
            turn: turn.turn,
            tokens: turn.tokens,
            layers: turn.layers,
            cost_so_far_usd: turn.cost_so_far_usd,
            place,
            figures: figures_of(turn, before),
            added: rows,
            findings: findings.remove(&turn.turn).unwrap_or_default(),
        });
    }
    charted
}

fn figures_of(turn: &ContextAtTurn, before: Option<&ContextAtTurn>) -> String {
    let mut words = format!("Context {}", grouped(turn.tokens.0));
    if let Some(before) = before {
        words += &format!(" ({})", change(turn.tokens.since(before.tokens)));
    }
    format!("{words}, output {}, cost {}", tokens(turn.output), figures::cost(turn.cost_usd))
}

fn added_rows(mut items: Vec<ItemRow>, settings: &HtmlSettings) -> Vec<[String; 3]> {
    items.order_by_key(|item| Reverse(item.tokens));
    let named = if items.len() > ITEMS_NAMED + 1 { ITEMS_NAMED } else { items.len() };
    let rest = items.split_off(named);
    let mut rows = Vec::new();
    for item in items {
        let name = item_description(&item, settings);
        rows.push([name, estimated_tokens(item.tokens), estimated_cost(item.cost_usd)]);
    }
    if !rest.is_empty() {
        rows.push([
            counted(rest.len() as u64, "smaller item"),
            estimated_tokens(rest.iter().map(|item| item.tokens).sum()),
            estimated_cost(sum_of_known(rest.iter().map(|item| item.cost_usd))),
        ]);
    }
    rows
}

/// The row by which the new items add up to the growth, if they do not by themselves.
fn rest_of_growth(context: Tokens, with_new_items: Tokens) -> Option<[String; 3]> {
    let rest = context.since(with_new_items);
    let name = if rest < 0 { "older items that left" } else { "older items that came back" };
    (rest != 0).then(|| [name.to_owned(), change(rest), String::new()])
}

fn findings_by_turn(detail: &SessionDetail) -> Map<u64, Vec<TurnFinding>> {
    let stats = &detail.stats;
    let mut findings = Map::<u64, Vec<TurnFinding>>::default();
    let mut add =
        |turn, mark, text| findings.entry(turn).or_default().push(TurnFinding { mark, text });
    for (index, jump) in detail.by_cost.jumps.iter().enumerate() {
        let rank = index + 1;
        add(jump.turn, Mark::Jump(rank), format!("Number {rank} of the biggest jumps."));
    }
    for miss in &stats.cache.misses {
        let mut text = format!("Cache miss ({}): {} tokens", miss_cause(miss), tokens(miss.tokens));
        text += " were paid for in full";
        if let Some(cost) = miss.cost_usd {
            text += &format!(", for {} extra", figures::usd(cost));
        }
        add(miss.turn, Mark::Miss, text + ".");
    }
    for found in &stats.loops {
        let text = format!("Loop until turn {}: {}.", found.last_turn, what_repeated(found));
        add(found.turn, Mark::Loop, text);
    }
    for compaction in &stats.compactions {
        let before = tokens_or_unknown(compaction.before_tokens);
        let sizes = format!("from {before} to {}", tokens_or_unknown(compaction.after_tokens));
        if let Some(next) = detail.turn_from_line(compaction.line) {
            add(next.turn, Mark::Compaction, format!("Compacted before this turn, {sizes}."));
        } else if let Some(last) = detail.context_by_turn.last() {
            add(last.turn, Mark::LastCompaction, format!("Compacted after this turn, {sizes}."));
        }
    }
    findings
}
