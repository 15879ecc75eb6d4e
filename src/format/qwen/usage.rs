//! What a Qwen Code session says was billed.
//!
//! Each request has a record of telemetry, which does not say what the request was for. So each is
//! first billed as a side call, and the reply that follows a turn's request takes that call over.
//!
//! The client's own queries have no record: for a suggested prompt, a title, a fetched page, a
//! recalled memory or a permission. Nor does the log say whether there were any.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::event::{Fact, LogOnly, Record};
use crate::model::response::{Charge, Response};
use crate::model::thread::Thread;
use crate::model::units::Tokens;
use crate::model::usage::Usage;

const REPLY_COUNTS: [&str; 5] = [
    "promptTokenCount",
    "candidatesTokenCount",
    "cachedContentTokenCount",
    "thoughtsTokenCount",
    "totalTokenCount",
];
const TELEMETRY_COUNTS: [&str; 5] = [
    "input_token_count",
    "output_token_count",
    "cached_content_token_count",
    "thoughts_token_count",
    "total_token_count",
];

pub fn add_reply(record: Json<'_>, builder: &mut EventBuilder) {
    let [id, model, usage, window] =
        record.pick(["uuid", "model", "usageMetadata", "contextWindowSize"]);
    if let Some(window) = window.tokens() {
        builder.add_fact(Fact::Window(window));
    }
    builder.add_fact(Fact::UnloggedRequest);
    let charge = charge_of(model, usage.pick(REPLY_COUNTS), builder);
    let mut parts = record.get("message").get("parts").elements();
    builder.add_response(Response {
        id: id.id(),
        charge,
        // A subagent's calls have records of their own, with neither a model nor counts.
        needs_counts: model.is_some(),
        replaces_side_call: model.is_some(),
        is_last: !parts.any(|part| part.get("functionCall").exists()),
        ..Response::default()
    });
}

pub fn add_telemetry(record: Json<'_>, event: Json<'_>, builder: &mut EventBuilder) {
    if !event.get("event.name").text().ends_with(".api_response") {
        builder.add_log_only(LogOnly::Other, record);
        return;
    }
    let subagent = subagent_of(event);
    if let Some(subagent) = subagent {
        // The record is a link in the main thread's chain, and its call is the subagent's.
        let thread = Thread::Subagent(subagent.into());
        let time = record.get("timestamp").time();
        builder.begin_record(Record { time, thread, ..Record::default() });
        let kind = event.get("subagent_type").or(event.get("subagent_name"));
        builder.set_stamp(record.get("gitBranch"), record.get("version"), kind.text());
        builder.add_log_only(LogOnly::Sidechains, record);
    } else {
        builder.add_log_only(LogOnly::Other, record);
    }
    let charge = charge_of(event.get("model"), event.pick(TELEMETRY_COUNTS), builder);
    builder.add_response(Response {
        id: record.get("uuid").id(),
        charge,
        needs_counts: true,
        is_remainder: subagent.is_none(),
        ..Response::default()
    });
}

/// A subagent's prompt id is `SESSION#SUBAGENT#ROUND`, and the main thread's `SESSION########N`.
fn subagent_of(event: Json<'_>) -> Option<&str> {
    let in_prompt_id = event.get("prompt_id").text().split('#').nth(1);
    event.get("subagent_id").nonempty().or(in_prompt_id.filter(|name| !name.is_empty()))
}

/// Some providers count thoughts within the output, and others beside it. The total tells which.
fn charge_of(model: Json<'_>, counts: [Json<'_>; 5], builder: &mut EventBuilder) -> Charge {
    let [prompt, mut output, cached, thoughts, total] = builder.token_counts(counts);
    if !prompt.is_zero() && total >= prompt + output + thoughts {
        output += thoughts;
    }
    let usage = Usage::from_inclusive(prompt, output, cached.min(prompt), Tokens::ZERO);
    Charge { model: model.text().into(), usage, ..Charge::default() }
}
