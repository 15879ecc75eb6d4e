//! A Harbor trial's folder: `result.json`, the agent's logs in `agent/`, and `verifier/`.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::files::Trial;
use crate::input::store::location::id_in_name;
use crate::input::store::location::may_have_name;
use crate::json::Json;
use crate::model::collections::Set;
use crate::report::evaluation::Outcome;

const AGENT: &str = "agent";
const RESULT: &str = "result.json";
/// A lower reward is partial credit, and no pass.
const FULL_REWARD: f64 = 1.0;
/// How the names start of the exceptions that come after the agent's work.
const GRADING_EXCEPTIONS: [&str; 4] = ["Verifier", "Reward", "AddTests", "DownloadVerifier"];

/// Whether `path` has the name of a trajectory, or of a part of one.
pub fn is_trajectory(path: &Path) -> bool {
    id_in_name(path).is_some_and(|stem| stem == "trajectory" || stem.starts_with("trajectory."))
}

/// The folder of an agent's logs, if `path` is the trajectory that was made from them.
pub fn agent_folder(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| folder.ends_with(AGENT) && is_trajectory(path))
}

/// The folders beside `agent_folder` whose files are not the agent's logs, whatever their names.
pub fn folders_of_output(agent_folder: &Path) -> [PathBuf; 2] {
    ["verifier", "artifacts"].map(|name| agent_folder.with_file_name(name))
}

pub fn trial_of(log: &Path) -> Option<Trial> {
    let log = path::absolute(log).ok()?;
    if !may_have_name(&log, AGENT) {
        return None;
    }
    let agent_folders = log.ancestors().skip(1).filter(|folder| folder.ends_with(AGENT));
    let mut folders = agent_folders.filter_map(Path::parent).map(outside_steps);
    folders.find(|folder| is_trial(folder)).map(read_trial)
}

/// The trials in the folder `job`, apart from those at the `known` places.
pub fn other_trials(job: &Path, known: &Set<&Path>) -> Vec<Trial> {
    let mut trials = Vec::new();
    for entry in fs::read_dir(job).into_iter().flatten().flatten() {
        let folder = entry.path();
        if !known.contains(folder.as_path()) && is_trial(&folder) {
            trials.push(read_trial(&folder));
        }
    }
    trials
}

/// A trial of several steps keeps each step's logs in `steps/NAME`.
fn outside_steps(folder: &Path) -> &Path {
    let steps = folder.parent().filter(|parent| parent.ends_with("steps"));
    steps.and_then(Path::parent).filter(|trial| trial.join(RESULT).is_file()).unwrap_or(folder)
}

fn is_trial(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    (has("verifier") && has(AGENT))
        || (has(RESULT) && (has(AGENT) || has("steps") || has("trial.log")))
}

fn read_trial(folder: &Path) -> Trial {
    // Harbor names the folder after the task, with a random ending.
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let task = name.rsplit_once("__").map_or(&*name, |(task, _)| task).to_owned();
    let job = folder.parent().unwrap_or(folder).to_owned();
    let mut trial = Trial { place: folder.to_owned(), job, task, ..Trial::default() };
    trial.read_json(&folder.join(RESULT), take_result);
    if trial.reward.is_none() {
        trial.read_json(&folder.join("verifier/reward.json"), |rewards, trial| {
            trial.reward = main_reward(rewards);
        });
    }
    if trial.reward.is_none() {
        read_reward_text(&folder.join("verifier/reward.txt"), &mut trial);
    }
    if let Some(reward) = trial.reward {
        trial.outcome = Some(if reward >= FULL_REWARD { Outcome::Passed } else { Outcome::Failed });
    }
    trial
}

fn take_result(result: Json<'_>, trial: &mut Trial) {
    let [task, verifier, exception] =
        result.pick(["task_name", "verifier_result", "exception_info"]);
    if let Some(task) = task.nonempty() {
        task.clone_into(&mut trial.task);
    }
    trial.reward = main_reward(verifier.get("rewards"));
    if exception.is_some() {
        let name = exception.get("exception_type").text();
        trial.outcome = Some(Outcome::Errored);
        let is_in_grading = GRADING_EXCEPTIONS.iter().any(|start| name.starts_with(start));
        let [execution, steps] = result.pick(["agent_execution", "step_results"]);
        trial.never_started = execution.exists() && !execution.is_some() && !steps.is_some();
        trial.was_stopped = !is_in_grading && !trial.never_started;
    }
}

/// The reward that is called `reward`, or else the only one.
fn main_reward(rewards: Json<'_>) -> Option<f64> {
    let only = match rewards.members().collect::<Vec<_>>()[..] {
        [(_, only)] => only,
        _ => Json::default(),
    };
    rewards.get("reward").or(only).number().filter(|reward| reward.is_finite())
}

fn read_reward_text(path: &Path, trial: &mut Trial) {
    let Some(bytes) = trial.read(path) else { return };
    match String::from_utf8_lossy(&bytes).trim().parse::<f64>() {
        Ok(reward) if reward.is_finite() => trial.reward = Some(reward),
        _ => trial.add_problem(path, "it holds no number"),
    }
}
