//! Adds to a transcript the things that have names: attachments, skills and subagents.
#![allow(dead_code, reason = "each test uses a part")]

use serde_json::{Value, json};

use super::claude_log::{Log, text_of};

impl Log {
    pub fn attach(&mut self, attachment: Value) -> &mut Self {
        self.record("attachment", json!({"attachment": attachment}))
    }

    /// Text in the user's role that the client wrote.
    pub fn injected(&mut self, text: impl Into<Value>) -> &mut Self {
        self.prompt(text).last()["isMeta"] = true.into();
        self
    }

    /// A slash command, and the text of `tokens` that it expands to.
    pub fn slash_command(&mut self, name: &str, tokens: u64) -> &mut Self {
        self.prompt(format!(
            "<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
        ));
        self.injected(text_of(tokens))
    }

    /// A call of the `Skill` tool, and the text of `tokens` that it loads.
    pub fn skill(&mut self, context: u64, name: &str, tokens: u64) -> &mut Self {
        self.tool(context, "Skill", json!({"skill": name}), "Launching");
        let call = self.last()["message"]["content"][0]["tool_use_id"].clone();
        self.injected(text_of(tokens)).last()["sourceToolUseID"] = call;
        self
    }

    /// Starts the subagent `id` in the background.
    pub fn spawn(&mut self, context: u64, kind: &str, id: &str) -> &mut Self {
        self.tool(
            context,
            "Agent",
            json!({"subagent_type": kind, "description": "Look"}),
            "Started",
        );
        self.last()["toolUseResult"] = json!({"agentId": id, "isAsync": true});
        self
    }

    /// The report of the subagent `id`, which arrives while the model is at work.
    pub fn report(&mut self, id: &str, tokens: u64) -> &mut Self {
        let text = format!(
            "<task-notification>\n<task-id>{id}</task-id>\n<summary>Agent finished</summary>\n\
             <result>{}</result>\n</task-notification>",
            text_of(tokens)
        );
        self.attach(
            json!({"type": "queued_command", "commandMode": "task-notification", "prompt": text}),
        )
    }
}
