//! A `model_call` record of a ctxrot log: one prompt, response and completion.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::content::ReplyScoring;
use crate::format::common::dspy::thread_of;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::ContentKind;
use crate::model::id::{Digest, ResponseId};
use crate::model::response::{CallDetail, Charge, PromptDelta, Response};
use crate::model::thread::Thread;
use crate::model::usage::Usage;

pub fn decode(call: Json<'_>, session_id: &str, builder: &mut EventBuilder) {
    let session = Digest::of(session_id);
    let [id, usage, prompt, completion, cached] =
        call.pick(["id", "usage", "prompt", "completion", "cached"]);
    let error = call.get("error");
    let is_on_main_thread = thread_of(call) == Thread::Main;
    // A call that failed, or that a cache answered, leaves the context as it was.
    let was_sent = !cached.is_true() && !error.is_some();

    let [base, messages] = prompt.pick(["base", "messages"]);
    let is_whole_prompt = messages.is_array() && !base.is_some();
    if is_whole_prompt && is_on_main_thread && was_sent {
        chat::replace_context(messages, builder);
    }

    let usage = read_usage(usage, builder);
    let mut charge = Charge { model: call.get("model").text().into(), ..Charge::default() };
    if !cached.is_true() {
        charge.usage = usage;
        charge.logged_cost = call.get("cost_usd").dollars();
    }
    let has_text = completion.is_some() || prompt.is_some();
    let is_scored = was_sent && is_on_main_thread && has_text;
    let detail = CallDetail {
        id: id.nonempty().map(Into::into),
        seq: None,
        duration_ms: call.get("duration_ms").count(),
        error: error.nonempty().map(Into::into),
        call_type: call.get("call_type").nonempty().map(Into::into),
        iteration: call.get("iteration").count(),
        parent: response_id(session, call.get("parent")),
        prompt: copy_prompt_delta(prompt, messages, session, builder),
        is_unscored: !is_scored,
    };
    builder.add_response(Response {
        id: response_id(session, id),
        charge,
        detail: Some(Box::new(detail)),
        ..Response::default()
    });

    if let Some(reasoning) = call.get("reasoning").str() {
        builder.add_text(ContentKind::Thinking, &[reasoning]);
    }
    if let Some(completion) = completion.str() {
        let scoring = if was_sent { ReplyScoring::WithoutTags } else { ReplyScoring::Unscored };
        builder.add_completion(completion, scoring);
    }
}

/// A call's id is unique only within its session, so the response's id is made from both.
fn response_id(session: Digest, call_id: Json<'_>) -> Option<ResponseId> {
    Some(ResponseId(session.and(call_id.nonempty()?)))
}

fn read_usage(usage: Json<'_>, builder: &mut EventBuilder) -> Usage {
    let counts = usage.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [input, output, cache_read, cache_write, write_1h] = builder.token_counts(counts);
    Usage { input, output, cache_read, cache_write, cache_write_1h: write_1h.min(cache_write) }
}

/// A copy of the prompt's `messages`, with what it keeps of an earlier prompt, if text is wanted.
fn copy_prompt_delta(
    prompt: Json<'_>,
    messages: Json<'_>,
    session: Digest,
    builder: &EventBuilder,
) -> Option<PromptDelta> {
    let mut delta = chat::copy_prompt(messages, builder)?;
    let [base, keep, keep_chars] = prompt.pick(["base", "keep", "keep_chars"]);
    delta.base = response_id(session, base);
    delta.keep = keep.count().unwrap_or(0) as usize;
    delta.keep_chars = keep_chars.count().unwrap_or(0) as usize;
    Some(delta)
}
