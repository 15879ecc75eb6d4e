//! The files that were changed, and those in recent use.

use serde_json::Value;

use super::draft::{Draft, Entry};
use super::earlier::EarlierNote;
use super::layout::{Need, Section};
use super::quoting::Quoter;
use crate::format::changed_files;
use crate::model::collections::{Map, Set};
use crate::model::content::ToolAction;
use crate::model::order::Order;
use crate::model::paths;
use crate::session::work_log::{LoggedCall, WorkEntry};

/// Agents mostly go back to the files that they used last. `docs/handoff.md` has the measurement.
const IN_HAND: usize = 8;
const IN_USE: usize = 30;
/// A file that was only read, and is further back than this, is not in recent use.
const MOST_READ: usize = 60;
const PATH_LENGTH: usize = 400;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum FileUse {
    /// A call named the path, which may be no file.
    Named,
    Read,
    Changed,
}

struct UsedFile {
    path: String,
    strongest_use: FileUse,
    /// Greater for a later use.
    last_use: usize,
}

/// By the one spelling of each path.
#[derive(Default)]
struct UsedFiles {
    files: Map<String, UsedFile>,
    uses: usize,
}

/// Paths below `folder` are given from there.
pub fn add_files(
    entries: &[&WorkEntry],
    earlier: &EarlierNote,
    folder: Option<&str>,
    quoter: Quoter,
    draft: &mut Draft,
) {
    let mut used = UsedFiles::default();
    for (section, file_use) in
        [(Section::UsedFiles, FileUse::Read), (Section::ChangedFiles, FileUse::Changed)]
    {
        for file in earlier.files(section).iter().rev() {
            used.note(folder, file, file_use);
        }
    }
    for entry in entries {
        if let Some(logged) = entry.call() {
            used.add_call(logged, &entry.text);
        }
    }
    let folders: Set<&str> =
        used.files.keys().filter_map(|key| Some(key.rsplit_once('/')?.0)).collect();
    let mut files = Vec::new();
    for (key, file) in &used.files {
        if file.strongest_use > FileUse::Named && !folders.contains(key.as_str()) {
            files.push(file);
        }
    }
    files.order_by_key(|file| std::cmp::Reverse(file.last_use));
    for (age, file) in files.into_iter().enumerate() {
        let is_changed = file.strongest_use == FileUse::Changed;
        let need = match age {
            0..IN_HAND => Need::State,
            IN_HAND..IN_USE => Need::Recent,
            _ if is_changed => Need::Detail,
            IN_USE..MOST_READ => Need::Rest,
            _ => continue,
        };
        let section = if is_changed { Section::ChangedFiles } else { Section::UsedFiles };
        let text = format!("- {}", quoter.inline(relative(&file.path, folder), PATH_LENGTH));
        draft.push(Entry {
            file: Some(file.path.clone()),
            ..Entry::new(section, age, vec![(need, text)])
        });
    }
}

/// The script of a shell call with this `input`, or all the input if it has no such argument.
pub fn script_in(input: &str) -> String {
    let arguments: Value = serde_json::from_str(input).unwrap_or_default();
    let command = arguments.get("command").unwrap_or(&arguments["cmd"]);
    let script = command.as_array().and_then(|words| words.last()).unwrap_or(command);
    script.as_str().unwrap_or(input).to_owned()
}

fn relative<'a>(path: &'a str, folder: Option<&str>) -> &'a str {
    let Some(folder) = folder else { return path };
    let resolved = paths::resolve(folder, path);
    match paths::below(&paths::folder_key(folder), &resolved) {
        Some(rest) if !rest.is_empty() && resolved.len() == path.len() => {
            path.get(path.len() - rest.len() + 1..).unwrap_or(path)
        }
        _ => path,
    }
}

fn looks_like_file(path: &str) -> bool {
    let extension = paths::last_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    // `main..HEAD` is a range of commits, and `.git` a folder.
    let name = paths::last_name(path);
    let has_stem = name.rfind('.').is_some_and(|dot| dot > 0) && !name.contains("..");
    has_stem && extension.starts_with(char::is_alphabetic) && !path.contains(['*', '?', '{', '$'])
}

impl UsedFiles {
    fn add_call(&mut self, logged: &LoggedCall, input: &str) {
        let call = &logged.call;
        let directory = logged.directory.as_deref();
        let is_edit = matches!(call.action, ToolAction::Write | ToolAction::Edit);
        let mut changed = Vec::new();
        if call.changes_files {
            changed = changed_files(&script_in(input));
        }
        let may_be_search = call.shell.is_none() || !call.may_change();
        for path in &call.paths {
            let is_changed =
                changed.iter().any(|file| **path == **file || path.ends_with(&format!("/{file}")));
            let file_use = if logged.has_failed() {
                FileUse::Named
            } else if is_edit || (is_changed && looks_like_file(path)) {
                FileUse::Changed
            } else if call.file() == Some(path)
                || (may_be_search && path.contains(['/', '\\']) && looks_like_file(path))
            {
                FileUse::Read
            } else {
                FileUse::Named
            };
            self.note(directory, path, file_use);
        }
        // A batch of commands fails if its last one does, whatever the others printed.
        let is_printed = !logged.has_failed() || !logged.is_read();
        for read in call.shell.iter().flat_map(|shell| &shell.reads) {
            if is_printed && let Some(file) = &read.file {
                self.note(directory, file, FileUse::Read);
            }
        }
    }

    fn note(&mut self, directory: Option<&str>, written: &str, file_use: FileUse) {
        let key = directory
            .map_or(written.into(), |directory| paths::resolve(directory, written))
            .into_owned();
        if key.starts_with("/dev/") {
            return;
        }
        // On Windows the key is in lower case, and the log's own spelling is the better one.
        let spelled = written.replace('\\', "/");
        let start = key.len().saturating_sub(spelled.len());
        let path = match key.split_at_checked(start) {
            Some((folder, rest)) if rest.eq_ignore_ascii_case(&spelled) => {
                format!("{folder}{spelled}")
            }
            _ => key.clone(),
        };
        self.uses += 1;
        let file = self.files.entry(key).or_insert(UsedFile {
            path,
            strongest_use: file_use,
            last_use: 0,
        });
        file.last_use = self.uses;
        if file_use > file.strongest_use {
            file.strongest_use = file_use;
        }
    }
}
