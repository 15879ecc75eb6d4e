//! ctxrot's own log format, which any framework can write. See `docs/log-format.md`.

mod schema;

use std::path::PathBuf;

pub use self::schema::schema;
use super::native::thread_of;
use super::{Format, Oddity, Sink, chat};
use crate::env::Env;
use crate::event::{
    Body, CallDetail, Charge, Cut, Dialect, Fact, Marker, Outcome, PromptDelta, Prose, Record,
    Response, TerminalState, Thread,
};
use crate::json::Json;
use crate::overlap;
use crate::units::{Id, Tokens};
use crate::usage::Usage;

const VERSION: u64 = 1;
/// Where recorders write by default, under the current folder.
pub const FOLDER: &str = ".ctxrot";

pub struct Log;

impl Format for Log {
    fn name(&self) -> &'static str {
        "ctxrot"
    }

    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            many_sessions: true,
            prose: Prose::Recorded,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("ctxrot").count().is_some() && record.get("type").exists()
    }

    fn decode(&self, record: Json<'_>, sink: &mut Sink) {
        let [version, kind, session, time, phase] =
            record.pick(["ctxrot", "type", "session", "time", "phase"]);
        sink.session(session);
        sink.record(Record { time: time.time(), thread: thread_of(record), ..Record::default() });
        if version.count() > Some(VERSION) {
            return sink.odd(Oddity::NewerVersion);
        }
        sink.named(Fact::Phase, phase);
        let count = |member| record.get(member).count();
        match kind.text() {
            "session_start" => {
                sink.cwd(record.get("cwd"));
                sink.title(record.get("title"));
                sink.named(Fact::Framework, record.get("framework"));
                sink.named(Fact::Program, record.get("name"));
                count("context_window")
                    .into_iter()
                    .for_each(|window| sink.fact(Fact::Window(Tokens(window))));
            }
            "session_end" => TerminalState::named(record.get("state").text())
                .into_iter()
                .for_each(|state| sink.fact(Fact::Ended(state))),
            "user_prompt" => match record.get("text").str() {
                Some(text) => sink.prompt(text),
                None => sink.uncaptured(
                    Body::Prompt { hash: None, opening: "(a prompt)".into() },
                    count("bytes").unwrap_or(0),
                ),
            },
            "model_call" => model_call(record, Id::of(session.text()), sink),
            "tool_call" => {
                let [id, name, input, output, error] =
                    record.pick(["id", "name", "input", "output", "error"]);

                sink.call(id, name.text(), input);
                let outcome = Outcome {
                    call: id.id(),
                    duration_ms: count("duration_ms"),
                    ..Outcome::default()
                };
                sink.reported_result(outcome, output, error, count("result_bytes"));
            }
            "compaction" => {
                let (before, after) =
                    (count("before_tokens").map(Tokens), count("after_tokens").map(Tokens));
                sink.cut(Cut::Compaction(Marker {
                    trigger: record.get("trigger").nonempty().map(Into::into),
                    before,
                    after,
                    ..Marker::default()
                }));
                record
                    .get("summary")
                    .str()
                    .into_iter()
                    .for_each(|summary| sink.text(Body::Summary, &[summary]));
            }
            _ => sink.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        vec![env.cwd.join(FOLDER)]
    }

    fn is_filed_under(&self, path: &std::path::Path, project: &str) -> bool {
        path.parent() == Some(&std::path::Path::new(project).join(FOLDER))
    }
}

fn model_call(call: Json<'_>, session: Id, sink: &mut Sink) {
    let [id, counts, prompt, completion, cached] =
        call.pick(["id", "usage", "prompt", "completion", "cached"]);
    let id_of = |id: Json<'_>| id.nonempty().map(|id| session.and(id));
    let [base, keep, keep_chars, messages] =
        prompt.pick(["base", "keep", "keep_chars", "messages"]);
    let [keep, keep_chars] = [keep, keep_chars].map(|count| count.count().unwrap_or(0) as usize);
    // A call that failed, or that a cache answered, leaves the context as it was.
    let (on_main_thread, was_sent) =
        (thread_of(call) == Thread::Main, !cached.is_true() && !call.get("error").is_some());
    if messages.is_array() && !base.is_some() && on_main_thread && was_sent {
        chat::restart(messages, sink);
    }
    let counts = counts.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [input, output, cache_read, cache_write, long_write] =
        counts.map(|count| sink.tokens(count));
    let usage = Usage {
        input,
        output,
        cache_read,
        cache_write,
        cache_write_1h: long_write.min(cache_write),
    };
    let charge = Charge { model: call.get("model").text().into(), ..Charge::default() };
    let detail = CallDetail {
        id: id.nonempty().map(Into::into),
        seq: None,
        duration_ms: call.get("duration_ms").count(),
        error: call.get("error").nonempty().map(Into::into),
        call_type: call.get("call_type").nonempty().map(Into::into),
        iteration: call.get("iteration").count(),
        parent: id_of(call.get("parent")),
        prompt: (sink.wants_text() && messages.is_array()).then(|| PromptDelta {
            base: id_of(base),
            keep,
            keep_chars,
            messages: chat::values(messages),
        }),
        is_unscored: !was_sent || !on_main_thread || !(completion.is_some() || prompt.is_some()),
    };
    sink.response(Response {
        id: id_of(id),
        charge: if cached.is_true() {
            charge
        } else {
            Charge { usage, logged_cost: call.get("cost_usd").dollars(), ..charge }
        },
        detail: Some(Box::new(detail)),
        ..Response::default()
    });
    call.get("reasoning").str().into_iter().for_each(|text| sink.text(Body::Thinking, &[text]));
    completion
        .str()
        .into_iter()
        .for_each(|text| sink.worded_reply(text, was_sent, overlap::without_tags));
}
