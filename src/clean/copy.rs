//! Runs a cleaner over a transcript, and publishes the copy only if it passes its checks.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::format::cleaner::{CleanEdits, CleanRemovals, Cleaner, TranscriptRewriter};
use crate::input::raw_lines::for_each_line;
use crate::input::store::stamp::Stamp;
use crate::sys::atomic_file::{AtomicFile, IfExists};

/// The transcript that is to be cleaned.
pub struct OriginalTranscript<'a> {
    pub path: &'a Path,
    /// How the file looked when the edits were worked out.
    pub stamp: Stamp,
    pub cleaner: &'static dyn Cleaner,
}

impl OriginalTranscript<'_> {
    /// What `edits` would remove. Nothing is written.
    pub fn dry_run(&self, edits: &CleanEdits) -> anyhow::Result<CleanRemovals> {
        let mut rewriter = self.cleaner.rewriter(self.open()?, edits)?;
        for_each_line(self.open()?, |line| Ok(rewriter.rewrite_line(line, &mut io::sink())?))?;
        Ok(rewriter.finish())
    }

    /// Writes the copy to `target`, which must not exist. After an error there is no copy.
    pub fn write_copy(&self, edits: &CleanEdits, target: &Path) -> anyhow::Result<CleanRemovals> {
        let mut rewriter = self.cleaner.rewriter(self.open()?, edits)?;
        let copy = self.write_unpublished(&mut *rewriter, target)?;

        let fault = rewriter.verify(copy.file.try_clone()?)?;
        let shown = self.path.display();
        ensure!(
            self.is_unchanged(),
            "{shown}: changed while it was being copied, so no copy was made. Try again when the session is idle"
        );
        if let Some(fault) = fault {
            bail!("{shown}: the copy failed its check ({fault}), and was discarded");
        }

        copy.publish(IfExists::Fail).with_context(|| cannot_write(target))?;
        Ok(rewriter.finish())
    }

    /// The copy, on disk and ready to be read from its start.
    fn write_unpublished(
        &self,
        rewriter: &mut dyn TranscriptRewriter,
        target: &Path,
    ) -> anyhow::Result<AtomicFile> {
        let context = || cannot_write(target);
        let mut out = BufWriter::new(AtomicFile::new(target).with_context(context)?);
        for_each_line(self.open()?, |line| {
            rewriter.rewrite_line(line, &mut out).with_context(context)
        })?;
        out.flush().with_context(context)?;

        let (mut copy, _empty_buffer) = out.into_parts();
        copy.file.sync_all().with_context(context)?;
        copy.file.rewind().with_context(context)?;
        Ok(copy)
    }

    fn open(&self) -> anyhow::Result<File> {
        File::open(self.path).with_context(|| self.path.display().to_string())
    }

    fn is_unchanged(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| Stamp::of(&metadata) == self.stamp)
    }
}

fn cannot_write(target: &Path) -> String {
    format!("{}: cannot be written, so no copy was made", target.display())
}
