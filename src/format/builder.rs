//! Where a format puts its events, with the steps that every format shares.

use super::{Tokenizer, image, tools};
use crate::format::fields::Fields;
use crate::json::{Json, Parser, Text};
use crate::model::event::{
    Content, ContentKind, Event, Fact, LogOnly, Record, Removal, Response, Size, ToolCall,
};
use crate::model::id::Digest;
use crate::model::overlap::{self, Wording};
use crate::model::units::{Name, Tokens};

/// A prompt shorter than this is too common to count as typed again.
const LONG_PROMPT_CHARS: usize = 100;

/// A string, or a JSON string, which is then decoded only if its text is wanted.
pub(super) trait AsText<'a>: Copy + Into<Text<'a>> {}

impl<'a, T: Copy + Into<Text<'a>>> AsText<'a> for T {}

pub(super) fn joined<'a>(texts: &[impl AsText<'a>]) -> String {
    texts.iter().map(|&text| text.into().decoded()).collect::<Vec<_>>().join("\n")
}

/// How much of a record to decode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// As `Billing`, but once a response has been seen, records that have no bearing on the bill
    /// may be passed over.
    Totals,
    /// Responses and facts only.
    Billing,
    #[default]
    Sizes,
    Text,
}

/// Something in a whole record that had to be left out.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum RecordWarning {
    /// A token count that is not a possible number.
    Count,
    NewerVersion,
}

#[derive(Default)]
pub struct EventBuilder {
    pub events: Vec<Event>,
    pub unknown_records: u64,
    pub odd_lines: Vec<(u64, RecordWarning)>,
    pub detail: Detail,
    pub has_response: bool,
    tokenizer: Option<Tokenizer>,
    line: u64,
    bytes: u32,
    /// Nearly every record repeats these two, and restating one changes nothing.
    session: String,
    cwd: String,
    /// For JSON inside strings.
    inner: Option<Box<Parser>>,
    /// The text of a pretty-printed record, and how far into it `line` has been moved.
    document: (Vec<u8>, usize),
}

impl EventBuilder {
    pub fn new(detail: Detail, tokenizer: Option<Tokenizer>) -> Self {
        Self { detail, tokenizer, ..Self::default() }
    }

    /// Says where the next record was found.
    pub fn locate(&mut self, line: u64, text: &[u8]) {
        (self.line, self.bytes) = (line, text.len() as u32);
        self.document = (
            if text.get(1).is_some_and(u8::is_ascii_whitespace) { text.into() } else { Vec::new() },
            0,
        );
    }

    /// In a pretty-printed record, moves on to the line that holds `text`.
    pub(super) fn move_to(&mut self, text: &str) {
        let (document, at) = &mut self.document;
        let Some(distance) = memchr::memmem::find(&document[*at..], text.as_bytes()) else {
            // Searching the whole again for each later text would be quadratic.
            return *at = document.len();
        };
        self.line += memchr::memchr_iter(b'\r', &document[*at..*at + distance]).count() as u64;
        *at += distance;
    }

    /// Reads `value` or, if it is a string that holds JSON, what it holds.
    pub(super) fn unwrapped<T>(
        &mut self,
        value: Json<'_>,
        mut read: impl FnMut(&mut Self, Json<'_>) -> T,
    ) -> T {
        let Some(text) = value.str() else { return read(self, value) };
        let mut parser = self.inner.take().unwrap_or_default();
        let parsed = parser.parse(text.as_bytes(), |inner| read(self, inner));
        self.inner = Some(parser);
        parsed.unwrap_or_else(|_| read(self, value))
    }

    pub(super) fn odd(&mut self, oddity: RecordWarning) {
        if self.odd_lines.last() != Some(&(self.line, oddity)) {
            self.odd_lines.push((self.line, oddity));
        }
    }

    /// Gives the pieces that `add` makes keys under `key`, so that later copies are ignored.
    pub(super) fn keyed(&mut self, key: Digest, add: impl FnOnce(&mut Self)) {
        let first = self.events.len();
        add(self);
        for (number, event) in self.events[first..].iter_mut().enumerate() {
            if let Event::Content(piece) = event {
                piece.key = Some(key.and_number(number as u64));
            }
        }
    }

    /// A piece of which only the size was logged.
    pub(super) fn uncaptured(&mut self, body: ContentKind, bytes: u64) {
        if self.wants_content() {
            let size = Size { bytes, tokens: None };
            self.events.push(Event::Content(Box::new(Content {
                kind: body,
                size,
                key: None,
                text: None,
            })));
        }
    }

    pub(super) fn wants_content(&self) -> bool {
        self.detail > Detail::Billing
    }

    pub(super) fn wants_text(&self) -> bool {
        self.detail == Detail::Text
    }

    pub(super) fn session(&mut self, id: Json<'_>) {
        if let Some(id) = id.nonempty().filter(|id| *id != self.session) {
            id.clone_into(&mut self.session);
            self.cwd.clear();
            self.events.push(Event::Session(id.into()));
        }
    }

    pub(super) fn cwd(&mut self, cwd: Json<'_>) {
        if let Some(cwd) = cwd.nonempty().filter(|cwd| *cwd != self.cwd) {
            cwd.clone_into(&mut self.cwd);
            self.fact(Fact::Cwd(cwd.into()));
        }
    }

    /// Opens a record, and fills in its position.
    pub(super) fn record(&mut self, record: Record) {
        self.events.push(Event::Record(Record { line: self.line, bytes: self.bytes, ..record }));
    }

    pub(super) fn fact(&mut self, fact: Fact) {
        self.events.push(Event::Fact(Box::new(fact)));
    }

    /// States `fact` of `name`, if there is one.
    pub(super) fn named(&mut self, fact: fn(Name) -> Fact, name: Json<'_>) {
        if let Some(name) = name.nonempty() {
            self.fact(fact(name.into()));
        }
    }

    pub(super) fn title(&mut self, title: Json<'_>) {
        if let Some(title) = title.nonempty() {
            self.fact(Fact::Title(tools::shorten(title)));
        }
    }

    pub(super) fn response(&mut self, response: Response) {
        self.has_response = true;
        self.events.push(Event::Response(Box::new(response)));
    }

    pub(super) fn cut(&mut self, cut: Removal) {
        self.events.push(Event::Removal(Box::new(cut)));
    }

    pub(super) fn log_only(&mut self, kind: LogOnly, value: Json<'_>) {
        if self.wants_content() && value.is_some() {
            self.events.push(Event::LogOnly(kind, value.compact_len()));
        }
    }

    pub(super) fn unknown(&mut self, record: Json<'_>) {
        self.unknown_records += 1;
        self.log_only(LogOnly::Other, record);
    }

    /// A token count. One that is absent or null is zero; any other non-count is reported.
    pub(super) fn tokens(&mut self, count: Json<'_>) -> Tokens {
        if count.is_some() && count.count().is_none() {
            self.odd(RecordWarning::Count);
        }
        Tokens(count.count().unwrap_or(0))
    }

    pub(super) fn size_of<'a>(&self, texts: &[impl AsText<'a>]) -> Size {
        let texts = || texts.iter().map(|&text| text.into());
        let count =
            |tokenizer: Tokenizer| texts().map(|text| tokenizer.count(text.decoded())).sum();
        Size {
            bytes: texts().map(|text| text.len() as u64).sum(),
            tokens: self.tokenizer.map(count),
        }
    }

    pub(super) fn size_of_json(&self, value: Json<'_>) -> Size {
        let tokens = self.tokenizer.map(|tokenizer| tokenizer.count(&value.to_text()));
        Size {
            bytes: value.string().map_or_else(|| value.compact_len(), |text| text.len() as u64),
            tokens,
        }
    }

    pub(super) fn piece(&mut self, body: ContentKind, size: Size, text: impl FnOnce() -> String) {
        if self.wants_content() {
            let text = self.wants_text().then(|| text().into());
            self.events.push(Event::Content(Box::new(Content {
                kind: body,
                size,
                key: None,
                text,
            })));
        }
    }

    pub(super) fn text<'a>(&mut self, body: ContentKind, texts: &[impl AsText<'a>]) {
        if self.wants_content() {
            self.piece(body, self.size_of(texts), || joined(texts));
        }
    }

    /// A reply that is compared with the one before, if `is_scored`.
    pub(super) fn worded_reply(
        &mut self,
        text: &str,
        is_scored: bool,
        scored_text: impl FnOnce(&str) -> String,
    ) {
        let wording = (is_scored && self.wants_content())
            .then(|| Wording::of(&overlap::clean(&scored_text(text))));
        self.text(ContentKind::Reply(wording), &[text]);
    }

    pub(super) fn notice<'a>(&mut self, kind: &str, texts: &[impl AsText<'a>]) {
        self.text(ContentKind::Notice(kind.into()), texts);
    }

    pub(super) fn prompt(&mut self, text: &str) {
        if !self.wants_content() {
            return;
        }
        let normal = || text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let long = (text.len() >= LONG_PROMPT_CHARS).then(normal);
        let hash = long.filter(|text| text.chars().count() >= LONG_PROMPT_CHARS).map(Digest::of);
        let is_marked_up = text.starts_with("[[ ##");
        let opening =
            if is_marked_up { tools::shorten(&overlap::clean(text)) } else { tools::shorten(text) };
        self.text(ContentKind::Prompt { hash, opening }, &[text]);
    }

    /// `data` is base64 or a data URL.
    pub(super) fn image(&mut self, data: &str, call: Option<Digest>) {
        let base64 = data.strip_prefix("data:").and_then(|url| url.split_once(','));
        let base64 = base64.map_or(data, |(_, base64)| base64);
        let size = Size { bytes: base64.len() as u64, tokens: None };
        self.piece(ContentKind::Image { pixels: image::pixels(base64), call }, size, String::new);
    }

    pub(super) fn call(&mut self, id: Json<'_>, tool: &str, input: Json<'_>) {
        if self.wants_content() {
            self.described_call(id, tools::describe(tool, input), input);
        }
    }

    pub(super) fn described_call(&mut self, id: Json<'_>, call: ToolCall, input: Json<'_>) {
        let logged_id = id.nonempty().filter(|_| self.wants_text()).map(Into::into);
        let call = ToolCall { id: id.id(), logged_id, ..call };
        if input.is_some() {
            self.piece(ContentKind::ToolCall(call), self.size_of_json(input), || {
                input.to_text().into_owned()
            });
        } else {
            self.uncaptured(ContentKind::ToolCall(ToolCall { is_opaque: true, ..call }), 0);
        }
    }
}
