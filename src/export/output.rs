//! Redacts records and writes them. A record may be as large as its session, so it is never whole
//! in memory: it comes as an outline, whose long members are written an element at a time.

use serde_json::Value;

use crate::model::redact::Redactor;
use crate::render::text::inert_json;

/// Where an export goes.
pub trait ExportSink {
    fn write(&mut self, text: &str) -> anyhow::Result<()>;

    /// Called before a record that holds unredacted text of the conversation, and so perhaps secrets.
    fn expect_raw_content(&mut self);
}

/// A member's key, which occurs once in an outline, and what writes its value.
pub type LongMember<'a> =
    (&'static str, &'a mut dyn FnMut(&mut ExportOutput<'_>) -> anyhow::Result<()>);

pub struct ExportOutput<'a> {
    pub sink: &'a mut dyn ExportSink,
    pub redactor: Option<Redactor>,
}

impl ExportOutput<'_> {
    /// Says that the next record holds text of the conversation.
    pub fn expect_content(&mut self) {
        if self.redactor.is_none() {
            self.sink.expect_raw_content();
        }
    }

    pub fn redacted(&mut self, mut value: Value) -> Value {
        if let Some(redactor) = &mut self.redactor {
            redactor.value(&mut value);
        }
        value
    }

    /// Writes `outline` as a line of JSON, with `long_members` in place of what it has under their keys.
    pub fn line(&mut self, outline: Value, long_members: &mut [LongMember]) -> anyhow::Result<()> {
        self.value(outline, long_members)?;
        self.sink.write("\n")
    }

    /// [`Self::line`], without the line break.
    pub fn value(&mut self, outline: Value, long_members: &mut [LongMember]) -> anyhow::Result<()> {
        let outline = self.redacted(outline);
        self.fill_in(&outline, long_members)
    }

    /// Writes a list, each of whose `elements` is written by `write`.
    pub fn list_with<T>(
        &mut self,
        elements: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.sink.write("[")?;
        for (index, element) in elements.enumerate() {
            if index > 0 {
                self.sink.write(",")?;
            }
            write(self, element)?;
        }
        self.sink.write("]")
    }

    pub fn list(&mut self, elements: &mut dyn Iterator<Item = Value>) -> anyhow::Result<()> {
        self.list_with(elements, |out, element| out.value(element, &mut []))
    }

    /// An output to the same place, whose masks are not counted.
    pub fn uncounted(&mut self) -> ExportOutput<'_> {
        let redactor = self.redactor.is_some().then(Redactor::default);
        ExportOutput { sink: self.sink, redactor }
    }

    fn fill_in(&mut self, outline: &Value, long_members: &mut [LongMember]) -> anyhow::Result<()> {
        let members = match outline {
            Value::Object(members) if !long_members.is_empty() => members,
            _ => return self.sink.write(&inert_json(serde_json::to_string(outline)?)),
        };
        self.sink.write("{")?;
        for (index, (key, value)) in members.iter().enumerate() {
            let comma = if index > 0 { "," } else { "" };
            self.sink.write(&format!("{comma}{}:", Value::from(key.as_str())))?;
            match long_members.iter_mut().find(|(long_key, _)| long_key == key) {
                Some((_, write)) => write(self)?,
                None => self.fill_in(value, long_members)?,
            }
        }
        self.sink.write("}")
    }
}

/// Collects an export in memory.
#[cfg(any(test, fuzzing))]
impl ExportSink for String {
    fn write(&mut self, text: &str) -> anyhow::Result<()> {
        self.push_str(text);
        Ok(())
    }

    fn expect_raw_content(&mut self) {}
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_record_in_pieces_is_written_and_redacted_as_it_would_be_whole() {
        let steps = [json!({"to": "ada@shop.io", "text": "\u{9b}é\n"}), json!([]), json!(null)];
        let record = |steps: &[Value]| json!({"cwd": "/home/ada", "inner": {"none": [], "steps": steps, "empty": {}}, "end": 1});
        let mut whole = record(&steps);
        let mut redactor = Redactor::default();
        redactor.value(&mut whole);

        let mut written = String::new();
        let mut out = ExportOutput { sink: &mut written, redactor: Some(Redactor::default()) };
        let long_members: &mut [LongMember] = &mut [
            ("steps", &mut |out| out.list(&mut steps.iter().cloned())),
            ("none", &mut |out| out.list(&mut std::iter::empty())),
        ];
        out.line(record(&[]), long_members).unwrap();
        assert_eq!(out.redactor.unwrap().summary(), redactor.summary());
        assert_eq!(written, inert_json(whole.to_string()) + "\n");
        assert!(!written.contains("ada"), "{written}");
    }
}
