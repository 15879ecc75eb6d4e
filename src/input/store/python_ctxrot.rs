//! The database of the Python package ctxrot. Each session is given as the one line that the
//! package's own export writes of it.

use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::pieces::{Lines, Pieces};
use super::snapshot::Snapshot;
use super::source::{Source, StoredSession};
use crate::input::stamp::Stamp;
use crate::model::id::Digest;

const TABLES: [&str; 3] = ["sessions", "lm_calls", "tool_calls"];
const USUAL_CALL_BYTES: u64 = 4096;

/// Each session's id, its start in seconds, and its number of calls. The package takes the session
/// that started last for the latest.
const LISTING: &str = "SELECT id, unixepoch(started_at, 'subsec'),
    (SELECT count(*) FROM lm_calls WHERE session_id = sessions.id) FROM sessions";

/// Rows are only ever added, and a session's end is set once.
const PROGRESS: &str = "SELECT json_array(ended_at, terminal_state,
    (SELECT count(*) FROM lm_calls WHERE session_id = ?1),
    (SELECT count(*) FROM tool_calls WHERE session_id = ?1)) FROM sessions WHERE id = ?1";

/// Without `json`, a subquery's list would be given as a string.
const EXPORT: &str = "SELECT json_object(
    'session', json_object('id', id, 'started_at', started_at, 'ended_at', ended_at,
        'model', model, 'mode', mode, 'terminal_state', terminal_state),
    'lm_calls', json((SELECT json_group_array(json_object('id', id, 'seq', seq, 'model', model,
        'started_at', started_at, 'ended_at', ended_at, 'duration_ms', duration_ms,
        'prompt_tokens', prompt_tokens, 'completion_tokens', completion_tokens,
        'cache_read_tokens', cache_read_tokens, 'cache_write_tokens', cache_write_tokens,
        'cost', cost, 'error', error, 'messages_json', messages_json, 'completion', completion,
        'call_type', call_type, 'iteration', iteration, 'parent_seq', parent_seq) ORDER BY seq)
        FROM lm_calls WHERE session_id = ?1)),
    'tool_calls', json((SELECT json_group_array(json_object('id', id, 'after_seq', after_seq,
        'tool_name', tool_name, 'started_at', started_at, 'ended_at', ended_at,
        'duration_ms', duration_ms, 'output_tokens_est', output_tokens_est, 'error', error,
        'input_json', input_json, 'output_text', output_text,
        'output_char_count', output_char_count) ORDER BY started_at)
        FROM tool_calls WHERE session_id = ?1)))
    || char(10) FROM sessions WHERE id = ?1";

pub struct PythonCtxrotTables;

impl Source for PythonCtxrotTables {
    fn recognises(&self, tables: &[String]) -> bool {
        TABLES.iter().all(|wanted| tables.iter().any(|table| table == wanted))
    }

    fn sessions(&self, snapshot: &Snapshot) -> io::Result<Vec<StoredSession>> {
        snapshot.rows(LISTING, [], |row| {
            let seconds: Option<f64> = row.get(1)?;
            let started = Duration::try_from_secs_f64(seconds.unwrap_or(0.0)).unwrap_or_default();
            let calls: u32 = row.get(2)?;
            Ok(StoredSession {
                id: row.get(0)?,
                modified: SystemTime::UNIX_EPOCH + started,
                length: u64::from(calls) * USUAL_CALL_BYTES,
            })
        })
    }

    fn open(&self, snapshot: &Arc<Snapshot>, id: &str) -> io::Result<Option<Box<dyn Pieces>>> {
        let progress: Vec<String> = snapshot.rows(PROGRESS, [id], |row| row.get(0))?;
        let Some(progress) = progress.first() else { return Ok(None) };
        let stamp = Stamp::of_content(Digest::of(id).and(progress));
        Ok(Some(Box::new(SessionRows { snapshot: Arc::clone(snapshot), id: id.to_owned(), stamp })))
    }

    fn title(&self, _: &Snapshot, _: &str) -> Option<String> {
        None
    }
}

struct SessionRows {
    snapshot: Arc<Snapshot>,
    id: String,
    stamp: Stamp,
}

impl Pieces for SessionRows {
    fn stamp(&self) -> Stamp {
        self.stamp
    }

    fn lines(&self, _holds_back: bool) -> io::Result<Lines> {
        let lines: Vec<String> = self.snapshot.rows(EXPORT, [&self.id], |row| row.get(0))?;
        Ok(Box::new(lines.into_iter().map(|line| Ok(line.into_bytes()))))
    }
}
