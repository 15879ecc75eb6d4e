//! Many sessions at once.

pub mod scan;
