//! The settings of a host that bear on what a session costs, in terms that all hosts share.

use std::path::PathBuf;

use super::collections::Name;
use super::units::Tokens;

/// How long the provider is asked to keep a prompt in its cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheLifetime {
    FiveMinutes,
    Hour,
}

/// A result over `bytes` is sent as `kept_bytes`, which include the host's notes on the cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutputCap {
    pub bytes: u64,
    pub kept_bytes: u64,
    /// The results of other tools are sent whole.
    pub shell_only: bool,
}

/// What a host lists for the model in every session, and a user can turn off by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switchable {
    Skill,
    McpServer,
    Subagent,
}

/// What a user is advised to have the host do.
#[derive(Clone, Debug, PartialEq)]
pub enum WantedSetting {
    /// `window` is the model's, as reports give it. Some hosts count from that.
    CompactAt {
        point: Tokens,
        window: Tokens,
    },
    CacheLifetime(CacheLifetime),
    OutputCap {
        bytes: u64,
    },
    /// Neither fast nor priority mode.
    StandardTier,
    /// The names are as the logs spell them: a skill as listed, a server as in `mcp__SERVER__tool`.
    Off(Vec<(Switchable, Name)>),
}

/// Text to paste, as it is, into a settings file that need not exist yet.
///
/// For a JSON file, `text` is members of the top-level object, such as
/// `"autoCompactWindow": 173000`. For a TOML file it is lines. A value replaces the one that the file
/// has for its key, and an object or a list is added to the one that the file has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingText {
    pub file: PathBuf,
    pub text: String,
}
