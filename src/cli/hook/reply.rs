//! What a hook answers, and the form in which the host takes each part.

use serde_json::{Map, Value, json};

use super::event::HookEvent;
use crate::render::text;

/// The default is silence.
#[derive(Default)]
pub struct Reply {
    /// Shown to the user, and never sent to the model.
    pub to_user: Vec<String>,
    /// Added to the model's context, where it stays.
    pub to_model: Vec<String>,
    /// The prompt is not sent, and `to_user` says why.
    pub holds_prompt: bool,
    /// Added to the request that writes a compaction's summary.
    pub to_summary: Option<String>,
}

impl Reply {
    pub fn tell_user(&mut self, message: &str) {
        self.to_user.push(signed(message));
    }

    pub fn tell_model(&mut self, message: &str) {
        self.to_model.push(signed(message));
    }

    /// What to print for `event`, which is nothing if there is nothing to say.
    pub fn text(self, event: &HookEvent) -> String {
        if let Some(instructions) = self.to_summary {
            return instructions;
        }
        let mut members = Map::new();
        let to_user = self.to_user.join("\n");
        if self.holds_prompt {
            members.insert("decision".into(), "block".into());
            members.insert("reason".into(), to_user.into());
        } else if !to_user.is_empty() {
            members.insert("systemMessage".into(), to_user.into());
        }
        if !self.to_model.is_empty() {
            let output =
                json!({"hookEventName": event.name, "additionalContext": self.to_model.join("\n")});
            members.insert("hookSpecificOutput".into(), output);
        }
        if members.is_empty() {
            return String::new();
        }
        text::inert_json(Value::Object(members).to_string()) + "\n"
    }
}

fn signed(message: &str) -> String {
    format!("ctxrot: {}", text::plain(message))
}
