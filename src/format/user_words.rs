//! Takes what a person typed out of the text that hosts put around it.

use serde_json::Value;

use super::claude::content::injected_kind;
use crate::model::content::{HOST_MESSAGE, is_command};

/// The elements that hosts add to a prompt.
const INJECTED_TAGS: [&str; 9] = [
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "hook_context",
    "ide_opened_file",
    "ide_selection",
    "environment_context",
    "turn_aborted",
    "subagent_notification",
];
/// How the prompts open that a host writes by itself.
const INJECTED_PROMPTS: [&str; 5] = [
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "System: Please continue.",
    "System: Potential loop detected.",
    "Tool loaded.",
];
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
const PLAN_OPENING: &str = "Implement the following plan:";
const PLAN_ENDING: &str = "If you need specific details from before exiting plan mode";
const PLAN_FEEDBACK: &str = "User feedback on this plan: ";
/// Gemini CLI adds the files that a prompt names after this.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";
/// Codex's editor extension lists the open files before this.
const REQUEST_HEADING: &str = "## My request for Codex:";
/// Commands that work the host, and ask nothing of the agent.
const HOST_COMMANDS: &str = "/clear /exit /quit /copy /context /cost /usage /status /model /effort \
    /fast /config /mcp /ide /login /logout /resume /rename /help /doctor /plugin /plugins /hooks \
    /reload-plugins /release-notes /permissions /theme /export /memory /skills /agents /tasks";
const QUEUED_OPENING: &str = "The user sent ";
/// How the paragraph opens that a host puts after a message typed in mid-turn.
const QUEUED_ENDINGS: [&str; 3] =
    ["IMPORTANT: After completing", "This is how Claude Code", "Please address this message"];
const REFUSAL_OPENINGS: [&str; 2] = [
    "The user doesn't want to proceed with this tool use.",
    "Permission for this tool use was denied.",
];
const REASON_OPENINGS: [&str; 2] = ["the user said:\n", "following reason for the rejection: "];
const REASON_ENDING: &str = "\n\nNote: The user's next message";

/// What a text in the user's role holds.
#[derive(Default)]
pub struct PromptParts<'a> {
    /// Empty if the host wrote it all.
    pub words: String,
    /// A plan that the user approved, with which the host began this session.
    pub plan: Option<&'a str>,
    pub is_summary: bool,
}

pub struct Answer {
    pub question: String,
    pub words: String,
}

pub fn parts_of_prompt(text: &str) -> PromptParts<'_> {
    let text = text.trim();
    if let Some(rest) = text.strip_prefix(PLAN_OPENING)
        && let Some((plan, after)) = rest.rsplit_once(PLAN_ENDING)
    {
        let feedback = after.split_once(PLAN_FEEDBACK).map_or("", |(_, feedback)| feedback);
        return PromptParts { words: feedback.to_owned(), plan: Some(plan), is_summary: false };
    }
    let is_summary = text.starts_with(SUMMARY_OPENING);
    if is_summary || INJECTED_PROMPTS.iter().any(|opening| text.starts_with(opening)) {
        return PromptParts { is_summary, ..PromptParts::default() };
    }
    PromptParts { words: without_injections(text), ..PromptParts::default() }
}

fn without_injections(mut text: &str) -> String {
    text = before(text, REFERENCED_FILES);
    if text.starts_with('#')
        && let Some((_, request)) = text.split_once(REQUEST_HEADING)
    {
        text = request;
    }
    // pi puts a skill's text in place of the command that names it.
    if text.starts_with("<skill name=\"")
        && let Some(name) = between(text, "\"", "\"")
        && let Some((_, arguments)) = text.rsplit_once("</skill>")
    {
        return format!("/skill:{name} {}", arguments.trim()).trim_end().to_owned();
    }
    let mut words = text.to_owned();
    for tag in INJECTED_TAGS {
        let closing = format!("</{tag}>");
        while let Some(start) = words.find(&format!("<{tag}>"))
            && let Some(length) = words[start..].find(&closing)
        {
            words.replace_range(start..start + length + closing.len(), "");
        }
    }
    words.trim().to_owned()
}

/// The command that a notice of this `kind` says was given, with its arguments.
pub fn typed_command(kind: &str, text: &str) -> Option<String> {
    let text = text.trim_start();
    if !is_command(kind) {
        return None;
    }
    if text.starts_with("<bash-input>") {
        return Some(format!("!{}", between(text, "<bash-input>", "</bash-input>")?));
    }
    // The output of a command is a notice of the same kind, and may hold anything.
    if !text.starts_with("<command-") {
        return None;
    }
    let name = between(text, "<command-name>", "</command-name>")?;
    let arguments = between(text, "<command-args>", "</command-args>").unwrap_or_default().trim();
    let is_for_host = HOST_COMMANDS.split(' ').any(|known| known == name);
    if is_for_host || (name == "/compact" && arguments.is_empty()) {
        return None;
    }
    Some(format!("{name} {arguments}").trim_end().to_owned())
}

/// The message in a notice of this `kind`, if the user typed it while the agent worked.
pub fn queued_message(kind: &str, text: &str) -> Option<String> {
    if !matches!(kind, "queued_command" | "reminder" | HOST_MESSAGE) {
        return None;
    }
    let text = text.trim();
    let wrapped = text.strip_prefix("<system-reminder>");
    let inner = wrapped.map_or(text, |inner| inner.trim_end_matches("</system-reminder>").trim());
    if inner.starts_with(QUEUED_OPENING)
        && let Some((_, mut message)) = inner.split_once(":\n")
    {
        if let Some((typed, last)) = message.rsplit_once("\n\n")
            && QUEUED_ENDINGS.iter().any(|ending| last.starts_with(ending))
        {
            message = typed;
        }
        return Some(without_injections(message));
    }
    let is_bare = kind == "queued_command" && wrapped.is_none() && injected_kind(text).is_none();
    is_bare.then(|| without_injections(text))
}

/// The reason, perhaps empty, if a failed call's `result` says that the user refused it.
pub fn refusal_reason(result: &str) -> Option<&str> {
    if !REFUSAL_OPENINGS.iter().any(|opening| result.starts_with(opening)) {
        return None;
    }
    let reason = REASON_OPENINGS.iter().find_map(|opening| result.split_once(opening));
    let reason = reason.map_or("", |(_, reason)| before(reason, REASON_ENDING));
    Some(before(reason, "<system-reminder>").trim())
}

/// The user's answers, if `tool` is one that asks questions.
pub fn answers(tool: &str, input: &str, result: &str) -> Vec<Answer> {
    let mut answers = Vec::new();
    if !matches!(tool, "AskUserQuestion" | "request_user_input" | "ask_user") {
        return answers;
    }
    let input: Value = serde_json::from_str(input).unwrap_or_default();
    let asked = input["questions"].as_array().map_or(&[][..], Vec::as_slice);
    let texts: Vec<&str> =
        asked.iter().map(|one| one["question"].as_str().unwrap_or_default()).collect();
    let by_key: Value = serde_json::from_str(result).unwrap_or_default();
    for (index, question) in texts.iter().enumerate() {
        let key = asked[index]["id"].as_str().map_or_else(|| index.to_string(), str::to_owned);
        let words = answer_in_json(&by_key["answers"][&key])
            .or_else(|| answer_in_prose(result, question, &texts));
        if let Some(words) = words {
            answers.push(Answer { question: (*question).to_owned(), words });
        }
    }
    answers
}

fn answer_in_json(answer: &Value) -> Option<String> {
    if let Some(text) = answer.as_str() {
        return Some(text.to_owned());
    }
    let chosen: Vec<&str> =
        answer["answers"].as_array()?.iter().filter_map(Value::as_str).collect();
    Some(chosen.join("\n"))
}

/// From `"question"="answer"`, which may be followed by the option's preview and the user's notes.
fn answer_in_prose(result: &str, question: &str, all_questions: &[&str]) -> Option<String> {
    let (_, mut rest) = result.split_once(&format!("\"{question}\"="))?;
    for other in all_questions {
        rest = before(rest, &format!(", \"{other}\"="));
    }
    for ending in [". You can now continue", ". Read the answers carefully"] {
        rest = before(rest, ending);
    }
    let (chosen, notes) = rest.split_once(" user notes: ").unwrap_or((rest, ""));
    let chosen = before(chosen, " selected preview:");
    let chosen = chosen.strip_prefix('"').and_then(|quoted| quoted.rsplit_once('"'));
    let chosen = chosen.map_or("", |(chosen, _)| chosen).trim();
    let notes = if notes.trim() == chosen { "" } else { notes };
    Some(format!("{chosen}\n{notes}").trim().to_owned())
}

fn before<'a>(text: &'a str, ending: &str) -> &'a str {
    text.split_once(ending).map_or(text, |(start, _)| start)
}

fn between<'a>(text: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(opening)?;
    Some(rest.split_once(closing)?.0)
}
