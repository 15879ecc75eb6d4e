//! Finds a log's format from its first records.

use super::block_decoder::decode_record;
use crate::format::{self, Detail, EventBuilder, Format, unsupported};
use crate::input::blocks::{Block, Blocks};
use crate::input::error::{ReadFailure, Refusal};
use crate::input::records::{self, Damage, Visitor};
use crate::input::text::without_bom;
use crate::json::{Json, Parser};

/// Detection gives up after this many lines, or bytes, in which no format saw a record.
pub const PROBE_LINES: u64 = 1000;
const PROBE_BYTES: usize = 64 << 20;
/// A look-alike log can open with records just like those of a supported format. So this many more
/// lines are looked at, as far as they are in the same block and under this length.
const LINES_AHEAD: usize = 3;
const LONGEST_LINE_AHEAD: usize = 16 << 10;

#[derive(Default)]
struct Probe {
    format: Option<&'static Format>,
    /// The first format that recognised a record, but did not know its type.
    likely_format: Option<&'static Format>,
    refusal: Option<Refusal>,
    lines: u64,
    /// The lines that are not blank.
    filled_lines: u64,
    bytes: usize,
    first_damage: Option<(u64, Damage)>,
}

impl Visitor for Probe {
    fn recognises(&self, object: Json<'_>) -> bool {
        format::detect(object).is_some()
    }

    fn record(&mut self, record: Json<'_>, text: &[u8]) {
        let format = format::detect(record);
        // Any framework may add members of its own to a ctxrot log.
        let is_ctxrot_log = |format: &Format| format.name == format::log::FORMAT.name;
        if self.refusal.is_none() && !self.format.or(format).is_some_and(is_ctxrot_log) {
            self.refusal = unsupported::identify(record);
        }
        if let Some((taken, found)) = self.format.zip(format)
            && found.resembles == Some(taken.name)
        {
            self.format = format;
        }
        let (None, Some(format)) = (self.format, format) else { return };
        if is_of_known_type(format, record, text) {
            self.format = Some(format);
        } else if self.likely_format.is_none() {
            self.likely_format = Some(format);
        }
    }
}

/// Many agents write a `type` and a `sessionId`, so those alone do not settle the format.
fn is_of_known_type(format: &'static Format, record: Json<'_>, text: &[u8]) -> bool {
    let mut builder = EventBuilder::new(Detail::Totals, None, format::tool_tables(format));
    builder.set_position(1, text);
    decode_record(format.decoder, record, &mut builder)
}

/// The format of the first record that has one, and all the blocks again. With `holds_back`, a
/// half-written last line is not looked at.
pub fn detect_format(
    mut blocks: Blocks,
    holds_back: bool,
) -> Result<(&'static Format, Blocks), ReadFailure> {
    let mut parser = Parser::default();
    let mut probe = Probe::default();
    let mut taken = Vec::new();
    while probe.filled_lines < PROBE_LINES && probe.bytes < PROBE_BYTES {
        let Some(block) = blocks.next().transpose()? else { break };
        probe.look_at(&block, &mut parser, holds_back);
        taken.push(Ok(block));
        if probe.format.is_some() || probe.refusal.is_some() {
            break;
        }
    }
    if let Some(refusal) = probe.refusal {
        return Err(ReadFailure::Unsupported(refusal));
    }
    // A live log may have had nothing yet but bookkeeping of a new type.
    if holds_back && probe.format.is_none() {
        probe.format = probe.likely_format;
    }
    if let Some(format) = probe.format {
        return Ok((format, Box::new(taken.into_iter().chain(blocks))));
    }
    if probe.filled_lines == 0 && probe.bytes < PROBE_BYTES {
        return Err(ReadFailure::Empty);
    }
    match probe.first_damage {
        Some((line, damage)) => Err(ReadFailure::only_damage(line, damage)),
        None => Err(ReadFailure::UnknownFormat(String::new())),
    }
}

impl Probe {
    fn look_at(&mut self, block: &Block, parser: &mut Parser, holds_back: bool) {
        self.bytes += block.bytes().len();
        if let Block::Oversize { .. } = block {
            self.lines += 1;
            self.filled_lines += 1;
            self.note_damage(Damage::TooLong);
        }
        let mut rest = block.bytes();
        for line in block.bytes().split_inclusive(|&byte| byte == b'\n') {
            rest = &rest[line.len()..];
            if holds_back && !line.ends_with(b"\n") && !records::is_whole(line) {
                break;
            }
            self.lines += 1;
            if !without_bom(line).trim_ascii().is_empty() {
                self.filled_lines += 1;
            }
            if let Err(damage) = records::read_line(parser, line, self) {
                self.note_damage(damage);
            }
            if self.format.is_some() {
                self.look_ahead(rest, parser);
                break;
            }
            if self.refusal.is_some() || self.filled_lines >= PROBE_LINES {
                break;
            }
        }
    }

    fn look_ahead(&mut self, mut rest: &[u8], parser: &mut Parser) {
        for _ in 0..LINES_AHEAD {
            let within_reach = &rest[..rest.len().min(LONGEST_LINE_AHEAD)];
            let Some(length) = records::read_clean_line(parser, within_reach, self) else { return };
            rest = &rest[length..];
        }
    }

    fn note_damage(&mut self, damage: Damage) {
        if self.first_damage.is_none() {
            self.first_damage = Some((self.lines, damage));
        }
    }
}
