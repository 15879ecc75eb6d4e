//! The terminal dashboard. It draws reports, and computes nothing of its own: threads in
//! [`workers`] read the logs, and the screen changes only when one of them, or a key, says so.

mod call_tree;
mod chart;
mod content_search;
mod cursor;
mod keys;
pub mod message;
mod open_session;
mod pager;
mod place;
pub mod request;
mod screen;
mod session_findings;
mod session_keys;
mod session_list;
pub mod state;
mod style;
pub mod summary;
mod table;
mod tabs;
#[cfg(test)]
mod tests;
pub mod workers;
