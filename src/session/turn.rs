//! A priced model response.

use serde::{Deserialize, Serialize};

use super::model::{ModelIndex, Models};
use crate::model::event::{Charge, Modifiers, Record, Response};
use crate::model::id::Digest;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::model::usage::{Cost, Usage};
use crate::pricing::{Prices, Rates};

/// One call's usage and cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Billed {
    pub model: ModelIndex,
    pub usage: Usage,
    /// `None` when the model has no price and the log gives none.
    pub cost: Option<Cost>,
}

impl Billed {
    pub fn price(charge: &Charge, context: Tokens, models: &mut Models, prices: &Prices) -> Self {
        let model =
            models.intern(if charge.model.is_empty() { "unknown" } else { &charge.model }, prices);
        let rates = models[model].price.map(|price| price.rates(context, charge.modifiers));
        let listed = rates.map(|rates| rates.cost(&charge.usage, charge.modifiers.web_searches));
        let cost = charge.logged_cost.map(|logged| scaled(listed.unwrap_or_default(), logged));
        Self { model, usage: charge.usage, cost: cost.or(listed) }
    }

    pub fn dollars(&self) -> Usd {
        self.cost.map_or(Usd::ZERO, |cost| cost.total())
    }
}

/// Splits a logged total by bucket, in the proportions of the list price.
fn scaled(listed: Cost, total: Usd) -> Cost {
    if listed.total().is_zero() {
        return Cost { other_usd: total, ..Cost::default() };
    }
    let scale = |bucket: Usd| bucket.times(total.share_of(listed.total()));
    let mut cost = Cost {
        input_usd: scale(listed.input_usd),
        output_usd: scale(listed.output_usd),
        cache_read_usd: scale(listed.cache_read_usd),
        cache_write_usd: scale(listed.cache_write_usd),
        other_usd: scale(listed.other_usd),
    };
    let rounding = total - cost.total();
    let buckets = [
        &mut cost.input_usd,
        &mut cost.output_usd,
        &mut cost.cache_read_usd,
        &mut cost.cache_write_usd,
    ];
    if let Some(largest) = buckets.into_iter().max() {
        *largest += rounding;
    }
    cost
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: Digest,
    /// Its place on the main thread, from 1. A subagent's turns have 0.
    pub number: u64,
    pub line: u64,
    pub time: Option<Time>,
    pub own: Billed,
    pub extras: Vec<Billed>,
    pub modifiers: Modifiers,
    pub context: Tokens,
    pub placeholder_output: bool,
    pub is_last: bool,
    pub miss_reason: Option<Name>,
}

impl Turn {
    pub fn new(
        id: Digest,
        response: &Response,
        record: &Record,
        models: &mut Models,
        prices: &Prices,
    ) -> Self {
        let context = response.context.unwrap_or(response.charge.usage.prompt());
        let own = Billed::price(&response.charge, context, models, prices);
        let extra = |charge: &Charge| Billed::price(charge, charge.usage.prompt(), models, prices);
        Self {
            id,
            number: 0,
            line: record.line,
            time: record.time,
            own,
            extras: response.extras.iter().map(extra).collect(),
            modifiers: response.charge.modifiers,
            context,
            placeholder_output: response.placeholder_output,
            is_last: response.is_last,
            miss_reason: response.miss_reason.clone(),
        }
    }

    /// Takes in another line of the same response. The fullest usage wins, whichever came first.
    pub fn merge(&mut self, other: Turn, supersedes: bool) {
        let fullness = |turn: &Turn| (turn.usage().total(), turn.dollars(), turn.own.usage);
        self.placeholder_output &= other.placeholder_output;
        self.is_last |= other.is_last;
        if supersedes || fullness(&other) > fullness(self) {
            (self.own, self.extras) = (other.own, other.extras);
            (self.context, self.modifiers) = (other.context, other.modifiers);
        }
        self.miss_reason = self.miss_reason.take().or(other.miss_reason);
    }

    pub fn calls(&self) -> impl Iterator<Item = &Billed> {
        std::iter::once(&self.own).chain(&self.extras)
    }

    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        self.calls().for_each(|call| usage += call.usage);
        usage
    }

    pub fn dollars(&self) -> Usd {
        self.calls().map(Billed::dollars).sum()
    }

    /// What it cost to send the context.
    pub fn input_side(&self) -> Usd {
        self.own.cost.map_or(Usd::ZERO, |cost| cost.input_side())
    }

    /// The rates that this turn paid: the list's, scaled to the logged cost where there is one.
    pub fn rates(&self, models: &Models) -> Option<Rates> {
        let listed = models[self.own.model].price?.rates(self.context, self.modifiers);
        let at_list = listed.cost(&self.own.usage, self.modifiers.web_searches).total();
        let scale = if at_list.is_zero() { 1.0 } else { self.own.dollars().share_of(at_list) };
        Some(Rates {
            input: listed.input * scale,
            output: listed.output * scale,
            cache_read: listed.cache_read * scale,
            cache_write: listed.cache_write * scale,
            cache_write_1h: listed.cache_write_1h * scale,
        })
    }
}
