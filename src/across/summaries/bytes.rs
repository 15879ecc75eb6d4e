//! Bytes inside a summary, which are written in one piece and read without a copy.

use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, Deserialize)]
pub struct Bytes<'a>(pub &'a [u8]);

/// By itself, serde writes a slice one element at a time.
impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0)
    }
}

/// Adds `value` to the end of `bytes`.
pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    // Writing to memory fails only for a type that no summary has, such as a path.
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).unwrap_or_default();
}
