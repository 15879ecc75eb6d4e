//! The JSON Schema of one line of a log.

use schemars::{Schema, json_schema};
use serde_json::{Value, json};

fn optional(kind: &str, description: &str) -> Value {
    let mut schema = json!({"type": [kind, "null"], "description": description});
    if matches!(kind, "integer" | "number") {
        schema["minimum"] = 0.into();
    }
    schema
}

fn event(kind: &str, required: &[&str], mut properties: Value) -> Value {
    properties["type"] = json!({"const": kind});
    json!({"title": kind, "required": required, "properties": properties})
}

pub fn schema() -> Schema {
    let text = |description| optional("string", description);
    let count = |description| optional("integer", description);
    let usage = json!({
        "type": ["object", "null"],
        "description": "Disjoint buckets. Null if unknown.",
        "properties": {
            "input_tokens": count("Input that was neither read from a cache nor written to one."),
            "output_tokens": count("Output, reasoning included."),
            "cache_read_tokens": count("Input read from the provider's cache."),
            "cache_write_tokens": count("Input written to the provider's cache."),
            "cache_write_1h_tokens": count("The part of cache_write_tokens that lives for an hour."),
        },
    });
    let prompt = json!({
        "type": ["object", "null"],
        "required": ["messages"],
        "properties": {
            "base": text("The id of an earlier call whose prompt this one extends."),
            "keep": count("How many of the base's messages are kept whole."),
            "keep_chars": count("How many code points of the base's next message's content begin the first of messages."),
            "messages": {"type": "array", "items": {"type": "object", "required": ["role"]}},
        },
    });
    json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of a ctxrot log",
        "type": "object",
        "required": ["ctxrot", "type", "session"],
        "properties": {
            "ctxrot": {"const": super::VERSION, "description": "The format's version."},
            "session": {"type": "string", "minLength": 1},
            "time": {"type": ["string", "number", "null"], "description": "When the event began: RFC 3339, or seconds since 1970."},
            "phase": text("The named stage from this event on."),
            "agent": text("The subagent whose event this is. Null on the main thread."),
        },
        "oneOf": [
            event("session_start", &[], json!({
                "name": text("The agent or module."),
                "framework": text("What it is built on, such as dspy."),
                "title": text("What it was asked to do."),
                "cwd": text("The folder that its work is about."),
                "context_window": count("In tokens."),
            })),
            event("user_prompt", &[], json!({"text": text("What a person typed."), "bytes": count("Its size, without it.")})),
            event("model_call", &["model"], json!({
                "id": text("Unique in the session."),
                "model": {"type": "string"},
                "usage": usage,
                "cost_usd": optional("number", "Null to have it priced from the table."),
                "duration_ms": count("How long it took."),
                "error": text("Why it failed."),
                "cached": optional("boolean", "The framework's own cache answered, at no cost."),
                "call_type": {"enum": ["action", "sub_query", null]},
                "iteration": count("An RLM's iteration, from 1."),
                "parent": text("The id of the call that led to this one."),
                "prompt": prompt,
                "completion": text("The reply."),
                "reasoning": text("The model's thinking."),
            })),
            event("tool_call", &["name"], json!({
                "id": text("Unique in the session."),
                "name": {"type": "string"},
                "duration_ms": count("How long it took."),
                "error": text("Why it failed."),
                "result_bytes": count("The result's size in UTF-8."),
                "input": {"description": "Its arguments, as any JSON."},
                "output": text("Its result."),
            })),
            event("compaction", &[], json!({
                "trigger": text("auto or manual."),
                "before_tokens": count("The context before."),
                "after_tokens": count("What is left, without the system prompt and tools."),
                "summary": text("What replaced the history."),
            })),
            event("session_end", &["state"], json!({"state": {"enum": ["completed", "errored"]}, "error": text("Why it failed.")})),
        ],
    })
}
