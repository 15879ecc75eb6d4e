//! Reads a transcript as lines that are neither parsed nor repaired, for copying it.

use std::fs::File;

use anyhow::bail;

use super::blocks::{Block, ReadBlocks};
use super::text::plain_lines;

const BLOCK_BYTES: usize = 1 << 20;

/// Gives `visit` each line, with its line break if it has one. Stops at the first error.
pub fn for_each_line(
    file: File,
    mut visit: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let stream = plain_lines(Box::new(file))?;
    for block in ReadBlocks::new(stream, BLOCK_BYTES) {
        let block = block?;
        if matches!(block, Block::Oversize { .. }) {
            bail!("a line is over the limit of 256 MiB, so it cannot be copied");
        }
        let bytes = block.bytes();
        let mut start = 0;
        for line_break in memchr::memchr_iter(b'\n', bytes) {
            visit(&bytes[start..=line_break])?;
            start = line_break + 1;
        }
        if start < bytes.len() {
            visit(&bytes[start..])?;
        }
    }
    Ok(())
}
