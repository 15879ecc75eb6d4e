//! Gives the fitting what it needs to know of a turn, or of a compaction that no turn has followed.

use std::borrow::Cow;

use super::context::Context;
use super::fitting::{Measurement, fit};
use super::settings::FoldSettings;
use super::state::Session;
use super::turn::Turn;
use crate::model::units::Tokens;
use crate::pricing::sizing::Sizing;

impl Session {
    /// What `turn` says of the items that are already in context.
    pub(super) fn measurement(&self, turn: &Turn, settings: &FoldSettings) -> Measurement {
        let rules = settings.method.rules();
        Measurement {
            tokens: turn.context,
            line: turn.line,
            turns_before: turn.number - 1,
            pending_sent: 0,
            previous_output: None,
            known_startup: None,
            hides_history: self.headers.hides_history,
            changes_model: false,
            sizing: if rules.flat_sizes { Sizing::Flat } else { self.model_of(turn).traits.sizing },
            tolerance: rules.tolerance,
        }
    }

    /// What `turn`, which is about to be added, says of the context and of the pending items.
    pub(super) fn measurement_of_new(&self, turn: &Turn, settings: &FoldSettings) -> Measurement {
        let mut measurement = self.measurement(turn, settings);
        measurement.pending_sent =
            self.order.pending_sent(&self.context.pending, self.places.first_since_last_turn);
        if let Some(last) = self.last_turn() {
            measurement.changes_model = last.own.model != turn.own.model;
            let has_same_startup =
                self.dialect.keeps_startup && self.is_provisional() && !measurement.changes_model;
            if has_same_startup && turn.context > self.context.startup {
                measurement.known_startup = Some(self.context.startup);
            }
            let is_exact = !last.placeholder_output && !last.own.usage.output.is_zero();
            if is_exact && !settings.method.rules().flat_sizes {
                measurement.previous_output = Some(last.own.usage.output);
            }
        }
        measurement
    }

    /// The context as of the last turn or, straight after a compaction, an estimate of the next:
    /// `startup + what the marker says is left`, or else `startup + the items that stay`.
    pub fn context_now(&self, settings: &FoldSettings) -> Cow<'_, Context> {
        let last = match self.last_turn() {
            Some(last) if self.is_provisional() => last,
            _ => return Cow::Borrowed(&self.context),
        };
        let mut measurement = self.measurement(last, settings);
        let logged = self.compactions.last().and_then(|compaction| compaction.logged_after);
        let left = logged.unwrap_or_else(|| self.unmarked_tokens(measurement.sizing));
        measurement.tokens = self.context.startup + left;
        measurement.turns_before = last.number;
        measurement.pending_sent = self.context.pending.len();
        measurement.known_startup = Some(self.context.startup);

        let mut context = self.context.clone();
        fit(&mut context, &measurement, &mut Vec::new());
        Cow::Owned(context)
    }

    fn unmarked_tokens(&self, sizing: Sizing) -> Tokens {
        let mut tokens = Tokens::ZERO;
        for item in &self.context.items {
            if item.leaving.is_none() {
                tokens += item.tokens;
            }
        }
        for pending in &self.context.pending {
            if pending.item.leaving.is_none() {
                tokens += pending.estimate(sizing);
            }
        }
        tokens
    }
}
