//! The file in which the status line keeps the readings of a host that does not log them.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::order::Order;
use crate::model::time::Time;
use crate::sys::atomic_file::{self, AtomicFile, IfExists};

pub const FILE_NAME: &str = "limits.json";
/// The version that is written, and the newest that can be read.
const VERSION: u64 = 1;
/// More than two months of windows, if one always follows another.
const MOST_WINDOWS: usize = 320;
/// Two times of reset that are no further apart than this are one window's.
pub const JITTER_SECONDS: f64 = 600.0;
/// After this, a reading is left for the next run, which will be given it again.
const LOCK_WAIT: Duration = Duration::from_millis(200);
const LOCK_RETRY: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
struct KeptFile {
    version: u64,
    windows: Vec<KeptWindow>,
}

/// Only the version, which a file of any version has.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptWindow {
    /// The name of the format that the host writes.
    pub agent: Name,
    /// The folder of the host's logs, since each such folder can have an account of its own.
    pub folder: Option<String>,
    pub minutes: u32,
    pub resets_at: Time,
    /// The highest reading.
    pub used_percent: f64,
    pub first_read: Time,
    /// When the highest reading first came.
    pub last_read: Time,
}

impl KeptWindow {
    fn is_same_window(&self, other: &Self) -> bool {
        self.agent == other.agent
            && self.folder == other.folder
            && self.minutes == other.minutes
            && self.resets_at.seconds_since(other.resets_at).abs() <= JITTER_SECONDS
    }
}

enum FileState {
    Current(Vec<KeptWindow>),
    Damaged(serde_json::Error),
    Newer,
}

pub fn path(data_dir: &Path) -> PathBuf {
    data_dir.join(FILE_NAME)
}

/// A missing file has no windows.
pub fn read(path: &Path) -> anyhow::Result<Vec<KeptWindow>> {
    let shown = path.display();
    match state_of(path).with_context(|| shown.to_string())? {
        FileState::Current(windows) => Ok(windows),
        FileState::Damaged(cause) => Err(anyhow!("{shown} is damaged: {cause}")),
        FileState::Newer => bail!("{shown} needs a newer ctxrot"),
    }
}

/// Adds `readings` to the file, and writes nothing if they are no news. A damaged file is begun
/// again, and one of a newer version is left alone.
pub fn keep(path: &Path, readings: &[KeptWindow]) -> io::Result<()> {
    if updated(path, readings)?.is_none() {
        return Ok(());
    }
    atomic_file::create_private_folder(atomic_file::folder_of(path))?;
    let _lock = lock(&path.with_extension("lock"))?;
    // Another run may have written since the first look.
    let Some(windows) = updated(path, readings)? else { return Ok(()) };
    let mut file = AtomicFile::new(path)?;
    file.write_all(&serde_json::to_vec(&KeptFile { version: VERSION, windows })?)?;
    file.publish(IfExists::Replace)
}

fn state_of(path: &Path) -> io::Result<FileState> {
    let bytes = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(FileState::Current(Vec::new()));
        }
        // Opening a named pipe would wait for a writer.
        Ok(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not a file")),
        _ => fs::read(path)?,
    };
    match serde_json::from_slice::<KeptFile>(&bytes) {
        Ok(file) if file.version <= VERSION => Ok(FileState::Current(file.windows)),
        Ok(_) => Ok(FileState::Newer),
        Err(cause) => match serde_json::from_slice::<Versioned>(&bytes) {
            Ok(file) if file.version > VERSION => Ok(FileState::Newer),
            _ => Ok(FileState::Damaged(cause)),
        },
    }
}

/// What the file should hold with `readings`, or `None` if it is to stay as it is. An idle session
/// goes on repeating its last reading, so only a higher one is news.
fn updated(path: &Path, readings: &[KeptWindow]) -> io::Result<Option<Vec<KeptWindow>>> {
    let mut windows = match state_of(path)? {
        FileState::Current(windows) => windows,
        FileState::Damaged(_) => Vec::new(),
        FileState::Newer => return Ok(None),
    };
    let mut has_changed = false;
    for reading in readings {
        if let Some(known) = windows.iter_mut().find(|known| known.is_same_window(reading)) {
            if reading.used_percent > known.used_percent {
                known.used_percent = reading.used_percent;
                known.last_read = known.last_read.max(reading.last_read);
                has_changed = true;
            }
        } else if has_room_for(&windows, reading) {
            windows.push(reading.clone());
            has_changed = true;
        }
    }
    if !has_changed {
        return Ok(None);
    }
    windows.order_by_key(|window| window.resets_at);
    windows.drain(..windows.len().saturating_sub(MOST_WINDOWS));
    Ok(Some(windows))
}

/// A full file drops its oldest window, which must not be the new one.
fn has_room_for(windows: &[KeptWindow], new: &KeptWindow) -> bool {
    windows.len() < MOST_WINDOWS || windows.iter().any(|known| known.resets_at < new.resets_at)
}

/// The lock lasts until the file that is returned is closed, or the process ends.
fn lock(path: &Path) -> io::Result<File> {
    if !path.exists() {
        // This gives the file its owner-only mode. If another run was first, its file serves.
        let _ = AtomicFile::new(path)?.publish(IfExists::Fail);
    }
    let file = File::options().read(true).write(true).open(path)?;
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(LOCK_RETRY);
            }
            Err(error) => return Err(error.into()),
        }
    }
}
