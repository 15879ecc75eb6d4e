//! The named parts of an item: what a user would turn off or change to be rid of it.

use crate::model::id::Digest;
pub use crate::model::origin::{ItemPart, OriginKind};
use crate::session::history::History;
use crate::session::item::Item;

const SKILL_FILE: &str = "/SKILL.md";

/// The shares add up to 1 at most, and the rest of the item has no name. Paths are resolved.
pub fn parts(item: &Item, history: &History) -> Vec<ItemPart> {
    let mut parts = history.names.of(item).to_vec();
    if parts.is_empty() {
        parts = file_parts(item, history);
    }
    for part in &mut parts {
        if part.kind == OriginKind::File
            && history.names.reads_skills(item)
            && let Some(folder) = part.name.strip_suffix(SKILL_FILE)
        {
            part.kind = OriginKind::Skill;
            part.name = folder.rsplit('/').next().unwrap_or(folder).into();
        }
        // A resolved path starts like this if the home folder is not known.
        if part.kind.is_path() && part.name.starts_with("/~/") {
            part.name.remove(0);
        }
        part.name = history.names.listed_name(part).clone();
        part.share *= history.names.logged_share(item);
    }
    parts
}

/// The file that a tool used. The result of a batch of commands is shared among the files that it
/// printed, if those make up most of it: by their lines where all are known, and else equally.
fn file_parts(item: &Item, history: &History) -> Vec<ItemPart> {
    let Some(label) = history.label(item) else { return Vec::new() };
    if let Some(file) = &label.file {
        return vec![ItemPart::whole(OriginKind::File, file)];
    }
    if !item.tool.is_some_and(|tool| tool.is_mostly_reads) {
        return Vec::new();
    }
    let files = &label.files_read;
    let lines: Option<Vec<f64>> = files.iter().map(|file| lines_read(item, file)).collect();
    let weights = lines.unwrap_or_else(|| vec![1.0; files.len()]);
    let total: f64 = weights.iter().sum();
    let mut parts = Vec::with_capacity(files.len());
    for (file, weight) in files.iter().zip(weights) {
        parts.push(ItemPart { share: weight / total, ..ItemPart::whole(OriginKind::File, file) });
    }
    parts
}

/// How many lines of `file` a result holds. In a batch, that is unknown for a read with no limit.
fn lines_read(result: &Item, file: &str) -> Option<f64> {
    let mut count = None;
    for read in result.reads.iter().filter(|read| read.file == Digest::of(file)) {
        if read.is_whole {
            return None;
        }
        let lines = read.lines?;
        *count.get_or_insert(0.0) += f64::from(lines.last.saturating_sub(lines.first)) + 1.0;
    }
    count
}
