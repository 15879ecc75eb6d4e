//! Collects what a script prints, up to a limit.

use crate::model::figures::grouped;

pub const MAX_OUTPUT_BYTES: usize = 8000;

#[derive(Default)]
pub struct ScriptOutput {
    kept: String,
    dropped_bytes: u64,
}

impl ScriptOutput {
    pub fn print_line(&mut self, line: &str) {
        self.push(line);
        self.push("\n");
    }

    fn push(&mut self, text: &str) {
        // After a cut nothing more is kept, even what would fit, so that the output has no gap.
        let room = if self.dropped_bytes > 0 { 0 } else { MAX_OUTPUT_BYTES - self.kept.len() };
        let fitting = truncated(text, room);
        self.kept.push_str(fitting);
        self.dropped_bytes += (text.len() - fitting.len()) as u64;
    }

    /// What was kept, if anything, and then a notice if the rest was cut.
    pub fn into_lines(self) -> Vec<String> {
        let mut lines = Vec::new();
        let kept = self.kept.trim_end();
        if !kept.is_empty() {
            lines.push(kept.to_owned());
        }
        if self.dropped_bytes > 0 {
            let dropped = grouped(self.dropped_bytes);
            lines.push(format!("[{dropped} more bytes were cut. Print less.]"));
        }
        lines
    }
}

/// The longest start of `text` that has at most `max_bytes`, and splits no character.
pub fn truncated(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
