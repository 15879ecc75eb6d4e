//! Messages in the shape of Anthropic's API: their usage and their content blocks.

use crate::format::EventBuilder;
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    COMMAND, Charge, ContentKind, Fact, Modifiers, Response, Size, ToolResult,
};
use crate::model::id::Digest;
use crate::model::units::Tokens;
use crate::model::usage::Usage;

/// How text that the host puts in the user's mouth opens, and what kind of notice it is.
const INJECTED: [(&str, &str); 9] = [
    ("<task-notification>", "task_notification"),
    ("<teammate-message", "task_notification"),
    ("<command-", COMMAND),
    ("<local-command-", COMMAND),
    ("<bash-", COMMAND),
    ("<ide_", "editor"),
    ("<user-prompt-submit-hook>", "hook"),
    ("[Request interrupted", "interruption"),
    ("Caveat: The messages below were generated", COMMAND),
];

/// A PDF costs about a token for this many base64 characters. Measured growth corrects it.
const BASE64_PER_DOCUMENT_TOKEN: u64 = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    User,
    Host,
    Summary,
}

/// `None` for a message that the client made up, which no model wrote or was sent.
pub fn response(message: Json<'_>, builder: &mut EventBuilder) -> Option<Response> {
    let [id, model, stop_reason, usage, diagnostics] =
        message.pick(["id", "model", "stop_reason", "usage", "diagnostics"]);
    if model.text() == "<synthetic>" {
        return None;
    }
    let [speed, geography, tier, server_tools, iterations] =
        usage.pick(["speed", "inference_geo", "service_tier", "server_tool_use", "iterations"]);
    let modifiers = Modifiers {
        fast: speed.text() == "fast",
        us_only: geography.text() == "us",
        batch: tier.text() == "batch",
        web_searches: 0,
    };
    let web_searches = server_tools.get("web_search_requests").count().unwrap_or(0) as u32;
    let mut response = Response {
        id: id.id(),
        charge: Charge {
            model: model.text().into(),
            usage: buckets(usage, builder),
            modifiers: Modifiers { web_searches, ..modifiers },
            logged_cost: None,
        },
        placeholder_output: !stop_reason.is_some(),
        is_last: stop_reason.text() == "end_turn",
        miss_reason: diagnostics.get("cache_miss_reason").get("type").nonempty().map(Into::into),
        ..Response::default()
    };
    // The top level sums the `message` iterations. Other kinds are billed on top of it.
    let is_several = iterations.elements().nth(1).is_some();
    for iteration in iterations.elements() {
        match iteration.get("type").text() {
            "message" if is_several => {
                response.context =
                    Some(buckets(iteration, builder).prompt()).filter(|sent| !sent.is_zero());
            }
            "advisor_message" | "compaction" => response.extras.push(Charge {
                model: iteration.get("model").or(model).text().into(),
                usage: buckets(iteration, builder),
                modifiers,
                logged_cost: None,
            }),
            _ => {}
        }
    }
    Some(response)
}

fn buckets(usage: Json<'_>, builder: &mut EventBuilder) -> Usage {
    let [input, output, read, write, lifetimes] = usage.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "cache_creation",
    ]);
    let [short, long] = lifetimes
        .pick(["ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"])
        .map(|count| builder.tokens(count));
    let cache_write = if write.is_some() { builder.tokens(write) } else { short + long };
    Usage {
        input: builder.tokens(input),
        output: builder.tokens(output),
        cache_read: builder.tokens(read),
        cache_write,
        cache_write_1h: long.min(cache_write),
    }
}

pub fn reply_content(message: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let content = message.get("content");
    if let Some(text) = content.string() {
        builder.text(ContentKind::Reply(None), &[text]);
    }
    for block in content.elements() {
        match block.get("type").text() {
            "text" => builder.text(ContentKind::Reply(None), &[block.get("text")]),
            "thinking" | "redacted_thinking" => {
                builder.text(ContentKind::Thinking, &[block.get("thinking")])
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                let [id, name, input] = block.pick(["id", "name", "input"]);
                builder.call(id, name.text(), input);
            }
            kind if kind.ends_with("_tool_result") => {
                let outcome =
                    ToolResult { call: block.get("tool_use_id").id(), ..ToolResult::default() };
                builder.json_result(outcome, block.get("content"));
            }
            _ => {}
        }
    }
}

/// `metadata` is the client's own copy of a tool result, which names a subagent.
pub fn user_content(
    message: Json<'_>,
    origin: Origin,
    metadata: Json<'_>,
    builder: &mut EventBuilder,
) {
    if !builder.wants_content() {
        return builder.named(Fact::Spawned, metadata.get("agentId"));
    }
    let content = message.get("content");
    if let Some(text) = content.str() {
        user_text(text, origin, builder);
    }
    let mut origin = origin;
    for block in content.elements() {
        match block.get("type").text() {
            "text" => user_text(block.get("text").text(), origin, builder),
            "tool_result" => {
                tool_result(block, metadata, builder);
                origin = Origin::Host;
            }
            _ => media(block, None, builder),
        }
    }
}

fn user_text(text: &str, origin: Origin, builder: &mut EventBuilder) {
    let opening = text.trim_start();
    let injected = INJECTED.iter().find(|(start, _)| opening.starts_with(start));
    let is_reminder =
        opening.starts_with("<system-reminder>") && text.trim_end().ends_with("</system-reminder>");
    match (origin, injected) {
        (Origin::Summary, _) => builder.text(ContentKind::Summary, &[text]),
        (_, Some((_, kind))) => builder.notice(kind, &[text]),
        _ if is_reminder => builder.notice("reminder", &[text]),
        (Origin::Host, _) => builder.notice("host_message", &[text]),
        (Origin::User, _) => builder.prompt(text),
    }
}

fn tool_result(block: Json<'_>, metadata: Json<'_>, builder: &mut EventBuilder) {
    let [call, content, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
    let outcome = ToolResult {
        call: call.id(),
        failed: is_error.is_true(),
        agent: metadata.get("agentId").nonempty().map(Into::into),
        agent_runs_on: metadata.get("isAsync").is_true(),
        ..ToolResult::default()
    };
    if !content.is_array() {
        return builder.json_result(outcome, content);
    }
    let texts =
        content.elements().filter_map(|part| part.get("text").or(part.get("tool_name")).string());
    builder.result(outcome, &texts.collect::<Vec<_>>());
    content.elements().for_each(|part| media(part, call.id(), builder));
}

pub fn media(block: Json<'_>, call: Option<Digest>, builder: &mut EventBuilder) {
    let source = block.get("source");
    let data = source.get("data").text();
    match (block.get("type").text(), source.get("type").text()) {
        ("image", _) => builder.image(data, call),
        ("document", "text") => builder.notice("document", &[data]),
        ("document", _) => {
            let bytes = data.len() as u64;
            let size = Size { bytes, tokens: Some(Tokens(bytes / BASE64_PER_DOCUMENT_TOKEN)) };
            builder.piece(ContentKind::Notice("document".into()), size, String::new);
        }
        _ => {}
    }
}
