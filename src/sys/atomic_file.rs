//! Writes files so that they appear whole or not at all, and only their owner can read them.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How the name of a file that is still being written starts.
pub const DRAFT_PREFIX: &str = ".ctxrot-draft-";

/// A file that vanishes unless it is published. On Linux it has no name until then, so that even
/// a kill leaves nothing behind.
pub struct AtomicFile {
    pub file: File,
    path: PathBuf,
    name: Option<tempfile::TempPath>,
}

impl AtomicFile {
    pub fn new(path: &Path) -> io::Result<Self> {
        let (file, name) = match unnamed::create(folder_of(path)) {
            Ok(file) => (file, None),
            Err(_) => {
                // A missing folder is then reported as such, without the draft's name.
                folder_of(path).metadata()?;
                let (file, name) = names().tempfile_in(folder_of(path))?.into_parts();
                (file, Some(name))
            }
        };
        Ok(Self { file, path: path.to_owned(), name })
    }

    /// Gives the file its name. Call `file.sync_all` first if it must outlast a power cut.
    pub fn publish(self, may_replace: bool) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None if !may_replace => return unnamed::link(&self.file, &self.path),
            None => names()
                .make_in(folder_of(&self.path), |name| unnamed::link(&self.file, name))?
                .into_temp_path(),
        };
        let persisted =
            if may_replace { name.persist(&self.path) } else { name.persist_noclobber(&self.path) };
        persisted.map_err(|error| error.error)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn names() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX);
    builder
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    const OWN_FILES: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        Path::new(OWN_FILES).metadata()?;
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR)?.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let own = format!("{OWN_FILES}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
