//! How hosts say that a command has not ended, and how a later call asks after it.

use serde_json::Value;

/// Each is followed by the id of the command.
const STILL_RUNNING: [&str; 3] = [
    "Process running with session ID ",
    "Script running with cell ID ",
    "Command running in background with ID: ",
];
/// The host's words come in a header of at most so many lines.
const HEADER_LINES: usize = 4;
const ID_ARGUMENTS: [&str; 4] = ["session_id", "cell_id", "task_id", "bash_id"];

/// The id of the command, if `result` says that it goes on running.
pub fn running_id(result: &str) -> Option<&str> {
    for line in result.lines().take(HEADER_LINES) {
        if let Some(rest) = STILL_RUNNING.iter().find_map(|opening| line.strip_prefix(opening)) {
            return rest.split([' ', '.']).next();
        }
    }
    None
}

/// The id of the command that a call with this `input` waits for.
pub fn awaited_id(input: &str) -> Option<String> {
    let input: Value = serde_json::from_str(input).ok()?;
    let id = ID_ARGUMENTS.iter().find_map(|name| input.get(name))?;
    Some(id.as_str().map_or_else(|| id.to_string(), str::to_owned))
}
