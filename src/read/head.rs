//! What the first records of a log say, without reading the rest.

use std::path::Path;

use super::block_decoder::BlockDecoder;
use super::detect::detect_format;
use super::stores;
use crate::format::{Detail, Format};
use crate::input::error::ReadFailure;
use crate::input::store::location::Location;
use crate::input::strategy::Strategy;
use crate::json::Parser;
use crate::model::event::{Event, Fact};

const BLOCK_SIZE: usize = 8 << 10;
/// A log that has not said whose it is by this block is not read further.
const MAX_BLOCKS: usize = 64;

pub struct Head {
    pub format: &'static Format,
    /// The sessions' ids, in the order of the log.
    pub ids: Vec<Box<str>>,
    /// Where the first session began.
    pub cwd: Option<Box<str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Stop once an id and a directory are known.
    Start,
    /// Read on for every id.
    WholeFile,
}

pub fn head(location: &Location, reach: Reach) -> Result<Head, ReadFailure> {
    let (store, log) = stores::open(location)?;
    let strategy = Strategy { block_size: BLOCK_SIZE, ..Strategy::default() };
    let records = store.records_since(&log, 0, strategy)?;
    let (format, blocks) = detect_format(records.blocks, false)?;
    let decoder = BlockDecoder {
        format,
        detail: Detail::Billing,
        tokenizer: None,
        redacts: false,
        reads_limits: false,
        holds_back: false,
    };
    let cwd = format.layout.project_beside(&location.path).map(Into::into);
    let mut head = Head { format, ids: Vec::new(), cwd };
    let mut parser = Parser::default();
    for (number, block) in blocks.enumerate() {
        for event in decoder.decode(&mut parser, &block?).builder.events {
            head.add(event);
        }
        if reach == Reach::Start && (head.is_known() || number >= MAX_BLOCKS) {
            break;
        }
    }
    Ok(head)
}

/// The start of the log in the file at `path`, if it is one.
pub fn head_of_file(path: &Path) -> Option<Head> {
    head(&Location::of_file(path), Reach::Start).ok()
}

impl Head {
    fn add(&mut self, event: Event) {
        match event {
            Event::Session(id) => {
                let is_parents =
                    self.format.decoder.dialect().keeps_first_id && !self.ids.is_empty();
                if !is_parents && self.ids.last() != Some(&id) {
                    self.ids.push(id);
                }
            }
            Event::Fact(fact) if self.cwd.is_none() => {
                if let Fact::Cwd(cwd) = *fact {
                    self.cwd = Some(cwd);
                }
            }
            _ => {}
        }
    }

    /// A file of many sessions need not give a directory.
    fn is_known(&self) -> bool {
        !self.ids.is_empty() && (self.cwd.is_some() || self.format.decoder.dialect().many_sessions)
    }
}
