//! Turns blocks of lines into events: the part of reading that runs in parallel.

use std::collections::VecDeque;

use crate::error::Cause;
use crate::format::{self, Detail, EventBuilder, Format, Tokenizer};
use crate::input::blocks::{Block, Blocks};
use crate::input::records::{self, Damage, Visitor};
use crate::json::{Json, Parser};

/// Detection gives up after this many lines, or bytes, in which no format saw a record.
pub const PROBE_LINES: u64 = 1000;
const PROBE_BYTES: usize = 64 << 20;

/// Somewhat less than in real logs, so that a block's list of events seldom has to grow.
const BYTES_PER_EVENT: usize = 600;

#[derive(Clone, Copy)]
pub struct Decoder {
    pub format: &'static Format,
    pub detail: Detail,
    pub tokenizer: Option<Tokenizer>,
    /// Leave a half-written last line for a later read.
    pub holds_back: bool,
}

/// A block's events. Line numbers count from 1 within the block.
pub struct Decoded {
    pub builder: EventBuilder,
    pub bytes: u64,
    pub line_breaks: u64,
    pub records: u64,
    pub damaged: Vec<(u64, Damage)>,
}

struct Decoding {
    format: &'static Format,
    out: Decoded,
}

impl Visitor for Decoding {
    fn recognises(&self, object: Json<'_>) -> bool {
        self.format.decoder.recognises(object)
    }

    fn record(&mut self, record: Json<'_>, text: &[u8]) {
        self.out.records += 1;
        self.out.builder.set_position(self.out.line_breaks + 1, text);
        self.format.decoder.decode(record, &mut self.out.builder);
    }
}

impl Decoder {
    pub fn decode(&self, parser: &mut Parser, block: &Block) -> Decoded {
        let mut builder =
            EventBuilder::new(self.detail, self.tokenizer, format::tool_tables(self.format));
        builder.events.reserve(block.bytes().len().min(1 << 20) / BYTES_PER_EVENT);
        let out = Decoded { builder, bytes: 0, line_breaks: 0, records: 0, damaged: Vec::new() };
        let mut decoding = Decoding { format: self.format, out };
        if matches!(block, Block::Oversize { .. }) && (block.ends_line() || !self.holds_back) {
            let (bytes, line_breaks) = (block.length(), block.ends_line().into());
            return Decoded {
                bytes,
                line_breaks,
                damaged: vec![(1, Damage::TooLong)],
                ..decoding.out
            };
        }
        let marks = self.format.decoder.prefilter_words().filter(|_| self.detail == Detail::Totals);
        let mut rest = block.bytes();
        while !rest.is_empty() {
            // The records before the first response tell when and where the session began.
            let marks = marks.filter(|_| decoding.out.builder.has_response);
            let skipped = marks.and_then(|marks| parser.unmarked_line(rest, marks));
            decoding.out.records += u64::from(skipped.is_some());
            let length = skipped
                .or_else(|| records::read_clean_line(parser, rest, &mut decoding))
                .or_else(|| self.repair_line(parser, rest, &mut decoding));
            let Some((line, after)) = length.map(|length| rest.split_at(length)) else { break };
            decoding.out.bytes += line.len() as u64;
            decoding.out.line_breaks += u64::from(line.ends_with(b"\n"));
            rest = after;
        }
        decoding.out
    }

    /// Reads what it can of the first of `lines`, and returns its length unless it is held back.
    fn repair_line(
        &self,
        parser: &mut Parser,
        lines: &[u8],
        decoding: &mut Decoding,
    ) -> Option<usize> {
        let end = memchr::memchr(b'\n', lines);
        let line = &lines[..end.map_or(lines.len(), |end| end + 1)];
        if end.is_none() && self.holds_back && !records::is_whole(line) {
            return None;
        }
        if let Err(damage) = records::read_line(parser, line, decoding) {
            decoding.out.damaged.push((decoding.out.line_breaks + 1, damage));
        }
        Some(line.len())
    }
}

#[derive(Default)]
struct Probe {
    format: Option<&'static Format>,
}

impl Visitor for Probe {
    fn recognises(&self, object: Json<'_>) -> bool {
        format::detect(object).is_some()
    }

    fn record(&mut self, record: Json<'_>, _: &[u8]) {
        self.format = self.format.or_else(|| format::detect(record));
    }
}

/// Finds the format of the first record that has one, and returns the blocks unread.
pub fn detect(mut blocks: Blocks, holds_back: bool) -> Result<(&'static Format, Blocks), Cause> {
    let (mut parser, mut probe, mut read) = (Parser::default(), Probe::default(), VecDeque::new());
    let (mut lines, mut filled_lines, mut bytes, mut first_damage) = (0, 0, 0, None);
    while filled_lines < PROBE_LINES && bytes < PROBE_BYTES {
        let Some(block) = blocks.next().transpose()? else { break };
        if let Block::Oversize { .. } = block {
            (lines, filled_lines) = (lines + 1, filled_lines + 1);
            first_damage.get_or_insert((lines, Damage::TooLong));
        }
        for line in block.bytes().split_inclusive(|&byte| byte == b'\n') {
            if holds_back && !line.ends_with(b"\n") && !records::is_whole(line) {
                break;
            }
            lines += 1;
            filled_lines +=
                u64::from(!crate::input::source::without_bom(line).trim_ascii().is_empty());
            if let Err(damage) = records::read_line(&mut parser, line, &mut probe) {
                first_damage.get_or_insert((lines, damage));
            }
            if probe.format.is_some() || filled_lines >= PROBE_LINES {
                break;
            }
        }
        bytes += block.bytes().len();
        read.push_back(Ok(block));
        if let Some(format) = probe.format {
            return Ok((format, Box::new(read.into_iter().chain(blocks))));
        }
    }
    Err(match first_damage {
        _ if filled_lines == 0 && bytes < PROBE_BYTES => Cause::Empty,
        Some((line, damage)) => Cause::UnknownFormat(format!(" (line {line}: {damage})")),
        None => Cause::UnknownFormat(String::new()),
    })
}
