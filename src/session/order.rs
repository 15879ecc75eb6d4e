//! Normalises the order of a response's events. No other file asks which order a log has.
//!
//! Most logs give a response's usage and then its output. Codex gives the output, often the tools'
//! results too, and the usage last. The events are not held back and reordered, because a live view
//! must show output whose usage has not been written, or never will be. Instead each is given its
//! response here, and the rest of the crate goes by the [`Change`]s that say so.
//!
//! So a metric should take the turn of any output from [`Change::Added`], and must allow for that
//! turn not having begun yet.

use serde::{Deserialize, Serialize};

use super::change::Change;
use super::context::Pending;
use crate::model::collections::Set;
use crate::model::dialect::{Dialect, UsagePosition};
use crate::model::id::{ResponseId, Serial};
use crate::model::source::ItemSource;

#[derive(Debug, Serialize, Deserialize)]
pub struct EventOrder {
    usage_position: UsagePosition,
    /// A response has had output, and since then neither its usage nor a new message has come.
    has_open_response: bool,
}

impl EventOrder {
    pub fn new(dialect: Dialect) -> Self {
        Self { usage_position: dialect.usage_position, has_open_response: false }
    }

    /// The turn that wrote the output that is logged after `turns` turns.
    pub fn writing_turn(&self, turns: u64) -> u64 {
        match self.usage_position {
            UsagePosition::BeforeContent => turns,
            UsagePosition::AfterContent => turns + 1,
        }
    }

    /// Notes content on the main thread. Output that comes ahead of its usage opens a response.
    pub fn note_content(&mut self, source: ItemSource, changes: &mut Vec<Change>) {
        if self.usage_position == UsagePosition::BeforeContent {
            return;
        }
        if source.is_model_output() && !self.has_open_response {
            self.has_open_response = true;
            changes.push(Change::ResponseOpened);
        }
        if matches!(source, ItemSource::Prompt | ItemSource::Notice | ItemSource::Summary) {
            self.has_open_response = false;
        }
    }

    /// Notes a response's usage. `known` are the responses that came before.
    pub fn note_usage(
        &mut self,
        id: ResponseId,
        known: &Set<ResponseId>,
        changes: &mut Vec<Change>,
    ) {
        // Where usage comes last, a second copy of it is no sign of whose output follows.
        if self.usage_position == UsagePosition::AfterContent && known.contains(&id) {
            return;
        }
        self.has_open_response = false;
        changes.push(Change::ResponseLine(id));
    }

    /// How many of the `pending` items a new turn was sent: those before its own output. Items from
    /// `first_since_last_turn` on were logged after the usage of the turn before.
    pub fn pending_sent(&self, pending: &[Pending], first_since_last_turn: Serial) -> usize {
        if self.usage_position == UsagePosition::BeforeContent {
            return pending.len();
        }
        // Output before the latest prompt or summary is that of a response that was never billed.
        let mut first_own_output = None;
        for (index, Pending { item, .. }) in pending.iter().enumerate() {
            if matches!(item.source, ItemSource::Prompt | ItemSource::Summary) {
                first_own_output = None;
            }
            let is_new_output =
                item.source.is_model_output() && item.serial >= first_since_last_turn;
            if is_new_output && first_own_output.is_none() {
                first_own_output = Some(index);
            }
        }
        first_own_output.unwrap_or(pending.len())
    }
}
