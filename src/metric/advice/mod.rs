//! What to do now. `options.rs` prices three ways to go on, `decision.rs` chooses, and
//! `wording.rs` says why.

pub mod decision;
pub mod options;
pub mod report;
pub mod situation;
mod wording;
