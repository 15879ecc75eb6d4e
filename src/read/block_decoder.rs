//! Turns a block of lines into events: the part of reading that runs in parallel.

use super::damage::may_hold_response;
use crate::format::{self, Decoder, Detail, EventBuilder, Format, Tokenizer};
use crate::input::blocks::Block;
use crate::input::records::{self, Damage, Visitor};
use crate::json::{Json, Parser};
use crate::model::event::Event;

/// Somewhat less than in real logs, so that a block's list of events seldom has to grow.
const BYTES_PER_EVENT: usize = 400;
/// A larger block is one long line, which has few events.
const MOST_BYTES_RESERVED_FOR: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct BlockDecoder {
    pub format: &'static Format,
    pub detail: Detail,
    pub tokenizer: Option<Tokenizer>,
    pub redacts: bool,
    pub reads_limits: bool,
    /// Leave a half-written last line for a later read.
    pub holds_back: bool,
}

/// A block's events. Line numbers count from 1 within the block.
pub struct DecodedBlock {
    decoder: &'static dyn Decoder,
    pub builder: EventBuilder,
    pub bytes: u64,
    pub line_breaks: u64,
    pub records: u64,
    /// The records of an unknown type, less those that only hold something of one.
    pub unread_records: u64,
    pub damaged: Vec<(u64, Damage)>,
    /// How many of the damaged lines may have held a response.
    pub lost_responses: u64,
}

impl Visitor for DecodedBlock {
    fn recognises(&self, object: Json<'_>) -> bool {
        self.decoder.recognises(object)
    }

    fn record(&mut self, record: Json<'_>, text: &[u8]) {
        self.records += 1;
        self.builder.set_position(self.line_breaks + 1, text);
        let is_known = decode_record(self.decoder, record, &mut self.builder);
        if !is_known {
            self.unread_records += 1;
        }
    }
}

/// Returns whether the record is of a known type, or at least holds a message of one.
pub fn decode_record(decoder: &dyn Decoder, record: Json<'_>, builder: &mut EventBuilder) -> bool {
    let events_before = builder.events.len();
    let unknown_before = builder.unknown_records.len();
    decoder.decode(record, builder);
    let is_message = |event: &Event| matches!(event, Event::Content(_) | Event::Response(_));
    builder.unknown_records.len() == unknown_before
        || builder.events[events_before..].iter().any(is_message)
}

impl BlockDecoder {
    pub fn decode(&self, parser: &mut Parser, block: &Block) -> DecodedBlock {
        let mut decoded = self.start(block);
        let is_held_back = self.holds_back && !block.ends_line();
        if matches!(block, Block::Oversize { .. }) && !is_held_back {
            decoded.bytes = block.length();
            decoded.line_breaks = block.ends_line().into();
            decoded.damaged.push((1, Damage::TooLong));
            decoded.lost_responses += 1;
            return decoded;
        }
        let mut rest = block.bytes();
        while !rest.is_empty() {
            let Some(length) = self.decode_line(parser, rest, &mut decoded) else { break };
            let (line, after) = rest.split_at(length);
            decoded.bytes += length as u64;
            if line.ends_with(b"\n") {
                decoded.line_breaks += 1;
            }
            rest = after;
        }
        decoded
    }

    fn start(&self, block: &Block) -> DecodedBlock {
        let mut builder =
            EventBuilder::new(self.detail, self.tokenizer, format::tool_tables(self.format));
        builder.redacts = self.redacts;
        builder.wants_limits = self.reads_limits;
        builder.events.reserve(block.bytes().len().min(MOST_BYTES_RESERVED_FOR) / BYTES_PER_EVENT);
        let decoder = self.format.decoder;
        DecodedBlock {
            decoder,
            builder,
            bytes: 0,
            line_breaks: 0,
            records: 0,
            unread_records: 0,
            damaged: Vec::new(),
            lost_responses: 0,
        }
    }

    /// Deals with the first of `lines`, and returns its length unless it is held back.
    fn decode_line(
        &self,
        parser: &mut Parser,
        lines: &[u8],
        decoded: &mut DecodedBlock,
    ) -> Option<usize> {
        // The records before the first response tell when and where the session began.
        if self.detail == Detail::Totals
            && decoded.builder.has_response
            && let Some(words) = decoded.decoder.prefilter_words()
            && let Some(length) = parser.unmarked_line(lines, words)
        {
            decoded.records += 1;
            return Some(length);
        }
        if let Some(length) = records::read_clean_line(parser, lines, decoded) {
            return Some(length);
        }
        self.repair_line(parser, lines, decoded)
    }

    /// Reads what it can of the first of `lines`, and returns its length unless it is held back.
    fn repair_line(
        &self,
        parser: &mut Parser,
        lines: &[u8],
        decoded: &mut DecodedBlock,
    ) -> Option<usize> {
        let line = match memchr::memchr(b'\n', lines) {
            Some(end) => &lines[..=end],
            None if self.holds_back && !records::is_whole(lines) => return None,
            None => lines,
        };
        if let Err(damage) = records::read_line(parser, line, decoded) {
            decoded.damaged.push((decoded.line_breaks + 1, damage));
            if may_hold_response(line, decoded.decoder) {
                decoded.lost_responses += 1;
            }
        }
        Some(line.len())
    }
}
