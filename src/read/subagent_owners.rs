//! Whose subagents the files in a shared folder are. Telling means opening each file, so the
//! answers are remembered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::head::head_of_file;
use crate::format::{Format, SubagentFile};
use crate::input::store::location::id_in_name;
use crate::model::collections::Map;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::sys::atomic_file::folder_of;

/// Subagent files, by a hash of their session's id.
pub type FilesByOwner = Map<Digest, Vec<SubagentFile>>;

/// The files of the subagents of the session at `path`, sorted by path. `list_shared` gives those
/// that lie among the sessions in a folder.
pub fn subagent_files(
    path: &Path,
    format: &Format,
    logged_id: Option<&str>,
    list_shared: impl FnOnce(&Path) -> Arc<FilesByOwner>,
) -> Vec<SubagentFile> {
    let mut files = format.layout.subagent_files(path);
    if !format.layout.is_subagent_file(path) {
        let shared = list_shared(folder_of(path));
        for id in [logged_id, id_in_name(path)].into_iter().flatten() {
            if let Some(owned) = shared.get(&Digest::of(id)) {
                files.extend_from_slice(owned);
            }
        }
    }
    files.order_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

/// For a hash of each subagent's id, a hash of its session's id.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SubagentOwners(BTreeMap<Digest, Digest>);

impl SubagentOwners {
    pub fn list(&mut self, folder: &Path, format: &Format) -> FilesByOwner {
        let mut by_owner = FilesByOwner::default();
        for file in format.layout.shared_subagent_files(folder) {
            if let Some(owner) = self.find_owner(&file) {
                by_owner.entry(owner).or_default().push(file);
            }
        }
        by_owner
    }

    fn find_owner(&mut self, file: &SubagentFile) -> Option<Digest> {
        let subagent = Digest::of(&file.agent);
        if let Some(known) = self.0.get(&subagent) {
            return Some(*known);
        }
        let owner = Digest::of(&**head_of_file(&file.path)?.ids.first()?);
        self.0.insert(subagent, owner);
        Some(owner)
    }
}

/// Keeps the listing of each folder of subagent files, so that many sessions can share it.
#[derive(Default)]
pub struct SubagentFolders(Mutex<Map<(PathBuf, &'static str), Arc<FilesByOwner>>>);

impl SubagentFolders {
    pub fn list(&self, folder: &Path, format: &Format) -> Arc<FilesByOwner> {
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let listed = folders
            .entry((folder.to_owned(), format.name))
            .or_insert_with(|| SubagentOwners::default().list(folder, format).into());
        Arc::clone(listed)
    }
}
