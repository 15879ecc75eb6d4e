//! Puts the explanation together.

use super::compactions::compaction_effects;
use super::groups::groups;
use super::items::{item_row, ranked_items};
use super::names::{named_parts, startup_parts};
use super::question::Question;
use super::turns::{costliest_turns, jumps};
use crate::metric::composition;
use crate::metric::item_cost::ItemCosts;
use crate::metric::phases::phases;
use crate::metric::profile::Profile;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::report::context::{Amount, Part};
use crate::report::cost::CostReport;
use crate::report::explain::{ContextAt, CostSplit, Explanation};
use crate::report::schema_version::SchemaVersion;
use crate::report::stats::Stats;
use crate::session::history::History;
use crate::session::settings::FoldSettings;
use crate::session::state::Session;
use crate::session::turn::Turn;

/// The session must have had the turn that `question` is about.
pub fn explanation(
    profile: &Profile,
    history: &History,
    settings: &FoldSettings,
    stats: &Stats,
    question: Question,
) -> Explanation {
    let session = &profile.session;
    let subagent_turns = session.subagent_turns();
    let costs = ItemCosts::new(history, &session.context);
    let context_now = session.context_now(settings);
    let ranked = ranked_items(profile, &context_now, &costs, question);
    let is_priced = composition::is_priced(session);
    let rows = ranked.iter().map(|carried| item_row(carried, session, history, is_priced));
    let most_listed = if question.top > 0 { question.top } else { usize::MAX };
    let items = rows.clone().take(most_listed).collect();
    let mut groups =
        question.by.map(|by| groups(rows, by, question.order, &stats.cost, &history.phases));
    if let Some(groups) = &mut groups {
        groups.truncate(most_listed);
    }
    let context = match question.at.and_then(|turn| history.turn(turn)) {
        Some(turn) => ContextAt { tokens: Some(turn.context), provisional: false },
        None => ContextAt { tokens: stats.context.tokens, provisional: stats.context.provisional },
    };
    Explanation {
        schema_version: SchemaVersion::default(),
        session: stats.session.clone(),
        turn: question.at.unwrap_or(session.turns()),
        context,
        cost: cost_split(history, &subagent_turns, &stats.cost),
        item_count: ranked.len(),
        items,
        groups,
        phases: phases(history, &costs, &subagent_turns, stats.cost.total_usd),
        jumps: jumps(session, history, &costs),
        costliest_turns: costliest_turns(history, profile.cache.misses()),
        startup: startup(session, history, stats),
        compactions: compaction_effects(session, history, &costs, &stats.compactions),
        warnings: stats.warnings.clone(),
    }
}

/// The parts that `stats` has from a copy of a request, or else those that the history names.
fn startup(session: &Session, history: &History, stats: &Stats) -> Vec<Part> {
    let mut shares = stats.context.composition.iter();
    let Some(share) = shares.find(|share| share.source == ItemSource::Startup) else {
        return Vec::new();
    };
    let item = session.context.items.iter().rfind(|item| item.source == ItemSource::Startup);
    match item {
        Some(item) if share.parts.is_empty() => {
            let Amount { tokens, cost_usd, .. } = share.amount;
            let parts = named_parts(item, tokens, cost_usd, history, &session.facts);
            startup_parts(&parts, share.amount)
        }
        _ => share.parts.clone(),
    }
}

/// `other = total − items − output − subagents`. Without a total, no part is known.
fn cost_split(history: &History, subagent_turns: &[&Turn], cost: &CostReport) -> CostSplit {
    let items: Usd = history.main_turns().map(Turn::input_side).sum();
    let output: Usd =
        history.main_turns().filter_map(|turn| turn.own.cost).map(|cost| cost.output_usd).sum();
    let subagents: Usd = subagent_turns.iter().map(|turn| turn.dollars()).sum();
    let is_priced = cost.total_usd.is_some();
    CostSplit {
        total_usd: cost.total_usd,
        lower_bound: cost.lower_bound,
        items_usd: is_priced.then_some(items),
        output_usd: is_priced.then_some(output),
        subagents_usd: is_priced.then_some(subagents),
        other_usd: cost.total_usd.map(|total| total - items - output - subagents),
    }
}
