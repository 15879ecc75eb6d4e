//! The task and the outcome of a benchmark's run, which files near its log give.

mod files;
mod harbor;
mod swe_bench;

use std::path::Path;

pub use self::files::Trial;
pub use self::harbor::{agent_folder, folders_of_output, is_trajectory};
pub use self::swe_bench::JobReports;

/// The trial that the log at `path` is of, if it is of one.
pub fn of_log(path: &Path, reports: &JobReports) -> Option<Trial> {
    harbor::trial_of(path).or_else(|| swe_bench::trial_of(path, reports))
}

/// The trials of `job` that are not among the `known`.
pub fn others_of_job(job: &Path, known: &[&Trial], reports: &JobReports) -> Vec<Trial> {
    if known.iter().any(|trial| trial.place.is_dir()) {
        let places = known.iter().map(|trial| trial.place.as_path()).collect();
        return harbor::other_trials(job, &places);
    }
    let tasks = known.iter().map(|trial| trial.task.as_str()).collect();
    swe_bench::other_trials(job, &tasks, reports)
}
