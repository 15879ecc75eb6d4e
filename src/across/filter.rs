//! Chooses sessions by their agent and their project.

use std::path::Path;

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
        if self.agent.as_ref().is_some_and(|agent| !format.starts_with(agent)) {
            return false;
        }
        match &self.project {
            Some(wanted) => project.is_some_and(|project| wanted.admits(project)),
            None => true,
        }
    }
}

#[derive(Clone)]
pub enum ProjectFilter {
    /// This project and no other, as the logs spell it.
    Exactly(String),
    /// A resolved folder, and everything under it.
    Under(String),
    /// Any project whose path has this text, which is in lower case.
    Containing(String),
}

impl ProjectFilter {
    /// A path, absolute or from `cwd`, names a folder. Any other text is searched for.
    pub fn parse(text: &str, cwd: &Path) -> Self {
        if paths::is_absolute(text) || text.starts_with('.') {
            return Self::Under(paths::resolve(&cwd.to_string_lossy(), text).into_owned());
        }
        Self::Containing(text.to_lowercase())
    }

    pub fn admits(&self, project: &str) -> bool {
        match self {
            Self::Exactly(wanted) => project == wanted,
            Self::Under(folder) => paths::below(folder, &paths::resolve(project, ".")).is_some(),
            Self::Containing(text) => project.to_lowercase().contains(text),
        }
    }
}
