//! What Harbor's converter for Codex leaves to be worked out.

use super::usage::Counts;
use crate::format::codex::origin::time_in_id;
use crate::format::common::builder::EventBuilder;
use crate::json::Json;
use crate::model::time::Time;

/// When the thread was made, which its id tells.
pub fn created(trajectory: Json<'_>) -> Option<Time> {
    time_in_id(trajectory.get("trajectory_id").or(trajectory.get("session_id")))
}

/// Whether a fork copied `step` from its parent, which paid for it. The converter does not mark
/// such a step, but its task is older than the thread.
pub fn is_inherited(step: Json<'_>, created: Option<Time>) -> bool {
    let given = time_in_id(step.get("extra").get("codex_turn_id"));
    given.zip(created).is_some_and(|(given, created)| given < created)
}

/// The counts of the thread's last response, which are zero in any other agent's `totals`.
pub fn last_counts(totals: Json<'_>, builder: &mut EventBuilder) -> Counts {
    let last = totals.get("extra").get("last_token_usage");
    let keys = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
    let [prompt, output, read, write] = builder.token_counts(last.pick(keys));
    Counts { prompt, output, read, write }
}

/// Whether `step` only repeats the counts of the agent's next step. The converter gives them to
/// every message since the last response, such as the report of a review.
pub fn has_later_steps_counts(step: Json<'_>, later: &[Json<'_>]) -> bool {
    let Some(call) = step.get("extra").get("api_call_id").nonempty() else { return false };
    let next = later.iter().find(|later| later.get("source").text() == "agent");
    next.is_some_and(|next| next.get("extra").get("api_call_id").text() == call)
}
