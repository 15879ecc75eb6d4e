//! The tools of the agents that have no log but their trajectory, and how a call is described.

use crate::format::common::builder::EventBuilder;
use crate::format::common::text_call;
use crate::format::common::tool_names::ToolNames;
use crate::json::Json;
use crate::model::content::ToolAction;

pub const NAMES: ToolNames =
    ToolNames { shell: &["bash_command", "execute_bash"], ..ToolNames::NONE };

/// The tools with which an agent says that its work is done.
const FINISHING: [&str; 4] = ["mark_task_complete", "finish", "submit", "attempt_completion"];
/// What mini-swe-agent prints to say the same.
const FINISHING_WORD: &str = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

pub fn finishes(call: Json<'_>) -> bool {
    FINISHING.contains(&call.get("function_name").text())
        || call.get("arguments").get("command").text().contains(FINISHING_WORD)
}

/// A call that is not the run's own was copied, so a subagent that it started is not this run's.
pub fn add_call(call: Json<'_>, is_own: bool, builder: &mut EventBuilder) {
    let [id, tool, arguments] = call.pick(["tool_call_id", "function_name", "arguments"]);
    let tool = tool.text();
    let [input, keystrokes] = arguments.pick(["input", "keystrokes"]);
    if input.str().is_some() && arguments.members().count() == 1 {
        // Arguments must be an object, so free text is wrapped in one.
        let described = text_call::describe_for(tool, input.text(), builder);
        builder.add_described_tool_call(id, described, input);
    } else if let Some(keys) = keystrokes.str() {
        let mut described = builder.describe_command(tool, keys.trim());
        if keys.trim().is_empty() {
            described.action = ToolAction::Poll;
        }
        builder.add_described_tool_call(id, described, arguments);
    } else {
        let mut described = builder.describe_tool_call(tool, arguments);
        if !is_own && matches!(described.action, ToolAction::Spawn) {
            described.action = ToolAction::default();
        }
        builder.add_described_tool_call(id, described, arguments);
    }
}
