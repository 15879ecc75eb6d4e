//! What a format provides so that `ctxrot clean` can make a slimmer copy of its sessions.

use std::collections::BTreeMap;
use std::fs::File;

use crate::json::Parser;
use crate::model::collections::{Map, Set};
use crate::model::id::{RecordId, ToolCallId};
use crate::report::clean::CleanKind;

/// Knows how to edit one agent's transcripts so that the agent can still resume them.
///
/// `ctxrot clean` chooses the edits, calls [`Cleaner::rewriter`] once, and drives the rewriter. It
/// also creates and publishes the copy, so a cleaner never handles a path.
pub trait Cleaner: Sync {
    /// The agent's name in messages.
    fn agent_name(&self) -> &'static str;

    /// The name that a session's file must have, beside the original, for the agent to find it.
    fn file_name(&self, session_id: &str) -> String;

    /// The shell command that resumes a session, when run in the session's working folder.
    fn resume_command(&self, session_id: &str) -> String;

    /// Reads `original` through, for whatever must be known before its first line is rewritten.
    /// An error ends the clean before anything is written.
    fn rewriter<'a>(
        &self,
        original: File,
        edits: &'a CleanEdits,
        threads: usize,
    ) -> anyhow::Result<Box<dyn TranscriptRewriter + 'a>>;
}

/// Makes one copy of one transcript.
///
/// The caller passes every line of the original, on any thread, and joins the results in order. It
/// then calls `verify` unless it is only planning. After an error or a fault it discards the copy.
pub trait TranscriptRewriter: Sync {
    /// Adds what takes the place of `line`: whole lines, or nothing. Values that no edit touches
    /// must stay as they were written, and so must a line that cannot be parsed. `line` has its
    /// line break, unless it is a last line that was cut.
    fn rewrite_line(&self, parser: &mut Parser, line: &[u8], out: &mut Rewritten);

    /// Reads the finished `copy`, and names the first fault in it: something that the agent needs
    /// from the original, and the copy has lost. `None` if the copy is sound.
    fn verify(&self, original: File, copy: File) -> anyhow::Result<Option<&'static str>>;
}

/// What a run of lines has become.
#[derive(Default)]
pub struct Rewritten {
    pub lines: Vec<u8>,
    pub removals: CleanRemovals,
}

impl Rewritten {
    /// `line` has no line break.
    pub fn add_line(&mut self, line: &[u8]) {
        self.lines.extend_from_slice(line);
        self.lines.push(b'\n');
    }
}

/// How the copy is to differ from the original.
#[derive(Default)]
pub struct CleanEdits {
    /// The copy's session id.
    pub session_id: String,
    /// The kinds that the user chose. Those that never enter the context, such as progress
    /// records, are for the cleaner to find.
    pub kinds: Vec<CleanKind>,
    /// The tool calls whose results give way to a [`placeholder`], and why.
    pub results_by_call: Map<ToolCallId, CleanKind>,
    /// The records whose images give way to [`IMAGE_PLACEHOLDER`].
    pub image_records: Set<RecordId>,
}

impl CleanEdits {
    pub fn removes(&self, kind: CleanKind) -> bool {
        self.kinds.contains(&kind)
    }
}

/// What a rewriter took out. An edit is missing here if its target was not found, or could not be
/// changed.
#[derive(Default)]
pub struct CleanRemovals {
    pub by_kind: BTreeMap<CleanKind, RemovedAmount>,
    /// The tool calls whose results were replaced.
    pub replaced_calls: Set<ToolCallId>,
    /// The records in which a result or an image was replaced.
    pub edited_records: Set<RecordId>,
}

#[derive(Clone, Copy, Default)]
pub struct RemovedAmount {
    pub count: u64,
    pub bytes: u64,
}

impl CleanRemovals {
    /// Counts one removed thing, which made the file shorter by `bytes`.
    pub fn add(&mut self, kind: CleanKind, bytes: usize) {
        let amount = self.by_kind.entry(kind).or_default();
        amount.count += 1;
        amount.bytes += bytes as u64;
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, more) in other.by_kind {
            let amount = self.by_kind.entry(kind).or_default();
            amount.count += more.count;
            amount.bytes += more.bytes;
        }
        self.replaced_calls.extend(other.replaced_calls);
        self.edited_records.extend(other.edited_records);
    }
}

pub const IMAGE_PLACEHOLDER: &str = "[image removed by ctxrot clean]";

/// The text that the model sees in place of removed content.
pub fn placeholder(kind: CleanKind) -> &'static str {
    match kind {
        CleanKind::StaleReads => {
            "[removed by ctxrot clean: this file was read or written again later]"
        }
        CleanKind::FailedRetries => "[removed by ctxrot clean: this call failed, and was retried]",
        CleanKind::Tangents => "[removed by ctxrot clean: output from outside the project]",
        CleanKind::Images => IMAGE_PLACEHOLDER,
        _ => "[removed by ctxrot clean: old output; run the call again if you need it]",
    }
}
