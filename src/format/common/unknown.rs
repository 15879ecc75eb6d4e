//! The records that a decoder does not know.

use crate::json::Json;
use crate::model::collections::Name;

const NAME_BYTES: usize = 60;
/// The members that hold a record's message, in any format.
const NESTED: [&str; 2] = ["message", "payload"];

/// One record of an unknown kind.
pub struct UnknownRecord {
    pub kind: Name,
    pub line: u64,
}

/// What a bug report can call `record`: its type, and the type or role of what it holds. One with
/// no type goes by its first key.
pub fn kind_of(record: Json<'_>) -> Name {
    let [kind, node_type, event] = record.pick(["type", "node_type", "event"]);
    let first_key = record.members().next().map(|(key, _)| key);
    let mut name = kind.or(node_type).or(event).nonempty().or(first_key).unwrap_or("{}").to_owned();
    for nested in record.pick(NESTED) {
        let [role, kind] = nested.pick(["role", "type"]);
        if let Some(inner) = role.or(kind).nonempty() {
            name = format!("{name}/{inner}");
        }
    }
    shortened(&name)
}

pub fn shortened(name: &str) -> Name {
    name[..name.floor_char_boundary(NAME_BYTES)].into()
}

/// Whether `record` has token counts where one format or another keeps them.
pub fn has_usage(record: Json<'_>) -> bool {
    let [message, payload] = record.pick(NESTED);
    let holds_usage =
        |holder: Json<'_>| holder.pick(["usage", "tokens"]).iter().any(|value| value.is_object());
    [record, message, payload].into_iter().any(holds_usage)
}
