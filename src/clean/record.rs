//! A JSON object whose members stay as they were written until they are replaced.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::input::source::without_bom;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object(IndexMap<String, Box<RawValue>>);

impl Object {
    /// The records on a line, unless anything else is on it too.
    pub fn on_line(line: &[u8]) -> Option<Vec<Self>> {
        serde_json::Deserializer::from_slice(without_bom(line))
            .into_iter()
            .collect::<Result<_, _>>()
            .ok()
    }

    pub fn raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.get())
    }

    pub fn get<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Cow<'_, str> {
        self.get::<&str>(key)
            .map(Cow::from)
            .or_else(|| self.get::<String>(key).map(Cow::from))
            .unwrap_or_default()
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.0.extend(
            serde_json::value::to_raw_value(&value).ok().map(|value| (key.to_owned(), value)),
        );
    }

    /// Returns how many bytes that took out.
    pub fn remove(&mut self, key: &str) -> usize {
        self.0.shift_remove(key).map_or(0, |value| key.len() + value.get().len() + r#","":"#.len())
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
