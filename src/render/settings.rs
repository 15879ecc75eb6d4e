//! What a screen depends on besides its report.

use jiff::tz::TimeZone;

#[derive(Clone, Debug)]
pub struct RenderSettings {
    pub zone: TimeZone,
}
