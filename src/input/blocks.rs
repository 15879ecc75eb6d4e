//! Cuts a stream into blocks of whole lines.

use std::io::{self, Read};
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use memmap2::Mmap;

/// The longest line that is read, in bytes.
pub const MAX_LINE: usize = 256 << 20;

/// Whole lines. Only the last block of a stream may end without a line break.
pub enum Block {
    Owned(Vec<u8>),
    Mapped(Arc<Mmap>, Range<usize>),
    /// One line over [`MAX_LINE`], of which only the length was kept.
    Oversize {
        bytes: u64,
        has_line_break: bool,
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
            Self::Oversize { has_line_break, .. } => *has_line_break,
            _ => self.bytes().ends_with(b"\n"),
        }
    }
}

pub type Blocks = Box<dyn Iterator<Item = io::Result<Block>> + Send>;

/// The blocks of any reader. Each is about `block_size` long, unless one line is longer.
pub struct ReadBlocks<R> {
    reader: R,
    block_size: usize,
    max_line: usize,
    /// The bytes that have been read, and not yet handed out.
    buffer: Vec<u8>,
    /// A failure to read, which is reported once the bytes before it have been handed out.
    failure: Option<io::Error>,
    /// The reader has ended or failed.
    is_exhausted: bool,
}

impl<R: Read> ReadBlocks<R> {
    pub fn new(reader: R, block_size: usize) -> Self {
        Self {
            reader,
            block_size: block_size.max(1),
            max_line: MAX_LINE,
            buffer: Vec::new(),
            failure: None,
            is_exhausted: false,
        }
    }

    /// Adds up to `block_size` bytes to the buffer.
    fn read_more(&mut self) {
        self.make_room();
        let mut limited = self.reader.by_ref().take(self.block_size as u64);
        match limited.read_to_end(&mut self.buffer) {
            Ok(length) => self.is_exhausted = length < self.block_size,
            Err(error) => {
                self.failure = Some(error);
                self.is_exhausted = true;
            }
        }
    }

    /// Makes room for one more read. The buffer doubles, but only up to one read past the limit for
    /// a line: plain doubling would take twice the limit to refuse a line.
    fn make_room(&mut self) {
        let used = self.buffer.len();
        if self.buffer.capacity() - used >= self.block_size {
            return;
        }
        let most_needed = (self.max_line + self.block_size).saturating_sub(used);
        let additional = used.min(most_needed).max(self.block_size);
        self.buffer.reserve_exact(additional);
    }

    /// Hands out the first `length` bytes of the buffer. Only the rest is copied.
    fn take_block(&mut self, length: usize) -> Block {
        let rest = self.buffer.split_off(length);
        let lines = mem::replace(&mut self.buffer, rest);
        Block::Owned(lines)
    }

    /// Reads to the end of the line that the buffer starts with, and keeps none of it.
    fn skip_line(&mut self) -> Block {
        let mut bytes = 0;
        loop {
            if let Some(line_break) = memchr::memchr(b'\n', &self.buffer) {
                bytes += line_break as u64 + 1;
                self.buffer = self.buffer.split_off(line_break + 1);
                return Block::Oversize { bytes, has_line_break: true };
            }
            bytes += self.buffer.len() as u64;
            self.buffer = Vec::new();
            if self.is_exhausted {
                return Block::Oversize { bytes, has_line_break: false };
            }
            self.read_more();
        }
    }

    /// What is left once the reader is exhausted: a line without a line break, and then any
    /// failure.
    fn next_at_end(&mut self) -> Option<io::Result<Block>> {
        let last_line = mem::take(&mut self.buffer);
        if !last_line.is_empty() {
            return Some(Ok(Block::Owned(last_line)));
        }
        let failure = self.failure.take()?;
        Some(Err(failure))
    }
}

impl<R: Read> Iterator for ReadBlocks<R> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        // The buffer is known to hold no line break before this offset.
        let mut searched = 0;
        loop {
            let fresh = &self.buffer[searched..];
            let first_line_length = searched + memchr::memchr(b'\n', fresh).unwrap_or(fresh.len());
            if first_line_length > self.max_line {
                return Some(Ok(self.skip_line()));
            }
            if let Some(last_line_break) = memchr::memrchr(b'\n', fresh) {
                return Some(Ok(self.take_block(searched + last_line_break + 1)));
            }
            if self.is_exhausted {
                return self.next_at_end();
            }
            searched = self.buffer.len();
            self.read_more();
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
