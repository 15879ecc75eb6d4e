//! The reports in which SWE-bench grades the run `ID.traj.json`: one for the instance, or one for
//! the whole job.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::files::Trial;
use crate::input::store::location::id_in_name;
use crate::json::Json;
use crate::model::collections::{Map, Set};
use crate::model::order::Order;
use crate::report::evaluation::Outcome;

const EMPTY_PATCHES: &str = "empty_patch_ids";
/// The lists of ids in a job's report.
const LISTS: [(&str, Outcome); 4] = [
    ("resolved_ids", Outcome::Passed),
    ("unresolved_ids", Outcome::Failed),
    (EMPTY_PATCHES, Outcome::Failed),
    ("error_ids", Outcome::Errored),
];

/// The jobs whose reports have been read, so that a job's thousands of runs need one read.
#[derive(Default)]
pub struct JobReports(Mutex<Map<PathBuf, Arc<Grades>>>);

/// What the reports in one job's folder say.
#[derive(Default)]
struct Grades {
    /// Each task's outcome in each report that has one.
    outcomes: BTreeMap<String, Vec<Outcome>>,
    without_patch: Set<String>,
    problems: Vec<String>,
}

impl JobReports {
    fn of(&self, job: &Path) -> Arc<Grades> {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(jobs.entry(job.to_owned()).or_insert_with(|| Arc::new(Grades::read(job))))
    }
}

impl Grades {
    fn read(job: &Path) -> Self {
        let mut grades = Self::default();
        let mut whole_job = Trial::default();
        for path in report_paths(job) {
            whole_job.read_json(&path, |report, _| grades.add(report));
        }
        grades.problems = whole_job.problems;
        grades
    }

    fn add(&mut self, report: Json<'_>) {
        let mut outcomes = BTreeMap::new();
        for (task, instance) in report.members() {
            if let Some(outcome) = outcome_of_instance(instance) {
                outcomes.insert(task, outcome);
            }
        }
        for (key, outcome) in LISTS {
            for id in report.get(key).elements() {
                outcomes.entry(id.text()).or_insert(outcome);
            }
        }
        for (task, outcome) in outcomes {
            self.outcomes.entry(task.to_owned()).or_default().push(outcome);
        }
        let without_patch = report.get(EMPTY_PATCHES).elements();
        self.without_patch.extend(without_patch.map(|id| id.text().to_owned()));
    }
}

pub fn trial_of(log: &Path, reports: &JobReports) -> Option<Trial> {
    let task = id_in_name(log)?.strip_suffix(".traj")?;
    let place = path::absolute(log).ok()?;
    let folder = place.parent()?;
    let has_own_folder = folder.ends_with(task);
    let mut job = if has_own_folder { folder.parent()? } else { folder };
    if job.ends_with("trajs") {
        job = job.parent()?;
    }
    let trial = read_trial(job, task, &place, &reports.of(job));
    let is_trial = has_own_folder || trial.outcome.is_some() || !trial.problems.is_empty();
    is_trial.then_some(trial)
}

/// The trials that the reports in `job` grade, apart from those of the `known` tasks.
pub fn other_trials(job: &Path, known: &Set<&str>, reports: &JobReports) -> Vec<Trial> {
    let grades = reports.of(job);
    let mut trials = Vec::new();
    for task in grades.outcomes.keys().filter(|task| !known.contains(task.as_str())) {
        let mut trial = read_trial(job, task, &job.join(task), &grades);
        // An agent that has started leaves a trajectory, even if it fails.
        trial.never_started = grades.without_patch.contains(task);
        trials.push(trial);
    }
    trials
}

fn read_trial(job: &Path, task: &str, place: &Path, grades: &Grades) -> Trial {
    let mut trial = Trial {
        place: place.to_owned(),
        job: job.to_owned(),
        task: task.to_owned(),
        problems: grades.problems.clone(),
        ..Trial::default()
    };
    let mut outcomes = grades.outcomes.get(task).cloned().unwrap_or_default();
    let own_folder = place.parent().filter(|folder| folder.ends_with(task));
    for folder in own_folder.into_iter().chain([job.join("logs").join(task).as_path()]) {
        trial.read_json(&folder.join("report.json"), |report, _| {
            outcomes.extend(outcome_of_instance(report.get(task)));
        });
    }
    outcomes.dedup();
    match outcomes[..] {
        [] => {}
        [outcome] => trial.outcome = Some(outcome),
        _ => trial.add_problem(job, &format!("its reports disagree on {task}")),
    }
    trial
}

/// The harness names a job's report `MODEL.RUN.json`, and people rename it.
fn report_paths(job: &Path) -> Vec<PathBuf> {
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
    reports.order();
    reports
}

fn outcome_of_instance(instance: Json<'_>) -> Option<Outcome> {
    let resolved = instance.get("resolved");
    let outcome = if resolved.is_true() { Outcome::Passed } else { Outcome::Failed };
    resolved.is_some().then_some(outcome)
}
