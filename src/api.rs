//! The library's public types.

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

use crate::error::Error;
use crate::model::units::{Time, Usd};
use crate::read::{Options, Reader};
use crate::report::Circumstances;
use crate::report::stats::Stats;

/// A session's log and its subagents' logs, in any supported format. The files are only read, and
/// never memory-mapped. No settings, variables or config files are consulted.
pub struct Transcript(Reader);

impl Transcript {
    /// Reads a finished log. A cut last line counts as damage.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with(path.as_ref(), Options::default())
    }

    /// Reads a log that may still grow, or still be empty. A half-written last line waits for
    /// [`Self::refresh`].
    pub fn follow(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with(path.as_ref(), Options { follows: true, ..Options::default() })
    }

    fn with(path: &Path, options: Options) -> Result<Self, Error> {
        let mut transcript = Self(Reader::new(path, options));
        transcript.refresh()?;
        Ok(transcript)
    }

    /// Catches up with the files, and returns whether they had changed. After [`Self::follow`],
    /// an append costs only the appended bytes.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        match self.0.refresh(None) {
            Err(error) if error.is_empty() && self.0.options.follows => Ok(false),
            changed => changed,
        }
    }

    /// Reports on what has been read so far. Of several sessions in one file, takes the latest.
    pub fn report(&self) -> Result<Report, Error> {
        let circumstances =
            Circumstances { now: Time::from_system(SystemTime::now()), ..Circumstances::default() };
        Stats::of(&self.0, &circumstances).map(Report)
    }
}

impl fmt::Debug for Transcript {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Transcript").field(&self.0.path()).finish()
    }
}

/// A session's health. It serialises to the object that `ctxrot stats --json` prints.
#[derive(Debug, Serialize)]
pub struct Report(Stats);

impl Report {
    /// Model responses, subagents' included.
    pub fn turns(&self) -> u64 {
        self.0.usage.turns
    }

    /// The size of the main thread's context, once it has had a turn.
    pub fn context_tokens(&self) -> Option<u64> {
        self.0.context.tokens.map(|tokens| tokens.0)
    }

    /// The total at list prices, unless no model has a price. The JSON says if it is a lower bound.
    pub fn cost_usd(&self) -> Option<f64> {
        self.0.cost.total_usd.map(Usd::dollars)
    }
}
