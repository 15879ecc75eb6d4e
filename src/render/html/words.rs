//! Words that the pages share. A page is often read by someone who did not run the session, so it
//! speaks of "the user", where a screen says "you".

use super::settings::HtmlSettings;
use crate::model::figures::duration;
use crate::model::source::ItemSource;
use crate::render::{findings, words};
use crate::report::cache::{Miss, Wait};
use crate::report::explain::ItemRow;

/// A source, or a row of `usage --by source`, in the words of the chart's legend.
pub fn source_name(key: &str) -> String {
    match key {
        "summary" => "compaction summaries".to_owned(),
        "reply" => "replies".to_owned(),
        "unattributed" => "not in the log".to_owned(),
        "prompt" | "notice" | "image" | "tool_call" | "tool_result" => {
            format!("{}s", key.replace('_', " "))
        }
        _ => key.trim_matches(['(', ')']).to_owned(),
    }
}

pub fn miss_cause(miss: &Miss) -> String {
    match (miss.waiting_for, miss.gap_seconds) {
        (Some(Wait::User), Some(gap)) => {
            format!("expired: the user was away for {}", duration(gap))
        }
        _ => findings::miss_cause(miss),
    }
}

pub fn item_description(item: &ItemRow, settings: &HtmlSettings) -> String {
    if !settings.with_content {
        return description_without_content(item);
    }
    if item.source == ItemSource::Prompt {
        return format!("prompt: {}", item.label);
    }
    words::item_description(item)
}

/// An item's source, tool and file, with nothing that a person or the model wrote.
fn description_without_content(item: &ItemRow) -> String {
    // The label of such an item is made of fixed words, or of its parts' names alone.
    let is_named_notice = item.source == ItemSource::Notice && !item.parts.is_empty();
    if is_named_notice || matches!(item.source, ItemSource::Startup | ItemSource::Unattributed) {
        return item.label.clone();
    }
    let source = words::name_of(item.source);
    let names = Vec::from_iter([item.tool.as_deref(), item.file.as_deref()].into_iter().flatten());
    if names.is_empty() { source } else { format!("{source}: {}", names.join(" ")) }
}

/// `words` as a sentence.
pub fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    let Some(first) = letters.next() else { return String::new() };
    format!("{}{}.", first.to_uppercase(), letters.as_str())
}
