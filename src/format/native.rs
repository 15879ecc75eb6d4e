//! The Python ctxrot's own export, which `export -f ctxrot` writes too. A line is a session.

use super::chat::{self, Conversation};
use super::{EventBuilder, Format, RecordWarning};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    CallDetail, Charge, ContentKind, Dialect, Fact, Record, ReplyStyle, Response, TerminalState,
    Thread, ToolResult, UNATTRIBUTED,
};
use crate::model::id::Digest;
use crate::model::units::{Map, Tokens};
use crate::model::usage::Usage;

/// The `format_version` that this ctxrot adds. The Python package writes none.
pub const VERSION: u64 = 1;
/// The agent that an RLM's sub-queries are put under.
pub const SUB_QUERIES: &str = "sub-queries";

/// The framework of all that the Python ctxrot exports.
pub const DSPY: &str = "dspy";

pub struct Native;

impl Format for Native {
    fn name(&self) -> &'static str {
        "ctxrot-export"
    }

    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, prose: ReplyStyle::Exported, ..Dialect::PLAIN }
    }

    fn is_export(&self) -> bool {
        true
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("session").is_object() && record.get("lm_calls").is_array()
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        if !self.recognises(record) {
            return builder.unknown(record);
        }
        let [session, calls, tools, version] =
            record.pick(["session", "lm_calls", "tool_calls", "format_version"]);
        builder.session(session.get("id"));
        builder.record(Record { time: session.get("started_at").time(), ..Record::default() });
        if version.count() > Some(VERSION) {
            return builder.odd(RecordWarning::NewerVersion);
        }
        builder.cwd(session.get("cwd"));
        builder.title(session.get("title"));
        let framework = session.get("framework").nonempty().or((!version.exists()).then_some(DSPY));
        framework.into_iter().for_each(|framework| builder.fact(Fact::Framework(framework.into())));
        if record.get("summary").get("lower_bound").is_true() {
            builder.fact(Fact::Incomplete);
        }
        builder.named(Fact::Model, session.get("model"));
        builder.named(Fact::Program, session.get("mode"));
        let mut tools_after = Map::<u64, Vec<Json<'_>>>::default();
        tools.elements().for_each(|tool| {
            tools_after.entry(tool.get("after_seq").count().unwrap_or(0)).or_default().push(tool)
        });
        let (ids, mut conversation) =
            (Digest::of(session.get("id").text()), Conversation::default());
        for (number, call) in (1..).zip(calls.elements()) {
            let seq = call.get("seq").count().unwrap_or(number);
            model_call(call, seq, ids, &mut conversation, builder);
            tools_after
                .remove(&seq)
                .into_iter()
                .flatten()
                .for_each(|tool| tool_call(tool, thread_of(call), builder));
        }
        let mut unplaced: Vec<_> = tools_after.into_iter().collect();
        unplaced.sort_by_key(|(seq, _)| *seq);
        unplaced
            .into_iter()
            .flat_map(|(_, tools)| tools)
            .for_each(|tool| tool_call(tool, Thread::Main, builder));
        builder.record(Record { time: session.get("ended_at").time(), ..Record::default() });
        TerminalState::named(session.get("terminal_state").text())
            .into_iter()
            .for_each(|state| builder.fact(Fact::Ended(state)));
    }
}

/// The thread of a call that has an `agent` or a `call_type`.
pub fn thread_of(call: Json<'_>) -> Thread {
    match (call.get("agent").nonempty(), call.get("call_type").text()) {
        (Some(agent), _) => Thread::Agent(agent.into()),
        (None, "sub_query") => Thread::Agent(SUB_QUERIES.into()),
        _ => Thread::Main,
    }
}

fn model_call(
    call: Json<'_>,
    seq: u64,
    ids: Digest,
    conversation: &mut Conversation,
    builder: &mut EventBuilder,
) {
    let (thread, [messages, completion, call_type]) =
        (thread_of(call), call.pick(["messages_json", "completion", "call_type"]));
    builder.record(Record {
        time: call.get("started_at").time(),
        thread: thread.clone(),
        ..Record::default()
    });
    let mut prompt = None;
    if builder.wants_content() {
        builder.unwrapped(messages, |builder, messages| {
            match call.get("messages_are_new").is_true() {
                true => messages.elements().for_each(|message| chat::add(message, builder)),
                false => prompt = conversation.next(messages, thread == Thread::Main, builder),
            }
        });
    }
    let counts = call.pick([
        "prompt_tokens",
        "completion_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [sent, output, read, write, long_write] = counts.map(|count| builder.tokens(count));
    let usage = Usage {
        cache_write_1h: long_write.min(write),
        ..Usage::from_inclusive(sent, output, read, write)
    };
    let detail = CallDetail {
        id: call.get("id").nonempty().map(Into::into),
        seq: Some(seq),
        duration_ms: call.get("duration_ms").count(),
        error: call.get("error").nonempty().map(Into::into),
        call_type: call_type.nonempty().map(Into::into),
        iteration: call.get("iteration").count(),
        parent: call.get("parent_seq").count().map(|parent| ids.and_number(parent)),
        prompt,
        is_unscored: !messages.is_some(),
    };
    builder.response(Response {
        id: Some(ids.and_number(seq)),
        charge: Charge {
            model: call.get("model").text().into(),
            usage,
            logged_cost: call.get("cost").dollars(),
            ..Charge::default()
        },
        is_remainder: call_type.text() == UNATTRIBUTED,
        detail: Some(Box::new(detail)),
        ..Response::default()
    });
    call.get("reasoning")
        .str()
        .into_iter()
        .for_each(|text| builder.text(ContentKind::Thinking, &[text]));
    let is_dspys = messages.is_some() && !call.get("messages_are_new").is_true();
    completion
        .str()
        .into_iter()
        .for_each(|text| builder.worded_reply(text, is_dspys, str::to_owned));
}

fn tool_call(tool: Json<'_>, thread: Thread, builder: &mut EventBuilder) {
    let [id, name, input, output, error] =
        tool.pick(["id", "tool_name", "input_json", "output_text", "error"]);
    builder.record(Record {
        time: tool.get("started_at").time(),
        thread: thread.clone(),
        ..Record::default()
    });
    builder.unwrapped(input, |builder, input| builder.call(id, name.text(), input));
    let [ended, duration, length, estimate] =
        tool.pick(["ended_at", "duration_ms", "output_char_count", "output_tokens_est"]);
    if [ended, output, error, length, estimate].iter().any(|member| member.is_some()) {
        builder.record(Record { time: ended.time(), thread, ..Record::default() });
        let (duration_ms, tool) = (duration.count(), Some(name.text().into()));
        let outcome = ToolResult {
            call: id.id(),
            tool,
            duration_ms,
            estimate: estimate.count().map(Tokens),
            ..ToolResult::default()
        };
        builder.reported_result(
            outcome,
            output,
            error,
            length.count().or(estimate.count().map(|tokens| 4 * tokens)),
        );
    }
}
