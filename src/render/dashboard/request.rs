//! What the dashboard asks of the worker that reads the open session.

use super::place::Place;
use crate::input::store::location::Location;

#[derive(Debug, PartialEq)]
pub enum DashboardRequest {
    /// Follow this session in place of any other, and send its detail after each change.
    Open { location: Location, with_text: bool },
    /// Send the text of the call with this index.
    Content(usize),
    /// Send what `show` prints for this place.
    Show(Place),
    /// Send where this text occurs in the calls.
    Search(String),
    /// Stop following the session.
    Close,
}
