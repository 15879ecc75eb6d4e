//! What a tool itself printed, without what hosts put around that.

use serde_json::Value;

/// How the lines open that a host puts above or below a command's output.
const HOST_OPENINGS: [&str; 13] = [
    "<shellId: ",
    "Directory: (root)",
    "Error: (none)",
    "Signal: (none)",
    "Chunk ID:",
    "Wall time",
    "Original token count:",
    "Output:",
    "Command: ",
    "Script completed",
    "Process Group PGID:",
    "<untrusted_context>",
    "</untrusted_context>",
];
/// Gemini CLI adds a hook's words to the end of a result, after this.
const HOOK_OPENING: &str = "<hook_context>";

/// The lines of `result` that are the tool's own, trimmed, and without the empty ones.
pub fn own_lines(result: &str) -> Vec<String> {
    let result = result.split(HOOK_OPENING).next().unwrap_or(result);
    let result =
        result.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    let mut lines = Vec::new();
    for line in result.lines().map(str::trim) {
        let line = line.strip_prefix("Output: ").unwrap_or(line);
        if let Some(output) = output_in_json(line) {
            lines.extend(output.lines().map(|line| line.trim().to_owned()));
        } else if !HOST_OPENINGS.iter().any(|opening| line.starts_with(opening)) {
            lines.push(line.to_owned());
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// A script in Codex may print a command's whole result, which is an object.
fn output_in_json(line: &str) -> Option<String> {
    if !line.starts_with('{') {
        return None;
    }
    let result: Value = serde_json::from_str(line).ok()?;
    Some(result["output"].as_str()?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_hosts_add_is_left_out() {
        let codex = "Script completed\nOutput:\n{\"chunk_id\":\"a1\",\"output\":\"one\\ntwo\\n\"}";
        let gemini = "<untrusted_context>\nOutput: one\ntwo\nProcess Group PGID: 7\n</untrusted_context>\n\
            <hook_context>ctxrot: stop</hook_context>";
        for result in [codex, gemini, "<tool_use_error>one\n\ntwo</tool_use_error>"] {
            assert_eq!(own_lines(result), ["one", "two"]);
        }
    }
}
