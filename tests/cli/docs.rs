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

/// Each `$ ctxrot ...` in the README succeeds, and prints the lines that are shown under it.
#[test]
fn the_readmes_examples_are_true() {
    let examples: Vec<_> = include_str!("../../README.md").split("\n$ ctxrot ").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let mut lines = example.lines().take_while(|line| !line.starts_with("```"));
        let home = Home::new();
        let arguments = lines.next().unwrap().split(' ').collect::<Vec<_>>();
        let mut command = home.command(&arguments);
        command.current_dir(env!("CARGO_MANIFEST_DIR")).env("CTXROT_NOW", "2026-12-01T00:00:00Z");
        let ran = crate::support::run(command, "");
        assert_eq!(ran.status, 0, "{arguments:?}: {}", ran.err);
        for line in lines.filter(|line| *line != "...") {
            assert!(ran.out.contains(line), "no `{line}` in\n{}", ran.out);
        }
    }
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(home.text(&["completions", shell]).contains("mask-after"));
    }
    assert!(home.text(&["man"]).contains("ctxrot\\-statusline"));
    assert!(home.text(&["man", "simulate"]).contains("mask\\-after"));
    assert_eq!(home.run(&["man", "nothing"]).status, 2);
}
