//! What Claude Code calls its tools.

use crate::format::common::tool_names::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    read: &["Read", "NotebookRead"],
    write: &["Write"],
    edit: &["Edit", "MultiEdit", "NotebookEdit"],
    spawn: &["Task", "Agent", "Workflow"],
    poll: &[
        "TaskOutput",
        "BashOutput",
        "AgentOutputTool",
        "Monitor",
        "TaskList",
        "TaskGet",
        "Sleep",
        "ScheduleWakeup",
    ],
    // A browser acknowledges these in the same words, whatever they did.
    poll_suffixes: &["press_key", "wait_for", "scroll"],
    shell: &["Bash", "PowerShell"],
    glob: &["Glob"],
};
