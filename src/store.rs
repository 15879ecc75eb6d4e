//! Writes files so that they appear whole or not at all, and only their owner can read them.

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// How the name of a file that is still being written starts.
pub const DRAFT_PREFIX: &str = ".ctxrot-draft-";

/// A file beside `path` that is deleted unless it is persisted.
pub fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder.unwrap_or(Path::new(".")))
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Gives a finished draft its name, once its bytes are on disk.
pub fn publish(draft: NamedTempFile, path: &Path, may_replace: bool) -> io::Result<()> {
    draft.as_file().sync_all()?;
    let persisted = if may_replace { draft.persist(path) } else { draft.persist_noclobber(path) };
    persisted.map(drop).map_err(|error| error.error)
}
