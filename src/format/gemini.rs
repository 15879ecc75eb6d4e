//! Gemini CLI's chats: one JSON document, or lines that write and rewrite its parts.

use std::path::{Path, PathBuf};

use super::{EventBuilder, Format, chat};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    Charge, ContentKind, Dialect, LogOnly, Record, Removal, Response, ToolResult, TriggerRule,
};
use crate::model::id::Digest;
use crate::model::units::Tokens;
use crate::model::usage::Usage;
use crate::sys::env::Env;

pub struct Gemini;

impl Format for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn dialect(&self) -> Dialect {
        Dialect { trigger: TriggerRule::Fraction(0.5), ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, project, messages, kind, id, content, patch] =
            record.pick(["sessionId", "projectHash", "messages", "type", "id", "content", "$set"]);
        session.exists() && (project.exists() || messages.is_array())
            || id.exists() && content.exists() && matches!(kind.text(), "gemini" | "user")
            || patch.is_object()
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [session, patch, rewind, kind] =
            record.pick(["sessionId", "$set", "$rewindTo", "type"]);
        if kind.is_some() {
            return message(record, builder);
        }
        let whole = patch.or(record);
        builder.session(session);
        builder.record(Record { time: record.get("startTime").time(), ..Record::default() });
        builder.title(whole.get("summary"));
        match rewind.id() {
            Some(id) => builder.cut(Removal::From(id)),
            None if patch.get("messages").is_array() => builder.cut(Removal::All),
            None if patch.is_object() => builder.log_only(LogOnly::Other, record),
            None if !session.exists() => builder.unknown(record),
            None => {}
        }
        for listed in whole.get("messages").elements() {
            builder.move_to(listed.get("id").text());
            message(listed, builder);
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        let home = env.path("GEMINI_CLI_HOME").or(env.home.clone());
        let projects = home.and_then(|home| home.join(".gemini/tmp").read_dir().ok());
        projects
            .into_iter()
            .flatten()
            .flatten()
            .map(|project| project.path().join("chats"))
            .collect()
    }

    fn project_beside(&self, path: &Path) -> Option<String> {
        let path = std::path::absolute(path).ok()?;
        let chats = path.ancestors().take(3).find(|folder| folder.ends_with("chats"))?;
        let project = std::fs::read_to_string(chats.with_file_name(".project_root")).ok()?;
        Some(project.trim().to_owned()).filter(|project| !project.is_empty())
    }
}

/// A message is written again each time that it changes, so every piece of it has a key.
fn message(message: Json<'_>, builder: &mut EventBuilder) {
    let [id, time, kind, content] = message.pick(["id", "timestamp", "type", "content"]);
    builder.record(Record { id: id.id(), time: time.time(), ..Record::default() });
    let (key, texts) = (id.id().unwrap_or_else(|| message.digest()), chat::texts(content));
    match kind.text() {
        "user" => {
            content
                .elements()
                .for_each(|part| result(part.get("functionResponse"), None, false, builder));
            builder.keyed(key, |builder| {
                match texts.first() {
                    Some(text) if text.starts_with("<session_context>") => {
                        builder.notice("session_context", &texts)
                    }
                    Some(text) if text.starts_with("<state_snapshot>") => {
                        builder.text(ContentKind::Summary, &texts)
                    }
                    Some(_) => builder.prompt(&texts.join("\n")),
                    None => {}
                }
                chat::images(content, None, builder);
            });
        }
        "gemini" => {
            let [tokens, model, thoughts, calls] =
                message.pick(["tokens", "model", "thoughts", "toolCalls"]);
            let [input, output, cached, thinking, tool] = tokens
                .pick(["input", "output", "cached", "thoughts", "tool"])
                .map(|count| builder.tokens(count));
            let usage =
                Usage::from_inclusive(input + tool, output + thinking, cached, Tokens::ZERO);
            let charge = Charge { model: model.text().into(), usage, ..Charge::default() };
            builder.response(Response {
                id: id.id(),
                charge,
                supersedes: true,
                ..Response::default()
            });
            let thoughts: Vec<_> = thoughts
                .elements()
                .filter_map(|thought| thought.get("description").str())
                .collect();
            if !thoughts.is_empty() || !thinking.is_zero() {
                builder.keyed(key.and("thinking"), |builder| {
                    builder.text(ContentKind::Thinking, &thoughts)
                });
            }
            if texts.iter().any(|text| !text.is_empty()) {
                builder.keyed(key, |builder| builder.text(ContentKind::Reply(None), &texts));
            }
            calls.elements().for_each(|call| tool_call(call, key, builder));
        }
        "info" | "error" | "warning" => builder.log_only(LogOnly::Other, message),
        _ => builder.unknown(message),
    }
}

fn tool_call(call: Json<'_>, message: Digest, builder: &mut EventBuilder) {
    let [id, name, input, status, results, display] =
        call.pick(["id", "name", "args", "status", "result", "resultDisplay"]);
    builder
        .keyed(message.and(id.text()).and("call"), |builder| builder.call(id, name.text(), input));
    let failed = matches!(status.text(), "error" | "cancelled");
    results
        .elements()
        .for_each(|part| result(part.get("functionResponse"), id.id(), failed, builder));
    builder.keyed(message.and(id.text()).and("image"), |builder| {
        chat::images(results, id.id(), builder)
    });
    builder.log_only(LogOnly::ToolMetadata, display);
}

fn result(response: Json<'_>, call: Option<Digest>, failed: bool, builder: &mut EventBuilder) {
    let Some(call) = call.or(response.get("id").id()).filter(|_| response.is_object()) else {
        return;
    };
    let [output, error] = response.get("response").pick(["output", "error"]);
    let text = error.or(output).or(response.get("response")).to_text();
    // A shell command that fails still has the status `success`.
    let exit_code = text
        .rsplit_once("\nExit Code: ")
        .filter(|_| response.get("name").text() == "run_shell_command");
    let failed = failed
        || error.is_some()
        || exit_code
            .is_some_and(|(_, code)| code.starts_with(|digit: char| matches!(digit, '1'..='9')));
    let own = text.rsplit_once("\nProcess Group PGID").map_or(&*text, |(own, _)| own);
    let outcome = ToolResult { call: Some(call), failed, ..ToolResult::default() };
    builder.keyed(call.and("result"), |builder| builder.framed_result(outcome, &[&text], &[own]));
}
