//! One read of one log, from its cursor on: decoded in parallel, and folded in order.

use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use super::block_decoder::{BlockDecoder, DecodedBlock};
use super::cursor::Cursor;
use super::folded_sessions::FoldedSessions;
use super::settings::ReadSettings;
use crate::format::{Detail, Format};
use crate::input::blocks::{Block, Blocks};
use crate::input::ordered;
use crate::json::Parser;
use crate::model::collections::Name;
use crate::model::event::Event;
use crate::session::keep::Keep;

/// On fewer blocks, starting threads costs more than it saves.
const BLOCKS_WORTH_THREADS: u64 = 3;

pub fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

pub struct Pass<'a> {
    pub settings: &'a ReadSettings,
    pub format: &'static Format,
    /// The subagent whose file this is, if it is not the session's own.
    pub subagent: Option<&'a Name>,
    /// About how many bytes there are to read.
    pub expected: u64,
    /// When to stop, leaving the cursor partial. At least one block is read.
    pub deadline: Option<Instant>,
}

impl Pass<'_> {
    /// On an error, what came before it has been folded, and the cursor holds the failure.
    pub fn run<H: Keep>(
        &self,
        blocks: Blocks,
        cursor: &mut Cursor,
        sessions: &mut FoldedSessions<H>,
    ) -> io::Result<()> {
        let dialect = self.format.decoder.dialect();
        self.decode(blocks, cursor, self.detail::<H>(), &mut |events| {
            sessions.apply(events, self.subagent, dialect, &self.settings.fold);
        })
    }

    /// The part of [`Self::run`] that is compiled once, whatever is kept.
    fn decode(
        &self,
        blocks: Blocks,
        cursor: &mut Cursor,
        detail: Detail,
        apply: &mut (dyn FnMut(&[Event]) + Send),
    ) -> io::Result<()> {
        let settings = self.settings;
        let decoder = BlockDecoder {
            format: self.format,
            detail,
            tokenizer: settings.tokenizer,
            redacts: settings.redacts,
            reads_limits: settings.reads_limits,
            holds_back: settings.follows,
        };
        cursor.is_partial = false;
        cursor.failure = None;

        let mut outcome = Ok(());
        let decode =
            |parser: &mut Parser, block: io::Result<Block>| Ok(decoder.decode(parser, &block?));
        let fold = |decoded: io::Result<DecodedBlock>| {
            let mut decoded = match decoded {
                Ok(decoded) => decoded,
                Err(error) => {
                    cursor.failure = Some(error.to_string());
                    outcome = Err(error);
                    return ControlFlow::Break(());
                }
            };
            cursor.advance(&mut decoded);
            apply(&decoded.builder.events);
            if let Some(progress) = &settings.progress {
                progress.advance(decoded.bytes);
            }
            cursor.is_partial = is_past(self.deadline);
            if cursor.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        ordered::map_fold(blocks, self.threads(), decode, fold);
        outcome
    }

    /// Of a subagent, only the bill is kept, unless its text is wanted.
    fn detail<H: Keep>(&self) -> Detail {
        if H::NEEDS_TEXT {
            Detail::Text
        } else if self.subagent.is_some() {
            self.settings.detail.min(Detail::Billing)
        } else if H::NEEDS_NAMES && self.settings.detail == Detail::Sizes {
            Detail::Names
        } else {
            self.settings.detail
        }
    }

    fn threads(&self) -> usize {
        let strategy = self.settings.strategy;
        let is_long = self.expected > BLOCKS_WORTH_THREADS * strategy.block_size as u64;
        if is_long { strategy.threads } else { 1 }
    }
}
