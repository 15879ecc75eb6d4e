//! Compares two sets of sessions. `logs.rs` reads them, `side.rs` selects a side's turns,
//! `measures.rs` and `resampling.rs` say what moved, and `report.rs` puts that together.

pub mod logs;
mod measures;
mod mix;
pub mod report;
mod resampling;
pub mod side;
#[cfg(test)]
mod tests;
