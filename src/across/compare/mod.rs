//! Compares two sets of sessions. `logs.rs` reads them, `side.rs` selects a side's turns,
//! `measures.rs` and `resampling.rs` say what moved, `changes/` finds the settings that changed,
//! `replays.rs` prices those, and `report.rs` puts it all together. For benchmark runs,
//! `evaluation.rs` compares the outcomes, and `paired.rs` each task with itself.

mod changes;
mod evaluation;
pub mod logs;
mod measures;
mod mix;
mod paired;
mod replays;
pub mod report;
mod resampling;
pub mod side;
#[cfg(test)]
mod tests;
