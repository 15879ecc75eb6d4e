//! The outcomes of benchmark runs. They are read from a harness's files, and never predicted.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// The harness met an error, and gave no grade.
    Errored,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Errored => "errored",
        }
    }
}

/// How the runs of two sides were graded.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Evaluation {
    pub a: GradedRuns,
    pub b: GradedRuns,
    /// How many tasks have a graded run in both sides.
    pub shared_tasks: usize,
    /// The pass rate and all the measures are of the shared tasks alone, and compare each task
    /// with itself.
    pub paired: bool,
    pub pass_rate: PassRate,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GradedRuns {
    /// The tasks that have a graded run.
    pub tasks: usize,
    pub passed: usize,
    pub failed: usize,
    /// These count as not passed.
    pub errored: usize,
    /// These are left out of the pass rate and of the cost per solved task.
    pub ungraded: usize,
    /// The runs, of any outcome, that ended in mid-work.
    pub unfinished: usize,
    /// The runs, of any outcome, that left no log with a turn.
    pub without_log: usize,
}

/// The mean, over tasks, of the fraction of a task's runs that passed.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PassRate {
    pub a: f64,
    pub b: f64,
    /// `b - a`
    pub difference: f64,
    /// The low end of the difference's 95% interval. With too few tasks there is none.
    pub low: Option<f64>,
    /// The high end of that interval.
    pub high: Option<f64>,
    /// That interval leaves out zero.
    pub is_clear: bool,
}
