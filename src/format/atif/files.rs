//! The files of one run: `trajectory.json`, then `trajectory.cont-N.json` for each continuation,
//! and `trajectory.summarization-*.json` for the requests that wrote its summaries.

use std::fs;
use std::path::Path;

use crate::format::layout::{FileLayout, PlaceOfParts, SessionPart, SubagentFile};
use crate::input::store::location::uncompressed_name;
use crate::sys::atomic_file::folder_of;

/// A start of this, as long as a number, makes shorter numbers sort first.
const LENGTH_KEY: &str = "........";

pub struct AtifLayout;

impl FileLayout for AtifLayout {
    fn names(&self, path: &Path) -> bool {
        qualifier(path).is_some()
    }

    fn part_of_session<'a>(&self, path: &'a Path) -> Option<SessionPart<'a>> {
        let qualifier = qualifier(path)?;
        let number = if qualifier.is_empty() { "" } else { qualifier.strip_prefix("cont-")? };
        Some(SessionPart {
            session: folder_of(path).to_str()?,
            is_continuation: !number.is_empty(),
            sort_key: [LENGTH_KEY.get(..number.len())?, number],
        })
    }

    fn place_of_parts(&self, path: &Path) -> PlaceOfParts {
        PlaceOfParts { folders: vec![folder_of(path).to_owned()], depth: 1 }
    }

    fn is_subagent_file(&self, path: &Path) -> bool {
        qualifier(path).is_some_and(|qualifier| qualifier.starts_with("summarization-"))
    }

    fn subagent_files(&self, path: &Path) -> Vec<SubagentFile> {
        let mut files = Vec::new();
        if self.part_of_session(path).is_none() {
            return files;
        }
        for entry in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
            let path = entry.path();
            if self.is_subagent_file(&path) {
                let agent = qualifier(&path).unwrap_or_default().into();
                files.push(SubagentFile { path, agent });
            }
        }
        files
    }
}

/// The `X` of `trajectory.X.json`, which is empty for `trajectory.json`.
pub fn qualifier(path: &Path) -> Option<&str> {
    let name = uncompressed_name(path.file_name()?.to_str()?);
    let rest = name.strip_prefix("trajectory")?.strip_suffix(".json")?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}
