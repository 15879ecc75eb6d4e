//! The events that an export carries beside its calls. A list of calls cannot say what left the
//! context or how its host compacts, and without content it cannot say what was read twice. The
//! events are all that the fold was given, so folding them again gives the same reports.

use serde_json::{Value, json};

use super::conversation::ExportedConversation;
use super::output::ExportOutput;
use super::privacy_filter::PrivacyFilter;
use crate::model::collections::Map;
use crate::model::event::{Event, FileEvents, Replay};
use crate::model::id::ResponseId;
use crate::model::response::{IdKind, Response};
use crate::session::event_log::LoggedEvent;
use crate::session::turn::Turn;

/// Writes the session's [`Replay`].
pub fn write_events(
    conversation: &ExportedConversation<'_>,
    out: &mut ExportOutput<'_>,
) -> anyhow::Result<()> {
    let outline = json!(Replay {
        version: Replay::VERSION,
        dialect: conversation.profile.session.dialect,
        host: conversation.host.clone(),
        calls: Vec::new(),
        total: conversation.totals().usage.total(),
        files: Vec::new(),
        transcript: Vec::new(),
    });
    let mut ids = conversation.calls.list.iter().map(|call| json!(call.header.id));
    // The events repeat the record's folder and id, so what is masked in them is not counted again.
    out.uncounted().value(
        outline,
        &mut [
            ("calls", &mut |out| out.list(&mut ids)),
            ("files", &mut |out| write_files(conversation, out)),
        ],
    )
}

fn write_files(
    conversation: &ExportedConversation<'_>,
    out: &mut ExportOutput<'_>,
) -> anyhow::Result<()> {
    let session = &conversation.profile.session;
    let listed = conversation.calls.list.iter().filter_map(|call| call.turn);
    let turns: Map<ResponseId, &Turn> =
        listed.chain(session.non_turn_calls()).map(|turn| (turn.id, turn)).collect();
    let mut filter = PrivacyFilter::new(&conversation.info, conversation.content_policy);

    out.list_with(conversation.events.files.iter(), |out, file| {
        let mut outline = json!(FileEvents { subagent: file.subagent.clone(), events: Vec::new() });
        if let Value::Object(members) = &mut outline {
            members.retain(|_, member| !member.is_null());
        }
        let mut events = file.events.iter().map(|logged| exported(logged, &turns, &mut filter));
        out.value(outline, &mut [("events", &mut |out| out.list(&mut events))])
    })
}

fn exported(
    LoggedEvent { mut event, response }: LoggedEvent,
    turns: &Map<ResponseId, &Turn>,
    filter: &mut PrivacyFilter,
) -> Value {
    match &mut event {
        Event::Fact(fact) => filter.fact(fact),
        Event::Content(content) => filter.content(content),
        Event::Response(line) => {
            if let Some(turn) = response.and_then(|id| turns.get(&id)) {
                state_cost(line, turn);
            }
        }
        _ => {}
    }
    let mut value = json!(event);
    drop_empty_members(&mut value);
    value
}

/// Gives the line by which `turn` was billed its cost, so that a reader's own prices leave it alone.
fn state_cost(line: &mut Response, turn: &Turn) {
    let is_total = matches!(line.id_kind, IdKind::Total(_));
    let is_billed_line = is_total || line.charge.usage == turn.own.usage;
    // A cost would make a line without a prompt count as complete.
    if !is_billed_line || turn.context.is_zero() {
        return;
    }
    let charges = std::iter::once(&mut line.charge).chain(&mut line.extras);
    for (charge, billed) in charges.zip(turn.calls()) {
        charge.logged_cost = billed.cost.map(|cost| cost.total());
    }
}

/// Leaves out each field that is null, false or an empty list, which is then read as its default.
fn drop_empty_members(value: &mut Value) {
    match value {
        Value::Array(elements) => {
            for element in elements {
                drop_empty_members(element);
            }
        }
        Value::Object(members) => {
            // A lone member is the name of an enum's variant.
            if members.len() > 1 {
                members.retain(|_, member| !is_empty(member));
            }
            for member in members.values_mut() {
                drop_empty_members(member);
            }
        }
        _ => {}
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
}
