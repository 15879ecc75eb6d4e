//! The signs, since the turn before, that often go with a cache miss whose cause the log does not
//! give. They are correlations, measured on Claude Code: see `docs/methodology.md`.

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::content::{ContentKind, SKILL};
use crate::report::cache::LikelyCause;
use crate::session::facts::Facts;
use crate::session::item::OpenCall;
use crate::session::turn::Turn;

/// Anthropic's cache looks this many blocks back for the end of the last prompt.
const LOOKBACK_BLOCKS: u32 = 20;
const TOOL_SEARCH_TOOL: &str = "ToolSearch";
const SKILL_TOOL: &str = "Skill";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MissSigns {
    /// The client's version at the last turn.
    version: Name,
    /// How often the client had started by the last turn.
    client_starts: u32,
    blocks: u32,
    has_tool_search: bool,
    has_skill: bool,
}

impl MissSigns {
    /// The state straight after a turn.
    pub fn after_turn(facts: &Facts) -> Self {
        Self {
            version: facts.client_version.clone(),
            client_starts: facts.client_starts,
            ..Self::default()
        }
    }

    /// Notes content, which may be the result of the call `answered`.
    pub fn add(&mut self, kind: &ContentKind, answered: Option<&OpenCall>) {
        match kind {
            ContentKind::Notice(notice) if notice == SKILL => self.has_skill = true,
            // The client sends these within another block.
            ContentKind::Notice(_) | ContentKind::Image { call: Some(_), .. } => {}
            _ => self.blocks = self.blocks.saturating_add(1),
        }
        match answered.map(|call| call.tool.as_str()) {
            Some(TOOL_SEARCH_TOOL) => self.has_tool_search = true,
            Some(SKILL_TOOL) => self.has_skill = true,
            _ => {}
        }
    }

    /// Of the signs that `turn` shows, the one after which a miss is most common.
    pub fn likely_cause(&self, turn: &Turn, before: &Turn, facts: &Facts) -> Option<LikelyCause> {
        if !self.version.is_empty() && self.version != facts.client_version {
            Some(LikelyCause::ClientUpdated)
        } else if self.client_starts != facts.client_starts {
            Some(LikelyCause::SessionResumed)
        } else if self.blocks > LOOKBACK_BLOCKS {
            Some(LikelyCause::ManyBlocks)
        } else if turn.context < before.context {
            Some(LikelyCause::ContextShrank)
        } else if self.has_tool_search {
            Some(LikelyCause::ToolSearch)
        } else if self.has_skill {
            Some(LikelyCause::SkillLoaded)
        } else {
            None
        }
    }
}
