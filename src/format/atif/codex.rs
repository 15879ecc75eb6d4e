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

/// Whose counts a step has. The converter gives a response's counts to every message since the
/// response before, and labels them all with the model of the first.
#[derive(PartialEq)]
pub enum CountsOwner {
    ThisStep,
    /// The agent's next step, in the same task.
    NextStep,
    /// A step of the next task. This one is then the report of a review, which ran in another thread.
    NextTask,
}

pub fn owner_of_counts(steps: &[Json<'_>], index: usize) -> CountsOwner {
    let step = steps[index];
    let next = agents_step(steps[index + 1..].iter());
    if !share("api_call_id", step, next) {
        CountsOwner::ThisStep
    } else if share("codex_turn_id", step, next) {
        CountsOwner::NextStep
    } else {
        CountsOwner::NextTask
    }
}

/// The model of the step at `index`, if its label is another step's and its task shows the true one.
pub fn corrected_model<'a>(steps: &[Json<'a>], index: usize) -> Option<&'a str> {
    let step = steps[index];
    let previous = agents_step(steps[..index].iter().rev());
    let next = agents_step(steps[index + 1..].iter());
    if share("api_call_id", previous, step) && share("codex_turn_id", step, next) {
        return next.get("model_name").nonempty();
    }
    None
}

/// The first of `steps` that is the agent's.
fn agents_step<'a: 'b, 'b>(mut steps: impl Iterator<Item = &'b Json<'a>>) -> Json<'a> {
    steps.find(|step| step.get("source").text() == "agent").copied().unwrap_or_default()
}

/// Whether both steps have the same id under `key`.
fn share(key: &str, a: Json<'_>, b: Json<'_>) -> bool {
    a.get("extra").get(key).nonempty().is_some_and(|id| id == b.get("extra").get(key).text())
}
