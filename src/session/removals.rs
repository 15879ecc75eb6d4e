//! Marks the items that leave the context: by compaction, clearing, rewinding or a new beginning,
//! and thinking that a model does not keep.

use super::change::Change;
use super::epoch::{Compaction, Epoch, Fall};
use super::item::LeaveReason;
use super::settings::FoldSettings;
use super::state::Session;
use super::turn::Turn;
use crate::model::collections::Set;
use crate::model::event::Parent;
use crate::model::id::{RecordId, Serial, ToolCallId};
use crate::model::removal::{CompactionMarker, CompactionTrigger, Removal};
use crate::model::source::ItemSource;
use crate::model::time::seconds_between;
use crate::model::units::Tokens;
use crate::pricing::traits::ThinkingRule;

/// A fall of more than this between two turns is a compaction, or is reported as a large fall.
const LARGE_FALL: Tokens = Tokens(50_000);
/// A marker that a log repeats is looked for among this many of the latest compactions.
const REPEATED_MARKER_SEARCH: usize = 100;

impl Session {
    pub(super) fn remove(
        &mut self,
        removal: &Removal,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        match removal {
            Removal::Compaction(marker) => {
                self.places.new_root = None;
                if self.is_repeated_marker() {
                    return;
                }
                self.keep_only_preserved(marker);
                self.marked_compactions += 1;
                if settings.method.rules().trusts_markers {
                    self.begin_epoch(marker, changes);
                }
            }
            Removal::Results(calls) => {
                let calls: Set<ToolCallId> = calls.iter().copied().collect();
                self.context.mark(Serial::FIRST, LeaveReason::Cleared, |item| {
                    let is_of_call = item.tool_call().is_some_and(|call| calls.contains(&call));
                    is_of_call && item.source != ItemSource::ToolCall
                });
            }
            Removal::From(record) => {
                if let Some(first) = self.first_item_of(*record) {
                    self.context.mark(first, LeaveReason::Cleared, |item| {
                        item.source != ItemSource::Startup
                    });
                }
            }
            Removal::All => {
                self.context.mark(self.places.first_uncleared, LeaveReason::Cleared, |_| true);
                self.places.first_uncleared = self.context.next_serial();
                self.chain.restart(Set::default());
            }
        }
        self.has_removed = true;
    }

    fn is_repeated_marker(&self) -> bool {
        let id = self.record().id;
        let mut latest = self.compactions.iter().rev().take(REPEATED_MARKER_SEARCH);
        id.is_some() && latest.any(|known| known.record == id)
    }

    fn first_item_of(&self, record: RecordId) -> Option<Serial> {
        self.context.all().find(|item| item.record == Some(record)).map(|item| item.serial)
    }

    /// The records that stay in context after a compaction.
    fn preserved_records(&self, marker: &CompactionMarker) -> Set<RecordId> {
        let mut kept: Set<RecordId> = marker.preserved.iter().copied().collect();
        if let Some(first) = marker.preserved_from.and_then(|record| self.first_item_of(record)) {
            let run = self.context.all().filter(|item| item.serial >= first);
            kept.extend(run.filter_map(|item| item.record));
        }
        kept
    }

    fn keep_only_preserved(&mut self, marker: &CompactionMarker) {
        let kept = self.preserved_records(marker);
        self.context.mark(self.places.first_uncleared, LeaveReason::Compacted, |item| {
            !item.record.is_some_and(|record| kept.contains(&record))
        });
        if kept.is_empty() {
            self.places.first_uncleared = self.context.next_serial();
        }
        self.chain.restart(kept);
        // The latest response's tools may still be running.
        let latest = self.order.writing_turn(self.turns());
        self.tool_calls.open.retain(|_, call| call.turn == latest);
        self.tool_calls.early_results.clear();
    }

    fn begin_epoch(&mut self, marker: &CompactionMarker, changes: &mut Vec<Change>) {
        let record = &self.current.record;
        let last = self.recent.back();
        let idle = seconds_between(last.and_then(|turn| turn.time), record.time);
        self.compactions.push(Compaction {
            line: record.line,
            record: record.id,
            trigger: marker.trigger.clone(),
            before: marker.before.or(last.map(|turn| turn.context)),
            after: None,
            logged_after: marker.after,
            idle_seconds: idle.unwrap_or(0.0),
        });
        let epoch = Epoch { started: record.time, turns_before: self.turns(), ..Epoch::default() };
        self.epochs.push(epoch);
        changes.push(Change::Epoch);
    }

    /// At a prompt whose parent already had one, drops all from that earlier prompt up to this.
    pub(super) fn drop_rewound_branch(&mut self) {
        let Parent::Is(parent) = self.record().parent else { return };
        let prompt = self.current.first_item;
        let Some(abandoned) = self.chain.add_prompt(parent, prompt) else { return };
        self.context.mark(abandoned, LeaveReason::Cleared, |item| {
            item.serial < prompt && item.source != ItemSource::Startup
        });
        // A prompt that was withdrawn before any reply never reached the cache.
        if abandoned < self.places.first_since_last_turn {
            self.has_removed = true;
        }
    }

    pub(super) fn drop_thinking_at_prompt(&mut self) {
        if self.thinking_rule() == Some(ThinkingRule::DroppedAtNextPrompt) {
            self.drop_thinking_from(self.places.first_undropped_thinking);
            self.places.first_undropped_thinking = self.current.first_item;
        }
    }

    fn thinking_rule(&self) -> Option<ThinkingRule> {
        self.last_model().map(|model| model.traits.thinking)
    }

    /// This leaves `has_removed` alone, so the next turn is still checked for a cache miss.
    fn drop_thinking_from(&mut self, first: Serial) {
        self.context.mark(first, LeaveReason::Cleared, |item| item.source == ItemSource::Thinking);
    }

    /// Marks what only the arrival of `turn` shows to be gone.
    pub(super) fn remove_before_turn(
        &mut self,
        turn: &Turn,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        if self.thinking_rule() == Some(ThinkingRule::NeverSent) {
            self.drop_thinking_from(self.places.first_since_last_turn);
        }
        if let Some(root) = self.places.new_root.take() {
            self.drop_before_root(root);
        }
        let Some(fall) = self.large_fall_to(turn) else { return };
        if self.dialect.marks_compactions && settings.method.rules().trusts_markers {
            self.falls.push(fall);
        } else {
            self.infer_compaction(changes);
        }
    }

    fn drop_before_root(&mut self, root: Serial) {
        self.context.mark(Serial::FIRST, LeaveReason::Cleared, |item| item.serial < root);
        let kept = self.context.pending.iter().filter_map(|pending| pending.item.record).collect();
        self.chain.restart(kept);
        self.tool_calls.open.clear();
        self.has_removed = true;
    }

    /// The fall from the last turn to `turn`, if it is large and no compaction came between.
    fn large_fall_to(&self, turn: &Turn) -> Option<Fall> {
        let before = self.last_turn()?.context;
        if before - turn.context <= LARGE_FALL || self.epoch().turns == 0 {
            return None;
        }
        Some(Fall { line: turn.line, before, after: turn.context })
    }

    /// Acts as on a marker that keeps only what came since the last turn.
    fn infer_compaction(&mut self, changes: &mut Vec<Change>) {
        let turns = self.turns();
        self.context.mark(Serial::FIRST, LeaveReason::Compacted, |item| item.turn < turns);
        self.has_removed = true;
        let trigger = Some(CompactionTrigger::Inferred);
        self.begin_epoch(&CompactionMarker { trigger, ..CompactionMarker::default() }, changes);
    }
}
