//! The docs say what the program does.

use std::path::Path;

use crate::support::Home;

#[test]
fn the_published_schemas_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schema");
    let schemas: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!schemas.is_empty());
    for path in schemas {
        let subject = path.file_stem().unwrap().to_str().unwrap();
        if subject == "deep-analyze" && !cfg!(feature = "deep-analyze") {
            continue;
        }
        let is_current =
            std::fs::read_to_string(&path).unwrap() == Home::new().text(&["schema", subject]);
        assert!(is_current, "run: ctxrot schema {subject} > docs/schema/{subject}.json");
    }
}
