//! Draws reports as text screens, as a dashboard and as HTML. Nothing here computes a figure.

pub mod analysis;
mod budget;
pub mod check;
pub mod clean;
mod column;
pub mod compare;
pub mod continuity;
mod costliest;
pub mod csv;
pub mod dashboard;
pub mod explain;
pub mod findings;
pub mod headline;
pub mod html;
pub mod page;
pub mod segment;
pub mod sessions;
pub mod settings;
pub mod simulation;
pub mod stats;
mod summaries;
pub mod tail;
pub mod text;
pub mod tone;
pub mod usage;
pub mod watch;
pub mod words;
