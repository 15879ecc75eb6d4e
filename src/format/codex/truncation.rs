//! How Codex cuts a large result: it keeps the start and the end, with a marker between them.
//!
//! A tool cuts its own output before that is logged. The history then cuts the whole result again,
//! and the log has only the limit of that second cut.

/// Codex takes this many bytes for a token.
pub const BYTES_PER_TOKEN: u64 = 4;
/// About the length of `…1234 tokens truncated…`.
const MARKER_BYTES: u64 = 27;
/// How the output opens that a tool has cut, in current and in older clients.
const CUT_OPENINGS: [&str; 2] = ["Warning: truncated output", "Total output lines: "];
/// The marker is no further than this from the middle of the output.
const MARKER_SEARCH_BYTES: usize = 256;

/// The size of a result that the history has cut to `limit` tokens.
pub fn kept_bytes(limit: u64) -> u64 {
    limit.saturating_mul(BYTES_PER_TOKEN).saturating_add(MARKER_BYTES)
}

/// The bytes that tools took out of `outputs`, as their markers give them.
pub fn bytes_cut_by_tools(outputs: &[&str]) -> u64 {
    outputs.iter().filter_map(|output| bytes_cut_by_tool(output)).fold(0, u64::saturating_add)
}

fn bytes_cut_by_tool(output: &str) -> Option<u64> {
    if !CUT_OPENINGS.iter().any(|opening| output.starts_with(opening)) {
        return None;
    }
    let start = output.floor_char_boundary((output.len() / 2).saturating_sub(MARKER_SEARCH_BYTES));
    let (before, _) = output[start..].split_once(" truncated…")?;
    let (_, amount) = before.rsplit_once('…')?;
    let (count, unit) = amount.split_once(' ')?;
    let count: u64 = count.parse().ok()?;
    Some(if unit == "tokens" { count.saturating_mul(BYTES_PER_TOKEN) } else { count })
}

/// What the model is sent of `parts`, or `None` if they are within `limit` tokens.
pub fn cut_by_history(parts: &[&str], limit: u64) -> Option<String> {
    let budget = usize::try_from(limit.checked_mul(BYTES_PER_TOKEN)?).ok()?;
    let length: usize = parts.iter().map(|part| part.len()).sum();
    if length <= budget {
        return None;
    }
    let whole = parts.concat();
    let start = &whole[..whole.floor_char_boundary(budget / 2)];
    let end = &whole[whole.ceil_char_boundary(length - budget / 2)..];
    let cut_tokens = ((length - budget) as u64).div_ceil(BYTES_PER_TOKEN);
    Some(format!("{start}…{cut_tokens} tokens truncated…{end}"))
}
