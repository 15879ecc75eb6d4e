//! An item's text, made readable, and cut to its head and tail.

use serde_json::Value;

use crate::model::redact::{Redactor, masked};
use crate::model::source::ItemSource;
use crate::report::show::Excerpt;

const HEAD_LINES: usize = 20;
const HEAD_BYTES: usize = 1600;
const TAIL_LINES: usize = 10;
const TAIL_BYTES: usize = 800;
/// Saying that less than this is left out would save no room.
const LEAST_OMITTED_BYTES: usize = 100;

#[derive(Clone, Copy)]
pub struct TextRules {
    pub is_full: bool,
    /// Secrets are masked, before anything is cut.
    pub redacts: bool,
}

pub fn excerpt(text: Option<&str>, source: ItemSource, rules: TextRules) -> Excerpt {
    let Some(text) = text else { return Excerpt::default() };
    let mut text = match source {
        ItemSource::ToolCall => readable_arguments(text, rules),
        _ => text.to_owned(),
    };
    if rules.redacts {
        text = masked(&text);
    }
    let head_end = head_end(&text);
    let tail_start = tail_start(&text);
    if rules.is_full || tail_start < head_end + LEAST_OMITTED_BYTES {
        return Excerpt { text: Some(text), ..Excerpt::default() };
    }
    Excerpt {
        text: Some(text[..head_end].to_owned()),
        omitted_bytes: (tail_start - head_end) as u64,
        text_tail: Some(text[tail_start..].to_owned()),
    }
}

/// A JSON object as `name: value` lines, with the line breaks in its strings as line breaks.
fn readable_arguments(input: &str, rules: TextRules) -> String {
    let Ok(mut arguments) = serde_json::from_str::<Value>(input) else { return input.to_owned() };
    if rules.redacts {
        Redactor::default().value(&mut arguments);
    }
    // DSPy, and the exports that follow it, wrap a tool's arguments.
    if arguments.as_object().is_some_and(|members| members.len() == 1)
        && arguments["kwargs"].is_object()
    {
        arguments = arguments["kwargs"].take();
    }
    let Value::Object(members) = &arguments else { return arguments.to_string() };
    let mut lines = Vec::new();
    for (name, value) in members {
        lines.push(match value.as_str() {
            Some(text) if text.contains('\n') => format!("{name}:\n{text}"),
            Some(text) => format!("{name}: {text}"),
            None => format!("{name}: {value}"),
        });
    }
    lines.join("\n")
}

fn head_end(text: &str) -> usize {
    let most = &text[..text.floor_char_boundary(HEAD_BYTES)];
    match most.match_indices('\n').take(HEAD_LINES).last() {
        // One long line is cut where the room ends.
        Some((end, _)) if most.lines().count() > HEAD_LINES || 2 * end > most.len() => end + 1,
        _ => most.len(),
    }
}

fn tail_start(text: &str) -> usize {
    let earliest = text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES));
    let most = text[earliest..].strip_suffix('\n').unwrap_or(&text[earliest..]);
    match most.rmatch_indices('\n').take(TAIL_LINES).last() {
        Some((end, _)) if most.lines().count() > TAIL_LINES || 2 * end < most.len() => {
            earliest + end + 1
        }
        _ => earliest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn head_gap_and_tail_make_up_the_text() {
        let rules = TextRules { is_full: false, redacts: false };
        for text in ["é".repeat(5000), "日本\n".repeat(500), "a\n".to_owned() + &"b".repeat(9000)]
        {
            let cut = excerpt(Some(&text), ItemSource::ToolResult, rules);
            let head = cut.text.unwrap();
            let tail = cut.text_tail.unwrap();
            assert!(text.starts_with(&head) && text.ends_with(&tail));
            assert!(head.len() > 100 && head.len() <= HEAD_BYTES && tail.len() <= TAIL_BYTES);
            assert_eq!(head.len() + cut.omitted_bytes as usize + tail.len(), text.len());
        }
    }
}
