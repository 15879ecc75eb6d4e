//! A JSON object whose members stay as they were written until they are replaced.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Deserializer;
use serde_json::value::{RawValue, to_raw_value};

use crate::input::text::without_bom;

/// What a member takes besides its key and value.
const MEMBER_PUNCTUATION: &str = r#","":"#;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RawObject(IndexMap<String, Box<RawValue>>);

impl RawObject {
    /// The objects on a line, or `None` if anything else is on it too.
    pub fn parse_line(line: &[u8]) -> Option<Vec<Self>> {
        let objects = Deserializer::from_slice(without_bom(line)).into_iter();
        objects.collect::<Result<_, _>>().ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// A member's JSON, as it was written.
    pub fn raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.get())
    }

    /// `None` if the member is missing, or is no `T`.
    pub fn get<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    /// Empty if the member is missing, or is no string.
    pub fn text(&self, key: &str) -> Cow<'_, str> {
        // Only a string without escapes can be borrowed.
        match self.get::<&str>(key) {
            Some(text) => Cow::Borrowed(text),
            None => Cow::Owned(self.get(key).unwrap_or_default()),
        }
    }

    /// A member that is already there keeps its place.
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        if let Ok(value) = to_raw_value(&value) {
            self.0.insert(key.to_owned(), value);
        }
    }

    /// Returns how many bytes that took out, or `None` if there was no such member.
    pub fn remove(&mut self, key: &str) -> Option<usize> {
        let value = self.0.shift_remove(key)?;
        Some(key.len() + value.get().len() + MEMBER_PUNCTUATION.len())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
