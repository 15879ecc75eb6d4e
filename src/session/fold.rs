//! Hands each event to the part of the fold that deals with it.

use super::change::Change;
use super::settings::FoldSettings;
use super::state::Session;
use crate::model::collections::Name;
use crate::model::event::{Event, Fact, LogOnly, Origin};
use crate::model::thread::Thread;

impl Session {
    /// Folds an event from the session's own file, and adds what it did to `changes`.
    pub fn apply(&mut self, event: &Event, settings: &FoldSettings, changes: &mut Vec<Change>) {
        let on_main = self.record().thread.is_main();
        match event {
            Event::Session(id) => self.set_id(id),
            Event::Record(record) => self.open_record(record),
            Event::Fact(fact) => self.add_fact(fact, settings),
            Event::Response(response) => self.add_response(response, settings, changes),
            Event::Content(content) if on_main => self.add_content(content, changes),
            Event::Content(content) => self.label_subagent(content),
            Event::Removal(removal) if on_main => self.remove(removal, settings, changes),
            Event::Removal(_) | Event::Limit(_) | Event::Replay(_) => {}
            Event::LogOnly(kind, bytes) => self.add_log_only(*kind, *bytes),
        }
    }

    /// Folds an event from the file of a subagent, of which only the bill is kept.
    pub fn apply_from_subagent(
        &mut self,
        subagent: &Name,
        event: &Event,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        match event {
            Event::Record(record) => self.open_subagent_record(subagent, record),
            Event::Response(response) => self.add_response(response, settings, changes),
            _ => {}
        }
    }

    fn set_id(&mut self, id: &str) {
        if self.facts.id.is_none() || !self.dialect.keeps_first_id {
            self.facts.id = Some(id.into());
        }
        self.headers.is_parents = self.facts.id_or_empty() != id;
    }

    fn note_origin(&mut self, origin: &Origin) {
        let is_at_start = self.responses.is_empty();
        if self.headers.is_parents {
            if is_at_start {
                self.inheritance.begin_copy(self.record().time);
            }
            return;
        }
        let is_first_header = !self.headers.has_own;
        self.headers.has_own = true;
        if is_first_header {
            self.inheritance.begin(origin, self.record().time);
            self.headers.hides_history = origin.base_end.is_some();
            self.running_totals.starts_with_repeat = origin.base_end.is_some();
        }
        // A header that a log repeats in its middle says nothing new.
        if let Some(end) = origin.base_end
            && self.headers.base != Some((end, origin.written))
        {
            self.headers.base = Some((end, origin.written));
            self.drop_from_ordinal(end);
        }
    }

    fn add_fact(&mut self, fact: &Fact, settings: &FoldSettings) {
        match fact {
            Fact::Origin(origin) => self.note_origin(origin),
            Fact::TaskGiven(time) => self.inheritance.note_task(*time),
            Fact::Totals(totals) => self.reconcile(totals, settings),
            Fact::Spawned(subagent) if self.record().thread.is_main() => {
                self.subagents.spawned.entry(subagent.clone()).or_default();
            }
            // A subagent's prompt is written by the model.
            Fact::NamedPaths(_) if !self.record().thread.is_main() => {}
            Fact::NextResultFails => self.tool_calls.next_result_fails = true,
            _ => self.facts.note(fact, self.turns()),
        }
    }

    /// A subagent's record counts once and whole, as a sidechain, and not again by its parts.
    fn add_log_only(&mut self, kind: LogOnly, bytes: u64) {
        let is_counted = match self.record().thread {
            Thread::Main => kind != LogOnly::Sidechains,
            Thread::Subagent(_) => kind == LogOnly::Sidechains,
        };
        if is_counted {
            let total = &mut self.log_only[kind as usize];
            total.bytes += bytes;
            total.records += 1;
        }
    }
}
