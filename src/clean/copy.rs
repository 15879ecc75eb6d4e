//! Runs a cleaner over a transcript, and publishes the copy only if it passes its checks.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::format::cleaner::{CleanEdits, CleanRemovals, Cleaner, Rewritten, TranscriptRewriter};
use crate::input::raw_lines::for_each_line_in_parallel;
use crate::input::stamp::Stamp;
use crate::json::Parser;
use crate::sys::atomic_file::{AtomicFile, IfExists};

/// The transcript that is to be cleaned.
pub struct OriginalTranscript<'a> {
    pub path: &'a Path,
    /// How the file looked when the edits were worked out.
    pub stamp: Stamp,
    pub cleaner: &'static dyn Cleaner,
    /// 0 is one for each core.
    pub threads: usize,
}

impl OriginalTranscript<'_> {
    /// What `edits` would remove. Nothing is written.
    pub fn dry_run(&self, edits: &CleanEdits) -> anyhow::Result<CleanRemovals> {
        let rewriter = self.cleaner.rewriter(self.open()?, edits, self.threads)?;
        self.rewrite(&*rewriter, &mut |_| Ok(()))
    }

    /// Writes the copy to `target`, which must not exist. After an error there is no copy.
    pub fn write_copy(&self, edits: &CleanEdits, target: &Path) -> anyhow::Result<CleanRemovals> {
        let rewriter = self.cleaner.rewriter(self.open()?, edits, self.threads)?;
        let context = || cannot_write(target);
        let mut copy = AtomicFile::new(target).with_context(context)?;
        let mut write = |lines: &[u8]| copy.write_all(lines).with_context(context);
        let removals = self.rewrite(&*rewriter, &mut write)?;
        copy.file.sync_all().with_context(context)?;
        copy.file.rewind().with_context(context)?;

        let fault = rewriter.verify(self.open()?, copy.file.try_clone()?)?;
        let shown = self.path.display();
        ensure!(
            self.is_unchanged(),
            "{shown}: changed while it was being copied, so no copy was made. Try again when the session is idle"
        );
        if let Some(fault) = fault {
            bail!("{shown}: the copy failed its check ({fault}), and was discarded");
        }

        copy.publish(IfExists::Fail).with_context(context)?;
        Ok(removals)
    }

    /// Hands `write` the lines of the copy, in order.
    fn rewrite(
        &self,
        rewriter: &dyn TranscriptRewriter,
        write: &mut (dyn FnMut(&[u8]) -> anyhow::Result<()> + Send),
    ) -> anyhow::Result<CleanRemovals> {
        let mut removals = CleanRemovals::default();
        let rewrite_line = |parser: &mut Parser, line: &[u8], out: &mut Rewritten| {
            rewriter.rewrite_line(parser, line, out);
        };
        for_each_line_in_parallel(self.open()?, self.threads, &rewrite_line, &mut |rewritten| {
            removals.merge(rewritten.removals);
            write(&rewritten.lines)
        })?;
        Ok(removals)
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
