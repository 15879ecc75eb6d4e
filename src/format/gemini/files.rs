//! Where Gemini CLI keeps its sessions.
//!
//! ```text
//! ~/.gemini/tmp/PROJECT/
//!     .project_root       (holds the project's path)
//!     chats/
//! ```

use std::fs;
use std::path::{self, Path, PathBuf};

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

const CHATS_FOLDER: &str = "chats";

/// How many of a path's last names are searched for [`CHATS_FOLDER`].
const CHATS_FOLDER_DEPTH: usize = 3;

pub struct GeminiLayout;

impl FileLayout for GeminiLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let Some(home) = env.path("GEMINI_CLI_HOME").or_else(|| env.home.clone()) else {
            return Vec::new();
        };
        let Ok(projects) = fs::read_dir(home.join(".gemini/tmp")) else { return Vec::new() };
        projects.filter_map(Result::ok).map(|project| project.path().join(CHATS_FOLDER)).collect()
    }

    fn project_beside(&self, path: &Path) -> Option<String> {
        let path = path::absolute(path).ok()?;
        let mut nearest = path.ancestors().take(CHATS_FOLDER_DEPTH);
        let chats = nearest.find(|folder| folder.ends_with(CHATS_FOLDER))?;
        let text = fs::read_to_string(chats.with_file_name(".project_root")).ok()?;
        let project = text.trim();
        if project.is_empty() { None } else { Some(project.to_owned()) }
    }
}
