//! Decodes the records of a Gemini CLI chat. A record is one message, the whole chat or its header,
//! a `$set` that replaces some of the chat's members, a `$patch` that changes or removes some
//! messages, or a `$rewindTo`.

use super::message;
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::common::names::UNKNOWN_TYPE;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::dialect::Dialect;
use crate::model::event::{LogOnly, Record};
use crate::model::removal::Removal;

pub struct GeminiDecoder;

impl Decoder for GeminiDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { hides_compaction_requests: true, summarises_uncached: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, project, messages, kind, id, content, update] =
            record.pick(["sessionId", "projectHash", "messages", "type", "id", "content", "$set"]);
        // Other agents' chats have an id and messages too, but with a `role` in place of a `type`.
        let has_messages = || {
            messages.is_array()
                && messages.elements().next().is_none_or(|first| first.get("type").exists())
        };
        let is_chat = session.exists() && (project.exists() || has_messages());
        let is_message =
            id.exists() && content.exists() && matches!(kind.text(), "gemini" | "user");
        is_chat || is_message || update.is_object()
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [session, update, patch, rewind_to, message_kind] =
            record.pick(["sessionId", "$set", "$patch", "$rewindTo", "type"]);
        if message_kind.is_some() {
            message::decode(record, builder);
            return;
        }
        let chat = update.or(record);
        builder.set_session(session);
        builder.begin_record(Record { time: record.get("startTime").time(), ..Record::default() });
        if record.get("kind").text() == "subagent" {
            builder.set_stamp(Json::default(), Json::default(), UNKNOWN_TYPE);
        }
        builder.set_title(chat.get("summary"));
        if let Some(first_removed) = rewind_to.id() {
            builder.add_removal(Removal::From(first_removed));
        } else if patch.is_object() {
            decode_patch(patch, builder);
            builder.add_log_only(LogOnly::Other, record);
        } else if update.get("messages").is_array() {
            builder.add_removal(Removal::All);
        } else if update.is_object() {
            builder.add_log_only(LogOnly::Other, record);
        } else if !session.exists() {
            builder.add_unknown_record(record);
        }
        for listed in chat.get("messages").elements() {
            builder.advance_to_line_with(listed.get("id").text());
            message::decode(listed, builder);
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#""type":"user""#, r#""type":"info""#, r#"{"$patch":"#, r#"{"$set":{"lastUpdated""#]
    }
}

/// A patch's `orderIds` moves messages, which changes no size.
fn decode_patch(patch: Json<'_>, builder: &mut EventBuilder) {
    let [updates, removed] = patch.pick(["updates", "removeIds"]);
    for update in updates.elements() {
        message::decode_update(update, builder);
    }
    let removed: Vec<_> = removed.elements().filter_map(Json::id).collect();
    if !removed.is_empty() {
        builder.add_removal(Removal::Records(removed));
    }
}
