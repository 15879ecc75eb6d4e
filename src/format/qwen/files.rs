//! Where Qwen Code keeps its sessions.
//!
//! ```text
//! ~/.qwen/projects/PROJECT/
//!     chats/SESSION.jsonl
//!     subagents/SESSION/agent-ID.jsonl
//! ```

use std::path::{Path, PathBuf};

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

pub const PROJECTS_FOLDER: &str = "projects";

pub struct QwenLayout;

impl FileLayout for QwenLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let moved = |variable| env.path(variable).map(|folder| env.expand_home(folder));
        let home = moved("QWEN_HOME").or_else(|| env.in_home(".qwen"));
        let roots = home.into_iter().chain(moved("QWEN_RUNTIME_DIR"));
        roots.map(|root| root.join(PROJECTS_FOLDER)).collect()
    }

    /// A subagent's file is left out, since its session's log has each of its calls.
    fn is_internal_file(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let above = path.ancestors().nth(2);
        name.starts_with(b"agent-") && above.is_some_and(|folder| folder.ends_with("subagents"))
    }
}
