//! Blocks of a memory-mapped file. This is the crate's only `unsafe`.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::blocks::{Block, ReadBlocks};

/// The file is mapped this many bytes at a time. A window is unmapped when its last block has been
/// decoded, which releases the pages behind the cursor.
const WINDOW: u64 = 16 << 20;

/// Cuts a file into blocks of whole lines, without copying them.
pub struct MappedBlocks {
    file: File,
    /// The file's length when it was opened.
    length: u64,
    block_size: usize,
    window: Option<Arc<Mmap>>,
    /// Where the next block starts, in the window.
    window_offset: usize,
    /// Where the next block starts, in the file.
    file_offset: u64,
    /// Takes over for a line that outgrows a window, or a file that cannot be mapped.
    fallback: Option<ReadBlocks<File>>,
}

impl MappedBlocks {
    /// The blocks from `offset` on, in a file of `length` bytes.
    pub fn new(file: File, offset: u64, length: u64, block_size: usize) -> Self {
        Self {
            file,
            length,
            block_size,
            window: None,
            window_offset: 0,
            file_offset: offset,
            fallback: None,
        }
    }

    /// The next block, from this window or a new one. `None` if mapping cannot give it.
    fn next_mapped(&mut self) -> Option<Block> {
        if let Some(block) = self.next_in_window() {
            return Some(block);
        }
        let window = self.map_window()?;
        self.window = Some(Arc::new(window));
        self.window_offset = 0;
        self.next_in_window()
    }

    /// `None` if the rest of the window holds no whole line.
    fn next_in_window(&mut self) -> Option<Block> {
        let window = self.window.as_ref()?;
        let start = self.window_offset;
        let length = self.block_length(&window[start..])?;
        let block = Block::Mapped(Arc::clone(window), start..start + length);
        self.window_offset += length;
        self.file_offset += length as u64;
        Some(block)
    }

    /// How much of `rest`, the rest of the window, goes in the next block: up to the first line
    /// break past the block size, or else to the end of the file, or else to the last line break.
    fn block_length(&self, rest: &[u8]) -> Option<usize> {
        let wanted = self.block_size.min(rest.len());
        if let Some(distance) = memchr::memchr(b'\n', &rest[wanted..]) {
            return Some(wanted + distance + 1);
        }
        let ends_file = self.file_offset + rest.len() as u64 == self.length;
        if ends_file {
            return Some(rest.len());
        }
        let last_line_break = memchr::memrchr(b'\n', &rest[..wanted])?;
        Some(last_line_break + 1)
    }

    /// A window that starts at the cursor. `None` if the file has shrunk or cannot be mapped.
    fn map_window(&self) -> Option<Mmap> {
        let length_now = self.file.metadata().ok()?.len();
        if length_now < self.length {
            return None;
        }
        let window_length = WINDOW.min(self.length - self.file_offset) as usize;
        let mut options = MmapOptions::new();
        options.offset(self.file_offset).len(window_length);
        // SAFETY: only files that have not changed for a minute are mapped. The bytes are copied
        // before they are parsed, so a write cannot invalidate a `str`. A truncation raises
        // SIGBUS, for which see `exit_on_truncation`.
        unsafe { options.map(&self.file) }.ok()
    }

    /// Goes over to plain reads, for the rest of the file.
    fn start_fallback(&mut self) -> io::Result<()> {
        let mut file = self.file.try_clone()?;
        file.seek(SeekFrom::Start(self.file_offset))?;
        self.window = None;
        self.fallback = Some(ReadBlocks::new(file, self.block_size));
        Ok(())
    }
}

impl Iterator for MappedBlocks {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.fallback.is_none() {
            if self.file_offset >= self.length {
                return None;
            }
            if let Some(block) = self.next_mapped() {
                return Some(Ok(block));
            }
            if let Err(error) = self.start_fallback() {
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
        let handler = report_truncation as *const () as libc::sighandler_t;
        // SAFETY: the handler touches no state, and never returns.
        unsafe { libc::signal(libc::SIGBUS, handler) };
    }
}

#[cfg(unix)]
extern "C" fn report_truncation(_signal: libc::c_int) {
    const MESSAGE: &[u8] =
        b"error: a transcript was cut short while it was being read. Run the command again\n";
    const ERROR_EXIT_CODE: libc::c_int = 2;
    // SAFETY: `write` and `_exit` are async-signal-safe.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(ERROR_EXIT_CODE);
    }
}
