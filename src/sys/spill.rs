//! Lists that are too large for memory, and so move to a temporary file as they grow.
//!
//! The file has no name, only its owner can read it, and it goes when the process does.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::env::Env;

/// So many bytes stay in memory, so most sessions need no file.
const MEMORY_BYTES: usize = 4 << 20;
/// Neighbouring values of a list are read together, up to about this many bytes.
const RUN_BYTES: u64 = 64 << 10;
/// Unlike `/tmp`, this is on a disk by convention.
const FOLDER_ON_DISK: &str = "/var/tmp";

/// The bytes of any number of [`SpilledList`]s. The default keeps them all in memory.
///
/// If the file fails, the lists lose values and [`check`](Self::check) says why. So whoever makes a
/// spill with a file must call that before a result is used.
#[derive(Debug, Default)]
pub struct Spill(Mutex<SpillState>);

#[derive(Debug, Default)]
struct SpillState {
    /// The folders in which a file has yet to be tried, the best last.
    folders: Vec<PathBuf>,
    file: Option<(File, PathBuf)>,
    bytes_in_file: u64,
    /// The bytes that follow those in the file.
    recent: Vec<u8>,
    failure: Option<io::Error>,
}

impl Spill {
    /// With a file in `TMPDIR` or else the system's folder. If no file can be made, as on a
    /// read-only system, all stays in memory.
    pub fn with_file(env: &Env) -> Self {
        let mut folders = vec![env.path("TMPDIR").unwrap_or_else(std::env::temp_dir)];
        if cfg!(unix) && env.path("TMPDIR").is_none() {
            folders.push(FOLDER_ON_DISK.into());
        }
        Self(Mutex::new(SpillState { folders, ..SpillState::default() }))
    }

    /// Fails if any value has been lost.
    pub fn check(&self) -> io::Result<()> {
        let state = self.state();
        let Some(failure) = &state.failure else { return Ok(()) };
        let place = match &state.file {
            Some((_, folder)) => format!("a temporary file in {}", folder.display()),
            None => "memory".to_owned(),
        };
        Err(io::Error::other(format!(
            "the session could not be kept in {place}: {failure}. Set TMPDIR to a folder with room"
        )))
    }

    fn state(&self) -> MutexGuard<'_, SpillState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, failure: io::Error) {
        self.state().failure.get_or_insert(failure);
    }
}

impl SpillState {
    fn end(&self) -> u64 {
        self.bytes_in_file + self.recent.len() as u64
    }

    fn move_to_file(&mut self) {
        while self.file.is_none() {
            let Some(folder) = self.folders.pop() else { return };
            self.file = tempfile::tempfile_in(&folder).ok().map(|file| (file, folder));
        }
        if self.failure.is_none()
            && let Some((file, _)) = &mut self.file
        {
            let written = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&self.recent));
            self.failure = written.err();
        }
        self.bytes_in_file = self.end();
        self.recent.clear();
    }

    fn read(&mut self, range: &Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        if range.start < self.bytes_in_file
            && let Some((file, _)) = &mut self.file
        {
            bytes.resize((range.end.min(self.bytes_in_file) - range.start) as usize, 0);
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut bytes)?;
        }
        let in_recent = |offset: u64| offset.saturating_sub(self.bytes_in_file) as usize;
        bytes.extend_from_slice(&self.recent[in_recent(range.start)..in_recent(range.end)]);
        Ok(bytes)
    }
}

/// A list that can only be added to, and read from its start. Its values are stored by postcard, so
/// no field of theirs may be left out on a condition.
#[derive(Debug)]
pub struct SpilledList<T> {
    spill: Arc<Spill>,
    /// Each holds whole values.
    runs: Vec<Range<u64>>,
    values: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> SpilledList<T> {
    pub fn new(spill: &Arc<Spill>) -> Self {
        Self { spill: Arc::clone(spill), runs: Vec::with_capacity(1), values: PhantomData }
    }

    pub fn push(&mut self, value: &T) {
        let mut state = self.spill.state();
        let start = state.end();
        if let Err(error) = postcard::to_io(value, &mut state.recent) {
            state.failure = Some(io::Error::other(error));
        }
        match self.runs.last_mut() {
            Some(run) if run.end == start && start - run.start < RUN_BYTES => run.end = state.end(),
            _ => self.runs.push(start..state.end()),
        }
        if state.recent.len() >= MEMORY_BYTES {
            state.move_to_file();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.runs.iter().flat_map(|run| {
            self.values_in(run).unwrap_or_else(|failure| {
                self.spill.fail(failure);
                Vec::new()
            })
        })
    }

    fn values_in(&self, run: &Range<u64>) -> io::Result<Vec<T>> {
        let bytes = self.spill.state().read(run)?;
        let mut values = Vec::new();
        let mut unread = bytes.as_slice();
        while !unread.is_empty() {
            let (value, rest) = postcard::take_from_bytes(unread).map_err(io::Error::other)?;
            values.push(value);
            unread = rest;
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn spill_in(folder: &Path) -> Arc<Spill> {
        let env = Env { vars: [("TMPDIR".into(), folder.into())].into(), ..Env::default() };
        Arc::new(Spill::with_file(&env))
    }

    /// Texts of many lengths, which fill the memory twice over.
    fn texts() -> Vec<String> {
        let texts: Vec<_> =
            (0..600).map(|number| format!("{number}é").repeat(number * 10)).collect();
        assert!(texts.concat().len() > 2 * MEMORY_BYTES);
        texts
    }

    fn filled(spill: &Arc<Spill>) -> SpilledList<String> {
        let mut list = SpilledList::new(spill);
        for text in texts() {
            list.push(&text);
        }
        list
    }

    #[test]
    fn lists_that_share_a_file_give_back_their_own_values_at_any_time() {
        let folder = tempfile::tempdir().unwrap();
        let spill = spill_in(folder.path());
        let mut lists = [SpilledList::new(&spill), SpilledList::new(&spill)];
        let mut expected = [Vec::new(), Vec::new()];
        for (number, text) in texts().into_iter().enumerate() {
            let which = usize::from(number % 7 == 0);
            lists[which].push(&text);
            expected[which].push(text);
            assert!(spill.state().recent.len() < MEMORY_BYTES);
            assert_eq!(lists[which].iter().next().as_ref(), expected[which].first());
        }
        assert!(lists.map(|list| Vec::from_iter(list.iter())) == expected);
        spill.check().unwrap();
        if cfg!(unix) {
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }

    #[test]
    fn all_stays_in_memory_if_no_file_can_be_made() {
        let folder = tempfile::tempdir().unwrap();
        let spill = spill_in(&folder.path().join("missing"));
        assert!(filled(&spill).iter().eq(texts()));
        spill.check().unwrap();
    }

    #[test]
    fn a_file_that_cannot_be_written_is_an_error_that_names_its_folder() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let spill = Arc::new(Spill::default());
        spill.state().file = Some((File::open(file.path()).unwrap(), "full".into()));
        filled(&spill);
        let error = spill.check().unwrap_err().to_string();
        assert!(
            error.contains("a temporary file in full: ") && error.contains("TMPDIR"),
            "{error}"
        );
    }

    #[test]
    fn a_file_that_has_lost_its_end_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let spill = spill_in(folder.path());
        let list = filled(&spill);
        spill.state().file.as_ref().unwrap().0.set_len(1000).unwrap();
        assert!(list.iter().count() < texts().len());
        spill.check().unwrap_err();
    }
}
