//! Lists the logs on disk, and tells sessions from their subagents' files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;

use super::head::{Reach, head};
use super::stores;
use crate::format::{FORMATS, Format};
use crate::input::store::location::ListedLog;
use crate::sys::env::Env;

/// Where to search for sessions.
#[derive(Clone)]
pub struct SearchPlaces {
    /// With none, every agent's own folders are searched.
    pub dirs: Vec<PathBuf>,
    pub env: Arc<Env>,
}

pub struct Catalog {
    roots: Vec<PathBuf>,
    /// Newest first, without subagents' files.
    pub logs: Vec<ListedLog>,
    pub subagent_logs: Vec<ListedLog>,
    /// Folders that could not be searched.
    pub problems: Vec<String>,
}

impl Catalog {
    pub fn search(places: &SearchPlaces) -> anyhow::Result<Self> {
        if let Some(missing) = places.dirs.iter().find(|dir| !dir.exists()) {
            bail!("{}: no such folder. Check --dir", missing.display());
        }
        let agents: Vec<AgentFolders> = FORMATS
            .iter()
            .map(|&format| AgentFolders { format, folders: format.layout.folders(&places.env) })
            .collect();
        let roots = if places.dirs.is_empty() {
            agents.iter().flat_map(|agent| agent.folders.clone()).collect()
        } else {
            places.dirs.clone()
        };
        let (mut found, problems) = stores::list(&roots);
        found.sort_by(|a, b| (b.modified, b.path()).cmp(&(a.modified, a.path())));

        let mut catalog = Self { roots, logs: Vec::new(), subagent_logs: Vec::new(), problems };
        for log in found {
            if agents.iter().any(|agent| agent.has_as_subagent_file(&log)) {
                catalog.subagent_logs.push(log);
            } else if !agents.iter().any(|agent| agent.has_as_internal_file(&log)) {
                catalog.logs.push(log);
            }
        }
        Ok(catalog)
    }

    /// Adds a file that may lie outside the searched folders.
    pub fn include(&mut self, path: &Path) {
        let is_same = |log: &ListedLog| {
            log.path().file_name() == path.file_name()
                && log.path().canonicalize().ok() == path.canonicalize().ok()
        };
        if !self.logs.iter().any(is_same) {
            let (logs, _) = stores::list(&[path.to_owned()]);
            self.logs.extend(logs);
        }
    }

    /// For a message that says where sessions were looked for.
    pub fn places(&self) -> String {
        if self.roots.is_empty() {
            return "no folder, as there is no home folder".to_owned();
        }
        let places: Vec<String> =
            self.roots.iter().map(|root| root.display().to_string()).collect();
        places.join(", ")
    }
}

struct AgentFolders {
    format: &'static Format,
    folders: Vec<PathBuf>,
}

impl AgentFolders {
    fn has_as_subagent_file(&self, log: &ListedLog) -> bool {
        self.format.layout.is_subagent_file(log.path()) && self.may_own(log)
    }

    fn has_as_internal_file(&self, log: &ListedLog) -> bool {
        self.format.layout.is_internal_file(log.path()) && self.may_own(log)
    }

    /// Outside an agent's own folders, a name says too little to hide another format's log.
    fn may_own(&self, log: &ListedLog) -> bool {
        if self.folders.iter().any(|folder| log.path().starts_with(folder)) {
            return true;
        }
        match head(&log.location, Reach::Start) {
            Ok(head) => head.format.name == self.format.name,
            Err(_) => true,
        }
    }
}
