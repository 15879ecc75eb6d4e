//! Makes lines of a session's messages: a header, and then a line for each message with its parts.
//! Subagents' messages lie among the others, in the order in which all were finished.

use std::io;

use serde_json::{Value, json};

use crate::input::store::pieces::Lines;
use crate::model::collections::Map;
use crate::model::order::Order;

/// A longer part is no request for a compaction.
const LONGEST_COMPACTION_PART: usize = 1024;

pub struct Header {
    pub id: String,
    pub parent: Option<String>,
    pub directory: String,
    pub version: String,
    /// In milliseconds since 1970, like every time here.
    pub created: i64,
}

/// A message whose content has not been read.
pub struct ListedMessage {
    pub session: String,
    pub id: String,
    /// Version 1 has a role in the message instead.
    pub kind: Option<String>,
    pub created: i64,
    /// `None` while the message is being written, and if its client was killed.
    pub finished: Option<i64>,
    pub is_reply: bool,
}

/// The JSON of a message and of its parts, as they are stored.
pub struct MessageContent {
    pub info: Vec<u8>,
    pub parts: Vec<Vec<u8>>,
}

/// `threads` has the messages of the session and of each subagent, each in its own order.
pub fn lines(
    header: &Header,
    threads: Vec<Vec<ListedMessage>>,
    holds_back: bool,
    content_of: impl Fn(&ListedMessage) -> io::Result<MessageContent> + Send + 'static,
) -> Lines {
    let info = json!({
        "id": header.id, "parentID": header.parent, "directory": header.directory,
        "version": header.version, "time": {"created": header.created},
    });
    let first = format!("{}\n", json!({"info": info})).into_bytes();
    let mut writer = LineWriter {
        session: header.id.clone(),
        version: header.version.clone(),
        compactions: Map::default(),
        prunings: Vec::new(),
    };
    let messages = in_order_of_finishing(threads, holds_back).into_iter();
    let rest = messages.map(move |message| Ok(writer.line(&message, content_of(&message)?)));
    Box::new(std::iter::once(Ok(first)).chain(rest))
}

fn in_order_of_finishing(threads: Vec<Vec<ListedMessage>>, holds_back: bool) -> Vec<ListedMessage> {
    const NOT_YET: i64 = i64::MAX;
    let mut timed = Vec::new();
    for thread in threads {
        let last_reply = thread.iter().rposition(|message| message.is_reply);
        let mut time = 0;
        for (index, message) in thread.into_iter().enumerate() {
            let is_abandoned = last_reply.is_some_and(|last| index < last);
            let otherwise = if is_abandoned { message.created } else { NOT_YET };
            time = time.max(message.finished.unwrap_or(otherwise));
            if time != NOT_YET || !holds_back {
                timed.push((time, message));
            }
        }
    }
    timed.order_by_key(|(time, _)| *time);
    timed.into_iter().map(|(_, message)| message).collect()
}

/// A decoder sees one line at a time, so this repeats on a line what earlier ones say of it.
struct LineWriter {
    session: String,
    version: String,
    /// For each thread, the part that has just asked for a compaction.
    compactions: Map<String, Value>,
    /// The main thread's calls whose results are still to be pruned, each with the time of that.
    prunings: Vec<(i64, Value)>,
}

impl LineWriter {
    fn line(&mut self, message: &ListedMessage, content: MessageContent) -> Vec<u8> {
        let mut envelope = json!({
            "sessionID": self.session, "version": self.version,
            "id": message.id, "type": message.kind,
        });
        if message.session == self.session {
            let due = self.prunings.extract_if(.., |(time, _)| *time <= message.created);
            envelope["pruned"] = due.map(|(_, call)| call).collect();
        } else {
            envelope["subagent"] = message.session.as_str().into();
        }
        if let Some(request) = self.compactions.remove(&message.session) {
            envelope["compaction"] = request;
        }
        for part in &content.parts {
            self.note_part(&message.session, part);
        }

        let mut line = envelope.to_string().into_bytes();
        line.pop();
        line.extend(br#","info":"#);
        line.extend(content.info);
        line.extend(br#","parts":["#);
        line.extend(content.parts.join(&b','));
        line.extend(b"]}");
        let mut start = 0;
        while let Some(distance) = memchr::memchr2(b'\n', b'\r', &line[start..]) {
            start += distance;
            line[start] = b' ';
        }
        line.push(b'\n');
        line
    }

    fn note_part(&mut self, thread: &str, part: &[u8]) {
        let has = |word: &[u8]| memchr::memmem::find(part, word).is_some();
        let may_be_request = part.len() <= LONGEST_COMPACTION_PART && has(br#""compaction""#);
        if !may_be_request && !has(br#""compacted""#) {
            return;
        }
        let Ok(part) = serde_json::from_slice::<Value>(part) else { return };
        if part["type"] == "compaction" {
            self.compactions.insert(thread.to_owned(), part);
        } else if thread == self.session
            && let Some(time) = part["state"]["time"]["compacted"].as_i64()
        {
            self.prunings.push((time, part["callID"].clone()));
        }
    }
}
