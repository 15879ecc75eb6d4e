//! What the first records of a file say, without reading the rest.

use std::fs::File;
use std::path::Path;

use super::decode::{self, Decoder};
use crate::error::Cause;
use crate::format::{Detail, Format};
use crate::input::source::{self, Strategy};
use crate::json::Parser;
use crate::model::event::{Event, Fact};

const BLOCK: usize = 8 << 10;
const MAX_BLOCKS: usize = 64;

pub struct Head {
    pub format: &'static Format,
    pub ids: Vec<Box<str>>,
    pub cwd: Option<Box<str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Stop once an id and a directory are known.
    Start,
    /// Read on for every id.
    WholeFile,
}

pub fn head(path: &Path, reach: Reach) -> Result<Head, Cause> {
    let strategy = Strategy { block_size: BLOCK, ..Strategy::default() };
    let (format, blocks) =
        decode::detect(source::from_file(File::open(path)?, 0, strategy)?.blocks, false)?;
    let decoder = Decoder { format, detail: Detail::Billing, tokenizer: None, holds_back: false };
    let (mut head, mut parser) = (
        Head { format, ids: Vec::new(), cwd: format.layout.project_beside(path).map(Into::into) },
        Parser::default(),
    );
    for (number, block) in blocks.enumerate() {
        for event in decoder.decode(&mut parser, &block?).builder.events {
            match event {
                Event::Session(_)
                    if format.decoder.dialect().keeps_first_id && !head.ids.is_empty() => {}
                Event::Session(id) if head.ids.last() != Some(&id) => head.ids.push(id),
                Event::Fact(fact) if head.cwd.is_none() => {
                    if let Fact::Cwd(cwd) = *fact {
                        head.cwd = Some(cwd);
                    }
                }
                _ => {}
            }
        }
        let is_known =
            !head.ids.is_empty() && (head.cwd.is_some() || format.decoder.dialect().many_sessions);
        if reach == Reach::Start && (is_known || number >= MAX_BLOCKS) {
            break;
        }
    }
    Ok(head)
}
