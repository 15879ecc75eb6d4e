//! The note's fixed words and sections, and the order in which its content is given room.

/// The first and last line of a note, by which a later session's note finds it.
pub const TITLE: &str = "# Hand-off note from ctxrot";
pub const ENDING: &str = "End of the hand-off note.";
pub const FOLDER_LABEL: &str = "Folder: ";

/// In the order of the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Place,
    Summary,
    Requests,
    Plan,
    Todos,
    ChangedFiles,
    UsedFiles,
    Commits,
    Failure,
    Stop,
}

impl Section {
    pub const ALL: [Self; 10] = [
        Self::Place,
        Self::Summary,
        Self::Requests,
        Self::Plan,
        Self::Todos,
        Self::ChangedFiles,
        Self::UsedFiles,
        Self::Commits,
        Self::Failure,
        Self::Stop,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Place => "## Session",
            Self::Summary => "## The summary that the session began with",
            Self::Requests => "## The user's requests, oldest first",
            Self::Plan => "## Plan",
            Self::Todos => "## To-do list",
            Self::ChangedFiles => "## Files changed, latest first",
            Self::UsedFiles => "## Other files in recent use",
            Self::Commits => "## Commits, latest first",
            Self::Failure => "## Last failure",
            Self::Stop => "## Where the agent stopped",
        }
    }

    /// What one entry is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Place => "session detail",
            Self::Summary => "opening recap",
            Self::Requests => "request",
            Self::Plan => "plan",
            Self::Todos => "to-do",
            Self::ChangedFiles => "changed file",
            Self::UsedFiles => "other file",
            Self::Commits => "commit",
            Self::Failure => "failure",
            Self::Stop => "last step",
        }
    }
}

/// How much the next agent needs a piece of the note, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// What was asked first and last.
    Task,
    /// Where the work is, what is open, and the files in hand.
    State,
    /// The latest requests, the last failure, and the other files in use.
    Recent,
    /// Earlier corrections, and more of the task and the plan.
    Guidance,
    /// The other requests, and the latest commits.
    Background,
    /// Longer quotes, and what was done earlier.
    Detail,
    Rest,
}
