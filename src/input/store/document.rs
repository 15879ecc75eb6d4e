//! The store for whatever has to be read from its start: a JSON document or array, a compressed or
//! UTF-16 file, and a pipe.

use std::io::{self, Read};

use super::definition::{OpenLog, Records, Store};
use crate::input::blocks::ReadBlocks;
use crate::input::decompress::ByteStream;
use crate::input::error::ReadFailure;
use crate::input::strategy::Strategy;
use crate::input::text::plain_lines;

pub struct DocumentStore;

impl Store for DocumentStore {
    /// Other `.json` files in an agent's folders are far more often settings than sessions.
    fn names(&self, file_name: &str) -> bool {
        file_name.starts_with("session-") && file_name.ends_with(".json")
    }

    fn recognises(&self, _log: &OpenLog) -> bool {
        true
    }

    fn records_since(
        &self,
        log: &OpenLog,
        offset: u64,
        strategy: Strategy,
    ) -> Result<Records, ReadFailure> {
        let whole = io::Cursor::new(log.head.clone()).chain(log.file()?.try_clone()?);
        let mut lines = plain_lines(Box::new(whole))?;
        // The offset is past the start only after a read that failed half-way.
        io::copy(&mut lines.by_ref().take(offset), &mut io::sink())?;
        Ok(records_of_lines(lines, strategy))
    }
}

/// The records of a stream that has no file, such as standard input.
pub fn records_of_stream(stream: ByteStream, strategy: Strategy) -> Result<Records, ReadFailure> {
    Ok(records_of_lines(plain_lines(stream)?, strategy))
}

fn records_of_lines(lines: ByteStream, strategy: Strategy) -> Records {
    Records {
        blocks: Box::new(ReadBlocks::new(lines, strategy.block_size)),
        resumable_length: None,
    }
}
