//! The model calls and tool calls of a native export. They are in two lists, and are put back in
//! the order in which they happened.

use std::collections::BTreeMap;

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat::{self, PromptTracker};
use crate::format::common::content::ReplyScoring;
use crate::format::common::dspy::thread_of;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::event::Record;
use crate::model::id::{Digest, ResponseId};
use crate::model::response::{CallDetail, CallType, Charge, PromptDelta, Response};
use crate::model::thread::Thread;
use crate::model::usage::Usage;

/// Gives a size to a result of which only an estimate in tokens was exported.
const BYTES_PER_ESTIMATED_TOKEN: u64 = 4;

pub fn decode(
    model_calls: Json<'_>,
    tool_calls: Json<'_>,
    session_id: &str,
    builder: &mut EventBuilder,
) {
    // The tool calls, by the number of the model call that they followed.
    let mut tool_calls_after = BTreeMap::<u64, Vec<Json<'_>>>::new();
    for tool_call in tool_calls.elements() {
        let seq = tool_call.get("after_seq").count().unwrap_or(0);
        tool_calls_after.entry(seq).or_default().push(tool_call);
    }

    let mut decoder =
        ModelCallDecoder { session: Digest::of(session_id), prompts: PromptTracker::default() };
    for (position, model_call) in (1..).zip(model_calls.elements()) {
        let seq = model_call.get("seq").count().unwrap_or(position);
        let thread = thread_of(model_call);
        decoder.decode(model_call, seq, &thread, builder);
        let following = tool_calls_after.remove(&seq).unwrap_or_default();
        for tool_call in following {
            decode_tool_call(tool_call, &thread, builder);
        }
    }

    // Those that are left follow no model call in the export.
    for unplaced in tool_calls_after.into_values() {
        for tool_call in unplaced {
            decode_tool_call(tool_call, &Thread::Main, builder);
        }
    }
}

/// Decodes one session's model calls, in order.
struct ModelCallDecoder {
    /// A hash of the session's id, from which the responses' ids are made.
    session: Digest,
    prompts: PromptTracker,
}

impl ModelCallDecoder {
    fn decode(&mut self, call: Json<'_>, seq: u64, thread: &Thread, builder: &mut EventBuilder) {
        let [messages, completion, call_type] =
            call.pick(["messages_json", "completion", "call_type"]);
        begin_record(call.get("started_at"), thread, builder);

        // DSPy's calls have their whole prompt. Other agents' have only the messages that are new.
        let messages_are_new = call.get("messages_are_new").is_true();
        let mut prompt = None;
        if builder.wants_content() {
            if messages_are_new {
                builder.with_embedded_json(messages, add_new_messages);
            } else {
                prompt = builder.with_embedded_json(messages, |messages, builder| {
                    self.read_whole_prompt(messages, thread, builder)
                });
            }
        }

        let charge = read_charge(call, builder);
        let detail = CallDetail {
            id: call.get("id").nonempty().map(Into::into),
            seq: Some(seq),
            duration_ms: call.get("duration_ms").count(),
            error: call.get("error").nonempty().map(Into::into),
            call_type: call_type.nonempty().map(Into::into),
            iteration: call.get("iteration").count(),
            parent: call.get("parent_seq").count().map(|parent| self.response_id(parent)),
            prompt,
            is_unscored: !messages.is_some(),
        };
        builder.add_response(Response {
            id: Some(self.response_id(seq)),
            charge,
            is_remainder: call_type.text() == CallType::Unattributed.as_str(),
            detail: Some(Box::new(detail)),
            ..Response::default()
        });

        if let Some(reasoning) = call.get("reasoning").str() {
            builder.add_text(ContentKind::Thinking, &[reasoning]);
        }
        if let Some(completion) = completion.str() {
            let is_from_dspy = messages.is_some() && !messages_are_new;
            let scoring =
                if is_from_dspy { ReplyScoring::WholeText } else { ReplyScoring::Unscored };
            builder.add_completion(completion, scoring);
        }
    }

    fn read_whole_prompt(
        &mut self,
        messages: Json<'_>,
        thread: &Thread,
        builder: &mut EventBuilder,
    ) -> Option<PromptDelta> {
        if *thread == Thread::Main {
            self.prompts.follow(messages, builder);
        }
        chat::copy_prompt(messages, builder)
    }

    fn response_id(&self, seq: u64) -> ResponseId {
        ResponseId(self.session.and_number(seq))
    }
}

fn begin_record(time: Json<'_>, thread: &Thread, builder: &mut EventBuilder) {
    builder.begin_record(Record { time: time.time(), thread: thread.clone(), ..Record::default() });
}

fn add_new_messages(messages: Json<'_>, builder: &mut EventBuilder) {
    for message in messages.elements() {
        chat::add_message(message, builder);
    }
}

fn read_charge(call: Json<'_>, builder: &mut EventBuilder) -> Charge {
    let counts = call.pick([
        "prompt_tokens",
        "completion_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [prompt, output, cache_read, cache_write, write_1h] = builder.token_counts(counts);
    let mut usage = Usage::from_inclusive(prompt, output, cache_read, cache_write);
    usage.cache_write_1h = write_1h.min(cache_write);
    Charge {
        model: call.get("model").text().into(),
        usage,
        logged_cost: call.get("cost").dollars(),
        ..Charge::default()
    }
}

/// Adds a tool call, and its result if it has one, each with its own time.
fn decode_tool_call(call: Json<'_>, thread: &Thread, builder: &mut EventBuilder) {
    let [id, tool, input, output, error] =
        call.pick(["id", "tool_name", "input_json", "output_text", "error"]);
    begin_record(call.get("started_at"), thread, builder);
    builder.with_embedded_json(input, |input, builder| {
        builder.add_tool_call(id, tool.text(), input);
    });

    let [ended, duration, length, estimate] =
        call.pick(["ended_at", "duration_ms", "output_char_count", "output_tokens_est"]);
    let has_result = [ended, output, error, length, estimate].into_iter().any(Json::is_some);
    if !has_result {
        return;
    }
    begin_record(ended, thread, builder);
    let result = ToolResult {
        call: id.id(),
        tool: Some(tool.text().into()),
        duration_ms: duration.count(),
        estimate: estimate.tokens(),
        ..ToolResult::default()
    };
    let estimated_bytes = estimate.count().map(|tokens| BYTES_PER_ESTIMATED_TOKEN * tokens);
    builder.add_framework_tool_result(result, output, error, length.count().or(estimated_bytes));
}
