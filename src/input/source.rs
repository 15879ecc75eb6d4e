//! Opens a file or a stream, whatever its compression, encoding and layout, as blocks of lines.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::time::Duration;

use super::blocks::{Blocks, ReadBlocks};
pub use super::decompress::ByteStream as Stream;
use super::decompress::Compression;
use super::mapped::MappedBlocks;
use super::reflow::{self, Reflow};
use crate::error::Cause;

const HEAD: u64 = 4096;
/// A file that changed more recently than this may be live, and is not mapped.
const SETTLED_AFTER: Duration = Duration::from_secs(60);

/// Below this length, mapping and unmapping a file cost more than copying it.
pub const WORTH_MAPPING: u64 = 8 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    /// The least length of a file that is mapped. `None` maps none.
    pub maps_from: Option<u64>,
    pub block_size: usize,
    /// Decoding threads; 0 is one for each core.
    pub threads: usize,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { maps_from: None, block_size: 256 << 10, threads: 0 }
    }
}

pub struct Source {
    pub blocks: Blocks,
    /// The blocks are the file's own bytes, so a later read can start where this one stopped.
    pub resumable: bool,
}

/// Opens `file` at `offset`, which is 0 unless an earlier source of it was resumable.
pub fn from_file(mut file: File, offset: u64, strategy: Strategy) -> Result<Source, Cause> {
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(Cause::Folder);
    }
    if offset == 0 {
        let head = read_head(&mut file)?;
        if !metadata.is_file() || !is_plain(&head) {
            return from_stream(Box::new(Cursor::new(head).chain(file)), strategy);
        }
    }
    let is_large = strategy.maps_from.is_some_and(|least| metadata.len() >= least);
    let blocks: Blocks = if is_large && is_settled(&metadata) {
        Box::new(MappedBlocks::new(file, offset, metadata.len(), strategy.block_size))
    } else {
        file.seek(SeekFrom::Start(offset))?;
        let remaining = metadata.len().saturating_sub(offset);
        let block_size = remaining.saturating_add(1).min(strategy.block_size as u64);
        Box::new(ReadBlocks::new(file.take(remaining), block_size as usize))
    };
    Ok(Source { blocks, resumable: true })
}

pub fn from_stream(stream: Stream, strategy: Strategy) -> Result<Source, Cause> {
    let blocks = Box::new(ReadBlocks::new(plain_lines(stream)?, strategy.block_size));
    Ok(Source { blocks, resumable: false })
}

/// The stream as UTF-8 with one record a line.
pub fn plain_lines(stream: Stream) -> Result<Stream, Cause> {
    let (mut head, mut stream) = peek(stream)?;
    if let Some(compression) = Compression::of(&head) {
        (head, stream) = peek(compression.undo(stream)?)?;
    }
    if is_sqlite(&head) {
        return Err(Cause::Sqlite);
    }
    if let Some(encoding) = utf16(&head) {
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let decoder = decoder.encoding(Some(encoding)).bom_override(true).build(stream);
        (head, stream) = peek(Box::new(decoder))?;
    }
    let needs_reflow = reflow::is_needed(without_bom(&head));
    Ok(if needs_reflow { Box::new(Reflow::new(stream)) } else { stream })
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

fn is_plain(head: &[u8]) -> bool {
    let encoded = Compression::of(head).is_some() || utf16(head).is_some();
    !(encoded || is_sqlite(head) || reflow::is_needed(without_bom(head)))
}

fn is_sqlite(head: &[u8]) -> bool {
    head.starts_with(b"SQLite format 3\0")
}

fn utf16(head: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match head {
        [0xff, 0xfe, ..] | [b'{' | b'[', 0, 1..=0x7f, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] | [0, b'{' | b'[', 0, 1..=0x7f, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    }
}

fn is_settled(metadata: &Metadata) -> bool {
    let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
    age.is_some_and(|age| age >= SETTLED_AFTER)
}

fn read_head(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    stream.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let head = read_head(&mut stream)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}
