//! `-o FILE`: a file that appears whole or not at all, and replaces nothing unasked.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::read::head::{Reach, head};
use crate::sys::atomic_file::{AtomicFile, IfExists};

pub enum Destination {
    Stdout(BufWriter<io::Stdout>),
    File { draft: BufWriter<AtomicFile>, path: PathBuf, force: bool },
}

impl Destination {
    /// Standard output for `None` or `-`. Even with `force`, none of `inputs` and no agent's
    /// transcript is replaced.
    pub fn open<'a>(
        path: Option<&Path>,
        force: bool,
        mut inputs: impl Iterator<Item = &'a Path>,
    ) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Stdout(BufWriter::new(io::stdout())));
        };
        if path.symlink_metadata().is_ok() {
            let shown = path.display();
            ensure!(path.is_file(), "{shown}: not a regular file. Name another");
            let is_input =
                inputs.any(|input| input.canonicalize().ok() == path.canonicalize().ok());
            let is_log = head(path, Reach::Start).is_ok_and(|head| !head.format.is_export);
            ensure!(
                !is_input && !is_log,
                "{shown}: this is a transcript, and is never replaced. Name another file"
            );
            ensure!(force, "{shown}: already exists. Name another file, or pass --force");
        }
        let draft = AtomicFile::new(path).with_context(|| cannot_write(path))?;
        Ok(Self::File { draft: BufWriter::new(draft), path: path.to_owned(), force })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
        match self {
            Self::Stdout(out) => Ok(out.write_all(bytes.as_ref())?),
            Self::File { draft, path, .. } => {
                draft.write_all(bytes.as_ref()).with_context(|| cannot_write(path))
            }
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::Stdout(mut out) => Ok(out.flush()?),
            Self::File { draft, path, force } => {
                let if_exists = if force { IfExists::Replace } else { IfExists::Fail };
                let draft = draft.into_inner().map_err(io::IntoInnerError::into_error);
                draft
                    .and_then(|draft| draft.file.sync_all().and_then(|()| draft.publish(if_exists)))
                    .with_context(|| cannot_write(&path))
            }
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}
