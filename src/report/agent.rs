//! Who a row of a report is about.

use crate::model::collections::Name;
use crate::model::named::written_as_text;
use crate::model::thread::Thread;

/// In JSON, `main`, a subagent's id, or `unattributed`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Agent {
    #[default]
    Main,
    Subagent(Name),
    /// Stands for the calls that were billed and are not turns.
    Unattributed,
}

impl Agent {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Main => "main",
            Self::Subagent(name) => name,
            Self::Unattributed => "unattributed",
        }
    }
}

impl From<&Thread> for Agent {
    fn from(thread: &Thread) -> Self {
        match thread {
            Thread::Main => Self::Main,
            Thread::Subagent(name) => Self::Subagent(name.clone()),
        }
    }
}

written_as_text!(Agent);
