//! Reads many sessions in parallel. One that cannot be read is a warning, and never ends the run.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Error;
use crate::input::ordered;
use crate::input::walk::Found;
use crate::metric::profile::Profile;
use crate::read::{Options, Reader};
use crate::report::input::Input;

/// A file this large has its own blocks spread over the threads. Smaller ones get a thread each.
const LARGE_FILE: u64 = 32 << 20;

/// What was made of each session in a file, and what went wrong in it.
pub struct Reading<T> {
    pub path: PathBuf,
    pub sessions: Vec<T>,
    pub warnings: Vec<String>,
    /// Its subagents' files.
    pub companions: Vec<PathBuf>,
}

/// Applies `summarise` to each session of `files`, and hands each file's results to `collect`.
pub fn scan<T: Send>(
    files: &[Found],
    options: &Options,
    summarise: impl Fn(&Reader, &Profile) -> T + Sync,
    mut collect: impl FnMut(Reading<T>) -> ControlFlow<()> + Send,
) {
    let options = Options { neighbours: Some(Arc::default()), session: None, ..options.clone() };
    let mut alone = options.clone();
    alone.strategy.threads = 1;
    let (large, small): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.length >= LARGE_FILE);
    let mut flow = ControlFlow::Continue(());
    let read_small = |(): &mut (), file: &Found| read(&file.path, &alone, &summarise);
    ordered::map_fold(small.into_iter(), options.strategy.threads, read_small, |reading| {
        flow = collect(reading);
        flow
    });
    if flow.is_continue() {
        let _ =
            large.into_iter().try_for_each(|file| collect(read(&file.path, &options, &summarise)));
    }
}

fn read<T>(
    path: &Path,
    options: &Options,
    summarise: &impl Fn(&Reader, &Profile) -> T,
) -> Reading<T> {
    match Reader::open(path, options.clone()) {
        Ok(reader) => Reading {
            path: path.to_owned(),
            sessions: reader.profiles().iter().map(|profile| summarise(&reader, profile)).collect(),
            warnings: Input::of(&reader).warnings,
            companions: reader.state.companions.into_keys().collect(),
        },
        // Agents leave empty files behind, and there is nothing in one to lose.
        Err(error) => {
            let warnings = Some(error)
                .filter(|error| !error.is_empty())
                .iter()
                .map(Error::to_string)
                .collect();
            Reading {
                path: path.to_owned(),
                sessions: Vec::new(),
                warnings,
                companions: Vec::new(),
            }
        }
    }
}
