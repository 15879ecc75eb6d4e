//! Where pi keeps its sessions.

use std::path::PathBuf;

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

pub struct PiLayout;

impl FileLayout for PiLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        match env.in_home(".pi/agent/sessions") {
            Some(folder) => vec![folder],
            None => Vec::new(),
        }
    }
}
