//! A chat message, as it is sent to the server.

use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct OutboundMessage {
    role: &'static str,
    pub content: String,
}

impl OutboundMessage {
    pub fn system(content: String) -> Self {
        Self { role: "system", content }
    }

    pub fn user(content: String) -> Self {
        Self { role: "user", content }
    }

    pub fn assistant(content: String) -> Self {
        Self { role: "assistant", content }
    }
}
