//! Answers `show`'s question from a log that has been read, for the command and the dashboard.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};

use super::reader::Reader;
use super::record_type::record_type;
use super::session::ReadSession;
use crate::metric::settings::ReportSettings;
use crate::metric::show::question::{Position, ShowQuestion};
use crate::metric::show::report::shown;
use crate::report::show::Shown;
use crate::session::keep::{HistoryWithLines, Keep};

pub struct ShowAnswer {
    pub report: Shown,
    /// The whole session's turns, for the headline.
    pub turn_count: u64,
}

/// `read` is one of `reader`'s sessions.
pub fn show_answer(
    reader: &Reader<HistoryWithLines>,
    read: &ReadSession<'_, HistoryWithLines>,
    position: Position,
    is_full: bool,
    settings: &ReportSettings,
) -> anyhow::Result<ShowAnswer> {
    let stats = read.stats(settings);
    let turn_count = stats.usage.turns;
    let question = ShowQuestion { position, is_full, files: reader.own_files() };
    let mut report = shown(read.profile, read.history, &read.log, stats, &question)
        .with_context(|| reader.path().display().to_string())?;
    if let Some(unsent) = &mut report.unsent
        && !read.history.lines.is_replayed
    {
        unsent.record_type = record_type(reader.path(), report.line);
    }
    Ok(ShowAnswer { report, turn_count })
}

/// The transcript of the subagent `id`, or `None` if its lines are in the session's own.
pub fn subagent_file<H: Keep>(reader: &Reader<H>, id: &str) -> anyhow::Result<Option<PathBuf>> {
    let has_id =
        |path: &&Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(id));
    let files: Vec<&Path> = reader.subagent_paths().filter(has_id).collect();
    match files[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.to_owned())),
        _ => bail!("`{id}` matches {} subagents. Give more of the id", files.len()),
    }
}
