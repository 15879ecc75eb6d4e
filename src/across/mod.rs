//! Many sessions at once. `scan.rs` reads them, `dedup.rs` counts what they share once, and the
//! rest build on those two. Nothing here prints: warnings are returned, and progress goes to the
//! caller.

pub mod audit;
pub mod budget;
pub mod calendar;
pub mod compare;
pub mod continuity;
pub mod dedup;
pub mod deleted_logs;
pub mod filter;
pub mod gap;
pub mod named;
pub mod recordings;
mod remainders;
pub mod runs;
pub mod scan;
pub mod session_list;
pub mod session_rows;
mod session_spending;
pub mod spending;
mod spent_call;
pub mod stretch;
pub mod summaries;
pub mod summed_spending;
pub mod usage;
pub mod windows;
