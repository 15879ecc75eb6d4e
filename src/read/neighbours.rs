//! Whose subagents the files in a shared folder are. Telling means opening each file, so the
//! answers are remembered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::head::{Reach, head};
use crate::format::{Format, SubagentFile};
use crate::model::id::Digest;
use crate::model::units::Map;

/// The session of each file that has been opened.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Owners(BTreeMap<Digest, Digest>);

type ByOwner = Map<Digest, Vec<SubagentFile>>;

impl Owners {
    pub fn list(&mut self, folder: &Path, format: &Format) -> ByOwner {
        let mut by_owner = ByOwner::default();
        for companion in format.layout.shared_subagent_files(folder) {
            let file = Digest::of(&companion.agent);
            let owner = || {
                head(&companion.path, Reach::Start).ok()?.ids.first().map(|id| Digest::of(&**id))
            };
            if let Some(owner) = self.0.get(&file).copied().or_else(owner) {
                self.0.insert(file, owner);
                by_owner.entry(owner).or_default().push(companion);
            }
        }
        by_owner
    }
}

/// The same for a run over many sessions, which lists each folder once.
#[derive(Default)]
pub struct Neighbours(Mutex<Map<PathBuf, Arc<ByOwner>>>);

impl Neighbours {
    pub fn list(&self, folder: &Path, format: &Format) -> Arc<ByOwner> {
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let listed = folders
            .entry(folder.join(format.name))
            .or_insert_with(|| Owners::default().list(folder, format).into());
        Arc::clone(listed)
    }
}
