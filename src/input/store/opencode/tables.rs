//! The session tables of OpenCode's database. Its other tables, which hold accounts and keys among
//! other things, are never read.

use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rusqlite::Row;

use super::lines::{Header, ListedMessage, MessageContent, lines};
use crate::input::stamp::Stamp;
use crate::input::store::pieces::{Lines, Pieces};
use crate::input::store::snapshot::Snapshot;
use crate::input::store::source::{Source, StoredSession};
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;

const USUAL_MESSAGE_BYTES: u64 = 4096;

/// The tables of one major version, and the queries that differ between versions.
struct Schema {
    sessions: &'static str,
    messages: &'static str,
    parts: &'static str,
    /// The order of a message's parts.
    part_order: &'static str,
    /// A session's messages: id, kind, when created, when finished, and whether it is a reply.
    listing: &'static str,
    /// A message's JSON.
    info: &'static str,
}

/// The newest first. An upgraded database can have the tables of both.
const SCHEMAS: [&Schema; 2] = [&VERSION_2, &VERSION_1];

/// A prompt's parts are stored after it, and its `summary` of changed files is rewritten later.
const VERSION_1: Schema = Schema {
    sessions: "session",
    messages: "message",
    parts: "part",
    part_order: "id",
    listing: "SELECT id, NULL, time_created, CASE
            WHEN NOT json_valid(data) THEN time_created
            WHEN data ->> 'role' = 'assistant' THEN CAST(data ->> '$.time.completed' AS INTEGER)
            WHEN EXISTS (SELECT 1 FROM part WHERE message_id = message.id) THEN time_created END,
            CASE WHEN json_valid(data) THEN data ->> 'role' IS 'assistant' ELSE 1 END
        FROM message WHERE session_id = ? ORDER BY time_created, id",
    info: "SELECT CASE WHEN NOT json_valid(data) THEN data
            WHEN data ->> 'role' = 'user' THEN json_remove(data, '$.summary') ELSE data END
        FROM message WHERE id = ?",
};

const VERSION_2: Schema = Schema {
    sessions: "session_v2",
    messages: "session_message",
    parts: "session_part",
    part_order: "ordinal",
    listing: "SELECT id, type, time_created, CASE
            WHEN NOT json_valid(data) THEN time_created
            WHEN type = 'assistant' THEN CAST(data ->> '$.time.completed' AS INTEGER)
            WHEN type = 'compaction' AND data ->> 'status' = 'running' THEN NULL
            ELSE time_created END, type = 'assistant'
        FROM session_message WHERE session_id = ? ORDER BY seq",
    info: "SELECT data FROM session_message WHERE id = ?",
};

pub struct OpenCodeTables;

impl Source for OpenCodeTables {
    fn recognises(&self, tables: &[String]) -> bool {
        !schemas_among(tables).is_empty()
    }

    fn sessions(&self, snapshot: &Snapshot) -> io::Result<Vec<StoredSession>> {
        let mut by_id = Map::<String, StoredSession>::default();
        for schema in schemas_among(&snapshot.tables()?) {
            for session in schema.top_sessions(snapshot)? {
                if by_id.get(&session.id).is_none_or(|known| known.modified < session.modified) {
                    by_id.insert(session.id.clone(), session);
                }
            }
        }
        Ok(by_id.into_values().collect())
    }

    /// A session that both versions hold is read where it has the later message.
    fn open(&self, snapshot: &Arc<Snapshot>, id: &str) -> io::Result<Option<Box<dyn Pieces>>> {
        let tables = snapshot.tables()?;
        let mut best: Option<(Option<i64>, &'static Schema, Header)> = None;
        for schema in schemas_among(&tables) {
            let Some(header) = schema.header(snapshot, id)? else { continue };
            let query =
                format!("SELECT max(time_created) FROM {} WHERE session_id = ?", schema.messages);
            let latest: Option<i64> =
                snapshot.rows(&query, [id], |row| row.get(0))?.pop().flatten();
            if best.as_ref().is_none_or(|(known, ..)| *known < latest) {
                best = Some((latest, schema, header));
            }
        }
        let Some((_, schema, header)) = best else { return Ok(None) };
        let threads = schema.threads(snapshot, id)?;
        let has_parts = tables.iter().any(|table| table == schema.parts);
        let stamp = schema.stamp(snapshot, &threads, has_parts)?;
        let snapshot = Arc::clone(snapshot);
        Ok(Some(Box::new(SessionRows { snapshot, schema, header, threads, has_parts, stamp })))
    }

    fn title(&self, snapshot: &Snapshot, id: &str) -> Option<String> {
        SCHEMAS.iter().find_map(|schema| {
            let query = format!("SELECT title FROM {} WHERE id = ?", schema.sessions);
            snapshot.rows(&query, [id], |row| row.get(0)).ok()?.pop()
        })
    }
}

fn schemas_among(tables: &[String]) -> Vec<&'static Schema> {
    let has = |name: &str| tables.iter().any(|table| table == name);
    SCHEMAS.into_iter().filter(|schema| has(schema.sessions) && has(schema.messages)).collect()
}

impl Schema {
    /// Each session that has messages and no parent, with its subagents' messages counted in.
    fn top_sessions(&self, snapshot: &Snapshot) -> io::Result<Vec<StoredSession>> {
        let Self { sessions, messages, .. } = self;
        let query = format!(
            "WITH RECURSIVE tree(top, id, updated) AS (
                SELECT id, id, time_updated FROM {sessions}
                    WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM {sessions})
                UNION SELECT top, child.id, child.time_updated
                    FROM tree JOIN {sessions} child ON child.parent_id = tree.id)
            SELECT top, max(max(updated, message.time_created)), count(*)
                FROM tree CROSS JOIN {messages} message ON message.session_id = tree.id
                GROUP BY top"
        );
        snapshot.rows(&query, [], |row| {
            let milliseconds = u64::try_from(row.get::<_, i64>(1)?).unwrap_or(0);
            let modified = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds));
            Ok(StoredSession {
                id: row.get(0)?,
                modified: modified.unwrap_or(SystemTime::UNIX_EPOCH),
                length: u64::from(row.get::<_, u32>(2)?) * USUAL_MESSAGE_BYTES,
            })
        })
    }

    fn header(&self, snapshot: &Snapshot, id: &str) -> io::Result<Option<Header>> {
        let query = format!(
            "SELECT parent_id, directory, version, time_created FROM {} WHERE id = ?",
            self.sessions
        );
        let mut headers = snapshot.rows(&query, [id], |row| {
            Ok(Header {
                id: id.to_owned(),
                parent: row.get(0)?,
                directory: row.get(1)?,
                version: row.get(2)?,
                created: row.get(3)?,
            })
        })?;
        Ok(headers.pop())
    }

    /// The ids of the session and of its subagents, at any depth.
    fn threads(&self, snapshot: &Snapshot, id: &str) -> io::Result<Vec<String>> {
        let query = format!(
            "WITH RECURSIVE tree(id, created) AS (SELECT ?, 0
                UNION SELECT child.id, child.time_created
                    FROM tree JOIN {} child ON child.parent_id = tree.id)
            SELECT id FROM tree ORDER BY created, id",
            self.sessions
        );
        let mut ids: Vec<String> = snapshot.rows(&query, [id], |row| row.get(0))?;
        let mut seen = Set::default();
        ids.retain(|id| seen.insert(id.clone()));
        Ok(ids)
    }

    /// Parts change with every few words of a reply, so only their number counts.
    fn stamp(&self, snapshot: &Snapshot, threads: &[String], has_parts: bool) -> io::Result<Stamp> {
        let Self { messages, parts, .. } = self;
        let mut queries = vec![format!(
            "SELECT count(*) || ' ' || total(time_updated % 1000000000) || ' '
                || total(octet_length(data)) FROM {messages} WHERE session_id = ?"
        )];
        if has_parts {
            queries.push(format!("SELECT count(*) || '' FROM {parts} WHERE session_id = ?"));
        }
        let mut hash = Digest::default();
        for thread in threads {
            for query in &queries {
                let figures: Vec<String> = snapshot.rows(query, [thread], |row| row.get(0))?;
                hash = hash.and(thread).and(figures.concat());
            }
        }
        Ok(Stamp::of_content(hash))
    }
}

struct SessionRows {
    snapshot: Arc<Snapshot>,
    schema: &'static Schema,
    header: Header,
    threads: Vec<String>,
    /// Version 2 keeps a finished message's content in the message, and need not have the table.
    has_parts: bool,
    stamp: Stamp,
}

impl Pieces for SessionRows {
    fn stamp(&self) -> Stamp {
        self.stamp
    }

    fn lines(&self, holds_back: bool) -> io::Result<Lines> {
        let Self { schema, has_parts, .. } = *self;
        let mut threads = Vec::new();
        for session in &self.threads {
            threads.push(self.snapshot.rows(schema.listing, [session], |row| {
                Ok(ListedMessage {
                    session: session.clone(),
                    id: row.get(0)?,
                    kind: row.get(1)?,
                    created: row.get(2)?,
                    finished: row.get(3)?,
                    is_reply: row.get(4)?,
                })
            })?);
        }
        let snapshot = Arc::clone(&self.snapshot);
        let Schema { parts, part_order, .. } = schema;
        let query = format!("SELECT data FROM {parts} WHERE message_id = ? ORDER BY {part_order}");
        Ok(lines(&self.header, threads, holds_back, move |message| {
            let info = snapshot.rows(schema.info, [&message.id], bytes)?.pop().unwrap_or_default();
            let parts =
                if has_parts { snapshot.rows(&query, [&message.id], bytes)? } else { Vec::new() };
            Ok(MessageContent { info, parts })
        }))
    }
}

fn bytes(row: &Row<'_>) -> rusqlite::Result<Vec<u8>> {
    Ok(row.get_ref(0)?.as_bytes()?.to_vec())
}
