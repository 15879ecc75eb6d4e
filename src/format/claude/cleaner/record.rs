//! A JSON object whose members stay as they were written until they are replaced.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::input::text::without_bom;
use crate::json::{Json, Parser, Spelled};

/// What a member takes besides its key and value: a colon, and a comma or the closing brace.
const MEMBER_PUNCTUATION: usize = 2;

/// Room for the members of a record, so that their table seldom has to grow.
const USUAL_MEMBERS: usize = 20;

/// Gives `visit` each object on a line. If anything else is on it too, it gives none and is false.
pub fn visit_records(parser: &mut Parser, line: &[u8], visit: &mut dyn FnMut(Spelled<'_>)) -> bool {
    let line = without_bom(line);
    let mut visit_object = |record: Json<'_>| {
        if record.is_object() {
            visit(Spelled::whole(record));
        }
        record.is_object()
    };
    if let Ok(is_object) = parser.parse(line, &mut visit_object) {
        return is_object;
    }
    let Some(objects) = split_objects(parser, line) else { return false };
    objects.into_iter().all(|object| parser.parse(object, &mut visit_object) == Ok(true))
}

/// The objects on a line that has none or several, or `None` if anything else is on it too.
fn split_objects<'a>(parser: &mut Parser, line: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let mut objects = Vec::new();
    let mut values = Deserializer::from_slice(line).into_iter::<IgnoredAny>();
    let mut start = 0;
    while let Some(value) = values.next() {
        let object = &line[start..values.byte_offset()];
        if value.is_err() || parser.parse(object, |value| value.is_object()) != Ok(true) {
            return None;
        }
        objects.push(object);
        start = values.byte_offset();
    }
    Some(objects)
}

/// Members by their decoded keys. Of two with one key, the later takes the place of the earlier.
#[derive(Default)]
pub struct RawObject<'a>(IndexMap<&'a str, Member<'a>, foldhash::fast::RandomState>);

struct Member<'a> {
    /// As it is written, with its quotes.
    key: Cow<'a, str>,
    /// The value that was read, which is missing if the member was added.
    original: Spelled<'a>,
    /// The value's JSON, as it is to be written.
    json: Cow<'a, str>,
}

impl Member<'_> {
    fn length(&self) -> usize {
        self.key.len() + self.json.len() + MEMBER_PUNCTUATION
    }
}

impl<'a> RawObject<'a> {
    /// Empty if `object` is any other value.
    pub fn of(object: Spelled<'a>) -> Self {
        let mut members = Self::default().0;
        members.reserve(USUAL_MEMBERS);
        for (key, value) in object.members() {
            let member = Member { key: key.text.into(), original: value, json: value.text.into() };
            members.insert(key.value.text(), member);
        }
        Self(members)
    }

    /// `None` unless `list` is an array of objects.
    pub fn list(list: Spelled<'a>) -> Option<Vec<Self>> {
        let has_only_objects = list.value.is_array() && list.value.elements().all(Json::is_object);
        has_only_objects.then(|| list.elements().map(Self::of).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// A member as it was read, whatever has been set since.
    pub fn get(&self, key: &str) -> Spelled<'a> {
        self.0.get(key).map(|member| member.original).unwrap_or_default()
    }

    /// Empty if the member is missing, or is no string.
    pub fn text(&self, key: &str) -> &'a str {
        self.get(key).value.text()
    }

    /// Sets a member to a string, or to null.
    pub fn set_text(&mut self, key: &'a str, text: Option<&str>) {
        self.set_json(key, Value::from(text).to_string());
    }

    pub fn set_list(&mut self, key: &'a str, list: &[Self]) {
        let elements: Vec<String> = list.iter().map(Self::to_json).collect();
        self.set_json(key, format!("[{}]", elements.join(",")));
    }

    /// A member that is already there keeps its place. `key` must need no escapes.
    pub fn set_json(&mut self, key: &'a str, json: String) {
        if let Some(member) = self.0.get_mut(key) {
            member.json = json.into();
            return;
        }
        let quoted = format!("\"{key}\"").into();
        self.0.insert(key, Member { key: quoted, original: Spelled::default(), json: json.into() });
    }

    /// Returns how many bytes that took out, or `None` if there was no such member.
    pub fn remove(&mut self, key: &str) -> Option<usize> {
        self.0.shift_remove(key).map(|member| member.length())
    }

    /// The length of [`Self::to_json`].
    pub fn length(&self) -> usize {
        let members: usize = self.0.values().map(Member::length).sum();
        "{".len() + members.max("}".len())
    }

    pub fn to_json(&self) -> String {
        let mut json = String::with_capacity(self.length());
        json.push('{');
        for (number, member) in self.0.values().enumerate() {
            if number > 0 {
                json.push(',');
            }
            json.extend([&member.key, ":", &member.json]);
        }
        json.push('}');
        json
    }
}
