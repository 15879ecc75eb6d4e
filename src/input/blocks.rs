//! Cuts a stream into blocks of whole lines.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use memmap2::Mmap;

use super::MAX_LINE;

/// Whole lines. Only the last block of a stream may end without a line break.
pub enum Block {
    Owned(Vec<u8>),
    Mapped(Arc<Mmap>, Range<usize>),
    /// One line over [`MAX_LINE`], of which only the length was kept.
    Oversize {
        bytes: u64,
        ended: bool,
    },
}

impl Block {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Mapped(map, range) => &map[range.clone()],
            Self::Oversize { .. } => &[],
        }
    }

    /// How far the block advances the stream.
    pub fn length(&self) -> u64 {
        match self {
            Self::Oversize { bytes, .. } => *bytes,
            _ => self.bytes().len() as u64,
        }
    }

    pub fn ends_line(&self) -> bool {
        match self {
            Self::Oversize { ended, .. } => *ended,
            _ => self.bytes().ends_with(b"\n"),
        }
    }
}

pub type Blocks = Box<dyn Iterator<Item = io::Result<Block>> + Send>;

pub struct ReadBlocks<R> {
    reader: R,
    block_size: usize,
    max_line: usize,
    /// Read, and not yet handed out.
    carry: Vec<u8>,
    /// Reported once the whole lines before it have been handed out.
    failure: Option<io::Error>,
    ended: bool,
}

impl<R: Read> ReadBlocks<R> {
    pub fn new(reader: R, block_size: usize) -> Self {
        let (carry, block_size) = (Vec::new(), block_size.max(1));
        Self { reader, block_size, max_line: MAX_LINE, carry, failure: None, ended: false }
    }

    fn fill(&mut self) {
        let wanted = self.block_size;
        if self.carry.capacity() - self.carry.len() < wanted {
            // Doubling would take twice the limit to refuse a line.
            let room = (self.max_line + wanted).saturating_sub(self.carry.len());
            self.carry.reserve_exact(self.carry.len().min(room).max(wanted));
        }
        match (&mut self.reader).take(wanted as u64).read_to_end(&mut self.carry) {
            Ok(read) => self.ended = read < wanted,
            Err(error) => (self.failure, self.ended) = (Some(error), true),
        }
    }

    fn skip_line(&mut self) -> Block {
        let mut bytes = 0;
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.carry) {
                self.carry = self.carry.split_off(end + 1);
                return Block::Oversize { bytes: bytes + end as u64 + 1, ended: true };
            }
            bytes += std::mem::take(&mut self.carry).len() as u64;
            if self.ended {
                return Block::Oversize { bytes, ended: false };
            }
            self.fill();
        }
    }
}

impl<R: Read> Iterator for ReadBlocks<R> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut searched = 0;
        loop {
            let fresh = &self.carry[searched..];
            if searched + memchr::memchr(b'\n', fresh).unwrap_or(fresh.len()) > self.max_line {
                return Some(Ok(self.skip_line()));
            }
            if let Some(end) = memchr::memrchr(b'\n', fresh) {
                let rest = self.carry.split_off(searched + end + 1);
                return Some(Ok(Block::Owned(std::mem::replace(&mut self.carry, rest))));
            }
            if self.ended {
                let last = std::mem::take(&mut self.carry);
                let last = (!last.is_empty()).then_some(Ok(Block::Owned(last)));
                return last.or_else(|| self.failure.take().map(Err));
            }
            searched = self.carry.len();
            self.fill();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_over_the_limit_is_dropped_and_its_neighbours_are_kept() {
        let text = format!("first\n{}\nlast", "x".repeat(50));
        let blocks = ReadBlocks { max_line: 20, ..ReadBlocks::new(text.as_bytes(), 8) };
        let blocks: Vec<_> = blocks.map(Result::unwrap).collect();
        let contents: Vec<_> = blocks.iter().map(|b| (b.bytes(), b.length())).collect();
        assert_eq!(contents, [(&b"first\n"[..], 6), (b"", 51), (b"last", 4)]);
    }
}
