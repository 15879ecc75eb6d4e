//! A trial, and the reading of the files that grade it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::input::text::without_bom;
use crate::json::{Json, Parser};
use crate::report::evaluation::Outcome;

/// One attempt at one task.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The folder or file that is this attempt's alone.
    pub place: PathBuf,
    /// The folder of all the trials that were run with it.
    pub job: PathBuf,
    pub task: String,
    /// `None` until it has been graded.
    pub outcome: Option<Outcome>,
    pub reward: Option<f64>,
    /// The harness stopped the agent, as it does when time is up.
    pub was_stopped: bool,
    /// The harness failed before it could start the agent, so nothing was spent.
    pub never_started: bool,
    /// A warning for each of its files that could not be read.
    pub problems: Vec<String>,
}

impl Trial {
    /// A file's bytes. One that is there and cannot be read is a problem.
    pub(super) fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        match fs::read(path) {
            Ok(bytes) => return Some(bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => self.add_problem(path, &error.to_string()),
        }
        None
    }

    /// Calls `take` with the JSON in the file at `path`, if there is such a file.
    pub(super) fn read_json(&mut self, path: &Path, take: impl FnOnce(Json<'_>, &mut Self)) {
        let Some(bytes) = self.read(path) else { return };
        let text = without_bom(&bytes).trim_ascii();
        if Parser::default().parse(text, |json| take(json, self)).is_err() {
            self.add_problem(path, "it is not valid JSON");
        }
    }

    pub(super) fn add_problem(&mut self, path: &Path, cause: &str) {
        self.problems.push(format!("{}: no outcome was taken from it: {cause}", path.display()));
    }
}
