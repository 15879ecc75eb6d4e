//! The vocabulary that every other layer shares: units, identities, usage, events, and paths from
//! other machines. Nothing here reads a file.

pub mod collections;
pub mod content;
pub mod controls;
pub mod dialect;
pub mod event;
pub mod figures;
pub mod host;
pub mod id;
pub mod limit;
pub mod method;
pub mod named;
pub mod order;
pub mod origin;
pub mod overlap;
pub mod paths;
pub mod redact;
pub mod removal;
pub mod response;
pub mod shell;
pub mod source;
pub mod thread;
pub mod time;
pub mod units;
pub mod usage;
