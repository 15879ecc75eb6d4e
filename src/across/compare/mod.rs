//! Compares two sets of sessions. `logs.rs` reads them, `side.rs` selects a side's turns,
//! `measures.rs` and `resampling.rs` say what moved, `changes/` finds the settings that changed,
//! `replays.rs` prices those, and `report.rs` puts it all together.

mod changes;
pub mod logs;
mod measures;
mod mix;
mod replays;
pub mod report;
mod resampling;
pub mod side;
#[cfg(test)]
mod tests;
