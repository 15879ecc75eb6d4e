//! How a command ends.

use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    /// A limit that the user set was crossed.
    LimitCrossed = 1,
    /// Bad usage, or input that cannot be read. The errors have been printed.
    Failure = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
