//! A hand-off note that waits for the session after a `/clear`. A project has at most one.
//!
//! The event that starts a session does not say which one was cleared. The event that ends the old
//! one does, just before. So if another session than the note's is cleared, that leaves a mark, and
//! the start that finds the mark stays clear.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::state_folder::{self, CLEARED, NOTE, TAKEN_NOTE};
use crate::model::figures::tokens;
use crate::model::id::Digest;
use crate::model::paths;
use crate::model::units::Tokens;
use crate::sys::atomic_file::{AtomicFile, IfExists, create_private_folder};

const KEPT_MINUTES: u64 = 30;
const KEPT_FOR: Duration = Duration::from_secs(KEPT_MINUTES * 60);
/// The user has been told that the note is in the session, and may be slow to write to it.
const TAKEN_NOTE_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
/// A session starts within this time of the end of the one that was cleared.
const MARK_KEPT_FOR: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
pub struct CarriedNote {
    session_id: String,
    /// The folders in which the session began, and in which it was cleared.
    folder: String,
    last_folder: Option<String>,
    text: String,
}

impl CarriedNote {
    pub fn new(session_id: &str, folder: &str, text: &str) -> Self {
        Self {
            session_id: session_id.to_owned(),
            folder: folder.to_owned(),
            last_folder: None,
            text: text.to_owned(),
        }
    }

    /// Replaces any other note of the project.
    pub fn keep(&self, cache_dir: &Path) -> io::Result<()> {
        let folder = state_folder::folder(cache_dir);
        create_private_folder(&folder)?;
        let project = Digest::of(paths::folder_key(&self.folder).as_bytes());
        let mut file = AtomicFile::new(&folder.join(format!("{:016x}.{NOTE}", project.0)))?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.publish(IfExists::Replace)
    }

    fn is_for(&self, cwd: &str) -> bool {
        let mut folders = self.last_folder.iter().chain([&self.folder]);
        folders.any(|folder| paths::folder_key(folder) == paths::folder_key(cwd))
    }
}

/// What to tell a user whose note of `size` has been kept.
pub fn ready_message(size: Tokens) -> String {
    format!(
        "A hand-off note of ~{} tokens is ready. Type /clear within {KEPT_MINUTES} minutes,\nand the new session starts with it.",
        tokens(size)
    )
}

/// The notes that are waiting, each with its file.
fn waiting(cache_dir: &Path) -> Vec<(PathBuf, CarriedNote)> {
    let mut notes = Vec::new();
    for path in state_folder::current_files(&state_folder::folder(cache_dir), NOTE, KEPT_FOR) {
        if let Some(note) =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            notes.push((path, note));
        }
    }
    notes
}

/// Notes that the session `session_id`, which is now in `cwd`, has been cleared.
pub fn note_clear(cache_dir: &Path, session_id: &str, cwd: &str) -> io::Result<()> {
    for (path, mut note) in waiting(cache_dir) {
        let mark = path.with_extension(CLEARED);
        if note.session_id == session_id {
            // The agent may have moved, and the next session starts where it is now.
            note.last_folder = Some(cwd.to_owned());
            note.keep(cache_dir)?;
            let _ = std::fs::remove_file(mark);
        } else if note.is_for(cwd) {
            AtomicFile::new(&mark)?.publish(IfExists::Replace)?;
        }
    }
    Ok(())
}

/// The text for a session that a `/clear` has started in `cwd`. Only one run gets it.
pub fn take(cache_dir: &Path, cwd: &str) -> Option<String> {
    let (path, note) = waiting(cache_dir).into_iter().find(|(_, note)| note.is_for(cwd))?;
    let mark = path.with_extension(CLEARED);
    if state_folder::age(&mark).is_some_and(|age| age < MARK_KEPT_FOR) {
        return None;
    }
    std::fs::remove_file(path).ok()?;
    let _ = std::fs::remove_file(mark);
    Some(note.text)
}

/// Keeps a note that `take` gave, for a host that passes it to the model only with a prompt.
pub fn keep_for_first_prompt(cache_dir: &Path, session_id: &str, text: &str) -> io::Result<()> {
    state_folder::current_files(&state_folder::folder(cache_dir), TAKEN_NOTE, TAKEN_NOTE_KEPT_FOR);
    let mut file = AtomicFile::new(&path_of_taken_note(cache_dir, session_id))?;
    file.write_all(text.as_bytes())?;
    file.publish(IfExists::Replace)
}

pub fn awaits_prompt(cache_dir: &Path, session_id: &str) -> bool {
    path_of_taken_note(cache_dir, session_id).is_file()
}

/// Only one run gets the text.
pub fn take_for_first_prompt(cache_dir: &Path, session_id: &str) -> Option<String> {
    let path = path_of_taken_note(cache_dir, session_id);
    let text = std::fs::read_to_string(&path).ok();
    std::fs::remove_file(path).ok()?;
    text
}

fn path_of_taken_note(cache_dir: &Path, session_id: &str) -> PathBuf {
    state_folder::folder(cache_dir).join(format!("{:016x}.{TAKEN_NOTE}", Digest::of(session_id).0))
}
