//! Compactions: those that the log marks, and those that only a fall in context shows.

use super::change::Change;
use super::epoch::{Compaction, Epoch, Fall};
use super::item::{Item, LeaveReason};
use super::settings::FoldSettings;
use super::state::Session;
use super::turn::Turn;
use crate::model::collections::Set;
use crate::model::id::{RecordId, Serial};
use crate::model::removal::{CompactionMarker, CompactionRequest, CompactionTrigger};
use crate::model::source::ItemSource;
use crate::model::time::{SECONDS_PER_HOUR, seconds_between};
use crate::model::units::Tokens;

/// A fall of more than this between two turns is a compaction, or is reported as a large fall.
const LARGE_FALL: Tokens = Tokens(50_000);
/// A compaction of unknown cause is the host's own if the context is this share of the window.
const NEARLY_FULL: f64 = 0.85;

impl Session {
    /// Acts on a marker, and returns whether it was news.
    pub(super) fn compact(
        &mut self,
        marker: &CompactionMarker,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) -> bool {
        self.places.new_root = None;
        if self.is_repeated_marker(marker) {
            return false;
        }
        if marker.removals_follow {
            self.places.compacted_before = Some(self.context.next_serial());
            self.context.mark(Serial::FIRST, LeaveReason::Compacted, |item| {
                item.source == ItemSource::Startup
            });
        } else {
            self.keep_only_preserved(marker);
        }
        if !self.is_accounted_for(marker.request) {
            self.unlogged_compactions += 1;
        }
        if settings.method.rules().trusts_markers {
            self.begin_epoch(marker, changes);
        }
        true
    }

    /// A log may write a marker again. One whose removals follow may mark a compaction twice.
    fn is_repeated_marker(&mut self, marker: &CompactionMarker) -> bool {
        if let Some(id) = self.record().id {
            let is_new = self.marker_records.insert(id);
            if !is_new {
                return true;
            }
        }
        marker.removals_follow && self.compactions.last().is_some_and(|last| last.after.is_none())
    }

    /// Whether the request that wrote a summary is in this log, or was a parent's to pay for.
    fn is_accounted_for(&self, request: CompactionRequest) -> bool {
        let is_logged = match request {
            CompactionRequest::Unlogged => false,
            CompactionRequest::Logged => true,
            CompactionRequest::Named(id) => self.last_request == Some(id),
        };
        is_logged || self.inheritance.is_known_copy()
    }

    /// The records that stay in context after a compaction.
    fn preserved_records(&self, marker: &CompactionMarker) -> Set<RecordId> {
        let mut kept: Set<RecordId> = marker.preserved.iter().copied().collect();
        if let Some(first) = marker.preserved_from.and_then(|id| self.context.first_item_of(id)) {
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
        self.places.prompts.clear();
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
        let idle_seconds = idle.unwrap_or(0.0);
        let is_request_a_turn =
            matches!(marker.request, CompactionRequest::Named(id) if self.last_request == Some(id));
        let is_automatic = match marker.trigger {
            Some(CompactionTrigger::Auto) => true,
            None => self.is_in_mid_task(is_request_a_turn) || self.is_nearly_full(),
            Some(_) => false,
        };
        self.compactions.push(Compaction {
            line: record.line,
            trigger: marker.trigger.clone(),
            before: marker.before.or(last.map(|turn| turn.context)),
            after: None,
            logged_after: marker.after,
            idle_seconds,
            // Hosts also compact a session that is resumed after an hour, whatever its size.
            is_for_size: is_automatic && idle_seconds < SECONDS_PER_HOUR,
            is_request_a_turn,
        });
        let epoch = Epoch { started: record.time, turns_before: self.turns(), ..Epoch::default() };
        self.epochs.push(epoch);
        changes.push(Change::Epoch);
    }

    /// Whether the agent was waiting to go on from a tool's result, when no user can compact.
    fn is_in_mid_task(&self, is_request_a_turn: bool) -> bool {
        let is_result = |item: &Item| item.source == ItemSource::ToolResult;
        if !is_request_a_turn {
            return self.context.pending.iter().any(|pending| is_result(&pending.item));
        }
        let is_new_in_request = |item: &&Item| item.turn + 1 == self.turns();
        self.context.items.iter().rev().take_while(is_new_in_request).any(is_result)
    }

    fn is_nearly_full(&self) -> bool {
        let Some((turn, window)) = self.last_turn().zip(self.facts.window) else { return false };
        turn.context.share_of(window) >= NEARLY_FULL
    }

    /// Acts on what only the arrival of `turn` shows of a compaction.
    pub(super) fn compact_before_turn(
        &mut self,
        turn: &Turn,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        // The log never said what left, so all before the marker did.
        if let Some(marker) = self.places.compacted_before.take() {
            self.context.mark(Serial::FIRST, LeaveReason::Compacted, |item| item.serial < marker);
        }
        let was_cut_back = std::mem::take(&mut self.places.was_cut_back);
        let Some(fall) = self.large_fall_to(turn) else { return };
        let trusts_markers = settings.method.rules().trusts_markers;
        if !trusts_markers {
            self.infer_compaction(changes);
        } else if self.dialect.marks_compactions || self.facts.marks_compactions || was_cut_back {
            self.falls.push(fall);
        } else {
            self.infer_compaction(changes);
            if self.dialect.hides_compaction_requests {
                self.unlogged_compactions += 1;
            }
        }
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
