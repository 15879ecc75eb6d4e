//! Where recorders write ctxrot logs.

use std::path::{Path, PathBuf};

use crate::format::layout::FileLayout;
use crate::sys::env::Env;

/// Where recorders write by default, under the current folder.
const FOLDER: &str = ".ctxrot";

/// The Python ctxrot's database, unless its user names another.
const DEFAULT_DATABASE: &str = "ctxrot.db";

/// Where the DSPy recorder writes when it is given `database` as its `db_path`.
pub fn folder_of_database(database: &Path) -> PathBuf {
    let name = database.file_name().unwrap_or_default();
    if name == DEFAULT_DATABASE {
        return database.with_file_name(FOLDER);
    }
    database.with_file_name(format!("{FOLDER}-{}", name.display()))
}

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
