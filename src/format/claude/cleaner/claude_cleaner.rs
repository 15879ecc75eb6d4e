//! Claude Code's implementation of [`Cleaner`].

use std::fs::File;

use super::chain::DroppedRecords;
use super::rewrite::ClaudeRewriter;
use crate::format::cleaner::{CleanEdits, Cleaner, TranscriptRewriter};
use crate::report::clean::CleanKind;

pub struct ClaudeCleaner;

impl Cleaner for ClaudeCleaner {
    fn agent_name(&self) -> &'static str {
        "Claude Code"
    }

    fn file_name(&self, session_id: &str) -> String {
        format!("{session_id}.jsonl")
    }

    fn resume_command(&self, session_id: &str) -> String {
        format!("claude --resume {session_id}")
    }

    fn rewriter<'a>(
        &self,
        original: File,
        edits: &'a CleanEdits,
        threads: usize,
    ) -> anyhow::Result<Box<dyn TranscriptRewriter + 'a>> {
        let mut dropped = DroppedRecords::default();
        if edits.removes(CleanKind::Progress) {
            dropped = DroppedRecords::progress_in(original, threads)?;
        }
        Ok(Box::new(ClaudeRewriter { edits, dropped }))
    }
}
