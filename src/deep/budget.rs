//! What the analysis may spend, and what it has spent.

use anyhow::bail;

use super::completion::ModelCompletion;
use super::message::OutboundMessage;
use crate::model::response::Modifiers;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::Usage;
use crate::pricing::rates::ModelPrice;
use crate::pricing::table::Prices;
use crate::report::cost::UsageTotals;

/// Fewer than prose has, as prompts here are mostly figures and an estimate should err high.
const BYTES_PER_TOKEN: usize = 3;
/// The least that is worth asking for, and the most that is ever allowed.
pub const SHORTEST_REPLY: Tokens = Tokens(500);
const LONGEST_REPLY: Tokens = Tokens(8000);
/// The lengths that are assumed of a report, a script, its output, and a sub-query's prompt.
pub const ASSUMED_REPORT: Tokens = Tokens(2000);
const ASSUMED_SCRIPT: Tokens = Tokens(500);
const ASSUMED_SCRIPT_OUTPUT: Tokens = Tokens(3000);
const ASSUMED_SUB_QUERY: Tokens = Tokens(4000);

pub struct AnalysisLimits {
    /// How many scripts the model may run.
    pub iterations: u32,
    /// How many times its scripts may call `llm_query`.
    pub sub_queries: u32,
    pub cost: Option<Usd>,
}

#[derive(Clone, Copy)]
pub enum ModelRole {
    /// Explores the session, and writes the report.
    Main,
    /// Answers `llm_query`.
    Sub,
}

pub struct AnalysisCostRange {
    /// If the model reports at once.
    pub least: Usd,
    /// If the model uses every iteration and sub-query.
    pub most: Usd,
}

struct AnalysisModel {
    name: String,
    price: Option<ModelPrice>,
}

impl AnalysisModel {
    fn new(name: &str, prices: &Prices) -> Self {
        Self { name: name.to_owned(), price: prices.find(name) }
    }

    fn cost(&self, usage: &Usage) -> Option<Usd> {
        let rates = self.price?.rates(usage.prompt(), Modifiers::default());
        let web_searches = 0;
        Some(rates.cost(usage, web_searches).total())
    }

    fn uncached_cost(&self, input: Tokens, output: Tokens) -> Option<Usd> {
        self.cost(&Usage { input, output, ..Usage::default() })
    }
}

pub struct AnalysisBudget {
    pub limits: AnalysisLimits,
    main: AnalysisModel,
    sub: AnalysisModel,
    usage: Usage,
    pub answered_requests: u64,
    /// Some completion came without usage, so that was estimated from the text.
    pub is_usage_estimated: bool,
    /// `None` once a model with no price has answered.
    pub spent: Option<Usd>,
}

impl AnalysisBudget {
    /// Fails if there is a limit on cost, and a model has no price.
    pub fn new(
        limits: AnalysisLimits,
        main_model: &str,
        sub_model: &str,
        prices: &Prices,
    ) -> anyhow::Result<Self> {
        let budget = Self {
            limits,
            main: AnalysisModel::new(main_model, prices),
            sub: AnalysisModel::new(sub_model, prices),
            usage: Usage::default(),
            answered_requests: 0,
            is_usage_estimated: false,
            spent: Some(Usd::ZERO),
        };
        if budget.limits.cost.is_some()
            && let Some(name) = budget.unpriced_model()
        {
            bail!(
                "--max-cost cannot be kept, as `{name}` has no price. Give it one with --prices, or use --max-iters and --max-calls instead"
            );
        }
        Ok(budget)
    }

    pub fn model_name(&self, role: ModelRole) -> &str {
        &self.model(role).name
    }

    fn model(&self, role: ModelRole) -> &AnalysisModel {
        match role {
            ModelRole::Main => &self.main,
            ModelRole::Sub => &self.sub,
        }
    }

    /// A model that may be called and has no price.
    pub fn unpriced_model(&self) -> Option<&str> {
        if self.main.price.is_none() {
            return Some(&self.main.name);
        }
        if self.limits.sub_queries > 0 && self.sub.price.is_none() {
            return Some(&self.sub.name);
        }
        None
    }

    /// What an analysis that starts with `opening` is likely to cost, with nothing cached. `None`
    /// if a model has no price.
    ///
    /// ```text
    /// prompt(n) = opening + n × (script + script output)
    /// least     = cost(prompt(0), report)
    /// most      = Σ cost(prompt(n), script) for n < iterations
    ///           + cost(prompt(iterations), report) + sub-queries × cost(sub-query, script)
    /// ```
    pub fn estimate(&self, opening: &[OutboundMessage]) -> Option<AnalysisCostRange> {
        let mut prompt = estimate_prompt(opening);
        let mut least = self.main.uncached_cost(prompt, ASSUMED_REPORT)?;

        let mut most = Usd::ZERO;
        for _ in 0..self.limits.iterations {
            most += self.main.uncached_cost(prompt, ASSUMED_SCRIPT)?;
            prompt += ASSUMED_SCRIPT + ASSUMED_SCRIPT_OUTPUT;
        }
        most += self.main.uncached_cost(prompt, ASSUMED_REPORT)?;
        for _ in 0..self.limits.sub_queries {
            most += self.sub.uncached_cost(ASSUMED_SUB_QUERY, ASSUMED_SCRIPT)?;
        }

        if let Some(limit) = self.limits.cost {
            least = least.min(limit);
            most = most.min(limit);
        }
        Some(AnalysisCostRange { least, most })
    }

    /// What to keep back for the report, if `history` is to grow by one more script.
    pub fn report_reserve(&self, history: &[OutboundMessage]) -> Usd {
        let prompt = estimate_prompt(history) + ASSUMED_SCRIPT + ASSUMED_SCRIPT_OUTPUT;
        self.main.uncached_cost(prompt, ASSUMED_REPORT).unwrap_or_default()
    }

    /// The longest reply to `messages` that leaves `reserve` unspent.
    ///
    /// ```text
    /// available = limit − spent − reserve
    /// reply     = longest reply × (available − prompt cost) / (full cost − prompt cost)
    /// ```
    pub fn affordable_reply(
        &self,
        role: ModelRole,
        messages: &[OutboundMessage],
        reserve: Usd,
    ) -> Tokens {
        let Some(limit) = self.limits.cost else { return LONGEST_REPLY };
        let Some(spent) = self.spent else { return LONGEST_REPLY };
        let available = limit - spent - reserve;

        let model = self.model(role);
        let prompt = estimate_prompt(messages);
        let prompt_cost = model.uncached_cost(prompt, Tokens::ZERO).unwrap_or(limit);
        let full_cost = model.uncached_cost(prompt, LONGEST_REPLY).unwrap_or(limit);
        if full_cost <= available {
            return LONGEST_REPLY;
        }
        if available <= prompt_cost {
            return Tokens::ZERO;
        }
        let share = (available - prompt_cost).share_of(full_cost - prompt_cost);
        // One less, as `times` may round up.
        LONGEST_REPLY.times(share) - Tokens(1)
    }

    /// Adds a request that was answered to what has been spent.
    pub fn charge(
        &mut self,
        role: ModelRole,
        messages: &[OutboundMessage],
        completion: &ModelCompletion,
    ) {
        let usage = completion.usage.unwrap_or_else(|| estimate_usage(messages, completion));
        if completion.usage.is_none() {
            self.is_usage_estimated = true;
        }
        let cost = self.model(role).cost(&usage);
        self.spent = self.spent.zip(cost).map(|(spent, cost)| spent + cost);
        self.usage += usage;
        self.answered_requests += 1;
    }

    pub fn usage_totals(&self) -> UsageTotals {
        UsageTotals {
            turns: self.answered_requests,
            input_tokens: self.usage.input,
            output_tokens: self.usage.output,
            cache_read_tokens: self.usage.cache_read,
            cache_write_tokens: self.usage.cache_write,
        }
    }
}

fn estimate_usage(messages: &[OutboundMessage], completion: &ModelCompletion) -> Usage {
    let input = estimate_prompt(messages);
    let output = estimate_tokens(&completion.text);
    Usage { input, output, ..Usage::default() }
}

fn estimate_prompt(messages: &[OutboundMessage]) -> Tokens {
    messages.iter().map(|message| estimate_tokens(&message.content)).sum()
}

fn estimate_tokens(text: &str) -> Tokens {
    Tokens(text.len().div_ceil(BYTES_PER_TOKEN) as u64)
}
