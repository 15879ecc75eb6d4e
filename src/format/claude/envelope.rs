//! The members that any kind of record in a Claude Code transcript may have.

use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::event::{Parent, Record};
use crate::model::thread::Thread;

/// A record's common members, found in one pass over it.
#[derive(Default)]
pub struct Envelope<'a> {
    pub kind: &'a str,
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    uuid: Json<'a>,
    parent: Json<'a>,
    pub timestamp: Json<'a>,
    /// The record is a subagent's.
    pub is_sidechain: bool,
    agent: &'a str,
    pub agent_type: Json<'a>,
    pub message: Json<'a>,
    /// The client's own copy of a tool result.
    pub tool_metadata: Json<'a>,
    /// The message is in the user's role, but the client wrote it.
    pub is_meta: bool,
    /// The call that loaded such a message.
    pub loading_call: Json<'a>,
    /// The message is a compaction's summary.
    pub is_summary: bool,
    pub logged_cost: Json<'a>,
    /// The id of the client's copy of the request that led to this response.
    pub request_ref: Json<'a>,
    /// The API's id for that request.
    pub request_id: Json<'a>,
    pub version: Json<'a>,
    pub branch: Json<'a>,
}

impl<'a> Envelope<'a> {
    pub fn of(record: Json<'a>) -> Self {
        let mut envelope = Self::default();
        for (key, value) in record.keyed_values() {
            match key {
                b"type" => envelope.kind = value.text(),
                b"sessionId" => envelope.session = value,
                b"cwd" => envelope.cwd = value,
                b"uuid" => envelope.uuid = value,
                b"parentUuid" => envelope.parent = value,
                b"timestamp" => envelope.timestamp = value,
                b"isSidechain" => envelope.is_sidechain = value.is_true(),
                b"agentId" => envelope.agent = value.text(),
                b"attributionAgent" => envelope.agent_type = value,
                b"message" => envelope.message = value,
                b"toolUseResult" => envelope.tool_metadata = value,
                b"isMeta" => envelope.is_meta = value.is_true(),
                b"sourceToolUseID" => envelope.loading_call = value,
                b"isCompactSummary" => envelope.is_summary = value.is_true(),
                b"costUSD" => envelope.logged_cost = value,
                b"requestRef" => envelope.request_ref = value,
                b"requestId" => envelope.request_id = value,
                b"version" => envelope.version = value,
                b"gitBranch" => envelope.branch = value,
                _ => {}
            }
        }
        envelope
    }

    /// The record's time, and its place in the conversation.
    pub fn to_record(&self) -> Record {
        let thread =
            if self.is_sidechain { Thread::Subagent(self.agent.into()) } else { Thread::Main };
        Record {
            time: self.timestamp.time(),
            id: self.uuid.id(),
            parent: Parent::of(self.parent.id(), self.parent.exists()),
            thread,
            ..Record::default()
        }
    }
}
