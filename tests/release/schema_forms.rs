//! The forms that a JSON Schema allows a value to take, however the schema spells them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

const TYPES: [&str; 6] = ["null", "boolean", "number", "string", "array", "object"];
const STRUCTURE: [&str; 10] =
    ["type", "enum", "const", "properties", "required", "items", "$ref", "allOf", "anyOf", "oneOf"];
const ANNOTATIONS: [&str; 8] =
    ["$schema", "$id", "$defs", "title", "description", "default", "examples", "deprecated"];

/// One JSON type, and what the schema asks of a value of that type.
#[derive(Clone, Default)]
pub struct Form {
    pub kind: String,
    /// The only values allowed, if the schema lists them.
    pub values: Option<Vec<Value>>,
    /// The schema of each field.
    pub fields: BTreeMap<String, Value>,
    pub required: BTreeSet<String>,
    /// The schema of an array's elements.
    pub items: Option<Value>,
    /// Every other keyword, such as `minimum`.
    pub limits: BTreeMap<String, Value>,
}

pub fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Whether every value of the type `inner` has the type `outer`.
pub fn includes(outer: &str, inner: &str) -> bool {
    outer == inner || (outer == "number" && inner == "integer")
}

/// The forms of `schema`, whose references point into `root`.
pub fn forms(root: &Value, schema: &Value) -> Vec<Form> {
    let mut result = own_forms(schema);
    if let Some(reference) = schema["$ref"].as_str() {
        let target = root.pointer(reference.trim_start_matches('#')).expect(reference);
        result = common_forms(&result, &forms(root, target));
    }
    for part in schema["allOf"].as_array().into_iter().flatten() {
        result = common_forms(&result, &forms(root, part));
    }
    for keyword in ["anyOf", "oneOf"] {
        let Some(choices) = schema[keyword].as_array() else { continue };
        let choices: Vec<_> = choices.iter().flat_map(|choice| forms(root, choice)).collect();
        result = common_forms(&result, &choices);
    }
    result
}

/// The forms that a schema allows, apart from its references and combinations.
fn own_forms(schema: &Value) -> Vec<Form> {
    let kinds = match &schema["type"] {
        _ if *schema == false => Vec::new(),
        Value::String(kind) => vec![kind.as_str()],
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
        _ => TYPES.to_vec(),
    };
    let listed = match schema.get("const") {
        Some(value) => Some(vec![value.clone()]),
        None => schema["enum"].as_array().cloned(),
    };
    let mut result = Vec::new();
    for kind in kinds {
        let mut form = Form { kind: kind.to_owned(), values: listed.clone(), ..Form::default() };
        if let Some(values) = &mut form.values {
            values.retain(|value| includes(kind, kind_of(value)));
            if values.is_empty() {
                continue;
            }
            form.kind = kind_of(&values[0]).to_owned();
        }
        match kind {
            "null" => form.values = None,
            "array" => form.items = schema.get("items").cloned(),
            "object" => add_fields(&mut form, schema),
            _ => {}
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if is_limit(keyword, value, kind) {
                form.limits.insert(keyword.clone(), value.clone());
            }
        }
        result.push(form);
    }
    result
}

fn add_fields(form: &mut Form, schema: &Value) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        form.fields.insert(name.clone(), field.clone());
    }
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        form.required.insert(name.to_owned());
        form.fields.entry(name.to_owned()).or_insert(json!(true));
    }
}

fn is_limit(keyword: &str, value: &Value, kind: &str) -> bool {
    match keyword {
        _ if kind == "null" => false,
        // A number's format names a Rust type, which JSON does not show.
        "format" | "minLength" | "maxLength" | "pattern" => kind == "string",
        "minimum" | "maximum" => includes("number", kind),
        "additionalProperties" => kind == "object" && *value != true,
        _ => !STRUCTURE.contains(&keyword) && !ANNOTATIONS.contains(&keyword),
    }
}

fn common_forms(first: &[Form], second: &[Form]) -> Vec<Form> {
    first.iter().flat_map(|a| second.iter().filter_map(|b| common_form(a, b))).collect()
}

/// The form of the values that have both forms, if there are any.
fn common_form(first: &Form, second: &Form) -> Option<Form> {
    let mut form = first.clone();
    if includes(&first.kind, &second.kind) {
        form.kind = second.kind.clone();
    } else if !includes(&second.kind, &first.kind) {
        return None;
    }
    if let Some(allowed) = &second.values {
        let mut values = first.values.clone().unwrap_or(allowed.clone());
        values.retain(|value| allowed.contains(value));
        if values.is_empty() {
            return None;
        }
        form.values = Some(values);
    }
    for (name, field) in &second.fields {
        form.fields.insert(name.clone(), both(first.fields.get(name), field));
    }
    if let Some(items) = &second.items {
        form.items = Some(both(first.items.as_ref(), items));
    }
    form.required.extend(second.required.clone());
    form.limits.extend(second.limits.clone());
    Some(form)
}

fn both(first: Option<&Value>, second: &Value) -> Value {
    match first {
        Some(first) => json!({"allOf": [first, second]}),
        None => second.clone(),
    }
}
