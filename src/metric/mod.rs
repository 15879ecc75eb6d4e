//! Every formula about one session, a file for each. A metric is either a streaming pass over the
//! fold's changes, listed in `profile.rs`, or a function of the folded session. `stats.rs` puts
//! them together. Nothing here knows files or terminals. `docs/methodology.md` has the evidence.

pub mod advice;
pub mod analysis;
pub mod avoidable;
pub mod cache;
mod cadence;
pub mod call_rows;
pub mod change_detector;
pub mod check;
pub mod composition;
pub mod context_curve;
pub mod cost;
pub mod detail;
pub mod drift;
mod entropy;
mod epochs;
pub mod expected_spend;
pub mod explain;
pub mod flame;
mod forecast;
pub mod item_cost;
pub mod layers;
pub mod limits;
pub mod log_info;
pub mod loops;
pub mod model_calls;
pub mod noise;
pub mod origin;
mod phases;
pub mod profile;
pub mod reads;
mod regrowth;
pub mod repetition;
pub mod running_subagents;
pub mod scope;
pub mod settings;
pub mod shortfalls;
pub mod show;
mod signal;
pub mod simulation;
pub mod stats;
pub mod status;
mod step;
pub mod turns;
pub mod waste;
mod window;
