//! The names in Gemini CLI's first message, and in its calls.

use crate::format::common::names::{NamedBytes, between, each_between, mcp_server_name};
use crate::model::origin::{ContentNames, OriginKind};

/// The first message holds each context file, such as `GEMINI.md`, under a heading with its path.
pub fn of_context_files(texts: &[&str], bytes: u64) -> ContentNames {
    let mut named = NamedBytes::default();
    for text in texts {
        for file in each_between(text, "--- Context from: ", "--- End of Context from: ") {
            let path = file.split_once(" ---").map_or("", |(path, _)| path);
            named.add(OriginKind::Instructions, path, file.len() as u64);
        }
    }
    ContentNames::of_parts(named.parts_of(bytes))
}

/// An MCP tool is called `mcp_SERVER_TOOL`, and shown as `TOOL (SERVER MCP Server)`. Only the
/// second tells where a server's name ends if it has an underscore.
pub fn of_mcp_call(tool: &str, shown_as: &str) -> ContentNames {
    let in_name = tool.strip_prefix("mcp_").and_then(|rest| rest.split_once('_'));
    match between(shown_as, " (", " MCP Server)").or(in_name.map(|(server, _)| server)) {
        Some("") | None => ContentNames::default(),
        Some(server) => ContentNames::whole(OriginKind::Mcp, &mcp_server_name(server)),
    }
}
