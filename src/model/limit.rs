//! What a host says of a subscription's usage limits.

use super::collections::Name;
use super::time::Time;

/// How full one window of a limit was, by the host's own word.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitReading {
    /// When the host said so.
    pub time: Time,
    /// The limit's name, if it is not the host's main one.
    pub limit: Option<Name>,
    /// The window's length.
    pub minutes: u32,
    pub resets_at: Time,
    pub used_percent: f64,
}

impl LimitReading {
    pub fn starts_at(&self) -> Time {
        self.resets_at.plus_seconds(-60.0 * f64::from(self.minutes))
    }
}
