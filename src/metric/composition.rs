//! What fills the context. The parts add up to it exactly.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::collections::Name;
use crate::model::event::RequestShape;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::pricing::sizing::Sizing;
use crate::report::context::{Amount, Part, SourceShare};
use crate::session::context::Context;
use crate::session::state::Session;

/// Whether any of the main thread's cost can be put on its items.
pub fn is_priced(session: &Session) -> bool {
    !session.bill.total().cost.input_side().is_zero()
}

/// The items of one source.
#[derive(Default)]
struct SourceSum<'a> {
    all: Amount,
    by_name: BTreeMap<&'a Name, Amount>,
}

/// The items of `context` by source, and within that by name, largest first.
pub fn composition(session: &Session, context: &Context) -> Vec<SourceShare> {
    let is_priced = is_priced(session);
    let mut sums = BTreeMap::<ItemSource, SourceSum<'_>>::new();
    for item in context.items.iter().filter(|item| !item.tokens.is_zero()) {
        let cost = is_priced.then(|| context.cost_so_far(item));
        let sum = sums.entry(item.source).or_default();
        sum.all.add(item.tokens, cost);
        if !item.name.is_empty() {
            sum.by_name.entry(&item.name).or_default().add(item.tokens, cost);
        }
    }
    let mut shares = Vec::new();
    for (source, sum) in sums {
        let mut parts = Vec::new();
        for (name, amount) in sum.by_name {
            parts.push(Part { name: name.clone(), amount });
        }
        if source == ItemSource::Startup
            && let Some(shape) = &session.facts.shape
            && let Some(model) = session.last_model()
        {
            parts = startup_parts(shape, sum.all, model.traits.sizing);
        }
        parts.order_by_key(|part| Reverse(part.amount.tokens));
        shares.push(SourceShare { source, amount: sum.all, parts });
    }
    shares.order_by_key(|share| Reverse(share.amount.tokens));
    shares
}

/// Splits `startup` into `system_prompt`, `tool:NAME`, `mcp:SERVER`, and the `other` that the
/// definitions leave unexplained. Estimates that come to more than `startup` are scaled down.
fn startup_parts(shape: &RequestShape, startup: Amount, sizing: Sizing) -> Vec<Part> {
    let mut estimates = BTreeMap::<Name, Amount>::new();
    estimates.entry("system_prompt".into()).or_default().add(sizing.text(shape.system), None);
    for (tool, size) in &shape.tools {
        let name = match tool.strip_prefix("mcp__").and_then(|rest| rest.split("__").next()) {
            Some(server) => format!("mcp:{server}"),
            None => format!("tool:{tool}"),
        };
        estimates.entry(name.into()).or_default().add(sizing.text(*size), None);
    }
    let explained: Tokens = estimates.values().map(|amount| amount.tokens).sum();
    if explained < startup.tokens {
        estimates.entry("other".into()).or_default().add(startup.tokens - explained, None);
    }
    let mut shares: Vec<Tokens> = estimates.values().map(|amount| amount.tokens).collect();
    startup.tokens.apportion(&mut shares);

    let mut parts = Vec::new();
    for ((name, estimate), tokens) in estimates.into_iter().zip(shares) {
        let cost_usd = startup.cost_usd.map(|cost| cost.times(tokens.share_of(startup.tokens)));
        parts.push(Part { name, amount: Amount { tokens, cost_usd, count: estimate.count } });
    }
    parts
}
