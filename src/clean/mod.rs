//! Makes a slimmer, resumable copy of a Claude Code session. The original is only ever read.
//!
//! Unlike the readers, this works on the records' own bytes, so that what it does not change stays
//! exactly as it was.

mod census;
pub mod ledger;
pub mod plan;
mod record;
mod rewrite;

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};

use self::census::Census;
use self::rewrite::Rewriter;
pub use self::rewrite::{Edits, Kind, Removed};
use crate::input::blocks::{Block, ReadBlocks};
use crate::input::source;
use crate::read::Stamp;
use crate::sys::atomic_file::{AtomicFile, IfExists};

/// Counts what `edits` would remove from `source` and, given a `target`, writes the copy there.
/// `stamp` is how the source looked when the edits were worked out.
pub fn copy(
    source: &Path,
    stamp: Stamp,
    edits: &Edits,
    target: Option<&Path>,
) -> anyhow::Result<Removed> {
    let open = || File::open(source).with_context(|| source.display().to_string());
    let original = Census::of(open()?)?;
    let mut rewriter = Rewriter::new(edits, &original);
    let Some(target) = target else {
        for_each_line(open()?, |line| Ok(rewriter.line(line, &mut io::sink())?))?;
        return Ok(rewriter.removed);
    };
    let cannot_write = || format!("{}: cannot be written, so no copy was made", target.display());
    let mut out = BufWriter::new(AtomicFile::new(target).with_context(cannot_write)?);
    for_each_line(open()?, |line| rewriter.line(line, &mut out).with_context(cannot_write))?;
    out.flush().with_context(cannot_write)?;
    let mut draft = out.into_parts().0;
    draft.file.sync_all().and_then(|()| draft.file.rewind()).with_context(cannot_write)?;
    let written = Census::of(draft.file.try_clone()?)?;
    let is_unchanged = source.metadata().is_ok_and(|metadata| Stamp::of(&metadata) == stamp);
    ensure!(
        is_unchanged,
        "{}: changed while it was being copied, so no copy was made. Try again when the session is idle",
        source.display()
    );
    if let Some(fault) = original.fault_in(&written) {
        bail!("{}: the copy failed its check ({fault}), and was discarded", source.display());
    }
    draft.publish(IfExists::Fail).with_context(cannot_write)?;
    Ok(rewriter.removed)
}

/// Each line with its line break, if it has one.
fn for_each_line(
    file: File,
    mut visit: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for block in ReadBlocks::new(source::plain_lines(Box::new(file))?, 1 << 20) {
        let block = block?;
        ensure!(
            !matches!(block, Block::Oversize { .. }),
            "a line is over the limit of 256 MiB, so it cannot be copied"
        );
        let (mut rest, mut ends) =
            (0, memchr::memchr_iter(b'\n', block.bytes()).map(|end| end + 1));
        while rest < block.bytes().len() {
            let end = ends.next().unwrap_or(block.bytes().len());
            visit(&block.bytes()[std::mem::replace(&mut rest, end)..end])?;
        }
    }
    Ok(())
}
