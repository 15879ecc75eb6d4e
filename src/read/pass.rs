//! One read of one file, from its cursor on: decoded in parallel, and folded in order.

use std::ops::ControlFlow;
use std::time::Instant;

use super::decode::Decoder;
use super::profiles::Profiles;
use super::{Cursor, Options};
use crate::format::{Detail, Format};
use crate::input::blocks::Blocks;
use crate::input::ordered;
use crate::model::units::Name;

/// On fewer blocks, starting threads costs more than it saves.
const BLOCKS_WORTH_THREADS: u64 = 12;

pub fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

pub struct Pass<'a> {
    pub options: &'a Options,
    pub format: &'static Format,
    pub agent: Option<&'a Name>,
    /// About how many bytes there are to read.
    pub expected: u64,
    pub deadline: Option<Instant>,
}

impl Pass<'_> {
    pub fn run(
        &self,
        blocks: Blocks,
        cursor: &mut Cursor,
        profiles: &mut Profiles,
    ) -> std::io::Result<()> {
        let Options { strategy, tokenizer, follows, .. } = *self.options;
        // Of a subagent, only the bill is kept, unless its text is wanted.
        let is_billed_only = self.agent.is_some() && !self.options.keeps_text();
        let detail = if is_billed_only {
            self.options.detail.min(Detail::Billing)
        } else {
            self.options.detail
        };
        let decoder = Decoder { format: self.format, detail, tokenizer, holds_back: follows };
        let is_long = self.expected > BLOCKS_WORTH_THREADS * strategy.block_size as u64;
        let threads = if is_long { strategy.threads } else { 1 };
        let (dialect, mut outcome) = (self.format.decoder.dialect(), Ok(()));
        (cursor.is_partial, cursor.failure) = (false, None);
        let decode =
            |parser: &mut _, block: std::io::Result<_>| Ok(decoder.decode(parser, &block?));
        ordered::map_fold(blocks, threads, decode, |decoded| {
            let mut decoded = match decoded {
                Ok(decoded) => decoded,
                Err(error) => {
                    cursor.failure = Some(std::io::Error::to_string(&error));
                    outcome = Err(error);
                    return ControlFlow::Break(());
                }
            };
            cursor.advance(&mut decoded);
            profiles.apply(&decoded.builder.events, self.agent, dialect, self.options);
            self.options.progress.iter().for_each(|progress| progress(decoded.bytes));
            cursor.is_partial = is_past(self.deadline);
            if cursor.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        outcome
    }
}
