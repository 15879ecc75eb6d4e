//! What fills the context, and what each item has cost. `report.rs` puts the parts together.

mod compactions;
mod groups;
pub mod items;
mod names;
pub mod question;
pub mod report;
mod turns;
