//! A large result that Claude Code saved to a file. The model was sent only a preview of it.

use crate::json::{Json, Text};

const OPENING: &str = "<persisted-output>";
const UNITS: [(&str, f64); 3] = [("KB", 1024.0), ("MB", 1024.0 * 1024.0), (" bytes", 1.0)];

/// The size of the whole result, if `content` is such a preview. `tool_metadata` is the client's own
/// copy of the result, which subagents' logs and older clients lack.
pub fn whole_bytes(content: Option<Text<'_>>, tool_metadata: Json<'_>) -> Option<u64> {
    let preview = content.filter(|text| text.opens_with(OPENING))?;
    tool_metadata
        .get("persistedOutputSize")
        .count()
        .or_else(|| size_in_note(&preview.lines().nth(1)?))
}

/// The note is such as `Output too large (34.2KB). Full output saved to: …`.
fn size_in_note(note: &str) -> Option<u64> {
    let (size, _) = note.strip_prefix("Output too large (")?.split_once(')')?;
    for (unit, bytes) in UNITS {
        if let Some(number) = size.strip_suffix(unit) {
            return Some((number.parse::<f64>().ok()? * bytes) as u64);
        }
    }
    None
}
