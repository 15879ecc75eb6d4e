//! Self-contained HTML pages. Words and tables are written here, so that they need no script.
//! The scripts in `assets/` draw the charts from JSON, and only ever put its text in text nodes.

pub mod audit;
mod glossary;
mod markup;
pub mod session;
pub mod settings;
mod table;
mod thinning;
mod words;
