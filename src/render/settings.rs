//! What a screen depends on besides its report.

use jiff::tz::TimeZone;

#[derive(Clone, Debug)]
pub struct RenderSettings {
    pub zone: TimeZone,
    /// The arguments that name this session in a suggested command, quoted for a shell.
    pub handle: String,
}
