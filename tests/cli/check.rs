use serde_json::json;

use crate::support::{Home, Log, assert_has, sample};

#[test]
fn each_limit_passes_and_fails() {
    let home = Home::new();
    let path = sample("checkout.jsonl");
    for (flag, within, crossed) in [
        ("--max-cost", "6", "5"),
        ("--max-context", "200k", "100k"),
        ("--max-phase-tokens", "200k", "100k"),
        ("--min-grade", "b", "A"),
        ("--max-entropy", "20", "5"),
    ] {
        assert_eq!(home.run(&["check", &path, flag, within]).status, 0, "{flag}");
        let ran = home.run(&["check", &path, flag, crossed]);
        assert!(
            ran.status == 1 && ran.out.contains("FAIL") && ran.out.contains(flag),
            "{}",
            ran.out
        );
    }
    assert_eq!(home.run(&["check", &path, "--no-loops"]).status, 1);
    assert_eq!(home.run(&["check", &path]).status, 2);
}

#[test]
fn every_session_is_checked_even_after_one_that_cannot_be_read() {
    let home = Home::new();
    home.write("small.jsonl", Log::default().reply(1000).text());
    home.write("unpriced.jsonl", Log { model: "mystery", ..Log::default() }.reply(1000).text());
    let ran = home.run(&[
        "check",
        "gone.jsonl",
        "small.jsonl",
        "unpriced.jsonl",
        &sample("checkout.jsonl"),
        "--max-cost",
        "1",
        "--json",
    ]);
    assert_eq!(ran.status, 2);
    assert_has(
        &serde_json::from_str(&ran.out).unwrap(),
        json!({
            "passed": false, "errors.length": 1, "sessions.0.breaches": [], "sessions.1.unchecked.length": 1, "sessions.2.breaches.0.limit": "max-cost",
        }),
    );
}

#[test]
fn a_budget_that_is_met_only_as_far_as_is_known_says_so() {
    let home = Home::new();
    home.install(Log { model: "mystery", ..Log::default() }.reply(1000));
    assert_has(
        &home.json(&["check", "--within-budget", "--weekly-budget", "5"]),
        json!({"passed": true, "sessions.0.unchecked.0.limit": "within-budget"}),
    );
}
