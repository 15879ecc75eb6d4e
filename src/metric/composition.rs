//! What fills the context. The parts add up to it exactly.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::event::RequestShape;
use crate::model::units::{Name, Tokens, Usd};
use crate::session::Session;
use crate::session::context::Context;
use crate::session::item::Source;
use crate::session::model::Sizer;

#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceShare {
    pub source: Source,
    #[serde(flatten)]
    pub amount: Amount,
    /// By tool, kind of notice, or part of `startup`, largest first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Part {
    pub name: Name,
    #[serde(flatten)]
    pub amount: Amount,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Amount {
    pub tokens: Tokens,
    pub count: u64,
    /// Its share of the input-side cost of every turn that carried it.
    pub cost_usd: Option<Usd>,
}

impl Amount {
    pub fn add(&mut self, tokens: Tokens, cost: Option<Usd>) {
        self.tokens += tokens;
        self.count += 1;
        self.cost_usd = cost.map(|cost| cost + self.cost_usd.unwrap_or_default()).or(self.cost_usd);
    }
}

/// Whether any of the main thread's cost can be put on its items.
pub fn is_priced(session: &Session) -> bool {
    !session.bill.total().cost.input_side().is_zero()
}

pub fn composition(session: &Session, context: &Context) -> Vec<SourceShare> {
    let priced = is_priced(session);
    let mut sources = BTreeMap::<Source, (Amount, BTreeMap<&Name, Amount>)>::new();
    for item in context.items.iter().filter(|item| !item.tokens.is_zero()) {
        let cost = priced.then(|| context.cost_so_far(item));
        let (amount, parts) = sources.entry(item.source).or_default();
        amount.add(item.tokens, cost);
        if !item.name.is_empty() {
            parts.entry(&item.name).or_default().add(item.tokens, cost);
        }
    }
    let share = |(source, (amount, parts)): (Source, (Amount, BTreeMap<&Name, Amount>))| {
        let mut parts: Vec<_> =
            parts.into_iter().map(|(name, amount)| Part { name: name.clone(), amount }).collect();
        if let (Source::Startup, Some(shape), Some(turn)) =
            (source, &session.facts.shape, session.last_turn())
        {
            parts = startup_parts(shape, amount, session.models[turn.own.model].sizer);
        }
        parts.sort_by_key(|part| Reverse(part.amount.tokens));
        SourceShare { source, amount, parts }
    };
    let mut shares: Vec<_> = sources.into_iter().map(share).collect();
    shares.sort_by_key(|share| Reverse(share.amount.tokens));
    shares
}

/// Splits `startup` into `system_prompt`, `tool:NAME`, `mcp:SERVER`, and the `other` that the
/// definitions leave unexplained.
fn startup_parts(shape: &RequestShape, startup: Amount, sizer: Sizer) -> Vec<Part> {
    let mut parts = BTreeMap::<Name, Amount>::new();
    parts.entry("system_prompt".into()).or_default().add(sizer.text(shape.system), None);
    for (tool, size) in &shape.tools {
        let name = match tool.strip_prefix("mcp__").and_then(|rest| rest.split("__").next()) {
            Some(server) => format!("mcp:{server}"),
            None => format!("tool:{tool}"),
        };
        parts.entry(name.into()).or_default().add(sizer.text(*size), None);
    }
    let explained: Tokens = parts.values().map(|amount| amount.tokens).sum();
    if explained < startup.tokens {
        parts.entry("other".into()).or_default().add(startup.tokens - explained, None);
    }
    let mut shares: Vec<_> = parts.values().map(|amount| amount.tokens).collect();
    startup.tokens.apportion(&mut shares);
    let part = |((name, amount), tokens): ((Name, Amount), Tokens)| {
        let cost_usd = startup.cost_usd.map(|cost| cost.times(tokens.share_of(startup.tokens)));
        Part { name, amount: Amount { tokens, cost_usd, ..amount } }
    };
    parts.into_iter().zip(shares).map(part).collect()
}
