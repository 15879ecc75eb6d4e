//! The task and the outcome of a benchmark's run, which files near its log give.

mod files;
mod harbor;
mod swe_bench;

use std::path::Path;

pub use self::files::Trial;
pub use self::harbor::{agent_folder, is_trajectory, trials_beside};

/// The trial that the log at `path` is of, if it is of one.
pub fn of_log(path: &Path) -> Option<Trial> {
    harbor::trial_of(path).or_else(|| swe_bench::trial_of(path))
}
