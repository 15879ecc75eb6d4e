//! The items of a context, ranked and grouped.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Serialize;

use super::Question;
use crate::metric::composition::{self, Amount};
use crate::metric::ledger::{Holding, Ledger};
use crate::metric::noise::{self, NoiseKind};
use crate::metric::profile::Profile;
use crate::model::paths;
use crate::model::units::{Name, Tokens, Usd};
use crate::report::stats::Stats;
use crate::session::Rules;
use crate::session::item::Source;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Order {
    /// Size, among the items in context
    #[default]
    Tokens,
    /// Cost so far, among all items, compacted ones included
    Cost,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Grouping {
    Tool,
    File,
    Source,
    Phase,
    Agent,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ItemRow {
    pub line: u64,
    pub source: Source,
    /// The tool and its target, or what else the item is.
    pub label: String,
    pub tool: Option<Name>,
    /// The file that was read or changed, from the session's folder if it is in it.
    pub file: Option<String>,
    /// Its place in `phases`, from 0.
    pub phase: usize,
    pub tokens: Tokens,
    pub bytes: u32,
    pub turns_carried: u64,
    /// Its share of the input-side cost of those turns.
    pub cost_usd: Option<Usd>,
    pub in_context: bool,
    pub noise: Option<NoiseKind>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub amount: Amount,
}

pub fn relative<'a>(file: &'a str, profile: &Profile) -> &'a str {
    let project = profile.session.facts.first_cwd.as_deref().map(|cwd| paths::resolve(cwd, "."));
    project.and_then(|project| paths::below(&project, file)?.strip_prefix('/')).unwrap_or(file)
}

impl ItemRow {
    pub fn of(
        holding: &Holding<'_>,
        noise: Option<NoiseKind>,
        profile: &Profile,
        is_priced: bool,
    ) -> Self {
        let (item, timeline) = (holding.item, profile.history());
        let label = timeline.label(item);
        let file =
            label.and_then(|label| label.file.as_deref()).map(|file| relative(file, profile));
        let target = file.or(label.map(|label| &*label.text)).unwrap_or_default();
        let label = match item.source {
            Source::Startup => "system prompt and tools".to_owned(),
            Source::Unattributed => "growth that the log does not explain".to_owned(),
            _ if item.name.is_empty() && target.is_empty() => item.source.name().replace('_', " "),
            _ => format!("{} {target}", item.name).trim().to_owned(),
        };
        Self {
            line: item.line,
            source: item.source,
            label,
            tool: item.tool.and(Some(item.name.clone())).filter(|name| !name.is_empty()),
            file: file.map(Into::into),
            phase: timeline.phase_of(item),
            tokens: holding.tokens,
            bytes: item.bytes,
            turns_carried: holding.turns_carried,
            cost_usd: is_priced.then_some(holding.cost),
            in_context: holding.in_context,
            noise,
        }
    }
}

pub fn rows(
    profile: &Profile,
    rules: &Rules,
    ledger: &Ledger<'_>,
    question: Question,
) -> Vec<ItemRow> {
    let session = &profile.session;
    let (turn, context) = (question.at.unwrap_or(session.turns()), session.context_now(rules));
    let is_present = question.at.is_none();
    let mut holdings = if is_present && question.order == Order::Tokens {
        let held = |item| Holding {
            item,
            tokens: item.tokens,
            turns_carried: turn - item.turn,
            cost: context.cost_so_far(item),
            in_context: true,
        };
        context.items.iter().map(held).collect()
    } else {
        ledger.holdings(turn, question.order == Order::Cost)
    };
    if is_present && question.order == Order::Cost && session.is_provisional() {
        holdings
            .iter_mut()
            .for_each(|holding| holding.in_context &= holding.item.leaving.is_none());
    }
    let unmeasured = context.pending.iter().map(|pending| &pending.item).filter(|_| is_present);
    let in_context =
        holdings.iter().filter(|holding| holding.in_context).map(|holding| holding.item);
    let mut kinds =
        noise::classify(&in_context.chain(unmeasured).collect::<Vec<_>>(), turn, &profile.drift)
            .into_iter();
    let is_priced = composition::is_priced(session);
    let row = |holding: &Holding<'_>| {
        ItemRow::of(
            holding,
            holding.in_context.then(|| kinds.next()?).flatten(),
            profile,
            is_priced,
        )
    };
    let mut rows: Vec<_> = holdings.iter().map(row).filter(|row| !row.tokens.is_zero()).collect();
    rows.sort_by_key(|row| rank(question.order, row.tokens, row.cost_usd));
    rows
}

fn rank(order: Order, tokens: Tokens, cost: Option<Usd>) -> Reverse<(Option<Usd>, Tokens)> {
    Reverse((cost.filter(|_| order == Order::Cost), tokens))
}

/// By agent, a row is an agent's own context and its whole cost, as subagents are not itemised.
pub fn groups(
    rows: &[ItemRow],
    by: Grouping,
    order: Order,
    stats: &Stats,
    phases: &[String],
) -> Vec<Group> {
    let mut amounts = BTreeMap::<String, Amount>::new();
    for row in rows {
        let otherwise = || format!("({})", row.source.name());
        let name = match by {
            Grouping::Tool => row.tool.as_deref().map_or_else(otherwise, Into::into),
            Grouping::File => row.file.clone().unwrap_or_else(|| "(not a file)".to_owned()),
            Grouping::Source => row.source.name().to_owned(),
            Grouping::Phase => phases.get(row.phase).cloned().unwrap_or_else(otherwise),
            Grouping::Agent => "main".to_owned(),
        };
        amounts.entry(name).or_default().add(row.tokens, row.cost_usd);
    }
    for agent in stats.cost.subagents().filter(|_| by == Grouping::Agent) {
        let name = agent
            .label
            .as_ref()
            .map_or(agent.agent.to_string(), |label| format!("{} {label}", agent.agent));
        amounts
            .entry(name)
            .or_default()
            .add(agent.context_tokens.unwrap_or_default(), agent.cost_usd);
    }
    let mut groups: Vec<_> =
        amounts.into_iter().map(|(name, amount)| Group { name, amount }).collect();
    groups.sort_by_key(|group| rank(order, group.amount.tokens, group.amount.cost_usd));
    groups
}
