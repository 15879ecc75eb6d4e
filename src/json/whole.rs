//! Documents of which every value is wanted. There is nothing to skip, so simd-json decodes them.

use std::io;

use serde::de::IgnoredAny;
use serde_json::Value;
use simd_json::{Buffers, tape};

/// A tree is built and dropped by recursion, so its depth must be bounded.
const MAX_DEPTH: usize = 128;

pub fn decode(document: &[u8]) -> io::Result<Value> {
    // simd-json undoes escapes in place.
    let mut copy = document.to_vec();
    let mut buffers = Buffers::with_max_depth(copy.len(), MAX_DEPTH);
    simd_json::serde::from_slice_with_buffers(&mut copy, &mut buffers)
        .map_err(|error| syntax_error(document, &error))
}

/// Hands `read` the document's values, without making a tree of them.
pub fn read<T>(document: &[u8], read: impl FnOnce(tape::Value<'_, '_>) -> T) -> io::Result<T> {
    let mut copy = document.to_vec();
    let tape = simd_json::to_tape(&mut copy).map_err(|error| syntax_error(document, &error))?;
    Ok(read(tape.as_value()))
}

/// simd-json's errors name no line, so serde_json words them.
fn syntax_error(document: &[u8], error: &simd_json::Error) -> io::Error {
    match serde_json::from_slice::<IgnoredAny>(document) {
        Err(worded) => worded.into(),
        Ok(_) => io::Error::new(io::ErrorKind::InvalidData, error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_those_of_serde_json() {
        let text =
            br#"{"z":[0.1,3e-7,18446744073709551615,-4,123456789012345678901234],"a":"\u00e9\n"}"#;
        let expected: Value = serde_json::from_slice(text).unwrap();
        assert_eq!(decode(text).unwrap().to_string(), expected.to_string());
    }

    #[test]
    fn an_error_names_its_line() {
        let error = decode(b"{\n\"a\": 1,\n\"b\": }").unwrap_err();
        assert_eq!(error.to_string(), "expected value at line 3 column 6");
    }

    #[test]
    fn deep_nesting_is_refused() {
        let text = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(decode(text.as_bytes()).is_err());
    }
}
