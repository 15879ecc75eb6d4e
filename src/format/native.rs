//! The Python ctxrot's own export, which `export -f ctxrot` writes too. A line is a session.

use super::chat::{self, Conversation};
use super::{Format, Oddity, Sink};
use crate::event::{
    Body, CallDetail, Charge, Dialect, Fact, Outcome, Prose, Record, Response, TerminalState,
    Thread, UNATTRIBUTED,
};
use crate::json::Json;
use crate::units::{Id, Map, Tokens};
use crate::usage::Usage;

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
        Dialect { many_sessions: true, prose: Prose::Exported, ..Dialect::PLAIN }
    }

    fn is_export(&self) -> bool {
        true
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("session").is_object() && record.get("lm_calls").is_array()
    }

    fn decode(&self, record: Json<'_>, sink: &mut Sink) {
        if !self.recognises(record) {
            return sink.unknown(record);
        }
        let [session, calls, tools, version] =
            record.pick(["session", "lm_calls", "tool_calls", "format_version"]);
        sink.session(session.get("id"));
        sink.record(Record { time: session.get("started_at").time(), ..Record::default() });
        if version.count() > Some(VERSION) {
            return sink.odd(Oddity::NewerVersion);
        }
        sink.cwd(session.get("cwd"));
        sink.title(session.get("title"));
        let framework = session.get("framework").nonempty().or((!version.exists()).then_some(DSPY));
        framework.into_iter().for_each(|framework| sink.fact(Fact::Framework(framework.into())));
        if record.get("summary").get("lower_bound").is_true() {
            sink.fact(Fact::Incomplete);
        }
        sink.named(Fact::Model, session.get("model"));
        sink.named(Fact::Program, session.get("mode"));
        let mut tools_after = Map::<u64, Vec<Json<'_>>>::default();
        tools.elements().for_each(|tool| {
            tools_after.entry(tool.get("after_seq").count().unwrap_or(0)).or_default().push(tool)
        });
        let (ids, mut conversation) = (Id::of(session.get("id").text()), Conversation::default());
        for (number, call) in (1..).zip(calls.elements()) {
            let seq = call.get("seq").count().unwrap_or(number);
            model_call(call, seq, ids, &mut conversation, sink);
            tools_after
                .remove(&seq)
                .into_iter()
                .flatten()
                .for_each(|tool| tool_call(tool, thread_of(call), sink));
        }
        let mut unplaced: Vec<_> = tools_after.into_iter().collect();
        unplaced.sort_by_key(|(seq, _)| *seq);
        unplaced
            .into_iter()
            .flat_map(|(_, tools)| tools)
            .for_each(|tool| tool_call(tool, Thread::Main, sink));
        sink.record(Record { time: session.get("ended_at").time(), ..Record::default() });
        TerminalState::named(session.get("terminal_state").text())
            .into_iter()
            .for_each(|state| sink.fact(Fact::Ended(state)));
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

fn model_call(call: Json<'_>, seq: u64, ids: Id, conversation: &mut Conversation, sink: &mut Sink) {
    let (thread, [messages, completion, call_type]) =
        (thread_of(call), call.pick(["messages_json", "completion", "call_type"]));
    sink.record(Record {
        time: call.get("started_at").time(),
        thread: thread.clone(),
        ..Record::default()
    });
    let mut prompt = None;
    if sink.wants_content() {
        sink.unwrapped(messages, |sink, messages| match call.get("messages_are_new").is_true() {
            true => messages.elements().for_each(|message| chat::add(message, sink)),
            false => prompt = conversation.next(messages, thread == Thread::Main, sink),
        });
    }
    let counts = call.pick([
        "prompt_tokens",
        "completion_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [sent, output, read, write, long_write] = counts.map(|count| sink.tokens(count));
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
    sink.response(Response {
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
    call.get("reasoning").str().into_iter().for_each(|text| sink.text(Body::Thinking, &[text]));
    let is_dspys = messages.is_some() && !call.get("messages_are_new").is_true();
    completion.str().into_iter().for_each(|text| sink.worded_reply(text, is_dspys, str::to_owned));
}

fn tool_call(tool: Json<'_>, thread: Thread, sink: &mut Sink) {
    let [id, name, input, output, error] =
        tool.pick(["id", "tool_name", "input_json", "output_text", "error"]);
    sink.record(Record {
        time: tool.get("started_at").time(),
        thread: thread.clone(),
        ..Record::default()
    });
    sink.unwrapped(input, |sink, input| sink.call(id, name.text(), input));
    let [ended, duration, length, estimate] =
        tool.pick(["ended_at", "duration_ms", "output_char_count", "output_tokens_est"]);
    if [ended, output, error, length, estimate].iter().any(|member| member.is_some()) {
        sink.record(Record { time: ended.time(), thread, ..Record::default() });
        let (duration_ms, tool) = (duration.count(), Some(name.text().into()));
        let outcome = Outcome {
            call: id.id(),
            tool,
            duration_ms,
            estimate: estimate.count().map(Tokens),
            ..Outcome::default()
        };
        sink.reported_result(
            outcome,
            output,
            error,
            length.count().or(estimate.count().map(|tokens| 4 * tokens)),
        );
    }
}
