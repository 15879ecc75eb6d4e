//! `compare`: how sides are named, and what is said of them.

use serde_json::{Value, json};

use crate::support::{Home, Log, Rollout, assert_has};

const DAY: i64 = 86_400;

/// A log that begins `day` days after 2 March 2026.
pub fn begun(name: &str, day: i64) -> Log {
    let mut log = Log { session: name.into(), salt: name.into(), ..Log::default() };
    log.idle(day * DAY).prompt("Go.");
    log
}

/// A session of `turns` turns, whose context starts at `first` and grows by 100 a turn.
fn session(name: &str, day: i64, first: u64, turns: u64) -> Log {
    let mut log = begun(name, day);
    log.reply(first).replies(turns - 1);
    log
}

/// Six sessions in `folder`, whose first contexts are a little over `first`.
fn write_six(home: &Home, folder: &str, day: i64, first: u64) {
    for number in 0..6 {
        let name = format!("{day}-{number}");
        let log = session(&name, day, first + 1000 * number, 8 + number % 3);
        home.write(&format!("{folder}/{name}.jsonl"), log.text());
    }
}

fn measure<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["measures"].as_array().unwrap().iter().find(|measure| measure["name"] == name).unwrap()
}

#[track_caller]
fn assert_refused(home: &Home, arguments: &[&str], message: &str) {
    let ran = home.run(&[&["compare"], arguments].concat());
    assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(message), "{}", ran.err);
}

#[test]
fn two_sessions_get_figures_and_no_interval() {
    let home = Home::new();
    let before = home.install(&session("aaaa1111", 0, 40_000, 2));
    home.install(&session("bbbb2222", 1, 20_000, 4));
    let report = home.json(&["compare", &before, "bbbb"]);
    // At $6.25 a million written, $0.50 read and $25 of output.
    let cost_a = (40_100.0 * 6.25 + 40_000.0 * 0.5 + 200.0 * 25.0) / 1e6;
    let cost_b = (20_300.0 * 6.25 + 60_300.0 * 0.5 + 400.0 * 25.0) / 1e6;
    assert_has(
        measure(&report, "cost_per_turn_usd"),
        json!({
            "a": cost_a / 2.0, "b": cost_b / 4.0, "ratio": cost_b / cost_a / 2.0,
            "low": null, "high": null, "verdict": "no_clear_change",
        }),
    );
    assert_has(measure(&report, "context_per_turn"), json!({"a": 40_050, "b": 20_150}));
    assert_has(measure(&report, "cache_hit_rate"), json!({"b": 60_300.0 / 80_600.0}));
    let startup = measure(&report, "startup_tokens")["a"].as_f64().unwrap();
    assert!((39_950.0..40_000.0).contains(&startup), "{startup}");
    insta::assert_snapshot!(home.text(&["compare", "aaaa", "bbbb"]));
}

#[test]
fn folders_and_periods_show_what_moved_and_what_did_not() {
    let home = Home::new();
    write_six(&home, "logs/before", 0, 80_000);
    write_six(&home, "logs/after", 3, 30_000);
    let report = home.json(&["compare", "logs/before", "logs/after"]);
    let cost = measure(&report, "cost_per_turn_usd");
    let [low, ratio, high] = ["low", "ratio", "high"].map(|name| cost[name].as_f64().unwrap());
    assert!(low < ratio && ratio < high && high < 0.5, "{cost}");
    assert_eq!(cost["verdict"], "lower");
    assert_eq!(measure(&report, "turns_per_session")["verdict"], "no_clear_change");
    let backward = home.json(&["compare", "logs/after", "logs/before"]);
    assert_eq!(measure(&backward, "startup_tokens")["verdict"], "higher");

    for sides in [
        &["--split", "2026-03-05"][..],
        &["..2026-03-02", "2026-03-03.."],
        &["2026-03-02", "2026-03-05T09:00..2026-03"],
        &["logs/../logs/before", "2026-03-05"],
    ] {
        let same = home.json(&[&["compare", "-d", "logs"], sides].concat());
        assert_eq!(same["measures"], report["measures"], "{sides:?}");
    }
    insta::assert_snapshot!(home.text(&["compare", "-d", "logs", "--split", "2026-03-05"]));
}

#[test]
fn a_session_that_straddles_the_split_gives_each_side_its_own_turns() {
    let home = Home::new();
    let mut log = session("long", 0, 20_000, 3);
    log.idle(DAY).cold().replies(1).compact(json!({"trigger": "manual"})).reply(15_000);
    home.install(&log);
    let report = home.json(&["compare", "--split", "2026-03-03"]);
    let later = home.json(&["usage", "--since", "2026-03-03"]);
    assert_has(
        &report,
        json!({
            "a.turns": 3, "b.turns": 2, "a.compactions": 0, "b.compactions": 1, "shared_turns": 0,
            "b.cost_usd": later["totals"]["cost_usd"],
        }),
    );
    assert_has(measure(&report, "startup_tokens"), json!({"b": null, "ratio": null}));

    // At 10:00 UTC it is already the next day on Kiritimati.
    let in_zone = ["compare", "2026-03-03", "2026-03-04", "--timezone", "Pacific/Kiritimati"];
    assert_eq!(home.json(&in_zone)["measures"], report["measures"]);
    let overlapping = home.text(&["compare", "..2026-03-03", "2026-03-03.."]);
    assert!(overlapping.contains("The sides share 2 turns"), "{overlapping}");
}

#[test]
fn forks_and_copies_count_once_within_a_side() {
    let home = Home::new();
    let parent = session("parent", 0, 20_000, 3);
    let mut fork = parent.clone();
    fork.replies(2);
    home.write("a/1.jsonl", parent.text());
    home.write("a/2.jsonl", parent.text());
    home.write(
        "a/3.jsonl",
        fork.text().replace(r#""sessionId":"parent""#, r#""sessionId":"fork""#),
    );
    home.write("b/1.jsonl", fork.text());
    let report = home.json(&["compare", "a", "b"]);
    assert_has(&report, json!({"a.sessions": 2, "a.turns": 5, "b.turns": 5, "shared_turns": 5}));
    for name in ["cost_per_turn_usd", "startup_tokens"] {
        assert_eq!(measure(&report, name)["ratio"], 1.0);
    }
}

#[test]
fn another_mix_is_mentioned_and_can_be_filtered_out() {
    let home = Home::new();
    home.write("a/1.jsonl", session("one", 0, 20_000, 3).text());
    home.write("b/1.jsonl", session("two", 1, 20_000, 3).text());
    home.write("b/2.jsonl", Rollout::new(json!({"cwd": "/srv/api"})).exchange(9000).text());
    let mixed = json!({"agents_differ": true, "models_differ": true, "b.agents.1.share": 0.25});
    assert_has(&home.json(&["compare", "a", "b"]), mixed);
    assert!(home.text(&["compare", "a", "b"]).contains("claude-code 75%, codex 25%"));
    for filter in [["--agent", "claude"], ["--project", "shop"]] {
        let report = home.json(&[&["compare", "a", "b"], &filter[..]].concat());
        assert_has(&report, json!({"agents_differ": false, "models_differ": false, "b.turns": 3}));
    }
    assert_refused(&home, &["a", "b", "--agent", "codex"], "side A (a) has no turns of that");
}

#[test]
fn turns_without_a_price_are_named_and_do_not_lower_the_cost_per_turn() {
    let home = Home::new();
    let mut unpriced = Log { model: "house-model", ..begun("two", 1) };
    unpriced.reply(20_000).replies(5);
    home.write("a/1.jsonl", session("one", 0, 20_000, 3).text());
    home.write("b/1.jsonl", session("three", 1, 20_000, 3).text());
    home.write("b/2.jsonl", unpriced.text());
    let report = home.json(&["compare", "a", "b"]);
    assert_has(&report, json!({"b.unpriced_models": ["house-model"], "b.lower_bound": true}));
    assert_has(measure(&report, "cost_per_turn_usd"), json!({"ratio": 1, "b_lower_bound": true}));

    let none_priced = ["compare", "a", "b/2.jsonl"];
    let unknown = json!({"b": null, "ratio": null});
    assert_has(measure(&home.json(&none_priced), "cost_per_turn_usd"), unknown);
    assert!(home.text(&none_priced).contains("No price for house-model"));
}

#[test]
fn bad_sides_are_refused_with_the_reason() {
    let home = Home::new();
    assert_refused(&home, &["--split", "2026-03-02"], "no sessions found in");
    home.install(&session("aaaa1111", 0, 20_000, 2));
    home.write("empty/.keep", "");
    assert_refused(&home, &["--split", "2026-04-01"], "side B (from 2026-04-01) has no turns");
    assert_refused(&home, &["aaaa", "empty"], "no sessions found in empty");
    assert_refused(&home, &["aaaa", "ffff"], "no session has this id");
    assert_refused(&home, &["aaaa", "../gone.jsonl"], "gone.jsonl");
    assert_refused(&home, &["aaaa", "march..april"], "`march` is no time");
    assert_refused(&home, &["aaaa", "2026-04..2026-03"], "ends before it starts");
    assert_refused(&home, &["--split", "2026-03-02", "--since", "2026-04"], "must lie between");
    assert_refused(&home, &["aaaa"], "<B>");
    assert_refused(&home, &["aaaa", "--split", "7d"], "cannot be used with");
}

#[test]
fn a_log_that_cannot_be_read_is_a_warning_and_makes_a_lower_bound() {
    let home = Home::new();
    home.write("a/1.jsonl", session("one", 0, 20_000, 3).text());
    home.write("b/1.jsonl", session("two", 1, 20_000, 3).text());
    home.write("b/2.jsonl.gz", b"\x1f\x8b\x08 cut short");
    let report = home.json(&["compare", "a", "b"]);
    assert_has(
        &report,
        json!({"a.lower_bound": false, "b.lower_bound": true, "warnings.length": 1}),
    );
}

#[test]
fn a_period_that_reaches_past_the_deletion_of_logs_says_so() {
    let home = Home::new();
    home.install(&session("earlier", -5, 20_000, 2));
    home.install(&session("later", 0, 20_000, 2));
    assert_has(&home.json(&["compare", "--split", "2d"]), json!({"deleted_logs.days": 30}));
    let recent = home.json(&["compare", "--split", "2d", "--since", "20d"]);
    assert_has(&recent, json!({"deleted_logs": null}));
    assert_refused(&home, &["--split", "40d"], "raise cleanupPeriodDays");
}
