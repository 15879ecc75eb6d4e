//! The version that every report's JSON carries.

use serde::Serialize;

/// The version of a report's JSON. It changes only if a field is removed or changes its meaning.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(inline))]
pub struct SchemaVersion(u32);

impl Default for SchemaVersion {
    fn default() -> Self {
        Self(1)
    }
}
