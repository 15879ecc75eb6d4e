//! Decodes what the model wrote, and what that was billed.

use super::tools;
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::ContentKind;
use crate::model::event::LogOnly;
use crate::model::id::ResponseId;
use crate::model::response::{CallDetail, Charge, Response};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

/// An older message can hold several requests. Each ends with a `step-finish` part, which has its
/// usage, and the message has only the last one's.
pub fn add_reply(message: Json<'_>, parts: &[Json<'_>], builder: &mut EventBuilder) {
    let is_end = |part: &Json<'_>| part.get("type").text() == "step-finish";
    if parts.iter().filter(|part| is_end(part)).count() < 2 {
        add_step(message, message, parts, builder);
        return;
    }
    for step in parts.split_inclusive(is_end) {
        match step.last().filter(|last| is_end(last)) {
            Some(&end) => add_step(message, end, step, builder),
            None => add_parts(step, builder),
        }
    }
}

/// `holder` is the message or the part that has the step's usage.
fn add_step(message: Json<'_>, holder: Json<'_>, parts: &[Json<'_>], builder: &mut EventBuilder) {
    let error = message.get("error");
    let has_output =
        parts.iter().any(|part| matches!(part.get("type").text(), "text" | "reasoning" | "tool"));
    let mut response = Response {
        // A request that failed before any output is not billed, nor is a command of the user's.
        needs_counts: has_output && !is_run_by_host(message, parts),
        is_last: holder.get("finish").or(holder.get("reason")).text() == "stop",
        ..read_response(message, holder, builder)
    };
    if let Some(text) = error.get("data").get("message").or(error.get("message")).nonempty() {
        let detail = CallDetail { error: Some(text.into()), ..CallDetail::default() };
        response.detail = Some(Box::new(detail));
    }
    builder.add_response(response);
    add_parts(parts, builder);
}

/// Version 1 logs a shell command or subtask that the user started as a reply with one call, and
/// with no `step-start`.
fn is_run_by_host(message: Json<'_>, parts: &[Json<'_>]) -> bool {
    message.get("role").is_some() && parts.iter().all(|part| part.get("type").text() == "tool")
}

fn add_parts(parts: &[Json<'_>], builder: &mut EventBuilder) {
    for &part in parts {
        let text = part.get("text").string().unwrap_or_default();
        match part.get("type").text() {
            "text" => builder.add_text(ContentKind::Reply(None), &[text]),
            "reasoning" => builder.add_text(ContentKind::Thinking, &[text]),
            "tool" => tools::add_call(part, builder),
            "snapshot" | "patch" => builder.add_log_only(LogOnly::Snapshots, part),
            "step-start" | "step-finish" | "retry" | "file" => {
                builder.add_log_only(LogOnly::Other, part);
            }
            _ => builder.add_unknown_record(part),
        }
    }
    for &part in parts {
        if part.get("type").text() == "tool" {
            tools::add_result(part, builder);
        }
    }
}

/// Adds the request for a summary, which is no turn. Returns whether the log has its usage.
pub fn add_side_request(message: Json<'_>, builder: &mut EventBuilder) -> bool {
    let response = read_response(message, message, builder);
    let has_usage = !response.charge.usage.total().is_zero();
    builder.add_response(Response { is_remainder: true, ..response });
    has_usage
}

/// The model's id, and its provider's.
pub fn model_of(message: Json<'_>) -> [Json<'_>; 2] {
    let [model, id, provider] = message.pick(["model", "modelID", "providerID"]);
    [id.or(model.get("id")), provider.or(model.get("providerID"))]
}

fn read_response(message: Json<'_>, holder: Json<'_>, builder: &mut EventBuilder) -> Response {
    let tokens = holder.get("tokens");
    let [input, output, reasoning, cache] = tokens.pick(["input", "output", "reasoning", "cache"]);
    let [input, output, reasoning, cache_read, cache_write] =
        builder.token_counts([input, output, reasoning, cache.get("read"), cache.get("write")]);
    let mut usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
    if is_reasoning_apart(message, tokens, &usage, reasoning) {
        usage.output += reasoning;
    }
    let [model, _] = model_of(message);
    let charge = Charge {
        model: model.text().into(),
        usage,
        // OpenCode logs a cost of zero for a subscription, and for a model without a price.
        logged_cost: holder.get("cost").dollars().filter(|cost| !cost.is_zero()),
        ..Charge::default()
    };
    // A fork gives its copies new ids, and keeps their times and counts.
    let created = message.get("time").get("created");
    let id = created.is_some().then(|| ResponseId(created.digest().and_digest(tokens.digest())));
    Response { id, charge, ..Response::default() }
}

/// Early releases of version 1 kept the provider's own count of output, which includes reasoning
/// everywhere but at Google. The earliest of those have no total to tell by.
fn is_reasoning_apart(
    message: Json<'_>,
    tokens: Json<'_>,
    usage: &Usage,
    reasoning: Tokens,
) -> bool {
    let is_first_version = message.get("role").is_some();
    if !is_first_version || reasoning > usage.output {
        return true;
    }
    match tokens.get("total").tokens() {
        Some(total) => total != usage.total(),
        None => message.get("providerID").text().starts_with("google"),
    }
}
