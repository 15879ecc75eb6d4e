//! The reports in which SWE-bench grades the run `ID.traj.json`: one for the instance, or one for
//! the whole job.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::files::Trial;
use crate::input::store::location::id_in_name;
use crate::json::Json;
use crate::report::evaluation::Outcome;

/// The lists of ids in a job's report.
const LISTS: [(&str, Outcome); 4] = [
    ("resolved_ids", Outcome::Passed),
    ("unresolved_ids", Outcome::Failed),
    ("empty_patch_ids", Outcome::Failed),
    ("error_ids", Outcome::Errored),
];

pub fn trial_of(log: &Path) -> Option<Trial> {
    let task = id_in_name(log)?.strip_suffix(".traj")?;
    let place = path::absolute(log).ok()?;
    let folder = place.parent()?;
    let has_own_folder = folder.ends_with(task);
    let mut job = if has_own_folder { folder.parent()? } else { folder };
    if job.ends_with("trajs") {
        job = job.parent()?;
    }
    let mut reports = job_reports(job);
    reports.push(job.join("logs").join(task).join("report.json"));
    if has_own_folder {
        reports.push(folder.join("report.json"));
    }

    let mut trial = Trial { place: place.clone(), task: task.to_owned(), ..Trial::default() };
    let mut outcomes = Vec::new();
    for report in &reports {
        trial.read_json(report, |report, _| outcomes.extend(outcome_in(report, task)));
    }
    outcomes.dedup();
    match outcomes[..] {
        [] if !has_own_folder && trial.problems.is_empty() => return None,
        [] => {}
        [outcome] => trial.outcome = Some(outcome),
        _ => trial.add_problem(job, &format!("its reports disagree on {task}")),
    }
    Some(trial)
}

/// The harness names a job's report `MODEL.RUN.json`, and people rename it.
fn job_reports(job: &Path) -> Vec<PathBuf> {
    let mut reports = Vec::new();
    for entry in fs::read_dir(job).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some(stem) = name.to_str().and_then(|name| name.strip_suffix(".json")) else {
            continue;
        };
        let may_be_report =
            stem.contains('.') || stem.contains("report") || stem.contains("result");
        if may_be_report && !stem.ends_with(".traj") {
            reports.push(entry.path());
        }
    }
    reports.sort();
    reports
}

fn outcome_in(report: Json<'_>, task: &str) -> Option<Outcome> {
    let resolved = report.get(task).get("resolved");
    if resolved.is_some() {
        return Some(if resolved.is_true() { Outcome::Passed } else { Outcome::Failed });
    }
    let lists_task = |key: &str| report.get(key).elements().any(|id| id.text() == task);
    LISTS.iter().find(|(key, _)| lists_task(key)).map(|(_, outcome)| *outcome)
}
