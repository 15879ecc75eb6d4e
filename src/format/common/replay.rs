//! Reads the events that an export carries beside its calls. `export/replay.rs` writes them.

use serde_json::Value;

use super::builder::EventBuilder;
use super::warning::RecordWarning;
use crate::json::whole;
use crate::json::{Json, MAX_COUNT};
use crate::model::collections::Map;
use crate::model::content::{Content, ContentKind};
use crate::model::event::{Event, Replay};
use crate::model::id::ResponseId;
use crate::model::units::Tokens;

impl EventBuilder {
    /// Calls `add_calls`, which decodes an export's calls. If the export has usable `events`, they
    /// take the place of those calls, which then give only their text.
    pub fn add_exported_session(&mut self, events: Json<'_>, add_calls: impl FnOnce(&mut Self)) {
        let first = self.events.len();
        add_calls(self);
        if !events.is_some() {
            return;
        }
        let calls = &self.events[first..];
        let Some(mut replay) = parse(events).filter(|replay| replay.total == total_of(calls))
        else {
            self.warn(RecordWarning::UnusableEvents);
            return;
        };
        // A tokenizer needs the text, which only the calls have.
        if has_token_counts(calls)
            && !replay.files.iter().any(|file| has_token_counts(&file.events))
        {
            return;
        }
        replay.transcript = self.events.split_off(first);
        give_calls_their_ids(&mut replay);
        for file in replay.files.iter_mut().filter(|file| file.subagent.is_none()) {
            if self.wants_content() {
                restore_targets(&mut file.events, &replay.transcript);
                restore_prompts(&mut file.events, &mut replay.transcript);
            } else {
                file.events
                    .retain(|event| !matches!(event, Event::Content(_) | Event::LogOnly(..)));
            }
        }
        self.events.push(Event::Replay(Box::new(replay)));
    }
}

fn parse(events: Json<'_>) -> Option<Replay> {
    let value = whole::decode(events.to_text().as_bytes()).ok()?;
    if value["version"] != Replay::VERSION || !has_possible_numbers(&value["files"]) {
        return None;
    }
    serde_json::from_value(value).ok()
}

/// The fold relies on the limit that decoders put on every number.
fn has_possible_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.as_f64().is_some_and(|number| (0.0..=MAX_COUNT as f64).contains(&number))
        }
        Value::Array(elements) => elements.iter().all(has_possible_numbers),
        Value::Object(members) => members.values().all(has_possible_numbers),
        Value::Null | Value::Bool(_) | Value::String(_) => true,
    }
}

fn total_of(events: &[Event]) -> Tokens {
    let mut total = Tokens::ZERO;
    for event in events {
        if let Event::Response(response) = event {
            total += response.charge.usage.total();
        }
    }
    total
}

fn contents(events: &[Event]) -> impl Iterator<Item = &Content> {
    events.iter().filter_map(|event| match event {
        Event::Content(content) => Some(&**content),
        _ => None,
    })
}

fn has_token_counts(events: &[Event]) -> bool {
    contents(events).any(|content| content.size.tokens.is_some())
}

/// A call's text is joined to its turn by the id that the response has in the events.
fn give_calls_their_ids(replay: &mut Replay) {
    let mut ids = replay.calls.iter();
    let mut renamed = Map::default();
    for event in &mut replay.transcript {
        let Event::Response(response) = event else { continue };
        let Some(&id) = ids.next() else { return };
        renamed.insert(response.id, id);
        response.id = id;
        if let Some(detail) = &mut response.detail {
            detail.parent = renamed.get(&detail.parent).copied().flatten();
        }
    }
}

/// A redacted export has its labels only in its calls, where the whole text was redacted.
fn restore_targets(events: &mut [Event], transcript: &[Event]) {
    let mut targets = Map::default();
    for content in contents(transcript) {
        if let ContentKind::ToolCall(call) = &content.kind {
            targets.insert(call.id, &call.target);
        }
    }
    for event in events {
        if let Event::Content(content) = event
            && let ContentKind::ToolCall(call) = &mut content.kind
            && call.target.is_empty()
            && let Some(&target) = targets.get(&call.id)
        {
            call.target.clone_from(target);
        }
    }
}

/// The same goes for a prompt's opening, and in every export for its hash.
fn restore_prompts(events: &mut [Event], transcript: &mut [Event]) {
    let whole = prompts_by_response(transcript);
    for (response, prompts) in prompts_by_response(events) {
        let Some(known) = whole.get(&response) else { continue };
        if known.len() == prompts.len() {
            for (prompt, known) in prompts.into_iter().zip(known) {
                prompt.clone_from(known);
            }
        }
    }
}

/// The prompts that came just before each response.
fn prompts_by_response(events: &mut [Event]) -> Map<Option<ResponseId>, Vec<&mut ContentKind>> {
    let mut by_response = Map::default();
    let mut waiting = Vec::new();
    for event in events {
        match event {
            Event::Content(content) if matches!(content.kind, ContentKind::Prompt { .. }) => {
                waiting.push(&mut content.kind);
            }
            Event::Response(response) if !by_response.contains_key(&response.id) => {
                by_response.insert(response.id, std::mem::take(&mut waiting));
            }
            _ => {}
        }
    }
    by_response
}
