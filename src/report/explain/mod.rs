//! The post-mortem: what fills the context, and what each piece has cost.

mod compactions;
mod items;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::compactions::CompactionStory;
pub use self::items::{Group, Grouping, ItemRow, Order, relative};
use super::SchemaVersion;
use super::stats::{SessionInfo, Stats};
use crate::metric::composition::{self, Part};
use crate::metric::ledger::Ledger;
use crate::metric::phases::{self, PhaseRow};
use crate::metric::profile::Profile;
use crate::model::units::{Map, Name, Tokens, Usd};
use crate::session::Rules;
use crate::session::item::Source;

const TURNS_LISTED: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Question {
    /// 0 is all.
    pub top: usize,
    /// A turn of the main thread, from 1.
    pub at: Option<u64>,
    pub by: Option<Grouping>,
    pub order: Order,
}

/// The output of `ctxrot explain --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Explanation {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    /// The turn of the main thread that `context` and `items` are as of.
    pub turn: u64,
    pub context: ContextAt,
    /// Over the whole session.
    pub cost: CostSplit,
    /// How many items there are, of which `items` may be only the first.
    pub item_count: usize,
    pub items: Vec<ItemRow>,
    /// With `--by`: all items, grouped.
    pub groups: Option<Vec<Group>>,
    pub phases: Vec<PhaseRow>,
    /// The turns in which the context grew most.
    pub jumps: Vec<Jump>,
    pub costliest_turns: Vec<CostlyTurn>,
    /// The parts of the current `startup`, where the log has the definitions.
    pub startup: Vec<Part>,
    pub compactions: Vec<CompactionStory>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ContextAt {
    pub tokens: Option<Tokens>,
    pub provisional: bool,
}

/// The parts add up to the total.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CostSplit {
    pub total_usd: Option<Usd>,
    pub lower_bound: bool,
    /// Carrying the main thread's items, those that have left included.
    pub items_usd: Option<Usd>,
    /// The main thread's output.
    pub output_usd: Option<Usd>,
    pub subagents_usd: Option<Usd>,
    /// Advisors, web searches, and costs that the log does not itemise.
    pub other_usd: Option<Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Jump {
    pub turn: u64,
    pub line: u64,
    pub growth_tokens: i64,
    /// The largest item that entered.
    pub cause: Option<ItemRow>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CostlyTurn {
    pub turn: u64,
    pub line: u64,
    pub context_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cost_usd: Usd,
    /// The cause, if it missed the cache.
    pub cache_miss: Option<Name>,
}

impl Explanation {
    /// `profile` must have kept its history, and have the turn that is asked about.
    pub fn of(profile: &Profile, rules: &Rules, stats: &Stats, question: Question) -> Self {
        let (session, timeline) = (&profile.session, profile.history());
        let ledger = Ledger::new(timeline, &session.context);
        let turn = question.at.unwrap_or(session.turns());
        let mut items = items::rows(profile, rules, &ledger, question);
        let item_count = items.len();
        let phase_names: Vec<_> = timeline.phases.iter().map(|phase| phase.name.clone()).collect();
        let mut groups =
            question.by.map(|by| items::groups(&items, by, question.order, stats, &phase_names));
        if question.top > 0 {
            items.truncate(question.top);
            groups.iter_mut().for_each(|groups| groups.truncate(question.top));
        }
        let context =
            match question.at.and_then(|turn| timeline.turns.get(turn.checked_sub(1)? as usize)) {
                Some(entry) => ContextAt { tokens: Some(entry.turn.context), provisional: false },
                None => ContextAt {
                    tokens: stats.context.tokens,
                    provisional: stats.context.provisional,
                },
            };
        let startup =
            stats.context.composition.iter().find(|share| share.source == Source::Startup);
        Self {
            schema_version: SchemaVersion::default(),
            session: stats.session.clone(),
            turn,
            context,
            cost: cost_split(profile, stats),
            item_count,
            items,
            groups,
            phases: phases::phases(timeline, &ledger, &session.side_turns(), stats.cost.total_usd),
            jumps: jumps(profile, &ledger),
            costliest_turns: costliest_turns(profile),
            startup: startup.map(|share| share.parts.clone()).unwrap_or_default(),
            compactions: compactions::stories(profile, &ledger, &stats.compactions),
        }
    }
}

fn cost_split(profile: &Profile, stats: &Stats) -> CostSplit {
    let turns = profile.history().turns.iter().map(|entry| &entry.turn);
    let items_usd: Usd = turns.clone().map(|turn| turn.input_side()).sum();
    let output_usd: Usd = turns.filter_map(|turn| turn.own.cost).map(|cost| cost.output_usd).sum();
    let subagents_usd: Usd =
        profile.session.side_turns().iter().map(|side| side.turn.dollars()).sum();
    let other_usd =
        stats.cost.total_usd.unwrap_or_default() - items_usd - output_usd - subagents_usd;
    let [items_usd, output_usd, subagents_usd, other_usd] =
        [items_usd, output_usd, subagents_usd, other_usd]
            .map(|part| stats.cost.total_usd.map(|_| part));
    CostSplit {
        total_usd: stats.cost.total_usd,
        lower_bound: stats.cost.lower_bound,
        items_usd,
        output_usd,
        subagents_usd,
        other_usd,
    }
}

fn jumps(profile: &Profile, ledger: &Ledger<'_>) -> Vec<Jump> {
    let jump = |pair: &[crate::metric::timeline::Entry]| {
        let (before, turn) = (&pair[0].turn, &pair[1].turn);
        Jump {
            turn: turn.number,
            line: turn.line,
            growth_tokens: turn.context.since(before.context),
            cause: None,
        }
    };
    let mut jumps: Vec<_> = profile
        .history()
        .turns
        .windows(2)
        .map(jump)
        .filter(|jump| jump.growth_tokens > 0)
        .collect();
    jumps.sort_by_key(|jump| Reverse(jump.growth_tokens));
    jumps.truncate(TURNS_LISTED);
    let (holdings, is_priced) =
        (ledger.holdings(profile.session.turns(), true), composition::is_priced(&profile.session));
    for jump in &mut jumps {
        let entered = holdings.iter().filter(|holding| holding.item.turn + 1 == jump.turn);
        jump.cause = entered
            .max_by_key(|holding| holding.tokens)
            .map(|holding| ItemRow::of(holding, None, profile, is_priced));
    }
    jumps
}

fn costliest_turns(profile: &Profile) -> Vec<CostlyTurn> {
    let misses: Map<_, _> =
        profile.cache.misses().iter().map(|miss| (miss.turn, &miss.cause)).collect();
    let mut turns: Vec<_> = profile
        .history()
        .turns
        .iter()
        .map(|entry| &entry.turn)
        .filter(|turn| turn.own.cost.is_some())
        .collect();
    turns.sort_by_key(|turn| Reverse(turn.dollars()));
    let row = |turn: &crate::session::turn::Turn| CostlyTurn {
        turn: turn.number,
        line: turn.line,
        context_tokens: turn.context,
        output_tokens: turn.own.usage.output,
        cost_usd: turn.dollars(),
        cache_miss: misses.get(&turn.number).map(|&cause| cause.clone()),
    };
    turns.into_iter().take(TURNS_LISTED).map(row).collect()
}
