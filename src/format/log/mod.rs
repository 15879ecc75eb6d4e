//! ctxrot's own log format, which any framework can write. See `docs/log-format.md`.

mod schema;

use std::path::PathBuf;

pub use self::schema::schema;
use super::native::thread_of;
use super::{EventBuilder, Format, RecordWarning, chat};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    CallDetail, Charge, CompactionMarker, ContentKind, Dialect, Fact, PromptDelta, Record, Removal,
    ReplyStyle, Response, TerminalState, Thread, ToolResult,
};
use crate::model::id::Digest;
use crate::model::overlap;
use crate::model::units::Tokens;
use crate::model::usage::Usage;
use crate::sys::env::Env;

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
            prose: ReplyStyle::Recorded,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("ctxrot").count().is_some() && record.get("type").exists()
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [version, kind, session, time, phase] =
            record.pick(["ctxrot", "type", "session", "time", "phase"]);
        builder.session(session);
        builder.record(Record {
            time: time.time(),
            thread: thread_of(record),
            ..Record::default()
        });
        if version.count() > Some(VERSION) {
            return builder.odd(RecordWarning::NewerVersion);
        }
        builder.named(Fact::Phase, phase);
        let count = |member| record.get(member).count();
        match kind.text() {
            "session_start" => {
                builder.cwd(record.get("cwd"));
                builder.title(record.get("title"));
                builder.named(Fact::Framework, record.get("framework"));
                builder.named(Fact::Program, record.get("name"));
                count("context_window")
                    .into_iter()
                    .for_each(|window| builder.fact(Fact::Window(Tokens(window))));
            }
            "session_end" => TerminalState::named(record.get("state").text())
                .into_iter()
                .for_each(|state| builder.fact(Fact::Ended(state))),
            "user_prompt" => match record.get("text").str() {
                Some(text) => builder.prompt(text),
                None => builder.uncaptured(
                    ContentKind::Prompt { hash: None, opening: "(a prompt)".into() },
                    count("bytes").unwrap_or(0),
                ),
            },
            "model_call" => model_call(record, Digest::of(session.text()), builder),
            "tool_call" => {
                let [id, name, input, output, error] =
                    record.pick(["id", "name", "input", "output", "error"]);

                builder.call(id, name.text(), input);
                let outcome = ToolResult {
                    call: id.id(),
                    duration_ms: count("duration_ms"),
                    ..ToolResult::default()
                };
                builder.reported_result(outcome, output, error, count("result_bytes"));
            }
            "compaction" => {
                let (before, after) =
                    (count("before_tokens").map(Tokens), count("after_tokens").map(Tokens));
                builder.cut(Removal::Compaction(CompactionMarker {
                    trigger: record.get("trigger").nonempty().map(Into::into),
                    before,
                    after,
                    ..CompactionMarker::default()
                }));
                record
                    .get("summary")
                    .str()
                    .into_iter()
                    .for_each(|summary| builder.text(ContentKind::Summary, &[summary]));
            }
            _ => builder.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        vec![env.cwd.join(FOLDER)]
    }

    fn is_filed_under(&self, path: &std::path::Path, project: &str) -> bool {
        path.parent() == Some(&std::path::Path::new(project).join(FOLDER))
    }
}

fn model_call(call: Json<'_>, session: Digest, builder: &mut EventBuilder) {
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
        chat::restart(messages, builder);
    }
    let counts = counts.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
    ]);
    let [input, output, cache_read, cache_write, long_write] =
        counts.map(|count| builder.tokens(count));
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
        prompt: (builder.wants_text() && messages.is_array()).then(|| PromptDelta {
            base: id_of(base),
            keep,
            keep_chars,
            messages: chat::values(messages),
        }),
        is_unscored: !was_sent || !on_main_thread || !(completion.is_some() || prompt.is_some()),
    };
    builder.response(Response {
        id: id_of(id),
        charge: if cached.is_true() {
            charge
        } else {
            Charge { usage, logged_cost: call.get("cost_usd").dollars(), ..charge }
        },
        detail: Some(Box::new(detail)),
        ..Response::default()
    });
    call.get("reasoning")
        .str()
        .into_iter()
        .for_each(|text| builder.text(ContentKind::Thinking, &[text]));
    completion
        .str()
        .into_iter()
        .for_each(|text| builder.worded_reply(text, was_sent, overlap::without_tags));
}
