//! What has been said already. Each subject is an empty file, which only one of several runs can
//! create. A run that cannot create it says nothing, since it could not say it only once.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::state_folder::{self, SAID};
use crate::model::id::Digest;
use crate::sys::atomic_file::{AtomicFile, IfExists, create_private_folder};

const KEPT_FOR: Duration = Duration::from_secs(60 * 24 * 3600);

pub struct Said {
    folder: PathBuf,
    /// How the names of the files start.
    prefix: String,
}

impl Said {
    pub fn in_session(cache_dir: &Path, transcript: &Path) -> Self {
        let session = Digest::of(transcript.as_os_str().as_encoded_bytes());
        Self { folder: state_folder::folder(cache_dir), prefix: format!("{:016x}-", session.0) }
    }

    pub fn in_any_session(cache_dir: &Path) -> Self {
        Self { folder: state_folder::folder(cache_dir), prefix: "all-".to_owned() }
    }

    pub fn has(&self, subject: Digest) -> bool {
        self.path_of(subject).exists()
    }

    pub fn count(&self) -> u64 {
        let files = state_folder::current_files(&self.folder, SAID, KEPT_FOR);
        let names = files.iter().filter_map(|path| path.file_name()?.to_str());
        names.filter(|name| name.starts_with(&self.prefix)).count() as u64
    }

    /// Notes `subject` as said, and returns whether this run is the one to say it.
    pub fn claim(&self, subject: Digest) -> bool {
        if self.has(subject) {
            return false;
        }
        state_folder::current_files(&self.folder, SAID, KEPT_FOR);
        let created = create_private_folder(&self.folder)
            .and_then(|()| AtomicFile::new(&self.path_of(subject))?.publish(IfExists::Fail));
        created.is_ok()
    }

    fn path_of(&self, subject: Digest) -> PathBuf {
        self.folder.join(format!("{}{:016x}.{SAID}", self.prefix, subject.0))
    }
}
