//! The fold: takes events in file order, and keeps the turns and the items now in context. Nothing
//! here knows a format. `fold.rs` is the way in, and `state.rs` is what it builds.
//!
//! The state can be read, saved and resumed between any two records. It holds the current epoch in
//! full, of earlier ones only totals and response ids, and the bill of each subagent turn. What
//! grows with the log is in `history.rs` and `call_texts.rs`, and is kept on request.

pub mod bill;
pub mod call_text;
pub mod call_texts;
mod chain;
pub mod change;
mod compactions;
mod content;
pub mod context;
mod dips;
pub mod epoch;
pub mod event_log;
mod exported_texts;
pub mod facts;
mod fitting;
mod fold;
pub mod history;
mod identity;
mod inheritance;
pub mod item;
pub mod item_names;
pub mod keep;
pub mod line_log;
mod measuring;
pub mod models;
mod order;
mod reads;
mod records;
mod remainder;
mod removals;
mod responses;
mod reused_ids;
mod running_totals;
pub mod settings;
pub mod stamps;
pub mod state;
pub mod subagents;
#[cfg(test)]
mod tests;
mod tool_calls;
pub mod turn;
mod uncounted;
pub mod work_log;
