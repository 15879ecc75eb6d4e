//! Reads a live log from its checkpoint, for the commands that a host runs again and again.

use std::io;
use std::time::{Duration, Instant};

use super::app::App;
use crate::input::store::location::{Location, file_holding};
use crate::read::checkpoint::Checkpoint;
use crate::read::reader::Reader;

pub struct Resumed {
    pub reader: Reader,
    /// Whether the checkpoint could be saved for the next run.
    pub saved: io::Result<()>,
}

impl App {
    /// Reads for at most `time`. `None` if the log is missing, or has nothing in it yet.
    pub fn resume_reading(
        &self,
        location: Location,
        time: Duration,
    ) -> anyhow::Result<Option<Resumed>> {
        let deadline = Instant::now() + time;
        // Opening a named pipe would wait for a writer.
        if !file_holding(&location.path).is_file() {
            return Ok(None);
        }
        let mut reader = Reader::new(location, self.read_settings()?.following());
        let mut checkpoint = None;
        if let Some(cache_dir) = &self.env.cache_dir {
            checkpoint = Some(Checkpoint::resume(&mut reader, cache_dir));
        }
        match reader.refresh(Some(deadline)) {
            Ok(_) => {}
            Err(error) if error.is_empty() || error.is_missing() => return Ok(None),
            Err(error) => return Err(error.into()),
        }
        let saved = checkpoint.map_or(Ok(()), |checkpoint| checkpoint.save(&reader));
        Ok(Some(Resumed { reader, saved }))
    }
}
