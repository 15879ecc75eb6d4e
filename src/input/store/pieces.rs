//! The trait for a session that is kept in pieces.

use std::io;

use crate::input::stamp::Stamp;

/// Records of JSON. Each ends with a line break, and has no other.
pub type Lines = Box<dyn Iterator<Item = io::Result<Vec<u8>>> + Send>;

/// One session of a database or a tree of files, as it was when it was opened.
///
/// The store in `assembled.rs` drives it, and may ask for the lines several times. As the session
/// goes on, new lines should follow the old: any other change makes a live view start again.
pub trait Pieces {
    /// Changes when this session does, and not when another does.
    fn stamp(&self) -> Stamp;

    /// With `holds_back`, the records that are still being written are left out. An error among
    /// the lines ends the read after those before it.
    fn lines(&self, holds_back: bool) -> io::Result<Lines>;
}
