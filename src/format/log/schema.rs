//! The JSON Schema of one line of a ctxrot log.

use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use super::decoder::VERSION;

pub fn schema() -> Schema {
    let time = json!({
        "type": ["string", "number", "null"],
        "description": "When the event began: RFC 3339, or seconds since 1970.",
    });
    json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of a ctxrot log",
        "type": "object",
        "required": ["ctxrot", "type", "session"],
        "properties": {
            "ctxrot": {"const": VERSION, "description": "The format's version."},
            "session": {"type": "string", "minLength": 1},
            "time": time,
            "phase": text("The named stage from this event on."),
            "agent": text("The subagent whose event this is. Null on the main thread."),
        },
        "oneOf": [
            session_start(),
            user_prompt(),
            model_call(),
            tool_call(),
            compaction(),
            session_end(),
        ],
    })
}

fn session_start() -> Value {
    let properties = json!({
        "name": text("The agent or module."),
        "framework": text("What it is built on, such as dspy."),
        "title": text("What it was asked to do."),
        "cwd": text("The folder that its work is about."),
        "context_window": count("In tokens."),
    });
    record_kind("session_start", &[], properties)
}

fn user_prompt() -> Value {
    let properties = json!({
        "text": text("What a person typed."),
        "bytes": count("Its size, without it."),
    });
    record_kind("user_prompt", &[], properties)
}

fn model_call() -> Value {
    let properties = json!({
        "id": text("Unique in the session."),
        "model": {"type": "string"},
        "usage": usage(),
        "cost_usd": optional("number", "Null to have it priced from the table."),
        "duration_ms": count("How long it took."),
        "error": text("Why it failed."),
        "cached": optional("boolean", "The framework's own cache answered, at no cost."),
        "call_type": {"enum": ["action", "sub_query", null]},
        "iteration": count("An RLM's iteration, from 1."),
        "parent": text("The id of the call that led to this one."),
        "prompt": prompt(),
        "completion": text("The reply."),
        "reasoning": text("The model's thinking."),
    });
    record_kind("model_call", &["model"], properties)
}

fn usage() -> Value {
    json!({
        "type": ["object", "null"],
        "description": "Disjoint buckets. Null if unknown.",
        "properties": {
            "input_tokens": count("Input that was neither read from a cache nor written to one."),
            "output_tokens": count("Output, reasoning included."),
            "cache_read_tokens": count("Input read from the provider's cache."),
            "cache_write_tokens": count("Input written to the provider's cache."),
            "cache_write_1h_tokens":
                count("The part of cache_write_tokens that lives for an hour."),
        },
    })
}

fn prompt() -> Value {
    json!({
        "type": ["object", "null"],
        "required": ["messages"],
        "properties": {
            "base": text("The id of an earlier call whose prompt this one extends."),
            "keep": count("How many of the base's messages are kept whole."),
            "keep_chars": count(
                "How many code points of the base's next message's content begin the first of \
                 messages."
            ),
            "messages": {"type": "array", "items": {"type": "object", "required": ["role"]}},
        },
    })
}

fn tool_call() -> Value {
    let properties = json!({
        "id": text("Unique in the session."),
        "name": {"type": "string"},
        "duration_ms": count("How long it took."),
        "error": text("Why it failed."),
        "result_bytes": count("The result's size in UTF-8."),
        "input": {"description": "Its arguments, as any JSON."},
        "output": text("Its result."),
    });
    record_kind("tool_call", &["name"], properties)
}

fn compaction() -> Value {
    let properties = json!({
        "trigger": text("auto or manual."),
        "before_tokens": count("The context before."),
        "after_tokens": count("What is left, without the system prompt and tools."),
        "summary": text("What replaced the history."),
    });
    record_kind("compaction", &[], properties)
}

fn session_end() -> Value {
    let properties = json!({
        "state": {"enum": ["completed", "errored"]},
        "error": text("Why it failed."),
    });
    record_kind("session_end", &["state"], properties)
}

/// The schema of the records whose `type` is `kind`.
fn record_kind(kind: &str, required: &[&str], mut properties: Value) -> Value {
    properties["type"] = json!({"const": kind});
    json!({"title": kind, "required": required, "properties": properties})
}

fn text(description: &str) -> Value {
    optional("string", description)
}

fn count(description: &str) -> Value {
    optional("integer", description)
}

/// A value of `json_type`, or null. No number in a log is negative.
fn optional(json_type: &str, description: &str) -> Value {
    let mut schema = json!({"type": [json_type, "null"], "description": description});
    if matches!(json_type, "integer" | "number") {
        schema["minimum"] = 0.into();
    }
    schema
}
