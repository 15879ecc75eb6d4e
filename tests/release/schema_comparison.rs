//! Finds the changes between two JSON Schemas that would break a user of the first.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::schema_forms::{Form, forms, includes};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Users read the JSON, so it may gain only fields and enumerated values.
    Output,
    /// Users write the JSON, so all that was valid must stay valid.
    Input,
}

pub fn breaking_changes(frozen: &Value, current: &Value, direction: Direction) -> Vec<String> {
    let mut comparison = Comparison { frozen, current, direction, changes: BTreeSet::new() };
    comparison.compare("$", frozen, current);
    comparison.changes.into_iter().collect()
}

struct Comparison<'a> {
    frozen: &'a Value,
    current: &'a Value,
    direction: Direction,
    changes: BTreeSet<String>,
}

impl Comparison<'_> {
    fn note(&mut self, path: &str, change: &str) {
        self.changes.insert(format!("{path} {change}"));
    }

    fn compare(&mut self, path: &str, frozen: &Value, current: &Value) {
        if *frozen == true && *current == true {
            return;
        }
        let old_forms = forms(self.frozen, frozen);
        let new_forms = forms(self.current, current);
        if self.direction == Direction::Output {
            for new in &new_forms {
                if !old_forms.iter().any(|old| includes(&old.kind, &new.kind)) {
                    self.note(path, &format!("can now be {}", new.kind));
                }
            }
        }
        for old in &old_forms {
            let successors = self.successors(old, &new_forms);
            if successors.is_empty() {
                // Output that is never null any more breaks no reader.
                if self.direction == Direction::Input || old.kind != "null" {
                    self.note(path, &format!("can no longer be {}", self.describe(old)));
                }
                continue;
            }
            self.compare_values(path, old, &successors);
            for new in successors {
                self.compare_limits(path, old, new);
                self.compare_fields(path, old, new);
                let old_items = old.items.as_ref().unwrap_or(&Value::Bool(true));
                let new_items = new.items.as_ref().unwrap_or(&Value::Bool(true));
                self.compare(&format!("{path}[]"), old_items, new_items);
            }
        }
    }

    /// The current forms that take the place of `old`. Among objects, a tag tells them apart.
    fn successors<'f>(&self, old: &Form, new_forms: &'f [Form]) -> Vec<&'f Form> {
        let has_type = |new: &&Form| match self.direction {
            Direction::Output => new.kind == old.kind,
            Direction::Input => includes(&new.kind, &old.kind),
        };
        let mut successors: Vec<_> = new_forms.iter().filter(has_type).collect();
        for (name, old_tag) in tags(self.frozen, old) {
            successors.retain(|new| {
                let new_tags = tags(self.current, new);
                !new_tags.iter().any(|(other, new_tag)| *other == name && *new_tag != old_tag)
            });
        }
        successors
    }

    fn describe(&self, old: &Form) -> String {
        let mut description = old.kind.clone();
        for (name, tag) in tags(self.frozen, old) {
            description += &format!(" with {name} {tag}");
        }
        description
    }

    fn compare_values(&mut self, path: &str, old: &Form, successors: &[&Form]) {
        let is_open = successors.iter().any(|new| new.values.is_none());
        match (&old.values, self.direction) {
            (Some(_), Direction::Output) if is_open => self.note(path, "is no longer enumerated"),
            (None, Direction::Input) if !is_open => self.note(path, "is now enumerated"),
            (Some(values), _) if !is_open => {
                for value in values {
                    if !successors.iter().any(|new| new.values.iter().flatten().any(|v| v == value))
                    {
                        self.note(path, &format!("lost the value {value}"));
                    }
                }
            }
            _ => {}
        }
    }

    /// Output must keep within its old limits, and old input within the new ones.
    fn compare_limits(&mut self, path: &str, old: &Form, new: &Form) {
        let (outer, inner) = match self.direction {
            Direction::Output => (old, new),
            Direction::Input => (new, old),
        };
        for (keyword, limit) in &outer.limits {
            let is_kept = match inner.limits.get(keyword) {
                None => false,
                Some(other) if keyword.starts_with("min") => other.as_f64() >= limit.as_f64(),
                Some(other) if keyword.starts_with("max") => other.as_f64() <= limit.as_f64(),
                Some(other) => other == limit,
            };
            if !is_kept {
                self.note(path, &format!("changed its {keyword}"));
            }
        }
    }

    fn compare_fields(&mut self, path: &str, old: &Form, new: &Form) {
        for (name, old_field) in &old.fields {
            let path = format!("{path}.{name}");
            let Some(new_field) = new.fields.get(name) else {
                self.note(&path, "was dropped");
                continue;
            };
            let is_now_optional = old.required.contains(name) && !new.required.contains(name);
            if self.direction == Direction::Output && is_now_optional {
                self.note(&path, "is now optional");
            }
            self.compare(&path, old_field, new_field);
        }
        if self.direction == Direction::Input {
            for name in new.required.difference(&old.required) {
                self.note(&format!("{path}.{name}"), "is now required");
            }
        }
    }
}

/// The required fields that can have only one value, with that value.
fn tags(root: &Value, form: &Form) -> Vec<(String, Value)> {
    let mut tags = Vec::new();
    for name in &form.required {
        if let [only] = &forms(root, &form.fields[name])[..]
            && let Some([tag]) = only.values.as_deref()
        {
            tags.push((name.clone(), tag.clone()));
        }
    }
    tags
}
