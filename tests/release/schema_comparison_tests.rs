//! The schema comparison finds each kind of breaking change, and lets the others pass.

use serde_json::{Value, json};

use crate::schema_comparison::Direction::{self, Input, Output};
use crate::schema_comparison::breaking_changes;

fn report() -> Value {
    json!({
        "type": "object",
        "properties": {"rows": {"type": "array", "items": {"$ref": "#/$defs/Row"}}},
        "required": ["rows"],
        "$defs": {"Row": {
            "type": "object",
            "properties": {
                "turns": {"type": "integer", "format": "uint32", "minimum": 0},
                "cost": {"anyOf": [{"type": "number"}, {"type": "null"}]},
                "time": {"type": "string", "format": "date-time"},
                "grade": {"oneOf": [{"type": "string", "enum": ["A", "B"]}, {"const": "C"}]},
            },
            "required": ["turns", "cost"],
        }},
    })
}

fn log() -> Value {
    json!({
        "type": "object",
        "properties": {"session": {"type": "string", "minLength": 1}},
        "required": ["type", "session"],
        "oneOf": [
            {"properties": {"type": {"const": "call"}, "bytes": {"type": ["integer", "null"]}}},
            {"properties": {"type": {"const": "end"}, "state": {"enum": ["done", "failed"]}}},
        ],
    })
}

/// The changes found after setting the member at `pointer`, or removing it if `value` is null.
fn changes(direction: Direction, pointer: &str, value: Value) -> String {
    let frozen = if direction == Output { report() } else { log() };
    let mut current = frozen.clone();
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    let parent = current.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    if value.is_null() {
        parent.remove(name).unwrap();
    } else {
        parent.insert(name.to_owned(), value);
    }
    breaking_changes(&frozen, &current, direction).join("; ").replace("$.rows[].", "")
}

fn field_changes(pointer: &str, value: Value) -> String {
    changes(Output, &format!("/$defs/Row/properties/{pointer}"), value)
}

#[test]
fn output_keeps_its_fields() {
    assert_eq!(field_changes("time", Value::Null), "time was dropped");
    assert_eq!(changes(Output, "/$defs/Row/required", json!(["cost"])), "turns is now optional");
}

#[test]
fn output_keeps_its_types() {
    for (pointer, value, wanted) in [
        ("turns/type", json!("string"), "turns can no longer be integer; turns can now be string"),
        ("turns/type", json!("number"), "turns can no longer be integer; turns can now be number"),
        ("turns/type", json!(["integer", "null"]), "turns can now be null"),
        ("turns/minimum", Value::Null, "turns changed its minimum"),
        ("time/format", Value::Null, "time changed its format"),
        ("cost", json!({"type": "null"}), "cost can no longer be number"),
    ] {
        assert_eq!(field_changes(pointer, value), wanted);
    }
    assert!(changes(Output, "/properties/rows/items", Value::Null).contains("can now be string"));
}

#[test]
fn output_keeps_its_enumerated_values() {
    assert_eq!(field_changes("grade", json!({"enum": ["A", "B"]})), "grade lost the value \"C\"");
    assert_eq!(field_changes("grade", json!({"type": "string"})), "grade is no longer enumerated");
}

#[test]
fn output_may_grow_and_be_spelled_differently() {
    for (pointer, value) in [
        ("model", json!({"type": "string"})),
        ("grade", json!({"type": "string", "enum": ["D", "C", "B", "A"]})),
        ("cost", json!({"type": ["number", "null"], "description": "Dollars."})),
        ("cost", json!({"type": "number"})),
        ("turns/format", json!("uint64")),
    ] {
        assert_eq!(field_changes(pointer, value), "");
    }
    let renamed = serde_json::from_str(&report().to_string().replace("Row", "Line")).unwrap();
    assert!(breaking_changes(&report(), &renamed, Output).is_empty());
}

#[test]
fn valid_input_stays_valid() {
    let bytes = "/oneOf/0/properties/bytes";
    let state = "/oneOf/1/properties/state";
    for (pointer, value, wanted) in [
        (bytes, Value::Null, "$.bytes was dropped"),
        (bytes, json!({"type": "integer"}), "$.bytes can no longer be null"),
        (&format!("{bytes}/maximum"), json!(9), "$.bytes changed its maximum"),
        (state, json!({"enum": ["done"]}), "$.state lost the value \"failed\""),
        ("/oneOf/0/required", json!(["bytes"]), "$.bytes is now required"),
        ("/properties/session/minLength", json!(2), "$.session changed its minLength"),
        ("/properties/session/enum", json!(["a", "b"]), "$.session is now enumerated"),
        ("/additionalProperties", json!(false), "$ changed its additionalProperties"),
        ("/oneOf", json!([log()["oneOf"][0]]), "$ can no longer be object with type \"end\""),
    ] {
        assert_eq!(changes(Input, pointer, value), wanted);
    }
}

#[test]
fn input_may_allow_more() {
    let new_event = json!({"properties": {"type": {"const": "note"}}, "required": ["text"]});
    for (pointer, value) in [
        ("/oneOf", json!([new_event, log()["oneOf"][1], log()["oneOf"][0]])),
        ("/oneOf/0/properties/bytes/type", json!(["number", "string", "null"])),
        ("/oneOf/1/properties/state", json!({"type": "string"})),
        ("/properties/agent", json!({"type": "string"})),
        ("/properties/session/minLength", Value::Null),
        ("/required", json!(["type"])),
    ] {
        assert_eq!(changes(Input, pointer, value), "");
    }
}
