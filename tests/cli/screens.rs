//! Snapshots of each screen. `INSTA_UPDATE=always cargo test` rewrites them.

use crate::support::{Home, Log, run};

/// The screen of a command that is run in the repository, which must fit 80 columns.
pub fn screen(arguments: &[&str]) -> String {
    let home = Home::new();
    let mut command = home.command(arguments);
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    let ran = run(command, "");
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(ran.out.lines().all(|line| line.chars().count() <= 80), "{}", ran.out);
    ran.out
}

#[test]
fn stats() {
    insta::assert_snapshot!(screen(&["stats", "testdata/checkout.jsonl"]));
}

#[test]
fn stats_classic() {
    insta::assert_snapshot!(screen(&[
        "stats",
        "testdata/checkout.jsonl",
        "--method",
        "classic",
        "--cost-alert",
        "1"
    ]));
}

#[test]
fn stats_with_everything_wrong() {
    let home = Home::new();
    home.write("log.jsonl", Log::varied(3, 400).text());
    insta::assert_snapshot!(home.text(&["stats", "log.jsonl"]));
}

#[test]
fn explain() {
    insta::assert_snapshot!(screen(&["explain", "testdata/checkout.jsonl"]));
}

#[test]
fn simulate() {
    insta::assert_snapshot!(screen(&["simulate", "testdata/checkout.jsonl"]));
}
