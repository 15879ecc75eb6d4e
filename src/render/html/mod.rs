//! One self-contained HTML page. Everything from the transcript travels as JSON, and the page's
//! script only ever puts it in text nodes.

pub mod data;
pub mod page;
pub mod settings;
mod tables;
mod thinning;
