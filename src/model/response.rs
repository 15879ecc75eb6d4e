//! The event for a model's response: what was billed, and how the call was made.

use serde::{Deserialize, Serialize};

use super::collections::Name;
use super::id::{Digest, RequestId, ResponseId};
use super::named::open_enum;
use super::units::{Tokens, Usd};
use super::usage::Usage;

/// One model response, or one of the lines that hold it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Response {
    /// Lines with the same id are one response. `None` makes this line a response of its own.
    pub id: Option<ResponseId>,
    pub id_kind: IdKind,
    pub charge: Charge,
    /// The response was billed, so a total is too low if no line of it has counts.
    pub needs_counts: bool,
    /// Further calls billed with this one, such as an advisor's.
    pub extras: Vec<Charge>,
    /// What the model was sent, where that is not the sum of the input buckets.
    pub context: Option<Tokens>,
    /// The output count was written before the response had finished.
    pub placeholder_output: bool,
    /// This line replaces earlier lines of the response, even if they were fuller.
    pub supersedes: bool,
    /// The response is billed, but is no turn: it is a request beside the conversation, or stands
    /// for calls that the original log did not show.
    pub is_remainder: bool,
    /// The log may already have given this call as a remainder.
    pub replaces_side_call: bool,
    /// The request sent the context again, so that the cache would keep it.
    pub renews_cache: bool,
    /// The response ended the agent's work, where another would have called a tool.
    pub is_last: bool,
    pub request: Option<RequestId>,
    /// Why the call missed the cache, where the log says.
    pub miss_reason: Option<Name>,
    #[serde(skip)]
    pub detail: Option<Box<CallDetail>>,
}

/// How far a response's id tells it from others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IdKind {
    #[default]
    Unique,
    /// A gateway may have given the id to other responses too. If it may also have done so in
    /// other sessions, `salt` is what else the copies of this line have in common.
    Reusable { salt: Option<Digest> },
    /// Unique, but the log may give the same response again as a `Total`.
    BesideTotal,
    /// The line is a running total, of which the id is a hash. The fold fills in the usage.
    Total(Box<RunningTotal>),
}

/// A log's own sum of its responses so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningTotal {
    pub total: Usage,
    /// The latest response in the sum, if the log gives it.
    pub latest: Option<Usage>,
}

/// What one call is billed for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Charge {
    /// Empty for the model that the session last named.
    pub model: Name,
    pub usage: Usage,
    pub modifiers: Modifiers,
    pub logged_cost: Option<Usd>,
}

/// What changes a call's price besides its model and its tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Modifiers {
    /// Anthropic's fast mode, or OpenAI's priority tier.
    pub fast: bool,
    pub us_only: bool,
    /// The batch tier, or OpenAI's flex tier.
    pub batch: bool,
    /// The log names a service tier that ctxrot does not know, and takes to cost more.
    pub unknown_tier: bool,
    pub web_searches: u32,
}

/// What only exports and `analyze` need to know of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallDetail {
    /// The call's id and number as the log gives them.
    pub id: Option<String>,
    pub seq: Option<u64>,
    pub duration_ms: Option<u64>,
    pub error: Option<String>,
    pub call_type: Option<CallType>,
    pub iteration: Option<u64>,
    /// The response that led to this call.
    pub parent: Option<ResponseId>,
    pub prompt: Option<PromptDelta>,
    /// The call's text was not captured, or is no part of the agent's own reasoning.
    pub is_unscored: bool,
}

open_enum! {
    /// The part that a call plays, in the logs and exports that name one.
    CallType {
        /// A step of a recursive language model (RLM).
        Action = "action",
        /// A question that such a step put to another model.
        SubQuery = "sub_query",
        /// Billed, and no turn.
        Unattributed = "unattributed",
    }
}

/// A call's messages: the start of an earlier call's, and then more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PromptDelta {
    pub base: Option<ResponseId>,
    /// How many of the base's messages are kept whole.
    pub keep: usize,
    /// How many characters of the base's next message begin the first of `messages`.
    pub keep_chars: usize,
    pub messages: Vec<serde_json::Value>,
}
