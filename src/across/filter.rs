//! Chooses sessions by their agent and their project.

use std::path::{Path, PathBuf};

use crate::model::paths;

/// The default admits every session.
#[derive(Clone, Default)]
pub struct SessionFilter {
    /// The start of a format's name.
    pub agent: Option<String>,
    pub project: Option<ProjectFilter>,
}

impl SessionFilter {
    pub fn admits(&self, format: &str, project: Option<&str>) -> bool {
        if !self.admits_agent(format) {
            return false;
        }
        match &self.project {
            Some(wanted) => project.is_some_and(|project| wanted.admits(project)),
            None => true,
        }
    }

    pub fn admits_agent(&self, format: &str) -> bool {
        self.agent.as_ref().is_none_or(|agent| format.starts_with(agent))
    }
}

#[derive(Clone)]
pub enum ProjectFilter {
    /// This project and no other, in any spelling.
    Exactly(String),
    /// The folder with this key, and everything under it. `real` is the folder without symbolic
    /// links, if it is on this machine.
    Under { key: String, real: Option<PathBuf> },
    /// Any project whose path has this text, which is in lower case with `/` between names.
    Containing(String),
}

impl ProjectFilter {
    /// A path, absolute or from `cwd`, names a folder. Any other text is searched for.
    pub fn parse(text: &str, cwd: &Path) -> Self {
        if paths::is_absolute(text) || text.starts_with('.') {
            let real = dunce::canonicalize(cwd.join(text)).ok();
            let cwd = cwd.to_string_lossy();
            // A Windows path names a project that was worked on there, wherever ctxrot runs.
            let directory = if text.starts_with(['/', '~', '.']) { &cwd } else { text };
            let key = paths::folder_key(&paths::resolve(directory, text)).into_owned();
            return Self::Under { key, real };
        }
        Self::Containing(searchable(text))
    }

    pub fn admits(&self, project: &str) -> bool {
        match self {
            Self::Exactly(wanted) => paths::folder_key(project) == paths::folder_key(wanted),
            Self::Under { key, real } => {
                paths::below(key, &paths::folder_key(project)).is_some()
                    || real.as_ref().is_some_and(|real| is_really_under(real, project))
            }
            // With a separator at its end, `shop/` finds the project `shop` too.
            Self::Containing(text) => (searchable(project) + "/").contains(text),
        }
    }
}

fn is_really_under(folder: &Path, project: &str) -> bool {
    let project = Path::new(project);
    project.starts_with(folder)
        || dunce::canonicalize(project).is_ok_and(|real| real.starts_with(folder))
}

fn searchable(text: &str) -> String {
    text.to_lowercase().replace('\\', "/")
}
