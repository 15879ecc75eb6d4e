//! The vocabulary that every other layer shares: units, identities, usage, events, and paths from
//! other machines. Nothing here reads a file.

pub mod event;
pub mod figures;
#[allow(dead_code)]
pub mod host;
pub mod id;
pub mod overlap;
pub mod paths;
pub mod units;
pub mod usage;
