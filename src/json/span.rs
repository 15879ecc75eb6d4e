//! A range of bytes in a parsed text.

use std::fmt;
use std::ops::Range;

/// Half the size of a `Range<usize>`, and `Copy`, which keeps the tape's nodes small.
#[derive(Clone, Copy)]
pub struct ByteSpan {
    pub start: u32,
    pub end: u32,
}

impl ByteSpan {
    /// The offsets fit, as the parser refuses a longer text.
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl fmt::Debug for ByteSpan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range().fmt(out)
    }
}
