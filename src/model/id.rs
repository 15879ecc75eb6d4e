//! Identities, with a type for each kind so that one cannot be looked up among another's. A log's
//! own ids are kept as hashes, which are small and need no allocation.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The 64-bit hash of a text: the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u64);

/// JSON has a digest in hexadecimal, since many of its readers round a number of 64 bits.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(&format_args!("{:x}", self.0))
        } else {
            postcard::fixint::le::serialize(&self.0, to)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return postcard::fixint::le::deserialize(from).map(Self);
        }
        let digits = String::deserialize(from)?;
        u64::from_str_radix(&digits, 16).map(Self).map_err(serde::de::Error::custom)
    }
}

impl Digest {
    /// Twelve hexadecimal digits, as an id for something that has none.
    pub fn short_text(self) -> String {
        format!("{:012x}", self.0 >> 16)
    }

    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::default().and(bytes)
    }

    /// The hash of `self` followed by `bytes`.
    pub fn and(self, bytes: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64_with_seed(bytes.as_ref(), self.0))
    }

    pub fn and_number(self, number: u64) -> Self {
        self.and(number.to_le_bytes())
    }

    pub fn and_digest(self, other: Digest) -> Self {
        self.and_number(other.0)
    }
}

macro_rules! hashed_id {
    ($(#[$doc:meta])* $type:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $type(pub Digest);

        impl From<Digest> for $type {
            fn from(digest: Digest) -> Self {
                Self(digest)
            }
        }
    };
}

hashed_id! {
    /// One record of a log.
    RecordId
}
hashed_id! {
    /// One model response, which may be logged on several lines.
    ResponseId
}
hashed_id! {
    /// One tool call, which its result names too.
    ToolCallId
}
hashed_id! {
    /// One API request, in a log that keeps copies of them.
    RequestId
}

/// An item's place among all the items that a session has had, from 0.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Serial(pub u64);

impl Serial {
    pub const FIRST: Self = Self(0);
}

impl ToolCallId {
    /// Stands in for the id of a call that has none, and is the item `serial`.
    pub fn of_item(serial: Serial) -> Self {
        Self(Digest(serial.0))
    }
}
