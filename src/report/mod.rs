//! The results that commands print, as data. Nothing here computes a figure: `metric/` and
//! `across/` fill these in. Field names are the JSON interface, and doc comments are the schemas'
//! descriptions.

pub mod advice;
pub mod agent;
pub mod analysis;
pub mod audit;
pub mod budget;
pub mod cache;
pub mod check;
pub mod clean;
pub mod compare;
pub mod context;
pub mod continuity;
pub mod cost;
#[cfg(feature = "deep-analyze")]
pub mod deep_analysis;
pub mod deleted_logs;
pub mod detail;
pub mod drift;
pub mod evaluation;
pub mod explain;
pub mod export;
pub mod handoff;
pub mod health;
pub mod input;
pub mod live;
pub mod loops;
pub mod overview;
pub mod period;
pub mod savings;
pub mod schema_version;
pub mod sessions;
pub mod show;
pub mod simulation;
pub mod stats;
pub mod status;
pub mod turns;
pub mod usage;
pub mod window;
