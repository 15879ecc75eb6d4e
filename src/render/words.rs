//! The words, marks and tones that screens use for a report's values.

use serde::Serialize;

use super::tone::Tone;
use crate::model::collections::Name;
use crate::model::content::{INSTRUCTIONS, SKILL, TASK_NOTIFICATION};
use crate::model::figures::{self, UNKNOWN, counted};
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::report::context::LimitSource;
use crate::report::cost::{Shortfall, ShortfallReason};
use crate::report::explain::ItemRow;
use crate::report::health::{Grade, NoiseKind};

pub const UNPRICED_MODELS_SHOWN: usize = 3;

/// A variant's JSON name, with spaces.
pub fn name_of(value: impl Serialize) -> String {
    figures::json_name(value).replace('_', " ")
}

/// Such as `~4.2k`.
pub fn estimated_tokens(count: Tokens) -> String {
    format!("~{}", figures::tokens(count))
}

pub fn tokens_or_unknown(count: Option<Tokens>) -> String {
    count.map_or(UNKNOWN.to_owned(), figures::tokens)
}

/// What goes before a figure that is sometimes measured and sometimes estimated.
pub fn estimate_mark(is_estimate: bool) -> &'static str {
    if is_estimate { "~" } else { "" }
}

/// The note under a list that `--top` has cut short.
pub fn omitted_rows(count: usize, noun: &str) -> String {
    format!("and {} (--top 0 shows all)", counted(count as u64, noun))
}

pub fn source(source: ItemSource) -> &'static str {
    match source {
        ItemSource::Startup => "Startup: system prompt, tools",
        ItemSource::Summary => "Compaction summary",
        ItemSource::Prompt => "Your prompts",
        ItemSource::Notice => "Notices from the host",
        ItemSource::Thinking => "Thinking",
        ItemSource::Reply => "Replies",
        ItemSource::ToolCall => "Tool calls",
        ItemSource::ToolResult => "Tool results",
        ItemSource::Image => "Images",
        ItemSource::Unattributed => "Not in the log",
    }
}

/// Names one tool's results, or one kind of notice.
pub fn source_part(source: ItemSource, name: &str) -> String {
    if source == ItemSource::ToolResult {
        return format!("{name} results");
    }
    let known = match name {
        "edited_text_file" => "Changed files, sent again",
        "file" => "Attached files",
        INSTRUCTIONS => "Instructions: CLAUDE.md, AGENTS.md",
        "nested_memory" => "Instructions of subfolders",
        SKILL | "invoked_skills" => "Skills that were loaded",
        "skill_listing" => "Skill listing",
        "agent_listing_delta" => "Subagent listing",
        "deferred_tools_delta" => "Names of deferred tools",
        "mcp_instructions_delta" => "MCP servers' instructions",
        "hook_additional_context" => "Context from hooks",
        TASK_NOTIFICATION => "Reports of subagents and tasks",
        _ => return format!("Notice: {}", name.replace('_', " ")),
    };
    known.to_owned()
}

pub fn window_source(source: LimitSource) -> &'static str {
    match source {
        LimitSource::Setting => "your setting",
        LimitSource::Inferred => "window inferred",
        LimitSource::Default => "window assumed",
        LimitSource::Classic => "classic window",
        LimitSource::Host => "host's window",
        LimitSource::Log => "logged window",
        LimitSource::Model | LimitSource::Observed => "model's window",
    }
}

/// Says why a cost is only a lower bound.
pub fn shortfall(shortfall: Shortfall, unpriced_models: &[Name]) -> String {
    match shortfall.reason {
        ShortfallReason::UnpricedModels => {
            let shown = unpriced_models.len().min(UNPRICED_MODELS_SHOWN);
            format!("no price for {} (see --prices)", unpriced_models[..shown].join(", "))
        }
        ShortfallReason::UnpricedFastMode => {
            format!("no fast price for {} (see --prices)", counted(shortfall.count, "call"))
        }
        ShortfallReason::MissingSubagents => {
            format!("{} missing", counted(shortfall.count, "subagent transcript"))
        }
        ShortfallReason::PlaceholderOutput => {
            format!("output counts unfinished in {}", counted(shortfall.count, "turn"))
        }
        ShortfallReason::UnloggedCompactions => {
            format!("{} not logged", counted(shortfall.count, "compaction request"))
        }
        ShortfallReason::UnreadableCounts => {
            format!("counts missing or unreadable in {}", counted(shortfall.count, "place"))
        }
        ShortfallReason::UnloggedRequests => {
            "side requests not logged, such as for a title or a suggestion".to_owned()
        }
        ShortfallReason::IncompleteOriginal => "the exported log left something out".to_owned(),
    }
}

pub fn grade_tone(grade: Option<Grade>) -> Tone {
    match grade {
        Some(Grade::A | Grade::B) => Tone::Good,
        Some(Grade::C) => Tone::Warn,
        Some(Grade::D | Grade::F) => Tone::Bad,
        None => Tone::Plain,
    }
}

/// An item's label, after its kind where the label does not say.
pub fn item_description(item: &ItemRow) -> String {
    item_description_with_label(item, &item.label)
}

/// [`item_description`], with `label` in place of the item's own.
pub fn item_description_with_label(item: &ItemRow, label: &str) -> String {
    match item.source {
        ItemSource::Prompt => format!("you: {label}"),
        ItemSource::ToolCall => format!("call: {label}"),
        ItemSource::Notice if item.parts.is_empty() => {
            format!("notice: {}", label.replace('_', " "))
        }
        ItemSource::Image if item.tool.is_some() => format!("image: {label}"),
        _ => label.to_owned(),
    }
}

/// One word for an item that is noise or has left the context, and nothing for any other.
pub fn item_remark(item: &ItemRow) -> &'static str {
    match item.noise {
        Some(NoiseKind::StaleReads) => "stale",
        Some(NoiseKind::FailedRetries) => "retried",
        Some(NoiseKind::LargeOutputs | NoiseKind::Images) => "old",
        Some(NoiseKind::Tangents) => "tangent",
        Some(NoiseKind::Progress | NoiseKind::Snapshots | NoiseKind::Sidechains) => "unsent",
        None if item.in_context => "",
        None => "gone",
    }
}

/// The tools of one turn, such as `Read ×3, Bash`.
pub fn tool_list(tools: &[Name]) -> String {
    let mut runs = Vec::new();
    for run in tools.chunk_by(|a, b| a == b) {
        if run.len() == 1 {
            runs.push(run[0].to_string());
        } else {
            runs.push(format!("{} ×{}", run[0], run.len()));
        }
    }
    runs.join(", ")
}

/// Such as `5 passed, 4 failed`, without the counts that are zero.
pub fn tally(counts: &[(usize, &str)]) -> String {
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let parts = present.map(|(count, what)| format!("{} {what}", figures::grouped(*count as u64)));
    parts.collect::<Vec<_>>().join(", ")
}
