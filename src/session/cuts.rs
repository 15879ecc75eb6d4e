//! What takes items out of the context: compactions, clearings and new beginnings.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::context::{Context, Measurement};
use super::item::{Exit, Source};
use super::turn::Turn;
use super::{Change, Rules, Session};
use crate::model::event::{CompactionMarker, Removal};
use crate::model::id::Digest;
use crate::model::units::{Name, Set, Time, Tokens, Usd};

/// A fall of more than this between two turns is a compaction, or is reported as a large fall.
const LARGE_FALL: Tokens = Tokens(50_000);

/// The main thread from one compaction to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Epoch {
    pub started: Option<Time>,
    pub turns_before: u64,
    pub turns: u64,
    pub first_context: Tokens,
    pub peak: Tokens,
    pub cost: Usd,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compaction {
    pub line: u64,
    pub record: Option<Digest>,
    /// `inferred` where the log has no marker.
    pub trigger: Option<Name>,
    pub before: Option<Tokens>,
    /// The context of the next turn.
    pub after: Option<Tokens>,
    /// The marker's own figure, which leaves out `startup`.
    pub logged_after: Option<Tokens>,
    /// The time since the turn before.
    pub idle_seconds: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fall {
    pub line: u64,
    pub before: Tokens,
    pub after: Tokens,
}

impl Session {
    pub(super) fn cut(&mut self, cut: &Removal, rules: &Rules, changes: &mut Vec<Change>) {
        match cut {
            Removal::Compaction(marker) => {
                self.new_root_at = None;
                let id = self.current.record.id;
                if id.is_some()
                    && self.compactions.iter().rev().take(100).any(|known| known.record == id)
                {
                    return;
                }
                self.keep_only(marker);
                self.marked_compactions += 1;
                if rules.method.policy().trusts_markers {
                    self.begin_epoch(marker, changes);
                }
            }
            Removal::Results(calls) => {
                let calls: Set<Digest> = calls.iter().copied().collect();
                self.context.mark(0, Exit::Cleared, |item| {
                    item.source != Source::ToolCall
                        && item.tool.is_some_and(|tool| calls.contains(&tool.call))
                });
            }
            Removal::From(record) => {
                if let Some(first) = self.first_serial_of(*record) {
                    self.context.mark(first, Exit::Cleared, |item| item.source != Source::Startup);
                }
            }
            Removal::All => {
                self.context.mark(self.cleared_to, Exit::Cleared, |_| true);
                self.cleared_to = self.context.next_serial();
                self.chain.restart(std::iter::empty());
            }
        }
        self.was_cut = true;
    }

    fn first_serial_of(&self, record: Digest) -> Option<u64> {
        self.context.all().find(|item| item.record == Some(record)).map(|item| item.serial)
    }

    fn keep_only(&mut self, marker: &CompactionMarker) {
        let mut kept: Set<Digest> = marker.preserved.iter().copied().collect();
        if let Some(first) = marker.preserved_from.and_then(|record| self.first_serial_of(record)) {
            kept.extend(
                self.context
                    .all()
                    .filter(|item| item.serial >= first)
                    .filter_map(|item| item.record),
            );
        }
        self.context.mark(self.cleared_to, Exit::Compacted, |item| {
            !item.record.is_some_and(|id| kept.contains(&id))
        });
        if kept.is_empty() {
            self.cleared_to = self.context.next_serial();
        }
        self.chain.restart(kept.into_iter());
        let turns = self.turns();
        self.open_calls.retain(|_, call| call.turn == turns);
        self.early_results.clear();
    }

    fn begin_epoch(&mut self, marker: &CompactionMarker, changes: &mut Vec<Change>) {
        let (record, last) = (&self.current.record, self.recent.back());
        let idle = record.time.zip(last.and_then(|turn| turn.time));
        self.compactions.push(Compaction {
            line: record.line,
            record: record.id,
            trigger: marker.trigger.clone(),
            before: marker.before.or(last.map(|turn| turn.context)),
            after: None,
            logged_after: marker.after,
            idle_seconds: idle.map_or(0.0, |(now, then)| now.seconds_since(then)),
        });
        self.epochs.push(Epoch {
            started: record.time,
            turns_before: self.turns(),
            ..Epoch::default()
        });
        changes.push(Change::Epoch);
    }

    pub(super) fn apply_new_root(&mut self) {
        if let Some(root) = self.new_root_at.take() {
            self.context.mark(0, Exit::Cleared, |item| item.serial < root);
            let kept: Vec<_> =
                self.context.pending.iter().filter_map(|pending| pending.item.record).collect();
            self.chain.restart(kept.into_iter());
            self.open_calls.clear();
            self.was_cut = true;
        }
    }

    /// Takes a large fall for a compaction where markers cannot be had, and notes it otherwise.
    pub(super) fn notice_fall(&mut self, turn: &Turn, rules: &Rules, changes: &mut Vec<Change>) {
        let Some(before) = self.last_turn().map(|last| last.context) else { return };
        if before - turn.context <= LARGE_FALL || self.epoch().turns == 0 {
            return;
        }
        if self.dialect.marks_compactions && rules.method.policy().trusts_markers {
            return self.falls.push(Fall { line: turn.line, before, after: turn.context });
        }
        let turns = self.turns();
        self.context.mark(0, Exit::Compacted, |item| item.turn < turns);
        self.was_cut = true;
        self.begin_epoch(
            &CompactionMarker { trigger: Some("inferred".into()), ..CompactionMarker::default() },
            changes,
        );
    }

    /// Whether the log has compacted, and no turn has measured the result yet.
    pub fn is_provisional(&self) -> bool {
        self.turns() > 0 && self.epoch().turns == 0
    }

    /// The context as of the last turn or, straight after a compaction, an estimate of the next.
    pub fn context_now(&self, rules: &Rules) -> Cow<'_, Context> {
        let Some(last) = self.last_turn().filter(|_| self.is_provisional()) else {
            return Cow::Borrowed(&self.context);
        };
        let base = self.measurement(last, rules);
        let stays = self.context.pending.iter().filter(|pending| pending.item.leaving.is_none());
        let preserved =
            self.context.items.iter().filter(|item| item.leaving.is_none()).map(|item| item.tokens);
        let estimated = stays.map(|pending| pending.estimate(base.sizer)).chain(preserved).sum();
        let logged = self.compactions.last().and_then(|compaction| compaction.logged_after);
        let measurement = Measurement {
            tokens: self.context.startup + logged.unwrap_or(estimated),
            turns_before: last.number,
            seen: self.context.pending.len(),
            startup: Some(self.context.startup),
            ..base
        };
        let mut context = self.context.clone();
        context.fit(&measurement, &mut Vec::new());
        Cow::Owned(context)
    }
}
