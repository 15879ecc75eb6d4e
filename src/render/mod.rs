//! Draws reports as text. Nothing here computes a figure.

pub mod analysis;
pub mod check;
pub mod clean;
pub mod csv;
pub mod explain;
pub mod findings;
pub mod page;
pub mod segment;
pub mod sessions;
pub mod simulation;
pub mod stats;
pub mod tail;
pub mod text;
pub mod usage;
pub mod watch;
pub mod words;

use jiff::tz::TimeZone;

/// What a screen depends on besides its report.
#[derive(Clone, Debug)]
pub struct View {
    pub zone: TimeZone,
    /// How to name this session in a suggested command.
    pub handle: String,
}
