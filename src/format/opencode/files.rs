//! Where OpenCode keeps its sessions.

use std::fs;
use std::path::{Path, PathBuf};

use crate::format::common::label;
use crate::format::layout::FileLayout;
use crate::input::store::database;
use crate::input::store::location::{file_holding, id_in_name, uncompressed_name};
use crate::input::store::opencode::folders::storage_of;
use crate::sys::env::Env;

pub struct OpenCodeLayout;

/// OpenCode uses the same folders on every system.
pub fn data_folder(env: &Env) -> Option<PathBuf> {
    Some(env.path("XDG_DATA_HOME").or_else(|| env.in_home(".local/share"))?.join("opencode"))
}

impl FileLayout for OpenCodeLayout {
    /// The data folder also holds whole repositories, so only its databases are named. Each release
    /// channel has one.
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let Some(data) = data_folder(env) else { return Vec::new() };
        let mut places = Vec::from_iter(env.path("OPENCODE_DB").map(|chosen| data.join(chosen)));
        for entry in fs::read_dir(&data).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_database = name.starts_with("opencode") && name.ends_with(".db");
            if is_database && !places.contains(&entry.path()) {
                places.push(entry.path());
            } else if name == "storage" {
                places.push(entry.path().join("session"));
            }
        }
        places
    }

    /// Other folders of `storage` have files that are named after sessions too.
    fn names(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_named = name.starts_with("ses_") || name.starts_with("opencode-session");
        is_named
            && uncompressed_name(&name).ends_with(".json")
            && !path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("storage"))
    }

    fn title_beside(&self, path: &Path, id: &str) -> Option<String> {
        let title = if storage_of(path).is_some() {
            let info: serde_json::Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
            info["title"].as_str()?.to_owned()
        } else {
            database::title(file_holding(path), id)?
        };
        Some(label::shorten(&title).into())
    }

    /// OpenCode copied its folders into the database, and left them behind.
    fn repeats_a_session(&self, path: &Path) -> bool {
        let Some(storage) = storage_of(path) else { return false };
        let id = id_in_name(path).unwrap_or_default();
        database::title(&storage.with_file_name("opencode.db"), id).is_some()
    }
}
