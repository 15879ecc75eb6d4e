//! Lists the logs on disk, and tells sessions from their subagents' files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;

use super::head::{Reach, head};
use super::{parts, stores};
use crate::format::{FORMATS, Format, trial};
use crate::input::store::location::ListedLog;
use crate::input::walk::FileListing;
use crate::model::collections::Set;
use crate::model::order::Order;
use crate::sys::env::Env;

/// Where to search for sessions.
#[derive(Clone)]
pub struct SearchPlaces {
    /// With none, every agent's own folders are searched.
    pub dirs: Vec<PathBuf>,
    pub env: Arc<Env>,
}

#[derive(Default)]
pub struct Catalog {
    roots: Vec<PathBuf>,
    /// The places that were searched in place of the agents' own.
    pub named_dirs: Vec<PathBuf>,
    /// Newest first. A session of several files is listed by its last.
    pub logs: Vec<ListedLog>,
    /// The files that are no sessions of their own, but can add to a bill: subagents' logs, and
    /// second logs of a session.
    pub side_logs: Vec<ListedLog>,
    /// Folders that could not be searched.
    pub problems: Vec<String>,
    /// One of those folders may hold a log.
    pub is_incomplete: bool,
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
        let FileListing { files, problems, is_incomplete } = stores::find(&roots);
        let mut found = stores::list(files);
        parts::keep_last_parts(&mut found);
        drop_converted_logs(&mut found, &places.dirs);
        found.order_by(|a, b| (b.modified, b.path()).cmp(&(a.modified, a.path())));

        let mut catalog = Self {
            roots,
            named_dirs: places.dirs.clone(),
            logs: Vec::new(),
            side_logs: Vec::new(),
            problems,
            is_incomplete,
        };
        for log in found {
            let is_named = places.dirs.iter().any(|dir| dir == log.path());
            let is_repeat = !is_named
                && FORMATS.iter().any(|format| format.layout.repeats_a_session(log.path()));
            if is_repeat || agents.iter().any(|agent| agent.has_as_subagent_file(&log)) {
                catalog.side_logs.push(log);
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
            self.logs.extend(stores::list(stores::find(&[path.to_owned()]).files));
        }
    }

    /// Whether the search took in all of the folder at the absolute path `folder`.
    pub fn covers(&self, folder: &Path) -> bool {
        let mut roots = self.roots.iter().filter_map(|root| std::path::absolute(root).ok());
        roots.any(|root| folder.starts_with(root))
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

/// A trial's trajectory was made from the agent's own logs beside it, and stands for them. What the
/// task and its verifier wrote is no log of the run. Only a file that was `named` stays.
fn drop_converted_logs(logs: &mut Vec<ListedLog>, named: &[PathBuf]) {
    let folders: Set<PathBuf> =
        logs.iter().filter_map(|log| trial::agent_folder(log.path())).map(Path::to_owned).collect();
    if folders.is_empty() {
        return;
    }
    let outputs: Set<PathBuf> =
        folders.iter().flat_map(|folder| trial::folders_of_output(folder)).collect();
    logs.retain(|log| {
        let path = log.path();
        let is_output = path.ancestors().any(|folder| outputs.contains(folder));
        let is_converted = path.ancestors().any(|folder| folders.contains(folder));
        let is_wanted = !is_output && (!is_converted || trial::is_trajectory(path));
        is_wanted || named.iter().any(|dir| dir == path)
    });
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
