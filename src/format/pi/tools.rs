//! What pi calls its tools.

use crate::format::common::tool_names::ToolNames;

pub const NAMES: ToolNames = ToolNames {
    read: &["read"],
    write: &["write"],
    edit: &["edit"],
    shell: &["bash"],
    ..ToolNames::NONE
};
