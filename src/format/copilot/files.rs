//! Where Copilot CLI keeps its sessions: `session-state/ID/events.jsonl`.

use std::path::{Path, PathBuf};

use crate::format::layout::FileLayout;
use crate::input::store::location::{may_have_name, uncompressed_name};
use crate::sys::env::Env;

pub const SESSIONS_FOLDER: &str = "session-state";
const LOG_NAME: &str = "events.jsonl";

pub struct CopilotLayout;

impl FileLayout for CopilotLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let root = env.path("COPILOT_HOME").or_else(|| env.in_home(".copilot"));
        Vec::from_iter(root.map(|root| root.join(SESSIONS_FOLDER)))
    }

    /// A session's folder also holds the files that the agent made.
    fn is_internal_file(&self, path: &Path) -> bool {
        if !may_have_name(path, SESSIONS_FOLDER) {
            return false;
        }
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_in_session = path.ancestors().skip(2).any(|above| above.ends_with(SESSIONS_FOLDER));
        is_in_session && uncompressed_name(name) != LOG_NAME
    }
}
