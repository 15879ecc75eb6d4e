//! Collects a decoder's events. `content.rs`, `results.rs` and `names.rs` add the methods for
//! content.

use std::borrow::Cow;

use super::detail::Detail;
use super::element_lines::breaks_before_elements;
use super::label;
use super::tokenizer::Tokenizer;
use super::tool_names::ToolTables;
use super::unknown::{self, UnknownRecord};
use super::warning::{LineWarning, RecordWarning};
use crate::json::{Json, Parser};
use crate::model::collections::Name;
use crate::model::event::{Event, Fact, LogOnly, Record, Stamp};
use crate::model::redact;
use crate::model::removal::Removal;
use crate::model::response::Response;
use crate::model::units::Tokens;

/// Where a decoder puts its events. One builder takes the events of a run of records.
///
/// The builder leaves out whatever its [`Detail`] does not ask for. So a decoder needs to test
/// [`wants_content`](Self::wants_content) only to save work.
pub struct EventBuilder {
    pub events: Vec<Event>,
    pub unknown_records: Vec<UnknownRecord>,
    pub warnings: Vec<LineWarning>,
    /// A `Response` is among the events.
    pub has_response: bool,
    /// Labels are made from redacted text.
    pub redacts: bool,
    /// Readings of the usage limits are wanted.
    pub wants_limits: bool,
    pub(super) tokenizer: Option<Tokenizer>,
    pub(super) tools: ToolTables,
    detail: Detail,
    position: RecordPosition,
    /// The last session id, folder and version. Nearly every record repeats these, and restating one
    /// changes nothing.
    session: String,
    cwd: String,
    client_version: String,
    stamp: Option<Stamp>,
    /// Parses JSON inside strings. It is made on first use.
    embedded_parser: Option<Box<Parser>>,
}

/// Where the record that is being decoded lies.
#[derive(Default)]
struct RecordPosition {
    line: u64,
    /// The record's length.
    bytes: u32,
    /// The record's text, if it was pretty-printed. Each of its line breaks is now a `\r`.
    pretty_text: Vec<u8>,
    /// The offset in `pretty_text` to which `line` has been moved.
    offset: usize,
}

impl EventBuilder {
    pub fn new(detail: Detail, tokenizer: Option<Tokenizer>, tools: ToolTables) -> Self {
        Self {
            events: Vec::new(),
            unknown_records: Vec::new(),
            warnings: Vec::new(),
            has_response: false,
            redacts: false,
            wants_limits: false,
            tokenizer,
            tools,
            detail,
            position: RecordPosition::default(),
            session: String::new(),
            cwd: String::new(),
            client_version: String::new(),
            stamp: None,
            embedded_parser: None,
        }
    }

    /// Whether content and log-only bytes are kept.
    pub fn wants_content(&self) -> bool {
        self.detail > Detail::Billing
    }

    /// Whether content is kept with its names.
    pub fn wants_names(&self) -> bool {
        self.detail >= Detail::Names
    }

    /// Whether content is kept with its text.
    pub fn wants_text(&self) -> bool {
        self.detail == Detail::Text
    }

    /// Says on which line the next record starts, and what its text is. The reader calls this.
    pub fn set_position(&mut self, line: u64, text: &[u8]) {
        let is_pretty_printed = text.get(1).is_some_and(u8::is_ascii_whitespace);
        let pretty_text = if is_pretty_printed { text.to_vec() } else { Vec::new() };
        self.position = RecordPosition { line, bytes: text.len() as u32, pretty_text, offset: 0 };
    }

    /// In a pretty-printed record, moves on to the next line that holds `text`.
    pub fn advance_to_line_with(&mut self, text: &str) {
        let position = &mut self.position;
        let rest = &position.pretty_text[position.offset..];
        let Some(distance) = memchr::memmem::find(rest, text.as_bytes()) else {
            // Searching the whole again for each later text would be quadratic.
            position.offset = position.pretty_text.len();
            return;
        };
        position.line += memchr::memchr_iter(b'\r', &rest[..distance]).count() as u64;
        position.offset += distance;
    }

    /// The line of each object in the record's array `key`, if the record is pretty-printed. Ask
    /// this before moving to another line.
    pub fn lines_of_elements(&self, key: &str) -> Vec<u64> {
        let breaks = breaks_before_elements(&self.position.pretty_text, key);
        breaks.into_iter().map(|breaks| self.position.line + breaks).collect()
    }

    /// Moves to one of the [`lines_of_elements`](Self::lines_of_elements), if there is one.
    pub fn move_to_line(&mut self, line: Option<&u64>) {
        if let Some(&line) = line {
            self.position.line = line;
        }
    }

    /// Adds a `Session` event, if `id` names another session than the last.
    pub fn set_session(&mut self, id: Json<'_>) {
        if let Some(id) = id.nonempty()
            && id != self.session
        {
            id.clone_into(&mut self.session);
            self.cwd.clear();
            self.client_version.clear();
            self.stamp = None;
            self.events.push(Event::Session(id.into()));
        }
    }

    /// Adds a `Record` event, with its line and length filled in.
    pub fn begin_record(&mut self, mut record: Record) {
        record.line = self.position.line;
        record.bytes = self.position.bytes;
        self.events.push(Event::Record(record));
    }

    pub fn add_fact(&mut self, fact: Fact) {
        self.events.push(Event::Fact(Box::new(fact)));
    }

    /// Adds `fact(name)`, if there is a name.
    pub fn add_name_fact(&mut self, fact: fn(Name) -> Fact, name: Json<'_>) {
        if let Some(name) = name.nonempty() {
            self.add_fact(fact(name.into()));
        }
    }

    /// States the session's current folder, if `cwd` names another than the last.
    pub fn set_cwd(&mut self, cwd: Json<'_>) {
        if let Some(cwd) = cwd.nonempty()
            && cwd != self.cwd
        {
            cwd.clone_into(&mut self.cwd);
            self.add_fact(Fact::Cwd(cwd.into()));
        }
    }

    /// States the version of the program that is writing the log, if it is another than the last.
    pub fn set_client_version(&mut self, version: Json<'_>) {
        if let Some(version) = version.nonempty()
            && version != self.client_version
        {
            version.clone_into(&mut self.client_version);
            self.add_fact(Fact::ClientVersion(version.into()));
        }
    }

    /// States the stamp of the responses that follow, if it is another than the last.
    pub fn set_stamp(&mut self, branch: Json<'_>, version: Json<'_>, subagent_type: &str) {
        if self.detail == Detail::Totals {
            return;
        }
        let names = [branch.text(), version.text(), subagent_type];
        if let Some(last) = &self.stamp
            && [&*last.branch, &last.version, &last.subagent_type] == names
        {
            return;
        }
        let [branch, version, subagent_type] = names.map(Name::from);
        let stamp = Stamp { branch, version, subagent_type };
        self.stamp = Some(stamp.clone());
        self.add_fact(Fact::Stamp(stamp));
    }

    /// States the session's title, shortened, if there is one.
    pub fn set_title(&mut self, title: Json<'_>) {
        if let Some(title) = title.nonempty() {
            self.add_fact(Fact::Title(label::shorten(&self.text_for_label(title))));
        }
    }

    /// The text to shorten to a label, which is `text` itself unless the output is redacted.
    pub fn text_for_label<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.redacts { redact::masked(text).into() } else { text.into() }
    }

    pub fn add_response(&mut self, response: Response) {
        self.has_response = true;
        self.events.push(Event::Response(Box::new(response)));
    }

    pub fn add_removal(&mut self, removal: Removal) {
        self.events.push(Event::Removal(Box::new(removal)));
    }

    /// Counts `value`, if there is one, as bytes that were never sent to the model.
    pub fn add_log_only(&mut self, kind: LogOnly, value: Json<'_>) {
        if self.wants_content() && value.is_some() {
            self.events.push(Event::LogOnly(kind, value.compact_len()));
        }
    }

    /// Counts a record of a kind that the decoder does not know. Its bytes are log-only.
    pub fn add_unknown_record(&mut self, record: Json<'_>) {
        self.add_unknown_kind(&unknown::kind_of(record), record);
    }

    /// The same for a record that is kept apart from the name of its kind.
    pub fn add_unknown_kind(&mut self, kind: &str, record: Json<'_>) {
        let kind = unknown::shortened(kind);
        self.unknown_records.push(UnknownRecord { kind, line: self.position.line });
        if unknown::has_usage(record) {
            self.warn(RecordWarning::UnknownUsage);
        }
        self.add_log_only(LogOnly::Other, record);
    }

    /// Reports a fault on the current line, unless it is the one that was last reported.
    pub fn warn(&mut self, warning: RecordWarning) {
        let warning = LineWarning { line: self.position.line, warning };
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Reads a token count. An absent or null one is zero. So is any other value that is no count,
    /// with a warning.
    pub fn token_count(&mut self, value: Json<'_>) -> Tokens {
        if let Some(count) = value.count() {
            return Tokens(count);
        }
        if value.is_some() {
            self.warn(RecordWarning::Count);
        }
        Tokens::ZERO
    }

    /// Reads each of `values` as [`token_count`](Self::token_count) does.
    pub fn token_counts<const N: usize>(&mut self, values: [Json<'_>; N]) -> [Tokens; N] {
        let mut counts = [Tokens::ZERO; N];
        for (count, value) in counts.iter_mut().zip(values) {
            *count = self.token_count(value);
        }
        counts
    }

    /// Calls `read` with the JSON that `value` holds, if `value` is a string of JSON, and else with
    /// `value` itself.
    pub fn with_embedded_json<T>(
        &mut self,
        value: Json<'_>,
        mut read: impl FnMut(Json<'_>, &mut Self) -> T,
    ) -> T {
        let Some(text) = value.str() else { return read(value, self) };
        // `read` may need a parser too, so this one leaves the builder while it is in use.
        let mut parser = self.embedded_parser.take().unwrap_or_default();
        let parsed = parser.parse(text.as_bytes(), |embedded| read(embedded, self));
        self.embedded_parser = Some(parser);
        match parsed {
            Ok(answer) => answer,
            Err(_) => read(value, self),
        }
    }
}
