//! Claude Code's implementation of [`Cleaner`].

use std::fs::File;

use super::rewrite::ClaudeRewriter;
use super::verify::TranscriptInventory;
use crate::format::cleaner::{CleanEdits, Cleaner, TranscriptRewriter};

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
    ) -> anyhow::Result<Box<dyn TranscriptRewriter + 'a>> {
        let inventory = TranscriptInventory::read(original)?;
        Ok(Box::new(ClaudeRewriter::new(edits, inventory)))
    }
}
