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

/// The items that `question` is about, in its order.
pub fn item_rows(
    profile: &Profile,
    history: &History,
    settings: &FoldSettings,
    costs: &ItemCosts<'_>,
    question: Question,
) -> Vec<ItemRow> {
    let session = &profile.session;
    let turn = question.at.unwrap_or(session.turns());
    let context = session.context_now(settings);
    let is_present = question.at.is_none();
    let mut items = match question.order {
        Order::Tokens if is_present => in_context_now(&context, turn),
        Order::Tokens => costs.carried_by(turn),
        Order::Cost => costs.entered_before(turn),
    };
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
    let mut kinds = noise::classify(&judged, turn, &profile.drift).into_iter();

    let is_priced = composition::is_priced(session);
    let mut rows = Vec::new();
    for carried in &items {
        let mut row = item_row(carried, session, history, is_priced);
        if carried.in_context {
            row.noise = kinds.next().flatten();
        }
        if !row.tokens.is_zero() {
            rows.push(row);
        }
    }
    rows.order_by_key(|row| question.order.rank(row.tokens, row.cost_usd));
    rows
}

fn in_context_now(context: &Context, turns: u64) -> Vec<CarriedItem<'_>> {
    let carried = |item| CarriedItem {
        item,
        tokens: item.tokens,
        turns_carried: turns - item.turn,
        cost: context.cost_so_far(item),
        in_context: true,
    };
    context.items.iter().map(carried).collect()
}

/// A row with no kind of noise.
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
        noise: None,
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
