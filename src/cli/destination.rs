//! `-o FILE`: a file that appears whole or not at all, and replaces nothing unasked.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};

use crate::input::error::ReadFailure;
use crate::input::store::location::Location;
use crate::read::head::{Reach, head};
use crate::sys::atomic_file::{AtomicFile, IfExists};

const BUFFER_BYTES: usize = 128 << 10;

pub enum Destination {
    Stdout(BufWriter<io::Stdout>),
    File { out: BufWriter<AtomicFile>, path: PathBuf, if_exists: IfExists },
}

impl Destination {
    /// Standard output for `None` or `-`. Even with `force`, none of `inputs` and no agent's
    /// transcript is replaced.
    pub fn open<'a>(
        path: Option<&Path>,
        force: bool,
        inputs: impl Iterator<Item = &'a Path>,
    ) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Stdout(BufWriter::with_capacity(BUFFER_BYTES, io::stdout())));
        };
        if path.symlink_metadata().is_ok() {
            ensure_replaceable(path, inputs)?;
            ensure!(
                force,
                "{}: already exists. Name another file, or pass --force",
                path.display()
            );
        }
        let file = AtomicFile::new(path).with_context(|| cannot_write(path))?;
        let if_exists = if force { IfExists::Replace } else { IfExists::Fail };
        Ok(Self::File {
            out: BufWriter::with_capacity(BUFFER_BYTES, file),
            path: path.to_owned(),
            if_exists,
        })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
        match self {
            Self::Stdout(out) => Ok(out.write_all(bytes.as_ref())?),
            Self::File { out, path, .. } => {
                out.write_all(bytes.as_ref()).with_context(|| cannot_write(path))
            }
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::Stdout(mut out) => Ok(out.flush()?),
            Self::File { out, path, if_exists } => {
                publish(out, if_exists).with_context(|| cannot_write(&path))
            }
        }
    }
}

fn ensure_replaceable<'a>(
    path: &Path,
    mut inputs: impl Iterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let shown = path.display();
    ensure!(path.is_file(), "{shown}: not a regular file. Name another");
    let is_input = inputs.any(|input| input.canonicalize().ok() == path.canonicalize().ok());
    let is_log = match head(&Location::of_file(path), Reach::Start) {
        Ok(head) => !head.format.is_export,
        Err(failure) => matches!(failure, ReadFailure::Unsupported(_)),
    };
    ensure!(
        !is_input && !is_log,
        "{shown}: this is a transcript, and is never replaced. Name another file"
    );
    Ok(())
}

fn publish(out: BufWriter<AtomicFile>, if_exists: IfExists) -> io::Result<()> {
    let atomic = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    atomic.file.sync_all()?;
    atomic.publish(if_exists)
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}
