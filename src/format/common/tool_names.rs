//! The tables that say, from a tool's name, what kind of tool it is. Each agent's `tools.rs` fills
//! one in.

/// What ctxrot needs to know of a tool in order to read its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolKind {
    Read,
    Write,
    Edit,
    Spawn,
    Poll,
    Shell,
    Glob,
}

/// One agent's tools, by kind.
#[derive(Clone, Copy)]
pub struct ToolNames {
    /// Tools that read a file.
    pub read: &'static [&'static str],
    /// Tools that replace a whole file.
    pub write: &'static [&'static str],
    /// Tools that change a part of a file.
    pub edit: &'static [&'static str],
    /// Tools that start a subagent.
    pub spawn: &'static [&'static str],
    /// Tools that wait for something, so that the same answer twice is no loop.
    pub poll: &'static [&'static str],
    /// How the names of further such tools end, whatever they start with.
    pub poll_suffixes: &'static [&'static str],
    /// Tools that run a shell command.
    pub shell: &'static [&'static str],
    /// Tools whose pattern counts as their path, if they are given no path.
    pub glob: &'static [&'static str],
}

impl ToolNames {
    pub const NONE: Self = Self {
        read: &[],
        write: &[],
        edit: &[],
        spawn: &[],
        poll: &[],
        poll_suffixes: &[],
        shell: &[],
        glob: &[],
    };

    fn kind_of(&self, tool: &str) -> Option<ToolKind> {
        if self.shell.contains(&tool) {
            Some(ToolKind::Shell)
        } else if self.read.contains(&tool) {
            Some(ToolKind::Read)
        } else if self.edit.contains(&tool) {
            Some(ToolKind::Edit)
        } else if self.write.contains(&tool) {
            Some(ToolKind::Write)
        } else if self.glob.contains(&tool) {
            Some(ToolKind::Glob)
        } else if self.spawn.contains(&tool) {
            Some(ToolKind::Spawn)
        } else if self.polls(tool) {
            Some(ToolKind::Poll)
        } else {
            None
        }
    }

    fn polls(&self, tool: &str) -> bool {
        self.poll.contains(&tool) || self.poll_suffixes.iter().any(|suffix| tool.ends_with(suffix))
    }
}

/// The tables in which to look up the tools of one log.
#[derive(Clone, Copy)]
pub struct ToolTables {
    /// The table of the log's own format, which is tried first.
    pub own: &'static ToolNames,
    /// The tables of all formats, since an export can hold any agent's tools.
    pub all: &'static [&'static ToolNames],
}

impl ToolTables {
    /// `None` for a tool that no table names.
    pub fn kind_of(self, tool: &str) -> Option<ToolKind> {
        self.own.kind_of(tool).or_else(|| self.all.iter().find_map(|names| names.kind_of(tool)))
    }
}
