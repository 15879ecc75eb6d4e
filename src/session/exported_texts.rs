//! An export's events have no text, and its calls do. This finds the text of an event among those.

use crate::model::collections::Map;
use crate::model::content::{Content, ContentKind, Size};
use crate::model::event::Event;
use crate::model::id::ToolCallId;
use crate::model::source::ItemSource;

/// What a piece of an export's events has in common with the same piece among its calls.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum TextKey {
    OfTool(ItemSource, ToolCallId),
    /// An export's calls do not tell a notice from a summary.
    FromHost(u64),
    Sized(ItemSource, u64),
}

impl TextKey {
    pub fn of(content: &Content) -> Self {
        Self::new(ItemSource::of(&content.kind), call_of(content), content.size)
    }

    pub fn new(source: ItemSource, call: Option<ToolCallId>, size: Size) -> Self {
        match (source, call) {
            (_, Some(call)) => Self::OfTool(source, call),
            (ItemSource::Notice | ItemSource::Summary, None) => Self::FromHost(size.bytes),
            (_, None) => Self::Sized(source, size.bytes),
        }
    }
}

pub fn call_of(content: &Content) -> Option<ToolCallId> {
    match &content.kind {
        ContentKind::ToolCall(call) => call.id,
        ContentKind::ToolResult(result) => result.call,
        ContentKind::Image { call, .. } => *call,
        _ => None,
    }
}

/// The texts of `transcript`, each key's in order.
pub fn texts_by_key(transcript: &[Event]) -> Map<TextKey, Vec<&str>> {
    let mut texts = Map::<TextKey, Vec<&str>>::default();
    for event in transcript {
        if let Event::Content(content) = event
            && let Some(text) = &content.text
        {
            texts.entry(TextKey::of(content)).or_default().push(text);
        }
    }
    texts
}
