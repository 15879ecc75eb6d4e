//! The trait by which a format says where its agent's files lie.

use std::path::{Path, PathBuf};

use crate::model::collections::Name;
use crate::sys::env::Env;

/// Where an agent keeps its logs, and what a file's name and place say about it.
///
/// The catalog asks every format's layout while it searches for sessions, so a path may be of any
/// format. The reader asks the layout of the session that it is reading. No method is required:
/// each default says that there is nothing to find. No method fails: a folder or file that cannot
/// be read counts as absent.
pub trait FileLayout: Sync {
    /// The folders in which the agent keeps its sessions. They need not exist.
    fn folders(&self, _env: &Env) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the place of the log at `path` shows that its session began in `project`.
    fn is_filed_under(&self, _path: &Path, _project: &str) -> bool {
        false
    }

    /// The folder in which a session began, where a file near the log says and the log does not.
    fn project_beside(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Whether a file found in a search is a subagent's log, and so part of another file's session.
    fn is_subagent_file(&self, _path: &Path) -> bool {
        false
    }

    /// Whether a file found in a search is one that the agent keeps for itself, and no transcript.
    /// This is asked only of files that are not subagent files.
    fn is_internal_file(&self, _path: &Path) -> bool {
        false
    }

    /// The subagent files whose place shows that they belong to the session at `path`.
    fn subagent_files(&self, _path: &Path) -> Vec<SubagentFile> {
        Vec::new()
    }

    /// The subagent files that lie among the sessions in `folder`. Only the session id inside each
    /// tells whose it is.
    fn shared_subagent_files(&self, _folder: &Path) -> Vec<SubagentFile> {
        Vec::new()
    }

    /// What the subagent whose log is at `path` was asked to do, where a file beside the log says.
    fn subagent_label(&self, _path: &Path) -> Option<String> {
        None
    }
}

/// A file that holds the log of one subagent.
#[derive(Clone)]
pub struct SubagentFile {
    pub path: PathBuf,
    /// The subagent's id.
    pub agent: Name,
}

/// The layout of a format whose files lie wherever the user puts them.
pub struct NoLayout;

impl FileLayout for NoLayout {}
