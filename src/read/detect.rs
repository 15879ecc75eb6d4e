//! Finds a log's format from its first records.

use crate::format::{self, Format};
use crate::input::blocks::{Block, Blocks};
use crate::input::error::ReadFailure;
use crate::input::records::{self, Damage, Visitor};
use crate::input::text::without_bom;
use crate::json::{Json, Parser};

/// Detection gives up after this many lines, or bytes, in which no format saw a record.
pub const PROBE_LINES: u64 = 1000;
const PROBE_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Probe {
    format: Option<&'static Format>,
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

    fn record(&mut self, record: Json<'_>, _: &[u8]) {
        if self.format.is_none() {
            self.format = format::detect(record);
        }
    }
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
        if let Some(format) = probe.format {
            return Ok((format, Box::new(taken.into_iter().chain(blocks))));
        }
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
        for line in block.bytes().split_inclusive(|&byte| byte == b'\n') {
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
            if self.format.is_some() || self.filled_lines >= PROBE_LINES {
                break;
            }
        }
    }

    fn note_damage(&mut self, damage: Damage) {
        if self.first_damage.is_none() {
            self.first_damage = Some((self.lines, damage));
        }
    }
}
