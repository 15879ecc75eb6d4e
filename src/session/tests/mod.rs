//! The fold on hand-made events, with no log and no format.

mod fitting;
mod fold;
