//! Reads a session's files through `input`, `format` and the fold, once or as they grow.

pub mod catalog;
pub mod checkpoint;
mod cursor;
mod decode;
pub mod follow;
pub mod head;
mod neighbours;
mod options;
mod pass;
mod profiles;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use self::cursor::Freshness;
pub use self::cursor::{Cursor, Stamp};
pub use self::decode::PROBE_LINES;
use self::neighbours::Owners;
pub use self::options::{Options, Progress};
use self::pass::{Pass, is_past};
use self::profiles::Profiles;
use crate::error::{Cause, Error};
use crate::format::{self, Format, SubagentFile};
use crate::input::blocks::{Block, Blocks};
use crate::input::source::{self, Stream};
use crate::metric::profile::Profile;
use crate::model::event::{Event, Fact};
use crate::model::id::Digest;
use crate::model::units::Name;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

pub struct Reader {
    path: PathBuf,
    pub options: Options,
    pub state: State,
    /// A file was rewritten, and everything has been read again, since this was last cleared.
    pub has_restarted: bool,
}

/// Everything that has been learnt from the files.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    format: Option<Name>,
    profiles: Profiles,
    pub main: Cursor,
    pub companions: BTreeMap<PathBuf, Cursor>,
    owners: Owners,
}

impl Reader {
    pub fn new(path: &Path, options: Options) -> Self {
        Self { path: path.to_owned(), options, state: State::default(), has_restarted: false }
    }

    pub fn open(path: &Path, options: Options) -> Result<Self, Error> {
        if path == Path::new(STDIN) {
            return Self::of_stream(Box::new(std::io::stdin()), options);
        }
        let mut reader = Self::new(path, options);
        reader.refresh(None)?;
        Ok(reader)
    }

    pub fn of_stream(stream: Stream, options: Options) -> Result<Self, Error> {
        let mut reader = Self::new(Path::new(STDIN), options);
        let source = source::from_stream(stream, reader.options.strategy);
        let read = source.and_then(|source| reader.read_main(source.blocks, u64::MAX, None));
        read.map_err(|cause| reader.error(cause))?;
        Ok(reader)
    }

    /// Reads on in a live stream, and takes what it has read out of `unread`.
    pub fn feed(&mut self, unread: &mut Vec<u8>) -> Result<bool, Error> {
        let before = self.state.main.offset;
        let blocks = Box::new(std::iter::once(Ok(Block::Owned(unread.clone()))));
        let read = self.read_main(blocks, 0, None);
        let taken = unread.drain(..(self.state.main.offset - before) as usize).len();
        read.map(|()| taken > 0).map_err(|cause| self.error(cause))
    }

    /// Follows the file to a new place.
    pub fn relocate(&mut self, path: PathBuf) {
        self.path = path;
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> Option<&'static Format> {
        self.state.format.as_deref().and_then(format::named)
    }

    pub fn format_name(&self) -> &'static str {
        self.format().map_or("", |format| format.name)
    }

    pub fn profile(&self) -> Result<&Profile, Error> {
        self.state
            .profiles
            .select(self.options.session.as_deref())
            .map_err(|cause| self.error(cause))
    }

    pub fn profiles(&self) -> &[Profile] {
        &self.state.profiles.list
    }

    fn error(&self, cause: Cause) -> Error {
        let path =
            if self.path == Path::new(STDIN) { Path::new("standard input") } else { &self.path };
        Error::new(path, cause)
    }

    /// Reads what has been appended, or everything again if a file was rewritten. Stops early at
    /// `deadline`. Returns whether any file had changed.
    pub fn refresh(&mut self, deadline: Option<Instant>) -> Result<bool, Error> {
        let changed = self.try_refresh(deadline).and_then(|changed| match changed {
            Freshness::Rewritten => {
                (self.state, self.has_restarted) = (State::default(), true);
                self.try_refresh(deadline).map(|_| true)
            }
            _ => Ok(changed == Freshness::Appended),
        });
        changed.map_err(|cause| self.error(cause))
    }

    fn try_refresh(&mut self, deadline: Option<Instant>) -> Result<Freshness, Cause> {
        let (file, read_before) = (File::open(&self.path)?, self.bytes_read());
        let stamp = Stamp::of(&file.metadata()?);
        let mut freshness = self.state.main.freshness(&file, stamp)?;
        if freshness == Freshness::Appended {
            let offset = self.state.main.offset;
            let source = source::from_file(file.try_clone()?, offset, self.options.strategy)?;
            let expected = if source.resumable { stamp.length - offset } else { u64::MAX };
            self.read_main(source.blocks, expected, deadline.filter(|_| source.resumable))?;
            self.state.main.finish(&file, stamp, source.resumable && self.options.follows)?;
        }
        let Some(format) = self.format().filter(|_| freshness != Freshness::Rewritten) else {
            return Ok(freshness);
        };
        let companions = self.companions(format);
        let is_listed =
            |path: &PathBuf| companions.binary_search_by(|known| known.path.cmp(path)).is_ok();
        if !self.state.companions.keys().all(is_listed) {
            return Ok(Freshness::Rewritten);
        }
        for companion in &companions {
            if is_past(deadline) && self.bytes_read() > read_before {
                self.state.main.is_partial = true;
                break;
            }
            match self.refresh_companion(companion, format, deadline) {
                Freshness::Unchanged => {}
                Freshness::Appended => freshness = Freshness::Appended,
                Freshness::Rewritten => return Ok(Freshness::Rewritten),
            }
        }
        Ok(freshness)
    }

    fn read_main(
        &mut self,
        blocks: Blocks,
        expected: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Cause> {
        let (format, blocks) = match self.format().or(self.options.format) {
            Some(format) => (format, blocks),
            None => decode::detect(blocks, self.options.follows)?,
        };
        self.state.format = Some(format.name.into());
        let State { main, profiles, .. } = &mut self.state;
        if let Some(project) =
            (main.offset == 0).then(|| format.layout.project_beside(&self.path)).flatten()
        {
            profiles.apply(
                &[Event::Fact(Box::new(Fact::Cwd(project.into())))],
                None,
                format.decoder.dialect(),
                &self.options,
            );
        }
        let pass = Pass { options: &self.options, format, agent: None, expected, deadline };
        let outcome = pass.run(blocks, main, profiles);
        match (outcome, main.first_damaged.first()) {
            (Err(error), _)
                if main.records == 0 || error.kind() == std::io::ErrorKind::QuotaExceeded =>
            {
                Err(error.into())
            }
            (Ok(()), Some((line, damage))) if main.records == 0 => {
                Err(Cause::UnknownFormat(format!(" (line {line}: {damage})")))
            }
            _ => Ok(()),
        }
    }

    /// A subagent's file that cannot be read is a warning, and never ends the run.
    fn refresh_companion(
        &mut self,
        companion: &SubagentFile,
        format: &'static Format,
        deadline: Option<Instant>,
    ) -> Freshness {
        let path = &companion.path;
        let State { companions, profiles, .. } = &mut self.state;
        let cursor = companions.entry(path.clone()).or_default();
        let failure_before = cursor.failure.clone();
        let mut read = || -> Result<Freshness, Cause> {
            if cursor.is_current(Stamp::of(&path.metadata()?)) {
                return Ok(Freshness::Unchanged);
            }
            let file = File::open(path)?;
            let stamp = Stamp::of(&file.metadata()?);
            let freshness = cursor.freshness(&file, stamp)?;
            if freshness == Freshness::Appended {
                let source =
                    source::from_file(file.try_clone()?, cursor.offset, self.options.strategy)?;
                let (expected, deadline) =
                    (stamp.length - cursor.offset, deadline.filter(|_| source.resumable));
                let pass = Pass {
                    options: &self.options,
                    format,
                    agent: Some(&companion.agent),
                    expected,
                    deadline,
                };
                pass.run(source.blocks, cursor, profiles)?;
                cursor.finish(&file, stamp, source.resumable && self.options.follows)?;
                if let (Some(label), Some(profile)) =
                    (format.layout.subagent_label(path), profiles.list.first_mut())
                {
                    profile.session.subagents.labels.insert(companion.agent.clone(), label.into());
                }
            }
            Ok(freshness)
        };
        read().unwrap_or_else(|cause| {
            cursor.failure = Some(cause.to_string());
            if cursor.failure == failure_before {
                Freshness::Unchanged
            } else {
                Freshness::Appended
            }
        })
    }

    /// The files of the session's subagents, sorted by path.
    fn companions(&mut self, format: &Format) -> Vec<SubagentFile> {
        let mut found = format.layout.subagent_files(&self.path);
        if !format.layout.is_subagent_file(&self.path) {
            let folder = crate::sys::atomic_file::folder_of(&self.path);
            let shared = match &self.options.neighbours {
                Some(neighbours) => neighbours.list(folder, format),
                None => self.state.owners.list(folder, format).into(),
            };
            let logged =
                self.profiles().first().and_then(|profile| profile.session.facts.id.as_deref());
            let ids =
                logged.into_iter().chain(self.path.file_stem().and_then(|stem| stem.to_str()));
            found.extend(ids.filter_map(|id| shared.get(&Digest::of(id))).flatten().cloned());
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        found
    }

    pub fn bytes_read(&self) -> u64 {
        self.files().map(|(_, cursor)| cursor.offset).sum()
    }

    /// How many lines and files had counts that could not be read.
    pub fn unreadable(&self) -> u64 {
        self.files().map(|(_, file)| file.odd_lines + u64::from(file.failure.is_some())).sum()
    }

    /// The last read stopped at its deadline.
    pub fn is_partial(&self) -> bool {
        self.files().any(|(_, cursor)| cursor.is_partial)
    }

    /// Each file that was read, the session's own first.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &Cursor)> {
        let companions =
            self.state.companions.iter().map(|(path, cursor)| (path.as_path(), cursor));
        std::iter::once((self.path(), &self.state.main)).chain(companions)
    }
}
