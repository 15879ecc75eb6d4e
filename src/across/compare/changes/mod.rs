//! Finds the settings of one host that differ between two sides, from their logs alone. A settings
//! file says what is set now, and not what was.

pub mod change;
pub mod compaction;
pub mod output_cap;
pub mod session;
pub mod terms;
