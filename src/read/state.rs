//! Everything that has been learnt from a session's logs, and the steps that add to it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::cursor::{Cursor, Freshness};
use super::detect::detect_format;
use super::folded_sessions::FoldedSessions;
use super::parts;
use super::pass::{Pass, is_past};
use super::settings::ReadSettings;
use super::stores;
use super::subagent_owners::{SubagentOwners, subagent_files};
use crate::format::{self, Detail, Format, SubagentFile};
use crate::input::error::ReadFailure;
use crate::input::stamp::Stamp;
use crate::input::store::definition::Records;
use crate::input::store::location::Location;
use crate::input::strategy::Strategy;
use crate::model::collections::Name;
use crate::model::event::{Event, Fact};
use crate::model::id::Digest;
use crate::session::keep::Keep;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ReadState<H> {
    /// The name of the format, once a record has shown it.
    format: Option<Name>,
    pub(super) sessions: FoldedSessions<H>,
    /// The files that the session had before its main one, oldest first.
    pub(super) earlier_files: Vec<(PathBuf, Cursor)>,
    pub(super) main: Cursor,
    pub(super) subagent_files: BTreeMap<PathBuf, Cursor>,
    owners: SubagentOwners,
    /// Hashes of what was taken from files near the log.
    pub(super) project_beside: Option<Digest>,
    pub(super) title_beside: Option<Digest>,
}

/// What one refresh is to read, and until when.
pub(super) struct Refresh<'a> {
    pub location: &'a Location,
    pub settings: &'a ReadSettings,
    pub deadline: Option<Instant>,
}

impl Refresh<'_> {
    /// A read stops at the deadline only if a later one can resume.
    fn pass<'a>(
        &'a self,
        format: &'static Format,
        subagent: Option<&'a Name>,
        resumable_length: Option<u64>,
    ) -> Pass<'a> {
        let deadline = if resumable_length.is_some() { self.deadline } else { None };
        let expected = resumable_length.unwrap_or(u64::MAX);
        Pass { settings: self.settings, format, subagent, expected, deadline }
    }
}

impl<H: Keep> ReadState<H> {
    pub(super) fn format(&self) -> Option<&'static Format> {
        format::named(self.format.as_deref()?)
    }

    pub(super) fn cursors(&self) -> impl Iterator<Item = &Cursor> {
        let earlier = self.earlier_files.iter().map(|(_, cursor)| cursor);
        earlier.chain([&self.main]).chain(self.subagent_files.values())
    }

    /// The id that the log gives its first session.
    pub fn first_id(&self) -> Option<&str> {
        self.sessions.list.first()?.profile.session.facts.id.as_deref()
    }

    pub fn has_known_record(&self) -> bool {
        self.main.records > self.main.unread_records
    }

    /// Has the next read go on in each file that may end in a line that was held back.
    pub(super) fn mark_held_back_files(&mut self) {
        let earlier = self.earlier_files.iter_mut().map(|(_, cursor)| cursor);
        for cursor in earlier.chain([&mut self.main]).chain(self.subagent_files.values_mut()) {
            if cursor.last_read.is_some_and(|read| read.offset != read.stamp.length) {
                cursor.is_partial = true;
            }
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.cursors().map(|cursor| cursor.offset).sum()
    }

    /// Reads what has been appended to any of the logs. If one was rewritten, stops and says so:
    /// the state then no longer holds.
    pub(super) fn catch_up(&mut self, refresh: &Refresh<'_>) -> Result<Freshness, ReadFailure> {
        let bytes_before = self.bytes_read();
        if let Some(freshness) = self.catch_up_with_earlier_files(refresh) {
            return Ok(freshness);
        }
        let mut freshness = self.catch_up_with_main(refresh)?;
        if freshness == Freshness::Rewritten {
            return Ok(freshness);
        }
        let Some(format) = self.format() else { return Ok(freshness) };
        if freshness == Freshness::Appended {
            self.add_title_beside(format, refresh);
        }
        let files = self.find_subagent_files(format, refresh);
        let is_listed = |path: &PathBuf| files.binary_search_by(|file| file.path.cmp(path)).is_ok();
        if !self.subagent_files.keys().all(is_listed) {
            return Ok(Freshness::Rewritten);
        }
        for file in &files {
            // Each refresh reads something, so that a series of short ones gets to the end.
            if is_past(refresh.deadline) && self.bytes_read() > bytes_before {
                self.main.is_partial = true;
                break;
            }
            match self.catch_up_with_subagent(file, format, refresh) {
                Freshness::Unchanged => {}
                Freshness::Appended => freshness = Freshness::Appended,
                Freshness::Rewritten => return Ok(Freshness::Rewritten),
            }
        }
        Ok(freshness)
    }

    /// Reads the files that come before the main one, which are not expected to change. Returns
    /// `None` once the main file is next. One that cannot be read is a warning.
    fn catch_up_with_earlier_files(&mut self, refresh: &Refresh<'_>) -> Option<Freshness> {
        if self.format.is_none() {
            let (format, files) = parts::earlier_files(&refresh.location.path)?;
            self.format = Some(refresh.settings.format.unwrap_or(format).name.into());
            self.earlier_files = files.into_iter().map(|path| (path, Cursor::default())).collect();
        }
        let format = self.format()?;
        for (path, cursor) in &mut self.earlier_files {
            if let Some(read) = cursor.last_read {
                if !path.metadata().is_ok_and(|metadata| Stamp::of(&metadata) == read.stamp) {
                    return Some(Freshness::Rewritten);
                }
                if !cursor.is_partial {
                    continue;
                }
            } else if cursor.failure.is_some() {
                continue;
            }
            let outcome = read_other_file(path, None, format, refresh, cursor, &mut self.sessions);
            if let Err(failure) = outcome {
                cursor.failure = Some(failure.to_string());
            } else if cursor.is_partial {
                return Some(Freshness::Appended);
            }
        }
        None
    }

    /// Makes the main file, which is at `path` and has been read to its end, an earlier one.
    pub(super) fn close_main_file(&mut self, path: PathBuf) {
        self.earlier_files.push((path, std::mem::take(&mut self.main)));
    }

    /// Totals have no use for a title.
    fn add_title_beside(&mut self, format: &Format, refresh: &Refresh<'_>) {
        if refresh.settings.detail > Detail::Totals
            && let Some(folded) = self.sessions.list.first_mut()
            && let Some(id) = &folded.profile.session.facts.id
            && let Some(title) = format.layout.title_beside(&refresh.location.path, id)
        {
            self.title_beside = Some(Digest::of(&title));
            folded.profile.session.facts.title = Some(title.into());
        }
    }

    fn catch_up_with_main(&mut self, refresh: &Refresh<'_>) -> Result<Freshness, ReadFailure> {
        let (store, log) = stores::open(refresh.location)?;
        let freshness = self.main.freshness(store, &log)?;
        if freshness == Freshness::Appended {
            let holds_back = refresh.settings.follows;
            let strategy = Strategy { holds_back, ..refresh.settings.strategy };
            let records = store.records_since(&log, self.main.offset, strategy)?;
            self.read_main(records, refresh)?;
            self.main.finish(store, &log, refresh.settings.follows)?;
        }
        Ok(freshness)
    }

    /// Folds more records of the session's own log. A failure after some records is only a warning.
    pub(super) fn read_main(
        &mut self,
        records: Records,
        refresh: &Refresh<'_>,
    ) -> Result<(), ReadFailure> {
        let settings = refresh.settings;
        let (format, blocks) = match self.format().or(settings.format) {
            Some(format) => (format, records.blocks),
            None => detect_format(records.blocks, settings.follows)?,
        };
        self.format = Some(format.name.into());
        if self.main.offset == 0
            && let Some(project) = format.layout.project_beside(&refresh.location.path)
        {
            self.project_beside = Some(Digest::of(&project));
            let cwd = Event::Fact(Box::new(Fact::Cwd(project.into())));
            self.sessions.apply(&[cwd], None, format.decoder.dialect(), &settings.fold);
        }

        let pass = refresh.pass(format, None, records.resumable_length);
        let outcome = pass.run(blocks, &mut self.main, &mut self.sessions);
        let has_records = self.cursors().any(|cursor| cursor.records > 0);
        if let Err(error) = outcome {
            let is_compression_bomb = error.kind() == io::ErrorKind::QuotaExceeded;
            if is_compression_bomb || !has_records {
                return Err(error.into());
            }
        }
        match self.main.damaged.first.first() {
            Some(&(line, damage)) if !has_records => Err(ReadFailure::only_damage(line, damage)),
            _ => Ok(()),
        }
    }

    /// A subagent's file that cannot be read is a warning, and never ends the run.
    fn catch_up_with_subagent(
        &mut self,
        file: &SubagentFile,
        format: &'static Format,
        refresh: &Refresh<'_>,
    ) -> Freshness {
        let cursor = self.subagent_files.entry(file.path.clone()).or_default();
        let failure_before = cursor.failure.clone();
        match read_subagent(file, format, refresh, cursor, &mut self.sessions) {
            Ok(freshness) => freshness,
            Err(failure) => {
                cursor.failure = Some(failure.to_string());
                let is_news = cursor.failure != failure_before;
                if is_news { Freshness::Appended } else { Freshness::Unchanged }
            }
        }
    }

    fn find_subagent_files(&mut self, format: &Format, refresh: &Refresh<'_>) -> Vec<SubagentFile> {
        let id = self.first_id().map(Name::from);
        subagent_files(&refresh.location.path, format, id.as_deref(), |folder| {
            match &refresh.settings.subagent_folders {
                Some(folders) => folders.list(folder, format),
                None => self.owners.list(folder, format).into(),
            }
        })
    }
}

fn read_subagent<H: Keep>(
    file: &SubagentFile,
    format: &'static Format,
    refresh: &Refresh<'_>,
    cursor: &mut Cursor,
    sessions: &mut FoldedSessions<H>,
) -> Result<Freshness, ReadFailure> {
    // A session can have hundreds of these, so one that looks the same is not even opened.
    if cursor.is_current(Stamp::of(&file.path.metadata()?)) {
        return Ok(Freshness::Unchanged);
    }
    let freshness =
        read_other_file(&file.path, Some(&file.agent), format, refresh, cursor, sessions)?;
    if freshness == Freshness::Appended
        && let Some(label) = format.layout.subagent_label(&file.path)
        && let Some(folded) = sessions.list.first_mut()
    {
        folded.profile.session.subagents.labels.insert(file.agent.clone(), label.into());
    }
    Ok(freshness)
}

/// Reads on in a file other than the main one: that of `subagent`, or an earlier one.
fn read_other_file<H: Keep>(
    path: &Path,
    subagent: Option<&Name>,
    format: &'static Format,
    refresh: &Refresh<'_>,
    cursor: &mut Cursor,
    sessions: &mut FoldedSessions<H>,
) -> Result<Freshness, ReadFailure> {
    let (store, log) = stores::open(&Location::of_file(path))?;
    let freshness = cursor.freshness(store, &log)?;
    if freshness != Freshness::Appended {
        return Ok(freshness);
    }
    let records = store.records_since(&log, cursor.offset, refresh.settings.strategy)?;
    let mut pass = refresh.pass(format, subagent, records.resumable_length);
    // Most of these files are short, compressed or not, and too many to start threads for each.
    pass.expected = log.metadata.len().saturating_sub(cursor.offset);
    pass.run(records.blocks, cursor, sessions)?;
    cursor.finish(store, &log, refresh.settings.follows)?;
    Ok(freshness)
}
