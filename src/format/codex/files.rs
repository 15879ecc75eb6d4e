//! Where Codex keeps its sessions.

use std::path::PathBuf;

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

pub struct CodexLayout;

impl FileLayout for CodexLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let Some(root) = env.path("CODEX_HOME").or_else(|| env.in_home(".codex")) else {
            return Vec::new();
        };
        vec![root.join("sessions"), root.join("archived_sessions")]
    }
}
