//! The words that screens use for a report's names.

use serde::Serialize;

use super::page::Tone;
use crate::metric::cost::{Shortfall, ShortfallReason};
use crate::metric::noise::{Grade, NoiseKind};
use crate::metric::window::LimitSource;
use crate::model::figures::counted;
use crate::session::item::Source;

/// A variant's JSON name, with spaces.
pub fn name_of(value: impl Serialize) -> String {
    crate::model::figures::json_name(value).replace('_', " ")
}

pub fn source(source: Source) -> &'static str {
    match source {
        Source::Startup => "Startup: system prompt, tools",
        Source::Summary => "Compaction summary",
        Source::Prompt => "Your prompts",
        Source::Notice => "Notices from the host",
        Source::Thinking => "Thinking",
        Source::Reply => "Replies",
        Source::ToolCall => "Tool calls",
        Source::ToolResult => "Tool results",
        Source::Image => "Images",
        Source::Unattributed => "Not in the log",
    }
}

/// One tool's results, or one kind of notice.
pub fn part(of: Source, name: &str) -> String {
    match (of, name) {
        (Source::ToolResult, _) => format!("{name} results"),

        (_, "edited_text_file") => "Changed files, sent again".to_owned(),
        _ => format!("Notice: {}", name.replace('_', " ")),
    }
}

pub fn window_source(source: LimitSource) -> &'static str {
    match source {
        LimitSource::Setting => " (your setting)",
        LimitSource::Inferred => " (window inferred)",
        LimitSource::Default => " (window assumed)",
        LimitSource::Classic => " (classic window)",
        LimitSource::Host => " (host's window)",
        LimitSource::Log => " (logged window)",
        LimitSource::Model | LimitSource::Observed => " (model's window)",
    }
}

pub fn shortfall(shortfall: Shortfall, unpriced: &[impl AsRef<str>]) -> String {
    match shortfall.reason {
        ShortfallReason::UnpricedModels => {
            let models: Vec<_> = unpriced.iter().take(3).map(AsRef::as_ref).collect();
            format!("no price for {} (see --prices)", models.join(", "))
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
        ShortfallReason::UnreadableCounts => "some counts could not be read".to_owned(),
        ShortfallReason::IncompleteOriginal => "the exported log left something out".to_owned(),
    }
}

pub fn tone_of(grade: Option<Grade>) -> Tone {
    match grade {
        Some(Grade::A | Grade::B) => Tone::Good,
        Some(Grade::C) => Tone::Warn,
        Some(Grade::D | Grade::F) => Tone::Bad,
        None => Tone::Plain,
    }
}

/// One item's noise kind, in a word.
pub fn noise(kind: NoiseKind) -> &'static str {
    match kind {
        NoiseKind::StaleReads => "stale",
        NoiseKind::FailedRetries => "retried",
        NoiseKind::LargeOutputs | NoiseKind::Images => "old",
        NoiseKind::Tangents => "tangent",
        NoiseKind::Progress | NoiseKind::Snapshots | NoiseKind::Sidechains => "unsent",
    }
}
