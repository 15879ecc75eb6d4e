//! What Codex calls its tools.

use crate::format::common::text_call::SCRIPT_TOOL;
use crate::format::common::tool_names::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    edit: &["apply_patch"],
    spawn: &["spawn_agent"],
    poll: &["wait", "wait_agent", "list_agents", "write_stdin"],
    shell: &[
        "shell",
        "local_shell",
        "shell_command",
        "exec_command",
        "container.exec",
        SCRIPT_TOOL,
    ],
    ..ToolNames::NONE
};
