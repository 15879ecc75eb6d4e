//! Blocks of a memory-mapped file. This is the crate's only `unsafe`.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::blocks::{Block, ReadBlocks};

/// The file is mapped a window at a time. A window is unmapped when its last block has been
/// decoded, which releases the pages behind the cursor.
const WINDOW: u64 = 16 << 20;

pub struct MappedBlocks {
    file: File,
    length: u64,
    block_size: usize,
    window: Option<Arc<Mmap>>,
    /// The cursor, in the window and in the file.
    start: usize,
    offset: u64,
    /// Takes over for a line that outgrows a window, or a file that cannot be mapped.
    fallback: Option<ReadBlocks<File>>,
}

impl MappedBlocks {
    pub fn new(file: File, offset: u64, length: u64, block_size: usize) -> Self {
        Self { file, length, block_size, window: None, start: 0, offset, fallback: None }
    }

    fn cut(&mut self) -> Option<Block> {
        let window = self.window.as_ref()?;
        let rest = &window[self.start..];
        let least = self.block_size.min(rest.len());
        let length = match memchr::memchr(b'\n', &rest[least..]) {
            Some(end) => least + end + 1,
            None if self.offset + rest.len() as u64 == self.length => rest.len(),
            None => memchr::memrchr(b'\n', &rest[..least])? + 1,
        };
        let block = Block::Mapped(Arc::clone(window), self.start..self.start + length);
        self.start += length;
        self.offset += length as u64;
        Some(block)
    }

    fn slide(&mut self) -> Option<()> {
        if self.file.metadata().ok()?.len() < self.length {
            return None;
        }
        let length = WINDOW.min(self.length - self.offset) as usize;
        // SAFETY: only files that have not changed for a minute are mapped. The bytes are copied
        // before they are parsed, so a write cannot invalidate a `str`. A truncation raises
        // SIGBUS, for which see `exit_on_truncation`.
        let window = unsafe { MmapOptions::new().offset(self.offset).len(length).map(&self.file) };
        (self.window, self.start) = (Some(Arc::new(window.ok()?)), 0);
        Some(())
    }

    fn fall_back(&mut self) -> io::Result<()> {
        let mut file = self.file.try_clone()?;
        file.seek(SeekFrom::Start(self.offset))?;
        (self.window, self.fallback) = (None, Some(ReadBlocks::new(file, self.block_size)));
        Ok(())
    }
}

impl Iterator for MappedBlocks {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.fallback.is_none() {
            if self.offset >= self.length {
                return None;
            }
            if let Some(block) = self.cut().or_else(|| self.slide().and_then(|()| self.cut())) {
                return Some(Ok(block));
            }
            if let Err(error) = self.fall_back() {
                return Some(Err(error));
            }
        }
        self.fallback.as_mut()?.next()
    }
}

/// Makes the process exit with an error, not a crash, if a mapped file shrinks under it.
pub fn exit_on_truncation() {
    #[cfg(unix)]
    {
        extern "C" fn report(_signal: libc::c_int) {
            const MESSAGE: &[u8] =
                b"error: a transcript was cut short while it was being read. Run the command again\n";
            // SAFETY: `write` and `_exit` are async-signal-safe.
            unsafe {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(2);
            }
        }
        // SAFETY: the handler touches no state, and never returns.
        unsafe { libc::signal(libc::SIGBUS, report as *const () as libc::sighandler_t) };
    }
}
