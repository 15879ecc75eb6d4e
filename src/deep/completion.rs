//! What a model said, in any of the shapes that servers and small models give it.

use serde_json::Value;

use super::fences::{self, FENCE, FencedBlock};
use super::sandbox::FUNCTIONS;
use super::secrets::Secrets;
use super::sections;
use crate::model::units::Tokens;
use crate::model::usage::Usage;

const PRINT_FUNCTIONS: [&str; 2] = ["print", "console.log"];

pub struct ModelCompletion {
    /// Tool calls are in the text as fenced blocks, so that any server takes it back as history.
    pub text: String,
    pub usage: Option<Usage>,
    /// The model ran into the limit on a reply's length.
    pub is_truncated: bool,
}

impl ModelCompletion {
    /// `None` if `body` is no chat completion.
    pub fn parse(body: &str, secrets: &Secrets) -> Option<Self> {
        let body: Value = serde_json::from_str(body).ok()?;
        let choice = &body["choices"][0];
        let content = content_of(choice)?;

        let mut text = without_thinking(&content).to_owned();
        for function in function_calls(&choice["message"]) {
            if let Some(call) = function_call_as_text(function) {
                text.push('\n');
                text.push_str(&call);
            }
        }
        Some(Self {
            text: secrets.hide(text.trim()),
            usage: parse_usage(&body["usage"]),
            is_truncated: choice["finish_reason"] == "length",
        })
    }

    /// The JavaScript to run. A report that quotes some is still a report.
    pub fn script(&self) -> Option<String> {
        let blocks = fences::blocks(&self.text).into_iter();
        let scripts: Vec<_> = blocks.filter(is_script).map(|block| block.code).collect();
        if scripts.is_empty() || sections::has_most(self.report()) {
            return None;
        }
        Some(scripts.join(";\n"))
    }

    pub fn is_report(&self) -> bool {
        !self.report().is_empty() && self.script().is_none()
    }

    /// The text, taken as the report.
    pub fn report(&self) -> &str {
        fences::unwrap_document(&self.text).trim()
    }
}

/// A block that names no language is a script if it calls one of the sandbox's functions.
fn is_script(block: &FencedBlock) -> bool {
    match block.language.as_str() {
        "js" | "javascript" | "mjs" | "node" | "repl" => true,
        "" => {
            let mut names = FUNCTIONS.iter().chain(&PRINT_FUNCTIONS);
            names.any(|name| block.code.contains(&format!("{name}(")))
        }
        _ => false,
    }
}

/// A message's content is a string or a list of parts. A choice without a message has `text`.
fn content_of(choice: &Value) -> Option<String> {
    let message = &choice["message"];
    if !message.is_object() {
        return choice["text"].as_str().map(str::to_owned);
    }
    let content = match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())).collect()
        }
        _ => String::new(),
    };
    Some(content)
}

fn without_thinking(content: &str) -> &str {
    let Some(thinking) = content.trim_start().strip_prefix("<think>") else {
        return content;
    };
    match thinking.split_once("</think>") {
        Some((_, said)) => said,
        None => "",
    }
}

/// The functions in `tool_calls`, and the one in the older `function_call`.
fn function_calls(message: &Value) -> Vec<&Value> {
    let mut functions = Vec::new();
    if let Some(calls) = message["tool_calls"].as_array() {
        for call in calls {
            functions.push(&call["function"]);
        }
    }
    if let Some(function) = message.get("function_call") {
        functions.push(function);
    }
    functions
}

/// No tool is offered, so a model that calls one has made up its name and its arguments' names.
fn function_call_as_text(function: &Value) -> Option<String> {
    let arguments = parse_arguments(&function["arguments"]);
    let code = match function["name"].as_str() {
        Some(name) if FUNCTIONS.contains(&name) => {
            let values: Vec<_> =
                member_values(&arguments).into_iter().map(Value::to_string).collect();
            format!("{name}({})", values.join(", "))
        }
        _ => code_argument(&arguments)?.to_owned(),
    };
    let is_fenced = code.trim_start().starts_with(FENCE);
    if is_fenced || sections::has_most(&code) {
        return Some(code);
    }
    Some(format!("```js\n{code}\n```"))
}

/// Arguments come as JSON, or as a string that holds JSON.
fn parse_arguments(arguments: &Value) -> Value {
    if let Some(text) = arguments.as_str()
        && let Ok(parsed) = serde_json::from_str(text)
    {
        return parsed;
    }
    arguments.clone()
}

/// The argument that is most likely the script: `code`, a bare string, or else the longest.
fn code_argument(arguments: &Value) -> Option<&str> {
    if let Some(code) = arguments["code"].as_str().or(arguments.as_str()) {
        return Some(code);
    }
    member_values(arguments).into_iter().filter_map(Value::as_str).max_by_key(|text| text.len())
}

fn member_values(object: &Value) -> Vec<&Value> {
    match object.as_object() {
        Some(members) => members.values().collect(),
        None => Vec::new(),
    }
}

fn parse_usage(usage: &Value) -> Option<Usage> {
    let count = |value: &Value| value.as_u64().map(Tokens);
    let prompt = count(&usage["prompt_tokens"]).or(count(&usage["input_tokens"]))?;
    let output = count(&usage["completion_tokens"]).or(count(&usage["output_tokens"]))?;
    let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]).unwrap_or_default();
    // Some servers fill in zeros for what they do not count.
    if prompt.is_zero() {
        return None;
    }
    Some(Usage::from_inclusive(prompt, output, cached.min(prompt), Tokens::ZERO))
}
