//! What a trajectory's steps were billed for. Converters differ in what a prompt's count includes.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::id::{Digest, ResponseId};
use crate::model::response::{Charge, Modifiers, Response};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

/// The names that converters give to cache writes, in a step's `metrics.extra`.
const WRITE_KEYS: [&str; 4] = [
    "cache_creation_input_tokens",
    "cache_write_tokens",
    "cache_write_input_tokens",
    "cache_creation_tokens",
];

/// Counts as the log gives them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub prompt: Tokens,
    pub output: Tokens,
    pub read: Tokens,
    pub write: Tokens,
}

impl Counts {
    pub fn of_step(metrics: Json<'_>, builder: &mut EventBuilder) -> Self {
        let [prompt, output, read, write] = builder.token_counts(fields_of(metrics));
        Self { prompt, output, read, write }
    }

    pub fn add(&mut self, other: Self) {
        self.prompt += other.prompt;
        self.output += other.output;
        self.read += other.read;
        self.write += other.write;
    }
}

fn fields_of(metrics: Json<'_>) -> [Json<'_>; 4] {
    let [prompt, output, read, extra] =
        metrics.pick(["prompt_tokens", "completion_tokens", "cached_tokens", "extra"]);
    let write = extra.pick(WRITE_KEYS).into_iter().find(|count| count.is_some());
    [prompt, output, read.or(extra.get("cache_read_input_tokens")), write.unwrap_or_default()]
}

/// What holds for all the steps of one trajectory.
pub struct Billing<'a> {
    /// What the ids of its responses are made from.
    pub key: Digest,
    /// The model of steps that name none.
    pub model: &'a str,
    /// Its totals can make up for a step without counts.
    pub has_totals: bool,
    pub has_step_counts: bool,
    /// Its costs are the converter's estimates, which miss the price of hour-long cache writes.
    has_estimated_costs: bool,
    prompt_lacks_reads: bool,
    prompt_lacks_writes: bool,
}

impl<'a> Billing<'a> {
    /// A prompt should include the cached tokens. One step in which it cannot shows that none does.
    pub fn of(trajectory: Json<'a>, key: Digest) -> Self {
        let agent = trajectory.get("agent");
        let totals = trajectory.get("final_metrics").get("total_prompt_tokens");
        let mut billing = Self {
            key,
            model: agent.get("model_name").text(),
            has_totals: totals.count().is_some_and(|count| count > 0),
            has_step_counts: false,
            has_estimated_costs: matches!(agent.get("name").text(), "claude-code" | "codex"),
            prompt_lacks_reads: false,
            prompt_lacks_writes: agent.get("name").text() == "openclaw",
        };
        for step in trajectory.get("steps").elements() {
            let counts = fields_of(step.get("metrics")).map(Fields::tokens);
            let [Some(prompt), _, read, write] = counts else { continue };
            billing.has_step_counts = true;
            if read.unwrap_or_default() > prompt {
                billing.prompt_lacks_reads = true;
            }
            if read.unwrap_or_default() + write.unwrap_or_default() > prompt {
                billing.prompt_lacks_writes = true;
            }
        }
        billing
    }

    fn usage(&self, counts: Counts) -> Usage {
        let mut prompt = counts.prompt;
        if self.prompt_lacks_reads {
            prompt += counts.read;
        }
        if self.prompt_lacks_writes {
            prompt += counts.write;
        }
        Usage::from_inclusive(prompt, counts.output, counts.read, counts.write)
    }

    pub fn charge(&self, step: Json<'_>, counts: Counts) -> Charge {
        let [cost, extra] = step.get("metrics").pick(["cost_usd", "extra"]);
        let mut usage = self.usage(counts);
        let for_an_hour = extra.get("cache_creation").get("ephemeral_1h_input_tokens");
        usage.cache_write_1h = for_an_hour.tokens().unwrap_or_default().min(usage.cache_write);
        let searches = extra.get("server_tool_use").get("web_search_requests");
        let tier = extra.get("service_tier").text();
        Charge {
            model: step.get("model_name").nonempty().unwrap_or(self.model).into(),
            usage,
            modifiers: Modifiers {
                fast: extra.get("speed").text() == "fast",
                us_only: extra.get("inference_geo").text() == "us",
                batch: matches!(tier, "batch" | "flex"),
                web_searches: searches.count().unwrap_or(0) as u32,
                ..Modifiers::default()
            },
            logged_cost: cost.dollars().filter(|cost| !cost.is_zero() && !self.has_estimated_costs),
        }
    }
}

/// Bills what the trajectory's totals hold beyond the `logged` counts of its steps.
pub fn add_remainder(
    trajectory: Json<'_>,
    billing: &Billing<'_>,
    logged: Counts,
    builder: &mut EventBuilder,
) {
    let totals = trajectory.get("final_metrics");
    let [prompt, output, read] = builder.token_counts(totals.pick([
        "total_prompt_tokens",
        "total_completion_tokens",
        "total_cached_tokens",
    ]));
    let extra = totals.get("extra");
    let write = extra.get("total_cache_creation_input_tokens");
    let write = write.or(extra.get("total_cache_write_input_tokens")).tokens().unwrap_or_default();
    // Totals that count the cache in another way than the steps cannot be set against them.
    if prompt <= logged.prompt || billing.prompt_lacks_reads {
        return;
    }
    let rest = Counts {
        prompt: prompt - logged.prompt,
        output: output - logged.output,
        read: read - logged.read,
        write: write - logged.write,
    };
    let cost = if billing.has_step_counts { None } else { totals.get("total_cost_usd").dollars() };
    builder.add_response(Response {
        id: Some(ResponseId(billing.key.and("totals").and_number(prompt.0))),
        charge: Charge {
            model: billing.model.into(),
            usage: billing.usage(rest),
            logged_cost: cost.filter(|cost| !cost.is_zero()),
            ..Charge::default()
        },
        // A sum of calls must not be priced as one call with a very long context.
        context: Some(Tokens::ZERO),
        is_remainder: true,
        ..Response::default()
    });
}
