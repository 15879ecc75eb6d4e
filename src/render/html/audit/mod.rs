//! The page of a whole history.

mod changes;
pub mod page;
mod spending;
