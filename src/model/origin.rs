//! The names that a user knows content by: an instruction file, a skill, an MCP server, a hook, a
//! type of subagent, or a file.

use serde::{Deserialize, Serialize};

use super::collections::Name;
use super::id::ToolCallId;

/// Stands for the path of instruction files whose text is logged without it.
pub const UNNAMED_FILES: &str = "(files that the log does not name)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Instructions,
    Skill,
    Mcp,
    Hook,
    Subagent,
    File,
}

impl OriginKind {
    /// The kind's name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Skill => "skill",
            Self::Mcp => "mcp",
            Self::Hook => "hook",
            Self::Subagent => "subagent",
            Self::File => "file",
        }
    }

    /// Whether the names of this kind are paths.
    pub fn is_path(self) -> bool {
        matches!(self, Self::Instructions | Self::File)
    }
}

/// A named part of an item. `share` is the part of the item's tokens, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemPart {
    pub kind: OriginKind,
    pub name: Name,
    #[serde(default)]
    pub share: f64,
    /// The part offers something to the model, which may never use it.
    #[serde(default)]
    pub is_listing: bool,
}

impl ItemPart {
    /// All of an item that is no listing.
    pub fn whole(kind: OriginKind, name: &str) -> Self {
        Self { kind, name: name.into(), share: 1.0, is_listing: false }
    }
}

/// What a record says of the names of its content. Some of it refers to earlier records, which
/// `session/item_names.rs` looks up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContentNames {
    /// Paths are as written.
    pub parts: Vec<ItemPart>,
    /// The content is the late outcome of this call, such as a skill's text.
    pub call: Option<ToolCallId>,
    /// The ids of the subagents that the content comes from, each with its share.
    pub agents: Vec<(Name, f64)>,
    /// The content is this slash command. If the host's text follows, the command was a skill.
    pub command: Option<Name>,
    /// The content is a call by an agent that loads a skill by reading its file.
    pub reads_skills: bool,
}

impl ContentNames {
    pub fn of_parts(parts: Vec<ItemPart>) -> Self {
        Self { parts, ..Self::default() }
    }

    pub fn whole(kind: OriginKind, name: &str) -> Self {
        Self::of_parts(vec![ItemPart::whole(kind, name)])
    }
}
