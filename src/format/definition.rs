//! The parts that make up a format.

use super::cleaner::Cleaner;
use super::common::tool_names::ToolNames;
use super::controls::HostControls;
use super::decoder::Decoder;
use super::host_settings::HostQuery;
use super::layout::{FileLayout, NoLayout};
use super::retention::LogRetention;
use crate::model::host::{CompactionPoint, HostRules};
use crate::sys::env::Env;

type ReadControls = fn(&HostQuery<'_>) -> Box<dyn HostControls>;

/// All that ctxrot knows of one transcript format, and of the agent that writes it.
///
/// A format names only the parts that it has, and takes the rest from [`Format::new`].
pub struct Format {
    /// The format's name in `--input-format` and in reports.
    pub name: &'static str,
    pub decoder: &'static dyn Decoder,
    pub layout: &'static dyn FileLayout,
    pub tools: ToolNames,
    /// Gives the host's rules, with the user's settings for that host applied.
    pub host_rules: fn(&HostQuery<'_>) -> HostRules,
    /// Reads the host's settings that bear on cost.
    pub controls: Option<ReadControls>,
    /// For a host that deletes its old logs: when it does, in each of its folders.
    pub retention: Option<fn(&Env) -> Vec<LogRetention>>,
    /// The format that a log's first records can be taken for, until one of this format follows.
    pub resembles: Option<&'static str>,
    /// Edits a copy of a log, for an agent that can resume from one.
    pub cleaner: Option<&'static dyn Cleaner>,
    /// The format's files are copies that `export` writes, and so may be replaced.
    pub is_export: bool,
    /// The agent also keeps each such session in a transcript, which is preferred where it is found.
    pub is_secondary: bool,
}

impl Format {
    /// A format with no folders and no tools of its own, whose host never compacts.
    pub const fn new(name: &'static str, decoder: &'static dyn Decoder) -> Self {
        Self {
            name,
            decoder,
            layout: &NoLayout,
            tools: ToolNames::NONE,
            host_rules: Self::never_compacts,
            controls: None,
            retention: None,
            resembles: None,
            cleaner: None,
            is_export: false,
            is_secondary: false,
        }
    }

    /// The rules of a host that has none.
    pub fn never_compacts(_: &HostQuery<'_>) -> HostRules {
        HostRules::compacting_at(CompactionPoint::Never)
    }
}
