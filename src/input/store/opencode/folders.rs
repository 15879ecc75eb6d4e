//! The folders in which OpenCode kept its sessions before it had a database.
//!
//! ```text
//! storage/session/PROJECT/SESSION.json
//! storage/message/SESSION/MESSAGE.json
//! storage/part/MESSAGE/PART.json
//! ```

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::lines::{Header, ListedMessage, MessageContent, lines};
use crate::input::stamp::Stamp;
use crate::input::store::location::id_in_name;
use crate::input::store::pieces::{Lines, Pieces};
use crate::json::whole;
use crate::model::id::Digest;
use crate::model::order::Order;

/// The `storage` folder, if `path` is that of a session's file in one.
pub fn storage_of(path: &Path) -> Option<PathBuf> {
    if !path.file_name()?.as_encoded_bytes().starts_with(b"ses_") {
        return None;
    }
    let path = std::path::absolute(path).ok()?;
    let sessions = path.ancestors().nth(2).filter(|folder| folder.ends_with("session"))?;
    sessions.parent().filter(|storage| storage.join("message").is_dir()).map(Path::to_owned)
}

/// The session at `path` alone: each subagent has a session's file of its own.
pub fn open_session(storage: &Path, path: &Path) -> io::Result<Box<dyn Pieces>> {
    let info = whole::decode(&fs::read(path)?)?;
    let text = |key: &str| info[key].as_str().map(str::to_owned);
    let header = Header {
        id: id_in_name(path).unwrap_or_default().to_owned(),
        parent: text("parentID"),
        directory: text("directory").unwrap_or_default(),
        version: text("version").unwrap_or_default(),
        created: info["time"]["created"].as_i64().unwrap_or(0),
    };
    let messages = files_in(&storage.join("message").join(&header.id))?;
    let mut hash = Digest::default();
    for file in &messages {
        let metadata = file.metadata()?;
        let age = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        hash = hash.and_number(metadata.len()).and_number(age.as_nanos() as u64);
    }
    let parts = storage.join("part");
    Ok(Box::new(SessionFiles { header, messages, parts, stamp: Stamp::of_content(hash) }))
}

struct SessionFiles {
    header: Header,
    messages: Vec<PathBuf>,
    /// The folder of all sessions' parts.
    parts: PathBuf,
    stamp: Stamp,
}

impl Pieces for SessionFiles {
    fn stamp(&self) -> Stamp {
        self.stamp
    }

    fn lines(&self, holds_back: bool) -> io::Result<Lines> {
        let mut thread = Vec::new();
        for file in &self.messages {
            // A damaged message keeps its place, and is named when its line is read.
            let info = whole::decode(&fs::read(file)?).unwrap_or_default();
            let previous = thread.last().map_or(0, |last: &ListedMessage| last.created);
            let created = info["time"]["created"].as_i64().unwrap_or(previous);
            let is_reply = info["role"] == "assistant";
            thread.push(ListedMessage {
                session: self.header.id.clone(),
                id: id_in_name(file).unwrap_or_default().to_owned(),
                kind: None,
                created,
                finished: if is_reply { info["time"]["completed"].as_i64() } else { Some(created) },
                is_reply,
            });
        }
        thread.order_by_key(|message| message.created);
        let messages = self.parts.with_file_name("message").join(&self.header.id);
        let parts = self.parts.clone();
        Ok(lines(&self.header, vec![thread], holds_back, move |message| {
            let info = fs::read(messages.join(format!("{}.json", message.id)))?;
            let files = files_in(&parts.join(&message.id))?;
            let parts = files.iter().map(fs::read).collect::<io::Result<_>>()?;
            Ok(MessageContent { info, parts })
        }))
    }
}

/// The JSON files in `folder`, sorted by name. A folder that is missing has none.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.exists() {
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.order();
    Ok(files)
}
