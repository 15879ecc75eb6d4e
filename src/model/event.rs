//! The neutral events that every format decodes into.
//!
//! A record decodes on its own, on any thread, so an event never depends on an earlier one:
//! whatever needs memory is left to the fold. Events hold sizes and hashes, and text only on
//! request. `format/decoder.rs` gives the order in which they come.
//!
//! Exports hold events as JSON, so the names in these types are a stored format. A new field needs
//! a default, and any other change needs a new [`Replay::VERSION`]. On their way to an export they
//! are stored by postcard, which cannot read back a field with `skip_serializing_if`.

use serde::{Deserialize, Serialize};

use super::collections::Name;
use super::content::{Content, Size};
use super::dialect::Dialect;
use super::host::HostRules;
use super::id::{Digest, RecordId, RequestId, ResponseId, ToolCallId};
use super::limit::LimitReading;
use super::origin::ItemPart;
use super::removal::Removal;
use super::response::{Charge, Modifiers, Response};
use super::thread::Thread;
use super::time::Time;
use super::units::{Tokens, Usd};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The events that follow belong to this session.
    Session(Box<str>),
    /// The events that follow come from this record.
    Record(Record),
    Fact(Box<Fact>),
    Response(Box<Response>),
    Content(Box<Content>),
    Removal(Box<Removal>),
    /// Bytes that are in the log and were never sent to the model.
    LogOnly(LogOnly, u64),
    /// Decoded only for `usage --by window`, so no export holds one.
    #[serde(skip)]
    Limit(Box<LimitReading>),
    /// A whole session from an export. It replaces what was known of the session.
    #[serde(skip)]
    Replay(Box<Replay>),
}

/// The events of an exported session's log. Folding them again gives what that log gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub version: u64,
    pub dialect: Dialect,
    /// With the user's settings for the host, as they were at the export.
    pub host: HostRules,
    /// The response that each of the export's model calls stands for.
    pub calls: Vec<Option<ResponseId>>,
    /// The usage of all those calls. If they add up to another, they have been edited.
    pub total: Tokens,
    pub files: Vec<FileEvents>,
    /// The export's calls as events, which have the text that `files` lack.
    #[serde(skip)]
    pub transcript: Vec<Event>,
}

impl Replay {
    pub const VERSION: u64 = 1;
}

/// A run of events from the session's own log, or from the file of `subagent`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileEvents {
    pub subagent: Option<Name>,
    pub events: Vec<Event>,
}

/// Where a record stands: in the file, in time, and in the conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub line: u64,
    /// The record's length in the file.
    pub bytes: u32,
    pub time: Option<Time>,
    pub id: Option<RecordId>,
    pub parent: Parent,
    pub thread: Thread,
    /// This is a subagent's record as its parent's log repeats it. Such copies cover only some of
    /// the subagent's turns.
    pub is_copy: bool,
    /// The record's place in its session, from 0, where the log numbers them.
    pub ordinal: Option<u32>,
    pub role: RecordRole,
}

/// The part that a record plays, in a log that gives usage apart from output. The bill depends on
/// this, so unlike content it is given at every level of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordRole {
    #[default]
    Other,
    Input,
    Output,
    /// The work on a prompt starts or ends.
    TaskBoundary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parent {
    /// The format, or this kind of record, has no parent chain.
    #[default]
    Unchained,
    Root,
    Is(RecordId),
}

impl Parent {
    /// From a parent field that may be absent, or there and null.
    pub fn of(id: Option<RecordId>, has_field: bool) -> Self {
        match id {
            Some(id) => Self::Is(id),
            None if has_field => Self::Root,
            None => Self::Unchained,
        }
    }
}

/// Something that a record says of the session as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Cwd(Box<str>),
    /// Paths that a person typed, as written.
    NamedPaths(Vec<Box<str>>),
    Title(Box<str>),
    /// The agent program or module that ran.
    Program(Name),
    /// The framework that the program is written in.
    Framework(Name),
    /// The log is a copy of one that left out some of what was billed.
    Incomplete,
    /// The client is one that makes a request of its own, and does not log it.
    UnloggedRequest,
    /// This subagent was started. Said only where the result that names it is not decoded.
    Spawned(Name),
    /// This call started this subagent. Said where the call may never get a result that names it.
    SpawnedBy(Name, ToolCallId),
    /// The model of later responses that name none.
    Model(Name),
    Window(Tokens),
    Phase(Name),
    /// The host's own cumulative total.
    HostTotal(Usd),
    /// The host's own count of all the tokens that it has sent.
    HostPrompts(Tokens),
    Ended(TerminalState),
    Origin(Origin),
    /// The task that starts here was first given at this time. A copy of it keeps the time.
    TaskGiven(Time),
    /// The modifiers of later responses that have none.
    ServiceTier(Modifiers),
    /// Who serves the model of later responses.
    Provider(Name),
    /// The version of the program that is writing the log.
    ClientVersion(Name),
    /// The stamp of the responses that follow in this file, on any thread.
    Stamp(Stamp),
    /// The client has been started on this session, perhaps not for the first time.
    ClientStarted,
    /// The system prompt and tool definitions, under a hash that requests refer to.
    RequestShape(Digest, RequestShape),
    /// The named parts of the system prompt and tool definitions, in a request at about this turn.
    StartupParts(Vec<ItemPart>),
    /// The size of the next turn's tool definitions, where the log lacks their text. The shares of
    /// `StartupParts` are then of the rest.
    UnloggedTools(Tokens),
    Request {
        id: RequestId,
        shape: Digest,
    },
    /// The host's cumulative totals. They may cover calls that the log does not show.
    Totals(Vec<ModelTotal>),
    /// The command behind the next result failed, though its text may not say so.
    NextResultFails,
    /// This log marks every compaction, though others of its format may not.
    MarksCompactions,
}

/// What `usage` can group a response by. A name that the log does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stamp {
    /// The git branch.
    pub branch: Name,
    /// The version of the client.
    pub version: Name,
    /// Set if the response is a subagent's, be that a thread of the session or all of it.
    pub subagent_type: Name,
}

/// Where the history that a session starts with came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub created: Option<Time>,
    /// When this file of the session was begun.
    pub written: Option<Time>,
    /// The session goes on from another. Without a `base_end`, the log opens with a copy of that
    /// one's history, which is context but not cost.
    pub is_fork: bool,
    /// The ordinal of the first record after that copy.
    pub first_own_ordinal: Option<u32>,
    /// The history is in another file, up to the record with this ordinal.
    pub base_end: Option<u32>,
}

/// All that the host has counted for one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelTotal {
    pub charge: Charge,
    pub window: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TerminalState {
    Completed,
    Errored,
}

impl TerminalState {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "completed" => Some(Self::Completed),
            "errored" => Some(Self::Errored),
            _ => None,
        }
    }
}

/// What a request sends before the conversation: the system prompt and the tool definitions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestShape {
    pub system: Size,
    pub tools: Vec<(Name, Size)>,
    pub system_hash: Digest,
    pub tools_hash: Digest,
}

/// Kinds of bytes that are logged and never sent to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LogOnly {
    Progress,
    Snapshots,
    Sidechains,
    /// Second copies of tool results, kept for display.
    ToolMetadata,
    /// Copies of API requests.
    Requests,
    Hooks,
    Other,
}

impl LogOnly {
    pub const ALL: [Self; 7] = [
        Self::Progress,
        Self::Snapshots,
        Self::Sidechains,
        Self::ToolMetadata,
        Self::Requests,
        Self::Hooks,
        Self::Other,
    ];
}
