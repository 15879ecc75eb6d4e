//! What a response was billed for, as LiteLLM gives it for either of OpenAI's APIs.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::response::Charge;
use crate::model::usage::Usage;

/// A reply of the Responses API is its own response, and any other message holds its response.
pub fn charge(message: Json<'_>, default_model: &str, builder: &mut EventBuilder) -> Charge {
    let extra = message.get("extra");
    let [model, counts] = extra.get("response").or(message).pick(["model", "usage"]);
    let details = counts.get("prompt_tokens_details").or(counts.get("input_tokens_details"));
    let written = details.get("cache_write_tokens").or(details.get("cache_creation_tokens"));
    let [prompt, output, read, write] = builder.token_counts([
        counts.get("prompt_tokens").or(counts.get("input_tokens")),
        counts.get("completion_tokens").or(counts.get("output_tokens")),
        details.get("cached_tokens").or(counts.get("cache_read_input_tokens")),
        counts.get("cache_creation_input_tokens").or(written),
    ]);
    // Some early versions of LiteLLM left cache writes out of the prompt.
    let prompt = if read + write > prompt { prompt + write } else { prompt };
    let mut usage = Usage::from_inclusive(prompt, output, read, write);
    let for_an_hour = details.get("cache_creation_token_details").get("ephemeral_1h_input_tokens");
    usage.cache_write_1h = for_an_hour.tokens().unwrap_or_default().min(write);
    Charge {
        model: model.nonempty().unwrap_or(default_model).into(),
        usage,
        logged_cost: extra.get("cost").dollars().filter(|cost| !cost.is_zero()),
        ..Charge::default()
    }
}
