//! Reads a transcript as lines that are neither parsed nor repaired, for copying it.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use anyhow::ensure;

use super::blocks::{Block, ReadBlocks};
use super::ordered;
use super::strategy::Strategy;
use super::text::plain_lines;
use crate::json::Parser;

/// Gives `visit` each line, with its line break if it has one. Stops at the first error.
pub fn for_each_line(
    file: File,
    mut visit: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for block in blocks_of(file)? {
        for line in lines_of(&whole_block(block)?) {
            visit(line)?;
        }
    }
    Ok(())
}

/// Gives `visit` each line on one of `threads` threads, with a `T` that a run of lines shares.
/// `collect` gets each `T` in the order of the file. Stops at the first error.
pub fn for_each_line_in_parallel<T: Default + Send>(
    file: File,
    threads: usize,
    visit: &(dyn Fn(&mut Parser, &[u8], &mut T) + Sync),
    collect: &mut (dyn FnMut(T) -> anyhow::Result<()> + Send),
) -> anyhow::Result<()> {
    let visit_block = |parser: &mut Parser, block: io::Result<Block>| {
        let mut gathered = T::default();
        for line in lines_of(&whole_block(block)?) {
            visit(parser, line, &mut gathered);
        }
        Ok(gathered)
    };
    let mut outcome = Ok(());
    ordered::map_fold(blocks_of(file)?, threads, visit_block, |gathered: anyhow::Result<T>| {
        outcome = gathered.and_then(&mut *collect);
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    outcome
}

fn blocks_of(file: File) -> anyhow::Result<impl Iterator<Item = io::Result<Block>> + Send> {
    Ok(ReadBlocks::new(plain_lines(Box::new(file))?, Strategy::default().block_size))
}

fn whole_block(block: io::Result<Block>) -> anyhow::Result<Block> {
    let block = block?;
    let is_oversize = matches!(block, Block::Oversize { .. });
    ensure!(!is_oversize, "a line is over the limit of 256 MiB, so it cannot be copied");
    Ok(block)
}

fn lines_of(block: &Block) -> impl Iterator<Item = &[u8]> {
    let mut rest = block.bytes();
    std::iter::from_fn(move || {
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |line_break| line_break + 1);
        rest.split_off(..length).filter(|line| !line.is_empty())
    })
}
