//! Where recorders write ctxrot logs.

use std::path::{Path, PathBuf};

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

/// Where recorders write by default, under the current folder.
const FOLDER: &str = ".ctxrot";

pub struct LogLayout;

impl FileLayout for LogLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        vec![env.cwd.join(FOLDER)]
    }

    fn is_filed_under(&self, path: &Path, project: &str) -> bool {
        let folder = Path::new(project).join(FOLDER);
        path.parent() == Some(&folder)
    }
}
