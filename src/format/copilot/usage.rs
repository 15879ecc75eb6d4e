//! What a Copilot CLI session says was billed.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::event::{Fact, ModelTotal};
use crate::model::response::{Charge, IdKind, Response};
use crate::model::usage::Usage;

/// The kinds of call that are a turn of the agent or of a subagent. Older clients name no kind.
const TURNS: [&str; 4] = ["", "conversation-agent", "conversation-user", "conversation-subagent"];

/// Adds the call in the usage record whose id is `event`.
pub fn add_call(event: Json<'_>, usage: Json<'_>, agent: Option<&str>, builder: &mut EventBuilder) {
    let [call, model, kind, ending, window] =
        usage.pick(["apiCallId", "model", "interactionType", "finishReason", "maxPromptTokens"]);
    let is_turn = TURNS.contains(&kind.text());
    if is_turn && agent.is_none() {
        if let Some(window) = window.tokens() {
            builder.add_fact(Fact::Window(window));
        }
        if builder.wants_names()
            && let Some(tools) = usage.get("toolTokenCount").tokens()
        {
            builder.add_fact(Fact::UnloggedTools(tools));
        }
    }
    let charge = charge_of(model.text(), usage, builder);
    builder.add_response(Response {
        id: call.or(event).id(),
        id_kind: IdKind::Reusable { salt: event.id() },
        charge,
        needs_counts: true,
        is_remainder: !is_turn,
        is_last: ending.text() == "stop",
        ..Response::default()
    });
}

/// A message shows that a call was made. An older client has no usage record for that call.
pub fn expect_call(event: Json<'_>, message: Json<'_>, builder: &mut EventBuilder) {
    let [call, model] = message.pick(["apiCallId", "model"]);
    builder.add_response(Response {
        id: call.or(event).id(),
        // The message's `outputTokens` are left out, since the totals hold them too.
        charge: Charge { model: model.text().into(), ..Charge::default() },
        needs_counts: true,
        ..Response::default()
    });
}

/// The request for a summary is billed even if the compaction was then cancelled.
pub fn add_compaction_request(event: Json<'_>, data: Json<'_>, builder: &mut EventBuilder) {
    let usage = data.get("compactionTokensUsed");
    if usage.get("inputTokens").is_some() {
        let charge = charge_of(usage.get("model").or(data.get("model")).text(), usage, builder);
        let response = Response { id: event.id(), charge, ..Response::default() };
        builder.add_response(Response { is_remainder: true, ..response });
    }
}

/// Adds the totals at a shutdown, unless they are the sum of usage records. They omit compactions.
pub fn add_totals(data: Json<'_>, builder: &mut EventBuilder) {
    if data.get("usageAccountingWatermarks").is_object() {
        return;
    }
    let mut totals = Vec::new();
    for (model, metrics) in data.get("modelMetrics").members() {
        let charge = charge_of(model, metrics.get("usage"), builder);
        totals.push(ModelTotal { charge, window: None });
    }
    builder.add_fact(Fact::Totals(totals));
}

/// The log's `cost` counts premium requests, and is no price.
fn charge_of(model: &str, usage: Json<'_>, builder: &mut EventBuilder) -> Charge {
    let counts = usage.pick(["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"]);
    let [input, output, cache_read, cache_write] = builder.token_counts(counts);
    let usage = Usage::from_inclusive(input, output, cache_read, cache_write);
    Charge { model: model.into(), usage, ..Charge::default() }
}
