//! `--db`, by which users of the Python ctxrot name their sessions.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::settings::UserSettings;
use crate::format::log::folder_of_database;

/// Puts the places that a database's name stands for among the folders to search. That package's
/// `-d` is its `--db`, so a `--dir` that ends in `.db` and is no folder counts too.
pub fn add_places_of_databases(settings: &mut UserSettings) -> anyhow::Result<()> {
    let is_database =
        |path: &mut PathBuf| path.extension().is_some_and(|end| end == "db") && !path.is_dir();
    let mut databases: Vec<PathBuf> = settings.dir.extract_if(.., is_database).collect();
    databases.extend(settings.db.clone());
    for database in databases {
        settings.dir.extend(places_of(&database)?);
    }
    Ok(())
}

fn places_of(database: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let folder = folder_of_database(database);
    let mut places = vec![folder.clone(), database.to_owned()];
    places.retain(|place| place.exists());
    ensure!(
        !places.is_empty(),
        "{}: no such database, and nothing has been recorded in {}. Check --db",
        database.display(),
        folder.display()
    );
    Ok(places)
}
