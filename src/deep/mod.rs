//! A model explores a session by writing scripts, and reports on it. This is the only part of
//! ctxrot that uses the network.

mod budget;
mod client;
mod dossier;
mod endpoint;
mod fallback;
mod inquiry;
mod prompt;
mod reply;
mod report;
mod sandbox;
mod secrets;
mod sections;

pub use self::budget::{Budget, Limits};
pub use self::client::Client;
pub use self::dossier::Dossier;
pub use self::endpoint::{Endpoint, Given};
pub use self::inquiry::Inquiry;
pub use self::report::{Author, DeepAnalysis};

/// Where messages for the user go while the work is under way.
#[derive(Clone, Copy)]
pub struct Voice {
    pub warn: fn(&str),
    /// Each script and what it printed.
    pub trace: fn(&str),
}
