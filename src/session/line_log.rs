//! What each line of a session's own log holds, with its text, for looking a line up.

use super::change::Change;
use super::exported_texts::{TextKey, call_of, texts_by_key};
use super::item::{Item, ToolUse};
use super::state::Session;
use crate::model::collections::{Map, Name};
use crate::model::content::{Content, ContentKind, Size};
use crate::model::event::{Event, LogOnly, Record};
use crate::model::id::{Digest, ResponseId, Serial, ToolCallId};
use crate::model::removal::Removal;
use crate::model::source::ItemSource;
use crate::model::thread::Thread;

/// The serial of a subagent's content, which is in no context that the fold keeps.
const NO_SERIAL: Serial = Serial(u64::MAX);

#[derive(Debug, Default)]
pub struct LineLog {
    /// In the order of the log, like `pieces`.
    pub records: Vec<LineRecord>,
    pub pieces: Vec<Piece>,
    /// The events are an export's, so their lines are those of the log that was exported.
    pub is_replayed: bool,
    is_in_subagent_file: bool,
    /// The index of each call or result whose other half has not come.
    unpaired: Map<ToolCallId, usize>,
    /// For each thread, the response that its output belongs to.
    writing: Map<Thread, ResponseId>,
    /// The indexes of the output whose response is logged after it.
    unclaimed: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct LineRecord {
    /// Which of the session's files holds the record, from 0.
    pub part: usize,
    pub line: u64,
    /// The record's pieces, and then those of later records, start at this index.
    pub first_piece: usize,
    pub responses: Vec<ResponseId>,
    /// The most telling of what else the record holds.
    pub extra: RecordExtra,
}

/// What a record can hold besides content, from the least to the most telling.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum RecordExtra {
    #[default]
    Nothing,
    LogOnly(LogOnly),
    Counts,
    /// Content that an earlier record has given.
    Repeat,
    Removal,
    Compaction,
}

/// One item of content, on any thread.
#[derive(Debug)]
pub struct Piece {
    /// As it was when it was added, so without tokens.
    pub item: Item,
    pub part: usize,
    pub thread: Thread,
    pub size: Size,
    pub text: Option<Box<str>>,
    /// A call's target or a prompt's opening. The history has these for the main thread only.
    pub subject: Box<str>,
    /// The same for a call, its result and that result's images: the index of the first of them.
    pub exchange: usize,
    /// For model output, the response that wrote it.
    pub response: Option<ResponseId>,
    /// The same for two results that a loop takes for the same.
    pub outcome: Option<Digest>,
}

impl LineLog {
    pub fn has_line(&self, line: u64) -> bool {
        self.records.iter().any(|record| record.line == line)
    }

    /// `changes` are what `event` has just done to `session`.
    pub(super) fn add_folded(&mut self, event: &Event, changes: &[Change], session: &Session) {
        if self.is_in_subagent_file {
            return;
        }
        let thread = &session.record().thread;
        let mut is_new_item = false;
        for change in changes {
            match change {
                Change::ResponseOpened => {
                    self.writing.remove(thread);
                    self.unclaimed.clear();
                }
                Change::ResponseLine(id) => self.add_response(*id, thread),
                Change::Added { .. } => is_new_item = true,
                _ => {}
            }
        }
        let Event::Content(content) = event else { return };
        if !thread.is_main() {
            self.add_piece(subagent_item(content, session.record().line), content, thread);
        } else if is_new_item && let Some(item) = session.context.all().next_back() {
            self.add_piece(item.clone(), content, thread);
        } else {
            self.note(RecordExtra::Repeat);
        }
    }

    /// `subagent` is the one whose file holds `event`.
    pub(super) fn add_logged(&mut self, event: &Event, subagent: Option<&Name>) {
        self.is_in_subagent_file = subagent.is_some();
        if self.is_in_subagent_file {
            return;
        }
        match event {
            Event::Record(record) => self.begin_record(record),
            Event::LogOnly(kind, _) => self.note(RecordExtra::LogOnly(*kind)),
            Event::Response(_) => self.note(RecordExtra::Counts),
            Event::Removal(removal) if matches!(**removal, Removal::Compaction(_)) => {
                self.note(RecordExtra::Compaction);
            }
            Event::Removal(_) => self.note(RecordExtra::Removal),
            _ => {}
        }
    }

    /// An export's events have no text, so each piece takes that of its like in `transcript`.
    pub(super) fn take_text_from(&mut self, transcript: &[Event]) {
        self.is_replayed = true;
        let texts = texts_by_key(transcript);
        let mut alike = Map::<TextKey, Vec<&mut Piece>>::default();
        for piece in &mut self.pieces {
            let key = TextKey::new(piece.item.source, piece.item.tool_call(), piece.size);
            alike.entry(key).or_default().push(piece);
        }
        for (key, pieces) in alike {
            // With more of one than of the other, it is not known which text is whose.
            if let Some(texts) = texts.get(&key)
                && texts.len() == pieces.len()
            {
                for (piece, &text) in pieces.into_iter().zip(texts) {
                    piece.text = Some(text.into());
                }
            }
        }
    }

    /// Lines start again in each further file of a session.
    fn begin_record(&mut self, record: &Record) {
        let part = match self.records.last() {
            Some(last) if record.line < last.line => last.part + 1,
            Some(last) => last.part,
            None => 0,
        };
        let first_piece = self.pieces.len();
        self.records.push(LineRecord {
            part,
            line: record.line,
            first_piece,
            ..Default::default()
        });
    }

    fn note(&mut self, extra: RecordExtra) {
        if let Some(record) = self.records.last_mut()
            && extra > record.extra
        {
            record.extra = extra;
        }
    }

    fn add_response(&mut self, id: ResponseId, thread: &Thread) {
        if let Some(record) = self.records.last_mut() {
            record.responses.push(id);
        }
        self.writing.insert(thread.clone(), id);
        if thread.is_main() {
            for index in self.unclaimed.drain(..) {
                self.pieces[index].response = Some(id);
            }
        }
    }

    fn add_piece(&mut self, item: Item, content: &Content, thread: &Thread) {
        let mut response = None;
        if item.source.is_model_output() {
            response = self.writing.get(thread).copied();
            if response.is_none() && thread.is_main() {
                self.unclaimed.push(self.pieces.len());
            }
        }
        let mut piece = Piece {
            exchange: self.exchange_of(&item),
            item,
            part: self.records.last().map_or(0, |record| record.part),
            thread: thread.clone(),
            size: content.size,
            text: content.text.clone(),
            subject: Box::default(),
            response,
            outcome: None,
        };
        match &content.kind {
            ContentKind::Prompt { opening, .. } => piece.subject.clone_from(opening),
            ContentKind::ToolCall(call) => piece.subject.clone_from(&call.target),
            ContentKind::ToolResult(result) => {
                piece.outcome = result.error_hash.or(result.hash);
                if result.error.is_some() && piece.text.as_deref().is_none_or(str::is_empty) {
                    piece.text.clone_from(&result.error);
                }
                if let Some(call) = self.pieces.get(piece.exchange) {
                    piece.item.name.clone_from(&call.item.name);
                    piece.subject.clone_from(&call.subject);
                }
            }
            _ => {}
        }
        self.pieces.push(piece);
    }

    /// The exchange of the piece that is about to be added for `item`.
    fn exchange_of(&mut self, item: &Item) -> usize {
        let own_index = self.pieces.len();
        let Some(call) = item.tool_call() else { return own_index };
        if item.source == ItemSource::Image {
            return self.pieces.last().map_or(own_index, |result| result.exchange);
        }
        if let Some(other_half) = self.unpaired.remove(&call)
            && self.pieces[other_half].item.source != item.source
        {
            return other_half;
        }
        self.unpaired.insert(call, own_index);
        own_index
    }
}

fn subagent_item(content: &Content, line: u64) -> Item {
    let mut item = Item {
        serial: NO_SERIAL,
        line,
        source: ItemSource::of(&content.kind),
        bytes: content.size.bytes.try_into().unwrap_or(u32::MAX),
        ..Item::default()
    };
    let mut failed = false;
    match &content.kind {
        ContentKind::ToolCall(call) => item.name.clone_from(&call.tool),
        ContentKind::Notice(kind) => item.name.clone_from(kind),
        ContentKind::ToolResult(result) => {
            item.name = result.tool.clone().unwrap_or_default();
            failed = result.failed;
        }
        _ => {}
    }
    item.tool = call_of(content).map(|call| ToolUse { call, failed, ..ToolUse::default() });
    item
}
