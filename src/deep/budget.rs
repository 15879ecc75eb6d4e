//! What the analysis may spend, and what it has.

use anyhow::bail;

use super::client::Message;
use super::reply::Reply;
use crate::metric::cost::UsageTotals;
use crate::model::event::Modifiers;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::Usage;
use crate::pricing::{ModelPrice, Prices};

/// Fewer than prose has, as prompts here are mostly figures and an estimate should err high.
const BYTES_PER_TOKEN: usize = 3;
/// The length that is assumed of a report, and the least that is worth asking for.
pub const REPORT: Tokens = Tokens(2000);
pub const SHORTEST_REPLY: Tokens = Tokens(500);
const LONGEST_REPLY: Tokens = Tokens(8000);
/// What is assumed of a script, of its output, and of a question to the cheaper model.
const SCRIPT: Tokens = Tokens(500);
const SCRIPT_OUTPUT: Tokens = Tokens(3000);
const SUB_QUERY: Tokens = Tokens(4000);

pub struct Limits {
    pub iterations: u32,
    pub sub_queries: u32,
    pub cost: Option<Usd>,
}

pub struct Model {
    pub name: String,
    price: Option<ModelPrice>,
}

impl Model {
    fn cost(&self, usage: &Usage) -> Option<Usd> {
        Some(self.price?.rates(usage.prompt(), Modifiers::default()).cost(usage, 0).total())
    }

    fn uncached_cost(&self, input: Tokens, output: Tokens) -> Option<Usd> {
        self.cost(&Usage { input, output, ..Usage::default() })
    }
}

#[derive(Clone, Copy)]
pub enum Tier {
    Main,
    Sub,
}

pub struct Budget {
    pub limits: Limits,
    main: Model,
    sub: Model,
    usage: Usage,
    pub requests: u64,
    pub is_estimated: bool,
    /// `None` once a model with no price has answered.
    pub spent: Option<Usd>,
}

impl Budget {
    pub fn new(limits: Limits, main: &str, sub: &str, prices: &Prices) -> anyhow::Result<Self> {
        let [main, sub] =
            [main, sub].map(|name| Model { name: name.to_owned(), price: prices.find(name) });
        let budget = Self {
            limits,
            main,
            sub,
            usage: Usage::default(),
            requests: 0,
            is_estimated: false,
            spent: Some(Usd::ZERO),
        };
        if let Some(name) = budget.limits.cost.and(budget.unpriced()) {
            bail!(
                "--max-cost cannot be kept, as `{name}` has no price. Give it one with --prices, or use --max-iters and --max-calls instead"
            );
        }
        Ok(budget)
    }

    pub fn model(&self, tier: Tier) -> &Model {
        match tier {
            Tier::Main => &self.main,
            Tier::Sub => &self.sub,
        }
    }

    /// A model that may be called and has no price.
    pub fn unpriced(&self) -> Option<&str> {
        let sub = Some(&self.sub).filter(|_| self.limits.sub_queries > 0);
        let mut models = std::iter::once(&self.main).chain(sub);
        models.find(|model| model.price.is_none()).map(|model| &*model.name)
    }

    /// The cost if the model reports at once, and if it uses every iteration and sub-query.
    pub fn estimate(&self, opening: &[Message]) -> Option<(Usd, Usd)> {
        let first = size(opening);
        let prompt = |step: u32| first + (SCRIPT + SCRIPT_OUTPUT).times(step.into());
        let steps = (0..self.limits.iterations).map(|step| (prompt(step), SCRIPT));
        let main: Option<Usd> = steps
            .chain([(prompt(self.limits.iterations), REPORT)])
            .map(|(input, output)| self.main.uncached_cost(input, output))
            .sum();
        let sub: Option<Usd> =
            (0..self.limits.sub_queries).map(|_| self.sub.uncached_cost(SUB_QUERY, SCRIPT)).sum();
        let capped = |cost: Usd| self.limits.cost.map_or(cost, |most| cost.min(most));
        Some((capped(self.main.uncached_cost(first, REPORT)?), capped(main? + sub?)))
    }

    /// What to keep back for the report, if `history` is to grow by one more script.
    pub fn reserve(&self, history: &[Message]) -> Usd {
        self.main.uncached_cost(size(history) + SCRIPT + SCRIPT_OUTPUT, REPORT).unwrap_or_default()
    }

    /// The longest reply to `messages` that leaves `reserve` unspent.
    pub fn affordable(&self, tier: Tier, messages: &[Message], reserve: Usd) -> Tokens {
        let (Some(most), Some(spent)) = (self.limits.cost, self.spent) else {
            return LONGEST_REPLY;
        };
        let cost = |output| self.model(tier).uncached_cost(size(messages), output).unwrap_or(most);
        let (left, for_prompt) = (most - spent - reserve, cost(Tokens::ZERO));
        match cost(LONGEST_REPLY) {
            full if full <= left => LONGEST_REPLY,
            _ if left <= for_prompt => Tokens::ZERO,
            full => {
                LONGEST_REPLY.times((left - for_prompt).share_of(full - for_prompt)) - Tokens(1)
            }
        }
    }

    pub fn charge(&mut self, tier: Tier, messages: &[Message], reply: &Reply) {
        let usage = reply.usage.unwrap_or_else(|| Usage {
            input: size(messages),
            output: tokens_in(&reply.text),
            ..Usage::default()
        });
        self.is_estimated |= reply.usage.is_none();
        self.spent = self.spent.zip(self.model(tier).cost(&usage)).map(|(sum, cost)| sum + cost);
        self.usage += usage;
        self.requests += 1;
    }

    pub fn totals(&self) -> UsageTotals {
        UsageTotals {
            turns: self.requests,
            input_tokens: self.usage.input,
            output_tokens: self.usage.output,
            cache_read_tokens: self.usage.cache_read,
            cache_write_tokens: self.usage.cache_write,
        }
    }
}

fn size(messages: &[Message]) -> Tokens {
    messages.iter().map(|message| tokens_in(&message.content)).sum()
}

fn tokens_in(text: &str) -> Tokens {
    Tokens(text.len().div_ceil(BYTES_PER_TOKEN) as u64)
}
