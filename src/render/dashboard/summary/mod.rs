//! The totals, trend and findings above the list of sessions, and the page of one finding.

pub mod figures;
pub mod finding_page;
pub mod screen;
pub mod state;
mod trend;
