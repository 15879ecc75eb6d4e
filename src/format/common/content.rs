//! The event builder's methods for content other than tool results: they measure it and add it.

use super::builder::EventBuilder;
use super::fields::Fields;
use super::named_paths::named_paths;
use super::names::names_of_call;
use super::redaction::redact_call;
use super::tool_call::describe;
use super::{image_dimensions, label};
use crate::json::{Json, Parser, Text};
use crate::model::content::{Content, ContentKind, Size, ToolCall};
use crate::model::event::{Event, Fact};
use crate::model::id::{Digest, ToolCallId};
use crate::model::origin::ContentNames;
use crate::model::overlap::{self, Wording};

/// A prompt shorter than this is too common to count as typed again.
const LONG_PROMPT_CHARS: usize = 100;

/// How DSPy's markup for a field starts.
const FIELD_MARKUP: &str = "[[ ##";

/// A string, or a JSON string, which is then decoded only if its text is wanted.
pub trait AsText<'a>: Copy + Into<Text<'a>> {}

impl<'a, T: Copy + Into<Text<'a>>> AsText<'a> for T {}

/// Which text of a reply is compared with the reply before, to find loops that show in the text.
#[derive(Clone, Copy)]
pub enum ReplyScoring {
    Unscored,
    WholeText,
    WithoutTags,
}

impl EventBuilder {
    /// The size of all of `texts` together.
    pub fn size_of_texts<'a>(&self, texts: &[impl AsText<'a>]) -> Size {
        let texts = texts.iter().map(|&text| -> Text<'a> { text.into() });
        let bytes = texts.clone().map(|text| text.len() as u64).sum();
        let Some(tokenizer) = self.tokenizer else { return Size { bytes, tokens: None } };
        let tokens = texts.map(|text| tokenizer.count(text.decoded())).sum();
        Size { bytes, tokens: Some(tokens) }
    }

    /// The size of a string's text, or of any other value as compact JSON.
    pub fn size_of_json(&self, value: Json<'_>) -> Size {
        let bytes = match value.string() {
            Some(text) => text.len() as u64,
            None => value.compact_len(),
        };
        let tokens = self.tokenizer.map(|tokenizer| tokenizer.count(&value.to_text()));
        Size { bytes, tokens }
    }

    /// Adds content that has been measured. `text` is called only if the text is wanted.
    pub fn add_content(&mut self, kind: ContentKind, size: Size, text: impl FnOnce() -> String) {
        if !self.wants_content() {
            return;
        }
        let text = if self.wants_text() { Some(text().into()) } else { None };
        let content = Content { kind, size, key: None, names: None, text };
        self.events.push(Event::Content(Box::new(content)));
    }

    /// Adds content of which only the size was logged.
    pub fn add_uncaptured(&mut self, kind: ContentKind, bytes: u64) {
        if !self.wants_content() {
            return;
        }
        let size = Size { bytes, tokens: None };
        let content = Content { kind, size, key: None, names: None, text: None };
        self.events.push(Event::Content(Box::new(content)));
    }

    /// Adds all of `texts` as one item of content.
    pub fn add_text<'a>(&mut self, kind: ContentKind, texts: &[impl AsText<'a>]) {
        if self.wants_content() {
            self.add_content(kind, self.size_of_texts(texts), || join_lines(texts));
        }
    }

    /// Adds text that the host injected.
    pub fn add_notice<'a>(&mut self, kind: &str, texts: &[impl AsText<'a>]) {
        self.add_text(ContentKind::Notice(kind.into()), texts);
    }

    /// Adds what a person typed.
    pub fn add_prompt(&mut self, text: &str) {
        if !self.wants_content() {
            return;
        }
        let shown = self.text_for_label(text);
        let opening = if text.starts_with(FIELD_MARKUP) {
            label::shorten(&overlap::clean(&shown))
        } else {
            label::shorten(&shown)
        };
        self.add_text(ContentKind::Prompt { hash: long_prompt_hash(text), opening }, &[text]);
        self.add_named_paths(text);
    }

    /// States the paths that a person named in `text`.
    pub fn add_named_paths(&mut self, text: &str) {
        let paths = named_paths(text);
        if self.wants_content() && !paths.is_empty() {
            self.add_fact(Fact::NamedPaths(paths));
        }
    }

    /// Adds a framework's completion as a reply, with its wording if it is scored.
    pub fn add_completion(&mut self, text: &str, scoring: ReplyScoring) {
        if self.wants_content() {
            self.add_text(ContentKind::Reply(wording_of(text, scoring)), &[text]);
        }
    }

    /// Adds an image. `data` is base64 or a data URL, and `call` is the tool call that returned it.
    pub fn add_image(&mut self, data: &str, call: Option<ToolCallId>) {
        let base64 = image_dimensions::base64_of(data);
        let size = Size { bytes: base64.len() as u64, tokens: None };
        let kind = ContentKind::Image { pixels: image_dimensions::pixels(base64), call };
        self.add_content(kind, size, String::new);
    }

    /// Adds a call of `tool`, whose arguments are `input`.
    pub fn add_tool_call(&mut self, id: Json<'_>, tool: &str, input: Json<'_>) {
        if self.wants_content() {
            let call = self.describe_tool_call(tool, input);
            self.add_described_tool_call(id, call, input);
        }
    }

    /// What a call of `tool` does, and to what. This adds no event.
    pub fn describe_tool_call(&self, tool: &str, input: Json<'_>) -> ToolCall {
        let kind = self.tools.kind_of(tool);
        let mut call = describe(tool, kind, input);
        if self.redacts {
            redact_call(&mut call, input, |masked| describe(tool, kind, masked));
        }
        call
    }

    /// Describes a call of the shell `tool`, where the log has the command under no known name.
    pub fn describe_command(&self, tool: &str, command: &str) -> ToolCall {
        with_arguments_of(command, |arguments| self.describe_tool_call(tool, arguments))
    }

    /// Adds a call of the shell `tool` that a reply spelled out in its text, and that has no id.
    pub fn add_command(&mut self, tool: &str, command: &str) {
        with_arguments_of(command, |arguments| {
            self.add_tool_call(Json::default(), tool, arguments);
        });
    }

    /// Adds a tool call that the decoder has described itself, and fills in its id.
    pub fn add_described_tool_call(&mut self, id: Json<'_>, mut call: ToolCall, input: Json<'_>) {
        call.id = id.id();
        if self.wants_text() {
            call.logged_id = id.nonempty().map(Into::into);
        }
        let mut names = ContentNames::default();
        if self.wants_names() {
            names = names_of_call(&call.tool, call.action, input);
        }
        if input.is_some() {
            let size = self.size_of_json(input);
            self.add_content(ContentKind::ToolCall(call), size, || input.to_text().into_owned());
        } else {
            call.is_opaque = true;
            self.add_uncaptured(ContentKind::ToolCall(call), 0);
        }
        self.name_content(|_| names);
    }

    /// Calls `add`, and gives each item of content that it adds a key made from `key`. The fold
    /// then ignores later copies of those items.
    pub fn with_content_key(&mut self, key: Digest, add: impl FnOnce(&mut Self)) {
        let first = self.events.len();
        add(self);
        for (number, event) in self.events[first..].iter_mut().enumerate() {
            if let Event::Content(content) = event {
                content.key = Some(key.and_number(number as u64));
            }
        }
    }
}

/// Calls `read` with the arguments that a shell tool would have for `command`.
fn with_arguments_of<T: Default>(command: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    let arguments = serde_json::json!({ "command": command }).to_string();
    Parser::default().parse(arguments.as_bytes(), read).unwrap_or_default()
}

/// `texts`, decoded, with a line break between each two.
pub(super) fn join_lines<'a>(texts: &[impl AsText<'a>]) -> String {
    let decoded: Vec<&str> = texts.iter().map(|&text| text.into().decoded()).collect();
    decoded.join("\n")
}

/// A hash that ignores case and spacing, or `None` for a short prompt.
fn long_prompt_hash(text: &str) -> Option<Digest> {
    if text.len() < LONG_PROMPT_CHARS {
        return None;
    }
    let normalised = label::with_single_spaces(text).to_lowercase();
    if normalised.chars().count() < LONG_PROMPT_CHARS {
        return None;
    }
    Some(Digest::of(normalised))
}

fn wording_of(text: &str, scoring: ReplyScoring) -> Option<Wording> {
    let cleaned = match scoring {
        ReplyScoring::Unscored => return None,
        ReplyScoring::WholeText => overlap::clean(text),
        ReplyScoring::WithoutTags => overlap::clean(&overlap::without_tags(text)),
    };
    Some(Wording::of(&cleaned))
}
