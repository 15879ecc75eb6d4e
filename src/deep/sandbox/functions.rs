//! The functions that the sandbox leaves to its caller to answer.

use serde_json::Value;

pub const LLM_QUERY: &str = "llm_query";
/// Called once, as an engine starts, for the value of the global of the same name.
pub const SESSION: &str = "session";

/// The functions that a script finds as globals, besides `print`.
pub const FUNCTIONS: [&str; 7] = [
    "compute_repetition_score",
    "compute_all_repetition_scores",
    "get_completion_text",
    "get_messages_json",
    "get_tool_input",
    "get_tool_output",
    LLM_QUERY,
];

/// Answers a call to [`SESSION`] or one of [`FUNCTIONS`], given the name and the arguments. An
/// error is thrown in the script.
pub type ScriptCallHandler<'a> = dyn FnMut(&str, &[Value]) -> Result<Value, String> + 'a;
