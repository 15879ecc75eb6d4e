//! The ways in which a result's text shows that a command failed.

/// `header` is what Codex puts before a command's output.
pub fn header_shows_failure(header: &str) -> bool {
    header.starts_with("Script failed")
        || has_failing_code(header, "exited with code ")
        || has_failing_code(header, "Exit code: ")
}

pub fn json_shows_failure(text: &str) -> bool {
    text.starts_with('{') && has_failing_code(text, "\"exit_code\":")
}

/// Whether the last `label` in `text` is followed by an exit code other than zero.
fn has_failing_code(text: &str, label: &str) -> bool {
    let Some((_, code)) = text.rsplit_once(label) else { return false };
    code.trim_start().starts_with(|first: char| matches!(first, '1'..='9' | '-'))
}

/// Whether `text` opens with an exit code other than zero, as mini-swe-agent writes one.
pub fn return_code_shows_failure(text: &str) -> bool {
    let in_json = || text.strip_prefix('{')?.trim_start().strip_prefix("\"returncode\":");
    let code = text.strip_prefix("<returncode>").or_else(in_json);
    code.is_some_and(|code| !code.trim_start().starts_with('0'))
}
