//! The folders of the frozen releases.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Home, sample};

pub struct Release {
    pub version: String,
    folder: PathBuf,
}

pub fn releases() -> Vec<Release> {
    let mut releases = Vec::new();
    for folder in entries(Path::new(&sample("releases"))) {
        let version = name_of(&folder).to_owned();
        if version.starts_with(|letter: char| letter.is_ascii_digit()) {
            releases.push(Release { version, folder });
        }
    }
    assert!(!releases.is_empty());
    releases
}

/// Whether this build has a command, which a feature may leave out.
pub fn is_built(command: &str) -> bool {
    command != "deep-analyze" || cfg!(feature = "deep-analyze")
}

impl Release {
    pub fn text(&self, relative: &str) -> String {
        std::fs::read_to_string(self.folder.join(relative)).unwrap()
    }

    /// Each schema that this build should have, with its subject.
    pub fn schemas(&self) -> Vec<(String, Value)> {
        let mut schemas = Vec::new();
        for path in entries(&self.folder.join("schemas")) {
            let subject = name_of(&path).trim_end_matches(".json");
            if is_built(subject) {
                let text = std::fs::read_to_string(&path).unwrap();
                schemas.push((subject.to_owned(), serde_json::from_str(&text).unwrap()));
            }
        }
        assert!(!schemas.is_empty());
        schemas
    }

    /// A new home folder that holds a copy of each stored file.
    pub fn home(&self) -> Home {
        let home = Home::new();
        for path in entries(&self.folder.join("files")) {
            home.write(name_of(&path), std::fs::read(&path).unwrap());
        }
        home
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}
