//! The neutral events that every format decodes into.
//!
//! A record decodes on its own, on any thread, so an event never depends on an earlier one:
//! whatever needs memory is left to the fold. Events hold sizes and hashes, and text only on
//! request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::id::Digest;
use crate::model::overlap::Wording;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::model::usage::Usage;

#[derive(Debug, PartialEq)]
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
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub line: u64,
    /// Its length in the file.
    pub bytes: u32,
    pub time: Option<Time>,
    pub id: Option<Digest>,
    pub parent: Parent,
    pub thread: Thread,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Parent {
    /// The format, or this kind of record, has no parent chain.
    #[default]
    Unchained,
    Root,
    Is(Digest),
}

impl Parent {
    /// From a parent field that may be absent, or there and null.
    pub fn of(id: Option<Digest>, has_field: bool) -> Self {
        id.map_or(if has_field { Self::Root } else { Self::Unchained }, Self::Is)
    }
}

/// Whose context a record belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Thread {
    #[default]
    Main,
    /// A subagent, by its id or, if the id is empty, by the root of its parent chain.
    Agent(Name),
    /// A subagent's record as its parent's log repeats it: some of its turns, not all.
    Echo(Name),
}

#[derive(Debug, PartialEq)]
pub enum Fact {
    Cwd(Box<str>),
    Title(Box<str>),
    /// The agent program or module that ran.
    Program(Name),
    /// The framework that the program is written in.
    Framework(Name),
    /// The log is a copy of one that left out some of what was billed.
    Incomplete,
    /// This subagent was started. Said only where the result that names it is not decoded.
    Spawned(Name),
    /// The model of later responses that name none.
    Model(Name),
    Window(Tokens),
    Phase(Name),
    /// The host's own cumulative total.
    HostTotal(Usd),
    Ended(TerminalState),
    /// The log opens with a copy of a parent's history, which is context but not cost.
    Forked,
    /// The system prompt and tool definitions, under an id that requests refer to.
    RequestShape(Digest, RequestShape),
    Request {
        id: Digest,
        shape: Digest,
    },
    /// The host's cumulative totals and window by model. They may cover calls that the log does
    /// not show.
    Totals(Vec<(Charge, Option<Tokens>)>),
    /// The command behind the next result failed, though its text may not say so.
    NextResultFails,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestShape {
    pub system: Size,
    pub tools: Vec<(Name, Size)>,
    pub system_hash: Digest,
    pub tools_hash: Digest,
}

/// One model response, or one of the lines that hold it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    /// Lines with the same id are one response. `None` makes this line a response of its own.
    pub id: Option<Digest>,
    pub charge: Charge,
    /// Further calls billed with this one, such as an advisor's.
    pub extras: Vec<Charge>,
    /// What the model was sent, where that is not the sum of the input buckets.
    pub context: Option<Tokens>,
    /// The output count was written before the response had finished.
    pub placeholder_output: bool,
    /// Replaces earlier lines of this response, even if they were fuller.
    pub supersedes: bool,
    /// Billed, but no turn: it stands for calls that the original log did not show.
    pub is_remainder: bool,
    /// It ended the agent's work, where another would have called a tool.
    pub is_last: bool,
    pub request: Option<Digest>,
    pub miss_reason: Option<Name>,
    pub detail: Option<Box<CallDetail>>,
}

/// What one call is billed for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub model: Name,
    pub usage: Usage,
    pub modifiers: Modifiers,
    pub logged_cost: Option<Usd>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Modifiers {
    pub fast: bool,
    pub us_only: bool,
    pub batch: bool,
    pub web_searches: u32,
}

/// What only exports and `analyze` need to know of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallDetail {
    /// Its id and number as the log gives them.
    pub id: Option<String>,
    pub seq: Option<u64>,
    pub duration_ms: Option<u64>,
    pub error: Option<String>,
    /// For an RLM run: `action` or `sub_query`.
    pub call_type: Option<Name>,
    pub iteration: Option<u64>,
    /// The response that led to this call.
    pub parent: Option<Digest>,
    pub prompt: Option<PromptDelta>,
    /// Its text was not captured, or is no part of the agent's own train of thought.
    pub is_unscored: bool,
}

/// A call's messages: the start of an earlier call's, and then more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PromptDelta {
    pub base: Option<Digest>,
    /// How many of the base's messages are kept whole.
    pub keep: usize,
    /// How many characters of the base's next message begin the first of `messages`.
    pub keep_chars: usize,
    pub messages: Vec<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub bytes: u64,
    /// A tokenizer's count, where one was asked for.
    pub tokens: Option<Tokens>,
}

/// One piece of content that was sent to the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub kind: ContentKind,
    pub size: Size,
    /// Set where a format writes a piece more than once: only the first copy counts.
    pub key: Option<Digest>,
    pub text: Option<Box<str>>,
}

/// What reports and exports call billed calls that are not turns.
pub const UNATTRIBUTED: &str = "unattributed";

/// How the id of a subagent starts that only wrote a compaction's summary.
pub const COMPACTION_AGENT: &str = "acompact-";

/// The kind of notice for a command that a person gave the host.
pub const COMMAND: &str = "command";

/// The kind of notice for text in the user's role that no person is known to have typed. If a
/// prompt of the same size follows, the two are one.
pub const USER_ROLE_TEXT: &str = "user_role_text";

#[derive(Clone, Debug, PartialEq)]
pub enum ContentKind {
    /// What a person typed. The hash ignores case and spacing, and is set for long prompts only.
    Prompt {
        hash: Option<Digest>,
        opening: Box<str>,
    },
    /// With its wording, in formats whose loops show in the text and not in tool calls.
    Reply(Option<Wording>),
    Thinking,
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// `size.bytes` is the length of its base64.
    Image {
        pixels: Option<(u32, u32)>,
        call: Option<Digest>,
    },
    /// Text that the host injected, by kind.
    Notice(Name),
    Summary,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    pub id: Option<Digest>,
    /// The id as the log spells it, kept along with text.
    pub logged_id: Option<Box<str>>,
    pub tool: Name,
    pub action: ToolAction,
    /// The file, command or query that the call is about, shortened.
    pub target: Box<str>,
    /// A hash of the whole target, or of the input where there is none.
    pub target_hash: Digest,
    pub input_hash: Digest,
    /// Its input was not logged, so nothing says that another call was about the same thing.
    pub is_opaque: bool,
    /// It is a command that changes files.
    pub changes_files: bool,
    /// Paths as written. For a read, write or edit, the first is the file.
    pub paths: Vec<Box<str>>,
    /// Where the call ran, if not in the session's current directory.
    pub workdir: Option<Box<str>>,
    /// A worktree that the call creates.
    pub new_worktree: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ToolAction {
    Read {
        first_line: u32,
        limit: Option<u32>,
    },
    /// Replaces a whole file.
    Write,
    Edit,
    /// Starts a subagent.
    Spawn,
    /// Waits for something, so the same answer twice is no loop.
    Poll,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolResult {
    /// Without one, it answers a call with no id that comes just before it.
    pub call: Option<Digest>,
    /// The tool's name, for formats that log results without calls.
    pub tool: Option<Name>,
    pub failed: bool,
    /// A hash of the text. `None` if it was not logged, or is a user's denial.
    pub hash: Option<Digest>,
    /// For an error long enough to tell from others, a hash that ignores its digits.
    pub error_hash: Option<Digest>,
    pub lines: ResultLines,
    /// The subagent that reported or was launched.
    pub agent: Option<Name>,
    /// It was launched in the background.
    pub agent_runs_on: bool,
    pub duration_ms: Option<u64>,
    pub error: Option<Box<str>>,
    /// The log's own estimate of a result that it did not capture.
    pub estimate: Option<Tokens>,
}

/// The lines of text in a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ResultLines {
    #[default]
    Unknown,
    Count(u32),
    /// The first and last number of a numbered listing.
    Numbered(u32, u32),
}

/// Something that takes items out of the context.
#[derive(Debug, PartialEq)]
pub enum Removal {
    Compaction(CompactionMarker),
    /// The results of these calls were cleared.
    Results(Vec<Digest>),
    /// This record and everything after it.
    From(Digest),
    /// Everything, with no summary.
    All,
}

#[derive(Debug, Default, PartialEq)]
pub struct CompactionMarker {
    pub trigger: Option<Name>,
    pub before: Option<Tokens>,
    /// What is left, apart from the system prompt and tools.
    pub after: Option<Tokens>,
    /// Records from before the compaction that stay in context.
    pub preserved: Vec<Digest>,
    /// The first of a run of records, up to the compaction, that stays in context.
    pub preserved_from: Option<Digest>,
}

/// Kinds of bytes that are logged and never sent to the model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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

/// What the fold and the metrics need to know of the program that wrote a log.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialect {
    /// Without markers, a large fall in context is taken for a compaction.
    pub marks_compactions: bool,
    /// A file can hold several sessions.
    pub many_sessions: bool,
    /// Later session ids in a file are its parents'.
    pub keeps_first_id: bool,
    /// Response ids are unique only within a session.
    pub has_local_ids: bool,
    /// A response's usage is logged after its content, not before.
    pub usage_follows_content: bool,
    pub trigger: TriggerRule,
    pub prose: ReplyStyle,
}

/// What a log's replies are, which decides the text that repetition is scored on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReplyStyle {
    /// A coding agent's remarks. Its work is in its tool calls.
    Remarks,
    /// A framework's completions, which may spell out fields and tool calls.
    Recorded,
    /// The Python ctxrot's completions, which are scored as that package does.
    Exported,
}

impl Dialect {
    /// One session a file, usage before content, and a host that never compacts.
    pub const PLAIN: Self = Self {
        marks_compactions: false,
        many_sessions: false,
        keeps_first_id: false,
        has_local_ids: false,
        usage_follows_content: false,
        trigger: TriggerRule::None,
        prose: ReplyStyle::Remarks,
    };
}

/// Where in its window a host compacts by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TriggerRule {
    /// A fixed reserve below a window that the log does not record.
    ClaudeCode,
    Fraction(f64),
    /// The host never compacts, so the window itself is the limit.
    None,
}
