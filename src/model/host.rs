//! What ctxrot knows of the program that runs an agent. Each format fills in its own host's rules.

use super::units::Tokens;

/// How a host manages its context window, with the user's settings for that host applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostRules {
    pub compacts_at: CompactionPoint,
    /// The host takes a model that it does not know for one with Claude's windows.
    pub assumes_claude_windows: bool,
    /// Under the standard window the host would have compacted before this size. So a larger
    /// context that was never compacted shows the extended window.
    pub standard_window_compacted_by: Option<Tokens>,
}

/// Where in the window a host compacts by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CompactionPoint {
    /// A fixed number of tokens below the part of the window that the host uses.
    BelowWindow {
        reserve: Tokens,
        /// The user's limit on how much of the window is used.
        used_window: Option<Tokens>,
        /// The user's earlier point, as a percentage of the used window.
        percent: Option<f64>,
    },
    FractionOfWindow(f64),
    /// The host never compacts, so the window itself is the limit.
    Never,
}

impl HostRules {
    pub const NEVER_COMPACTS: Self = Self::compacting_at(CompactionPoint::Never);

    /// The rules of a host that has no others.
    pub const fn compacting_at(compacts_at: CompactionPoint) -> Self {
        Self { compacts_at, assumes_claude_windows: false, standard_window_compacted_by: None }
    }
}
