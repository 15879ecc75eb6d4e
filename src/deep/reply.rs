//! What a model said, in any of the shapes that servers and small models give it.

use serde_json::Value;

use super::sandbox::FUNCTIONS;
use super::secrets::Secrets;
use super::sections;
use crate::model::units::Tokens;
use crate::model::usage::Usage;

pub struct Reply {
    /// Tool calls are in it as fenced blocks, so that any server takes it back as history.
    pub text: String,
    pub usage: Option<Usage>,
    /// It ran into the limit on its length.
    pub is_cut: bool,
}

impl Reply {
    /// `None` if `body` is no chat completion.
    pub fn parse(body: &str, secrets: &Secrets) -> Option<Self> {
        let body: Value = serde_json::from_str(body).ok()?;
        let choice = &body["choices"][0];
        let message = &choice["message"];
        let content = match message.as_object().map(|_| &message["content"]) {
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())).collect()
            }
            Some(content) => content.as_str().unwrap_or_default().to_owned(),
            None => choice["text"].as_str()?.to_owned(),
        };
        let calls = message["tool_calls"].as_array().into_iter().flatten();
        let calls = calls.map(|call| &call["function"]).chain([&message["function_call"]]);
        let parts: Vec<_> = std::iter::once(without_thinking(&content).to_owned())
            .chain(calls.filter_map(tool_call_as_text))
            .collect();
        Some(Self {
            text: secrets.hide(parts.join("\n").trim()),
            usage: usage(&body["usage"]),
            is_cut: choice["finish_reason"] == "length",
        })
    }

    /// The JavaScript to run. A report that quotes some is still a report.
    pub fn script(&self) -> Option<String> {
        let is_script = |(language, code): &(String, String)| match language.as_str() {
            "js" | "javascript" | "mjs" | "node" | "repl" => true,
            "" => FUNCTIONS
                .iter()
                .chain(&["print", "console.log"])
                .any(|name| code.contains(&format!("{name}("))),
            _ => false,
        };
        let blocks = fenced_blocks(&self.text).into_iter().filter(is_script);
        let scripts: Vec<_> = blocks.map(|(_, code)| code).collect();
        (!scripts.is_empty() && !sections::has_most(self.report())).then(|| scripts.join(";\n"))
    }

    /// The text, out of the fence that some models put around a whole document.
    pub fn report(&self) -> &str {
        let opened = ["```markdown\n", "```md\n", "```\n"]
            .into_iter()
            .find_map(|fence| self.text.strip_prefix(fence));
        opened.and_then(|text| text.strip_suffix("```")).unwrap_or(&self.text).trim()
    }
}

fn without_thinking(content: &str) -> &str {
    match content.trim_start().strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map_or("", |(_, said)| said),
        None => content,
    }
}

/// No tool is offered, so a model that calls one has made up its name and its arguments' names.
fn tool_call_as_text(function: &Value) -> Option<String> {
    let logged = &function["arguments"];
    let parsed = logged.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let arguments = parsed.as_ref().unwrap_or(logged);
    let values = || arguments.as_object().into_iter().flat_map(|members| members.values());
    let code = match function["name"].as_str().filter(|name| FUNCTIONS.contains(name)) {
        Some(name) => {
            format!("{name}({})", values().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        None => {
            let longest = || values().filter_map(Value::as_str).max_by_key(|text| text.len());
            arguments["code"].as_str().or(arguments.as_str()).or_else(longest)?.to_owned()
        }
    };
    let is_ready = code.trim_start().starts_with("```") || sections::has_most(&code);
    Some(if is_ready { code } else { format!("```js\n{code}\n```") })
}

/// Each block's language and content. The last may be unclosed.
fn fenced_blocks(text: &str) -> Vec<(String, String)> {
    let (mut lines, mut blocks) = (text.lines(), Vec::new());
    while let Some((_, opening)) = lines.by_ref().find_map(|line| line.split_once("```")) {
        let opening = opening.trim_start_matches('`').trim();
        let (language, rest) = opening.split_once(' ').unwrap_or((opening, ""));
        let mut code = Vec::new();
        match rest.split_once("```") {
            Some((inline, _)) => code.push(inline),
            None => {
                for line in lines.by_ref() {
                    let last = line.trim_end().strip_suffix("```");
                    code.push(last.map_or(line, |last| last.trim_end_matches('`')));
                    if last.is_some() {
                        break;
                    }
                }
            }
        }
        blocks.push((language.to_lowercase(), code.join("\n").trim().to_owned()));
    }
    blocks
}

fn usage(usage: &Value) -> Option<Usage> {
    let count = |value: &Value| value.as_u64().map(Tokens);
    let prompt = count(&usage["prompt_tokens"]).or(count(&usage["input_tokens"]))?;
    let output = count(&usage["completion_tokens"]).or(count(&usage["output_tokens"]))?;
    let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]).unwrap_or_default();
    // Some servers fill in zeros for what they do not count.
    (!prompt.is_zero())
        .then(|| Usage::from_inclusive(prompt, output, cached.min(prompt), Tokens::ZERO))
}
