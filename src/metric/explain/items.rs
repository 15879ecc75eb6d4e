//! The items of a context, labelled and ranked.

use super::names::{label_of_notice, named_parts};
use super::question::{Order, Question};
use crate::metric::item_cost::{CarriedItem, ItemCosts};
use crate::metric::origin::OriginKind;
use crate::metric::profile::Profile;
use crate::metric::{composition, noise};
use crate::model::order::Order as _;
use crate::model::source::ItemSource;
use crate::report::explain::{ItemRow, NamedPart};
use crate::session::context::Context;
use crate::session::history::History;
use crate::session::item::Item;
use crate::session::settings::FoldSettings;
use crate::session::state::Session;

/// The items that `question` is about, in its order. `context` is the session's `context_now`.
pub fn ranked_items<'a>(
    profile: &Profile,
    context: &'a Context,
    costs: &ItemCosts<'a>,
    question: Question,
) -> Vec<CarriedItem<'a>> {
    let turn = question.at.unwrap_or(profile.session.turns());
    let items = match question.order {
        Order::Tokens if question.at.is_none() => in_context_now(context, turn),
        Order::Tokens => costs.carried_by(turn),
        Order::Cost => costs.entered_before(turn),
    };
    judge_and_rank(items, profile, context, question)
}

/// A row for every item that was ever in context, costliest first. Each is made as it is asked for.
pub fn rows_by_cost<'a>(
    profile: &'a Profile,
    history: &'a History,
    settings: &FoldSettings,
) -> impl Iterator<Item = ItemRow> + use<'a> {
    let session = &profile.session;
    let question = Question { order: Order::Cost, ..Question::default() };
    let items = ItemCosts::new(history, &session.context).entered_before(session.turns());
    let items = judge_and_rank(items, profile, &session.context_now(settings), question);
    let is_priced = composition::is_priced(session);
    items.into_iter().map(move |carried| item_row(&carried, session, history, is_priced))
}

/// Gives each item its kind of noise, leaves out those without tokens, and sorts the rest.
fn judge_and_rank<'a>(
    mut items: Vec<CarriedItem<'a>>,
    profile: &Profile,
    context: &Context,
    question: Question,
) -> Vec<CarriedItem<'a>> {
    let session = &profile.session;
    let turn = question.at.unwrap_or(session.turns());
    let is_present = question.at.is_none();
    // The last turn carried the items that a compaction has marked since.
    if is_present && session.is_provisional() {
        for carried in items.iter_mut().filter(|carried| carried.item.leaving.is_some()) {
            carried.in_context = false;
        }
    }

    // Pending items have no row, but can make an earlier item stale.
    let mut judged: Vec<&Item> =
        items.iter().filter(|carried| carried.in_context).map(|carried| carried.item).collect();
    if is_present {
        judged.extend(context.pending.iter().map(|pending| &pending.item));
    }
    // One kind for each of `judged`, which starts with the items in context in their order.
    let kinds = noise::classify(&judged, turn, &profile.drift);
    for (carried, kind) in items.iter_mut().filter(|carried| carried.in_context).zip(kinds) {
        carried.noise = kind;
    }

    let is_priced = composition::is_priced(session);
    items.retain(|carried| !carried.tokens.is_zero());
    items.order_by_key(|item| question.order.rank(item.tokens, is_priced.then_some(item.cost)));
    items
}

fn in_context_now(context: &Context, turns: u64) -> Vec<CarriedItem<'_>> {
    let carried = |item| CarriedItem {
        item,
        tokens: item.tokens,
        turns_carried: turns - item.turn,
        cost: context.cost_so_far(item),
        in_context: true,
        noise: None,
    };
    context.items.iter().map(carried).collect()
}

pub fn item_row(
    carried: &CarriedItem<'_>,
    session: &Session,
    history: &History,
    is_priced: bool,
) -> ItemRow {
    let item = carried.item;
    let label = history.label(item);
    let cost_usd = is_priced.then_some(carried.cost);
    let parts = named_parts(item, carried.tokens, cost_usd, history, &session.facts);
    let file = match parts.as_slice() {
        [only] if item.source == ItemSource::Notice && only.kind.is_path() => Some(&*only.name),
        _ => label.and_then(|label| label.file.as_deref()),
    };
    let file = file.map(|file| session.facts.relative_path(file));
    let target = file.or(label.map(|label| &*label.text)).unwrap_or_default();
    let is_named_tool = item.tool.is_some() && !item.name.is_empty();
    ItemRow {
        line: item.line,
        source: item.source,
        label: describe(item, target, &parts),
        tool: is_named_tool.then(|| item.name.clone()),
        file: file.map(str::to_owned),
        phase: history.phase_of(item),
        first_turn: item.turn + 1,
        tokens: carried.tokens,
        bytes: item.bytes,
        turns_carried: carried.turns_carried,
        cost_usd,
        in_context: carried.in_context,
        noise: carried.noise,
        parts,
    }
}

fn describe(item: &Item, target: &str, parts: &[NamedPart]) -> String {
    if item.source == ItemSource::Notice
        && let Some(label) = label_of_notice(item, parts)
    {
        return label;
    }
    if let [subagent @ NamedPart { kind: OriginKind::Subagent, .. }] = parts
        && subagent.name != item.name
    {
        return format!("{} ({}) {target}", item.name, subagent.name).trim().to_owned();
    }
    match item.source {
        ItemSource::Startup => "system prompt and tools".to_owned(),
        ItemSource::Unattributed => "growth that the log does not explain".to_owned(),
        source if item.name.is_empty() && target.is_empty() => source.name().replace('_', " "),
        _ => format!("{} {target}", item.name).trim().to_owned(),
    }
}
