//! The logs that are known by name and not read. Several look enough like a supported format to be
//! taken for one, and would then seem to have cost nothing.

use crate::input::error::Refusal;
use crate::json::Json;

/// A kind of log that is refused.
struct UnsupportedLog {
    refusal: Refusal,
    /// Whether a record is of this kind of log. It must hold for no record of a supported format.
    recognises: fn(Json<'_>) -> bool,
}

/// To support one of these, take its row out and add its format to the registry.
const UNSUPPORTED: &[UnsupportedLog] = &[
    session("the output of `opencode run --format json`", |record| {
        record.get("sessionID").text().starts_with("ses_") && has(record, &["part"])
    }),
    session("a Factory Droid log", |record| {
        is_of_type(record, &["session_start"]) && has(record, &["id"]) && !has(record, &["ctxrot"])
    }),
    session("a Cursor agent log", |record| {
        let is_transcript =
            has(record, &["role"]) && record.get("message").get("content").is_array();
        let is_stream = matches!(record.get("apiKeySource").text(), "login" | "env" | "flag");
        (is_transcript && !has(record, &["type"])) || (is_stream && !has(record, &["tools"]))
    }),
    session("a CodeBuddy log", |record| {
        record.get("providerData").is_object()
            || (is_of_type(record, &["message"]) && has(record, &["sessionId", "role", "content"]))
    }),
    session("a Kimi CLI log", |record| {
        (is_of_type(record, &["metadata"]) && has(record, &["protocol_version"]))
            || matches!(record.get("role").text(), "_system_prompt" | "_checkpoint" | "_usage")
    }),
    session("an Amp thread", |record| {
        let is_document = record.get("id").text().starts_with("T-") && has(record, &["messages"]);
        let is_stream =
            record.get("session_id").text().starts_with("T-") && has(record, &["subtype"]);
        is_document || is_stream
    }),
    session("an OpenClaw trajectory", |record| {
        record.get("traceSchema").text().starts_with("openclaw")
    }),
    session("the output of `codex exec --json`", |record| {
        is_of_type(record, &["thread.started"]) && has(record, &["thread_id"])
    }),
    session("the output of `gemini --output-format stream-json`", |record| {
        is_of_type(record, &["init"]) && has(record, &["session_id", "model"])
    }),
    session("the output of `qwen --output-format stream-json`", |record| {
        has(record, &["qwen_code_version"])
    }),
    session("the output of `pi --mode json`", |record| {
        is_of_type(record, &["agent_start"]) && record.members().count() == 1
    }),
    list("Claude Code's prompt history", |record| has(record, &["display", "pastedContents"])),
    list("Codex's prompt history", |record| has(record, &["session_id", "ts", "text"])),
    list("Codex's index of titles", |record| has(record, &["id", "thread_name"])),
    list("Gemini CLI's prompt history", |record| {
        has(record, &["sessionId", "messageId"]) && record.get("message").string().is_some()
    }),
];

/// The kind of refused log that `record` is from.
pub fn identify(record: Json<'_>) -> Option<Refusal> {
    UNSUPPORTED.iter().find(|log| (log.recognises)(record)).map(|log| log.refusal)
}

const fn session(name: &'static str, recognises: fn(Json<'_>) -> bool) -> UnsupportedLog {
    UnsupportedLog { refusal: Refusal { name, is_session: true }, recognises }
}

/// A file of a supported agent's that lists something other than model calls.
const fn list(name: &'static str, recognises: fn(Json<'_>) -> bool) -> UnsupportedLog {
    UnsupportedLog { refusal: Refusal { name, is_session: false }, recognises }
}

fn is_of_type(record: Json<'_>, types: &[&str]) -> bool {
    types.contains(&record.get("type").text())
}

fn has(record: Json<'_>, keys: &[&str]) -> bool {
    keys.iter().all(|key| record.get(key).exists())
}
