//! Reads JSON values as ctxrot's own units, which the parser does not know.

use crate::json::Json;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// A larger time is in milliseconds: as seconds, it would be past the year 5000.
const LARGEST_SECONDS: f64 = 1e11;

/// A larger number is taken for a fault, not for a price.
const LARGEST_DOLLARS: f64 = 1e6;

/// The readings of a JSON value that decoders need, beyond the parser's own.
///
/// Each method gives `None` for a value that is absent, null or of another kind.
pub trait Fields: Copy {
    /// A string that is not empty, as the kind of id that the caller needs.
    fn id<T: From<Digest>>(self) -> Option<T>;

    /// A number that can be a price: not negative, and at most a million.
    fn dollars(self) -> Option<Usd>;

    /// A count of tokens that may be missing. For a billed count, use the builder's `token_count`,
    /// which warns of a bad one.
    fn tokens(self) -> Option<Tokens>;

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
        let dollars = self.number().filter(|number| (0.0..=LARGEST_DOLLARS).contains(number))?;
        Some(Usd::from_dollars(dollars))
    }

    fn tokens(self) -> Option<Tokens> {
        self.count().map(Tokens)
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
