//! Turns a stream, whatever its compression, encoding and layout, into UTF-8 with a record a line.

use std::io::{self, Read};

use super::decompress::{ByteStream, Compression};
use super::error::ReadFailure;
use super::reflow::{self, Reflow};

/// A stream's kind is told from this many of its first bytes.
const HEAD: u64 = 4096;

pub fn plain_lines(stream: ByteStream) -> Result<ByteStream, ReadFailure> {
    let (mut head, mut stream) = peek(stream)?;
    if let Some(compression) = Compression::of(&head) {
        (head, stream) = peek(compression.undo(stream)?)?;
    }
    if is_sqlite(&head) {
        return Err(ReadFailure::Sqlite);
    }
    if let Some(encoding) = utf16(&head) {
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let decoder = decoder.encoding(Some(encoding)).bom_override(true).build(stream);
        (head, stream) = peek(Box::new(decoder))?;
    }
    if reflow::is_needed(without_bom(&head)) {
        stream = Box::new(Reflow::new(stream));
    }
    Ok(stream)
}

/// Whether a stream that starts with `head` is already what [`plain_lines`] gives.
pub fn is_plain_lines(head: &[u8]) -> bool {
    let is_encoded = Compression::of(head).is_some() || utf16(head).is_some();
    !is_encoded && !is_sqlite(head) && !reflow::is_needed(without_bom(head))
}

pub fn read_head(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    stream.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

pub fn is_sqlite(head: &[u8]) -> bool {
    head.starts_with(b"SQLite format 3\0")
}

fn utf16(head: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match head {
        [0xff, 0xfe, ..] | [b'{' | b'[', 0, 1..=0x7f, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] | [0, b'{' | b'[', 0, 1..=0x7f, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    }
}

/// The stream's first bytes, and the whole stream again.
fn peek(mut stream: ByteStream) -> io::Result<(Vec<u8>, ByteStream)> {
    let head = read_head(&mut stream)?;
    Ok((head.clone(), Box::new(io::Cursor::new(head).chain(stream))))
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}
