//! What Harbor's converter for Claude Code leaves to be worked out. It drops the flags of the
//! messages that the host wrote, so only their neighbours show some of them.

use crate::format::claude::content::injected_kind;
use crate::json::Json;

const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
const COMPACTED_OPENINGS: [&str; 2] =
    ["<local-command-stdout>Compacted", "<local-command-stdout>\u{1b}[2mCompacted"];

/// The steps just before and after one, which are absent at the ends.
#[derive(Clone, Copy, Default)]
pub struct Neighbours<'a> {
    pub before: Json<'a>,
    pub after: Json<'a>,
}

impl Neighbours<'_> {
    /// Whether the user's message `text` between them is a compaction's summary.
    pub fn show_summary(self, text: &str) -> bool {
        let next = self.after.get("message").text();
        let ends_compaction = COMPACTED_OPENINGS.iter().any(|opening| next.starts_with(opening));
        let is_in_place = ends_compaction || self.show_fall_in_mid_work();
        text.starts_with(SUMMARY_OPENING) || (is_in_place && injected_kind(text).is_none())
    }

    /// Whether the context halved straight after a tool call, when no user can rewind.
    fn show_fall_in_mid_work(self) -> bool {
        let prompt = |step: Json<'_>| step.get("metrics").get("prompt_tokens").count();
        let is_sidechain = |step: Json<'_>| step.get("extra").get("is_sidechain").is_true();
        let Some((before, after)) = prompt(self.before).zip(prompt(self.after)) else {
            return false;
        };
        self.before.get("observation").is_some()
            && !is_sidechain(self.before)
            && !is_sidechain(self.after)
            && (1..before / 2).contains(&after)
    }

    /// Whether the user's message between them is the text of a command that the user ran.
    pub fn show_skill(self) -> bool {
        self.before.get("message").text().starts_with("<command-message>")
    }
}

/// A step has the stop reason of its response's first line, and the usage of its last. Claude Code
/// gives a `speed` only in the usage of a response that has finished.
pub fn has_unfinished_count(step: Json<'_>) -> bool {
    !step.get("extra").get("stop_reason").is_some()
        && !step.get("metrics").get("extra").get("speed").is_some()
}
