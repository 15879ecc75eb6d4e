//! What one line or turn of a session holds. `report.rs` puts the parts together.

mod excerpt;
mod item_flags;
mod items;
pub mod question;
pub mod report;
mod selection;
mod turn_flags;
mod unsent;
