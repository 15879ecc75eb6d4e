//! What Copilot CLI calls its tools.

use crate::format::common::tool_names::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    read: &["view"],
    write: &["create"],
    edit: &["edit"],
    spawn: &["task"],
    poll: &["read_bash", "read_powershell", "read_agent"],
    shell: &["bash", "powershell"],
    ..ToolNames::NONE
};
