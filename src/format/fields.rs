//! Reads JSON values as ctxrot's own units, which the parser does not know.

use crate::json::Json;
use crate::model::id::Digest;
use crate::model::units::{Time, Usd};

/// A larger time is in milliseconds: as seconds, it would be past the year 5000.
const LARGEST_SECONDS: f64 = 1e11;

/// Each method gives `None` for a value that is absent, null or of another kind.
pub trait Fields: Copy {
    /// A string that is not empty, as the kind of id that the caller needs.
    fn id<T: From<Digest>>(self) -> Option<T>;

    /// A number that can be a price: not negative, and at most a million.
    fn dollars(self) -> Option<Usd>;

    /// An ISO date-time, or seconds or milliseconds since 1970.
    fn time(self) -> Option<Time>;

    /// A hash of the whole value, whatever the order of its members.
    fn digest(self) -> Digest;
}

impl Fields for Json<'_> {
    fn id<T: From<Digest>>(self) -> Option<T> {
        let text = self.nonempty()?;
        Some(Digest::of(text).into())
    }

    fn dollars(self) -> Option<Usd> {
        self.number().filter(|number| (0.0..=1e6).contains(number)).map(Usd::from_dollars)
    }

    fn time(self) -> Option<Time> {
        match self.number() {
            Some(millis) if millis > LARGEST_SECONDS => Time::from_epoch_seconds(millis / 1e3),
            Some(seconds) => Time::from_epoch_seconds(seconds),
            None => Time::parse(self.str()?),
        }
    }

    fn digest(self) -> Digest {
        Digest(self.fingerprint())
    }
}
