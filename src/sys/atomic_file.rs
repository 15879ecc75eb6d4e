//! Writes files so that they appear whole or not at all, and only their owner can read them.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// How the name of a file that is still being written starts.
pub const TEMPORARY_PREFIX: &str = ".ctxrot-draft-";

/// What publishing does if there is already a file at the path.
#[derive(Clone, Copy, PartialEq)]
pub enum IfExists {
    Replace,
    Fail,
}

/// A file that vanishes unless it is published. On Linux it has no name until then, so that even
/// a kill leaves nothing behind.
pub struct AtomicFile {
    pub file: File,
    /// Where the file will be published.
    path: PathBuf,
    /// `None` for a file that has no name.
    temporary_path: Option<TempPath>,
}

impl AtomicFile {
    /// Starts an empty file, in the folder in which it will be published as `path`.
    pub fn new(path: &Path) -> io::Result<Self> {
        let folder = folder_of(path);
        if let Ok(file) = unnamed::create(folder) {
            return Ok(Self { file, path: path.to_owned(), temporary_path: None });
        }
        // A missing folder is then reported as such, without the temporary name.
        folder.metadata()?;
        let (file, temporary_path) = temporary_names().tempfile_in(folder)?.into_parts();
        Ok(Self { file, path: path.to_owned(), temporary_path: Some(temporary_path) })
    }

    /// Gives the file its name. Call `file.sync_all` first if it must outlast a power cut.
    pub fn publish(self, if_exists: IfExists) -> io::Result<()> {
        let temporary_path = match self.temporary_path {
            Some(temporary_path) => temporary_path,
            None if if_exists == IfExists::Fail => return unnamed::link(&self.file, &self.path),
            // A link never replaces a file. That takes a rename, and so a name to start from.
            None => link_to_temporary_name(&self.file, folder_of(&self.path))?,
        };
        match if_exists {
            IfExists::Replace => replace(temporary_path, &self.path),
            IfExists::Fail => Ok(temporary_path.persist_noclobber(&self.path)?),
        }
    }
}

/// On Windows, `TempPath::persist` cannot replace a file that another process is reading, and
/// `fs::rename` can.
fn replace(temporary_path: TempPath, path: &Path) -> io::Result<()> {
    let draft = temporary_path.keep()?;
    let renamed = std::fs::rename(&draft, path);
    if renamed.is_err() {
        // The failure to rename is the one to report.
        let _ = std::fs::remove_file(&draft);
    }
    renamed
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn temporary_names() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    builder
}

fn link_to_temporary_name(file: &File, folder: &Path) -> io::Result<TempPath> {
    let linked = temporary_names().make_in(folder, |name| unnamed::link(file, name))?;
    Ok(linked.into_temp_path())
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// Creates a folder and any missing ones above it, which on Unix only their owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Files that have no name until they are linked: Linux's `O_TMPFILE`.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// Holds a link to each file that the process has open.
    const OPEN_FILES: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        // Without that folder, the file could never be given a name.
        Path::new(OPEN_FILES).metadata()?;
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let descriptor = rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR)?;
        Ok(File::from(descriptor))
    }

    /// Names `file` as `path`. Fails if `path` exists.
    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open_file = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        rustix::fs::linkat(CWD, open_file, CWD, path, AtFlags::SYMLINK_FOLLOW)?;
        Ok(())
    }
}

/// Other systems have no files without a name.
#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
