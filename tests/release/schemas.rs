//! The schemas that this build prints keep what each release's schemas promised.

use crate::frozen::releases;
use crate::schema_comparison::{Direction, breaking_changes};
use crate::support::Home;

#[test]
fn no_schema_has_a_breaking_change() {
    let home = Home::new();
    let mut changes = Vec::new();
    for release in releases() {
        for (subject, frozen) in release.schemas() {
            let current = serde_json::from_str(&home.text(&["schema", &subject])).unwrap();
            let direction = if subject == "log" { Direction::Input } else { Direction::Output };
            for change in breaking_changes(&frozen, &current, direction) {
                changes.push(format!("{subject}, since {}: {change}", release.version));
            }
        }
    }
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}
