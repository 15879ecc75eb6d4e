//! The conventions of DSPy runs, which ctxrot's own log and both export formats share.

use crate::json::Json;
use crate::model::thread::Thread;

/// The framework of all that the Python ctxrot exports.
pub const DSPY: &str = "dspy";

/// The agent that an RLM's sub-queries are put under.
pub const SUB_QUERIES: &str = "sub-queries";

/// The thread of a call that may have an `agent` or a `call_type`.
pub fn thread_of(call: Json<'_>) -> Thread {
    if let Some(agent) = call.get("agent").nonempty() {
        Thread::Subagent(agent.into())
    } else if call.get("call_type").text() == "sub_query" {
        Thread::Subagent(SUB_QUERIES.into())
    } else {
        Thread::Main
    }
}
