//! Which items no longer help the model. An item is of the first kind that fits:
//!
//! | Kind | An item that is |
//! |---|---|
//! | Stale read | only reads, each of which a later read covers by half, or whose file was replaced |
//! | Failed retry | a failed call or its result, if it was tried again within five turns |
//! | Large output | a result of 4 KiB or more, over five turns old, and no read or subagent's report |
//! | Image | an image over five turns old |
//! | Tangent | a call or result on a tangent |

use super::drift::Drift;
use crate::model::collections::{Map, Name, Set};
use crate::model::content::ToolAction;
use crate::model::id::{Digest, ToolCallId};
use crate::model::source::ItemSource;
use crate::report::health::NoiseKind;
use crate::session::item::{FileLines, Item, LineRange};

pub const LARGE_BYTES: u32 = 4096;
/// An output is old after this many turns, and a retry comes within as many.
const RECENT_TURNS: u64 = 5;
/// A read is compared with this many later reads of its file, which keeps the work linear.
const LATER_READS: usize = 256;

/// Why an item is noise, and from when.
#[derive(Clone, Copy, Debug)]
pub struct NoiseSince {
    pub kind: NoiseKind,
    /// The item was noise in the turns after this one.
    pub turn: u64,
}

/// The noise kind of each of `items`, which are oldest first, after `turns` turns.
pub fn classify(items: &[&Item], turns: u64, drift: &Drift) -> Vec<Option<NoiseKind>> {
    classify_since(items, turns, drift).into_iter().map(|noise| Some(noise?.kind)).collect()
}

/// [`classify`], with the turn after which each item was noise.
pub fn classify_since(items: &[&Item], turns: u64, drift: &Drift) -> Vec<Option<NoiseSince>> {
    let failed = failed_calls(items);
    let retried = retried_calls(items, &failed);
    let stale = stale_since(items, &failed);
    let mut all = Vec::with_capacity(items.len());
    for (item, stale) in items.iter().zip(stale) {
        let old_after = item.turn + RECENT_TURNS;
        let is_old = turns > old_after;
        let since = |kind, turn| Some(NoiseSince { kind, turn });
        all.push(if let Some(turn) = stale {
            since(NoiseKind::StaleReads, turn)
        } else if let Some(&turn) = item.tool_call().and_then(|call| retried.get(&call)) {
            since(NoiseKind::FailedRetries, turn)
        } else if is_old && is_large_output(item) {
            since(NoiseKind::LargeOutputs, old_after)
        } else if is_old && item.source == ItemSource::Image {
            since(NoiseKind::Images, old_after)
        } else if drift.is_on_tangent(item) {
            since(NoiseKind::Tangents, item.turn)
        } else {
            None
        });
    }
    all
}

/// A file that was read, or a subagent's report, was wanted whole.
fn is_large_output(item: &Item) -> bool {
    let tool = item.tool.unwrap_or_default();
    let is_wanted_whole = tool.is_mostly_reads
        || tool.is_report
        || matches!(tool.action, ToolAction::Read { .. } | ToolAction::Spawn);
    item.source == ItemSource::ToolResult && item.bytes >= LARGE_BYTES && !is_wanted_whole
}

fn failed_calls(items: &[&Item]) -> Set<ToolCallId> {
    let tools = items.iter().filter_map(|item| item.tool);
    tools.filter(|tool| tool.failed).map(|tool| tool.call).collect()
}

/// Each failed call that was soon tried again, by the same tool on the same target, and the turn
/// of that try.
fn retried_calls(items: &[&Item], failed: &Set<ToolCallId>) -> Map<ToolCallId, u64> {
    let mut retried = Map::default();
    let mut next_tries = Map::<(&Name, Digest), u64>::default();
    for item in items.iter().rev().filter(|item| item.source == ItemSource::ToolCall) {
        let Some(tool) = item.tool else { continue };
        let next_try = next_tries.insert((&item.name, tool.target), item.turn);
        if let Some(next_try) = next_try
            && failed.contains(&tool.call)
            && next_try.saturating_sub(item.turn) <= RECENT_TURNS
        {
            retried.insert(tool.call, next_try);
        }
    }
    retried
}

/// What happens to one file after the item that is being judged.
#[derive(Default)]
struct LaterUses {
    /// Each read's lines and turn, the nearest last.
    reads: Vec<(FileLines, u64)>,
    /// The turn of the nearest write that worked.
    replaced: Option<u64>,
}

impl LaterUses {
    /// The first turn that read half of `lines` again, or replaced the file.
    fn outdates(&self, lines: FileLines) -> Option<u64> {
        let mut nearest = self.reads.iter().rev().take(LATER_READS);
        let read_again = nearest.find(|(later, _)| repeats(*later, lines)).map(|(_, turn)| *turn);
        [read_again, self.replaced].into_iter().flatten().min()
    }
}

/// For each of `items` that is a stale read, the turn that made it so.
fn stale_since(items: &[&Item], failed: &Set<ToolCallId>) -> Vec<Option<u64>> {
    let mut stale = vec![None; items.len()];
    let mut by_file = Map::<Digest, LaterUses>::default();
    for (index, item) in items.iter().enumerate().rev() {
        let Some(tool) = item.tool else { continue };
        if matches!(tool.action, ToolAction::Read { .. }) {
            stale[index] = all_outdated_since(&item.reads, &by_file);
        }
        for read in &item.reads {
            by_file.entry(read.file).or_default().reads.push((*read, item.turn));
        }
        let is_write = item.source == ItemSource::ToolCall && tool.action == ToolAction::Write;
        if is_write && !failed.contains(&tool.call) {
            by_file.entry(tool.target).or_default().replaced = Some(item.turn);
        }
    }
    stale
}

/// The turn by which every one of `reads` was outdated.
fn all_outdated_since(reads: &[FileLines], by_file: &Map<Digest, LaterUses>) -> Option<u64> {
    let mut latest = None;
    for read in reads {
        latest = latest.max(Some(by_file.get(&read.file)?.outdates(*read)?));
    }
    latest
}

/// A read of the whole file repeats an earlier one whose place or length is not known.
pub fn repeats(later: FileLines, earlier: FileLines) -> bool {
    let is_placed = earlier.lines.is_some_and(|lines| lines.last != LineRange::END);
    if later.is_whole && (earlier.is_whole || !is_placed) {
        return true;
    }
    later.lines.zip(earlier.lines).is_some_and(|(later, earlier)| covers_half(later, earlier))
}

fn covers_half(later: LineRange, earlier: LineRange) -> bool {
    let length = |first: u32, last: u32| i64::from(last) - i64::from(first) + 1;
    let shared = length(later.first.max(earlier.first), later.last.min(earlier.last));
    2 * shared >= length(earlier.first, earlier.last)
}
