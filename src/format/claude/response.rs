//! What a message in the shape of Anthropic's API was billed for.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::id::Digest;
use crate::model::response::{Charge, IdKind, Modifiers, Response};
use crate::model::usage::Usage;

/// The model of a message that the client made up, which no model wrote or was sent.
const SYNTHETIC_MODEL: &str = "<synthetic>";

/// The vendor's ids are `msg_` and at least this many characters.
const LEAST_ID_LENGTH: usize = 20;
/// A refusal before any output is billed only in these categories.
const BILLED_REFUSALS: [&str; 3] = ["bio", "frontier_llm", "reasoning_extraction"];

/// Reads an assistant's message, or gives `None` for a synthetic one. This adds no event: `builder`
/// only takes the warnings.
pub fn read_response(message: Json<'_>, builder: &mut EventBuilder) -> Option<Response> {
    let [id, model, stop_reason, usage, diagnostics] =
        message.pick(["id", "model", "stop_reason", "usage", "diagnostics"]);
    if model.text() == SYNTHETIC_MODEL {
        return None;
    }
    let [speed, geography, tier, server_tools, iterations] =
        usage.pick(["speed", "inference_geo", "service_tier", "server_tool_use", "iterations"]);
    let modifiers = Modifiers {
        fast: speed.text() == "fast",
        us_only: geography.text() == "us",
        batch: tier.text() == "batch",
        unknown_tier: !matches!(speed.text(), "" | "standard" | "fast"),
        web_searches: server_tools.get("web_search_requests").count().unwrap_or(0) as u32,
    };
    let usage = read_usage(usage, builder);
    let mut response = Response {
        id: id.id(),
        id_kind: kind_of_id(id.text()),
        needs_counts: true,
        charge: Charge { model: model.text().into(), usage, modifiers, logged_cost: None },
        placeholder_output: !stop_reason.is_some(),
        is_last: stop_reason.text() == "end_turn",
        miss_reason: diagnostics.get("cache_miss_reason").get("type").nonempty().map(Into::into),
        ..Response::default()
    };
    read_iterations(iterations, message, &mut response, builder);
    Some(response)
}

fn kind_of_id(id: &str) -> IdKind {
    if id.strip_prefix("msg_").is_some_and(|rest| rest.len() >= LEAST_ID_LENGTH) {
        return IdKind::Unique;
    }
    IdKind::Reusable { salt: Some(Digest::default()) }
}

/// The top-level usage sums the `message` iterations, so the context is the prompt of the last.
/// Other kinds of iteration are billed on top of that sum.
///
/// If another model took over, the top-level usage is that of its `fallback_message` iterations.
/// The `message` iterations are then the attempts that were refused, and are billed on top.
pub fn read_iterations(
    iterations: Json<'_>,
    message: Json<'_>,
    response: &mut Response,
    builder: &mut EventBuilder,
) {
    let are_several = iterations.elements().nth(1).is_some();
    let is_fallback = |iteration: Json<'_>| iteration.get("type").text() == "fallback_message";
    let has_fallback = are_several && iterations.elements().any(is_fallback);
    let summed = if has_fallback { "fallback_message" } else { "message" };
    for iteration in iterations.elements() {
        let kind = iteration.get("type").text();
        if kind == summed && are_several {
            let prompt = read_usage(iteration, builder).prompt();
            response.context = if prompt.is_zero() { None } else { Some(prompt) };
        }
        let is_billed_attempt = has_fallback && kind == "message" && is_billed(iteration, message);
        if is_billed_attempt || matches!(kind, "advisor_message" | "compaction") {
            let usage = read_usage(iteration, builder);
            response.extras.push(Charge {
                model: iteration.get("model").or(message.get("model")).text().into(),
                usage,
                modifiers: Modifiers { web_searches: 0, ..response.charge.modifiers },
                logged_cost: None,
            });
        }
    }
}

fn is_billed(refused_attempt: Json<'_>, message: Json<'_>) -> bool {
    let has_output = refused_attempt.get("output_tokens").count().is_some_and(|count| count > 0);
    let mut blocks = message.get("content").elements();
    has_output
        || blocks
            .any(|block| BILLED_REFUSALS.contains(&block.get("trigger").get("category").text()))
}

fn read_usage(usage: Json<'_>, builder: &mut EventBuilder) -> Usage {
    let [input, output, read, write, writes_by_lifetime] = usage.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "cache_creation",
    ]);
    let lifetimes =
        writes_by_lifetime.pick(["ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"]);
    let [write_5m, write_1h] = builder.token_counts(lifetimes);
    let [input, output, cache_read] = builder.token_counts([input, output, read]);
    let cache_write =
        if write.is_some() { builder.token_count(write) } else { write_5m + write_1h };
    Usage { input, output, cache_read, cache_write, cache_write_1h: write_1h.min(cache_write) }
}
