//! What Qwen Code calls its tools.

use crate::format::common::tool_names::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    read: &["read_file"],
    write: &["write_file"],
    edit: &["edit", "replace"],
    spawn: &["agent", "task"],
    shell: &["run_shell_command"],
    ..ToolNames::NONE
};
