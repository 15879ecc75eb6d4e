//! Checks against real transcripts, which are not part of the repository.
//!
//! `REFERENCE_DATA=DIR cargo test --test corpus -- --ignored`, where `DIR` has `corpus/` and
//! `cases/`, each with an `expected.json`, and a `history/` of some hundred sessions.

#[allow(dead_code, reason = "only the test of a difference is used")]
#[path = "../src/across/compare/resampling.rs"]
mod resampling;
mod support;

use std::path::PathBuf;

use resampling::{Sample, difference, random_below};
use serde_json::{Map, Value};
use support::{Home, assert_has, sum};

fn reference(relative: &str) -> String {
    let root = PathBuf::from(std::env::var_os("REFERENCE_DATA").expect("set REFERENCE_DATA"));
    root.join(relative).canonicalize().unwrap().to_str().unwrap().to_owned()
}

/// Each transcript's path, with the values expected of it.
fn expectations() -> Vec<(String, Value)> {
    let of = |folder: &str| {
        let text = std::fs::read_to_string(reference(&format!("{folder}/expected.json"))).unwrap();
        let entries = serde_json::from_str::<Map<_, _>>(&text).unwrap().into_iter();
        entries
            .map(|(file, expected)| (reference(&format!("{folder}/{file}")), expected))
            .collect::<Vec<_>>()
    };
    let all = [of("corpus"), of("cases")].concat();
    assert!(all.len() > 60);
    all
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn stats_has_the_expected_values_and_its_parts_add_up() {
    let home = Home::new();
    for (path, expected) in expectations() {
        let report = home.json(&["stats", &path]);
        assert_has(&report, expected);
        assert_has(
            &report,
            serde_json::json!({
                "context.tokens": sum(&report["context"]["composition"], "tokens") as u64,
                "usage.turns": sum(&report["epochs"], "turns") as u64,
            }),
        );
        for parts in [&report["epochs"], &report["cost"]["by_model"], &report["cost"]["by_agent"]] {
            let total = report["cost"]["total_usd"].as_f64().unwrap_or(0.0);
            assert!((sum(parts, "cost_usd") - total).abs() < 1e-6, "{path}: {parts}");
        }
        assert!(
            home.text(&["stats", &path]).lines().all(|line| line.chars().count() <= 80),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn the_status_line_reads_real_host_payloads() {
    let home = Home::new();
    let log = reference(
        "corpus/current/claude/projects/-home-dev-demo-project/44444444-4444-4444-8444-444444444444.jsonl",
    );
    for (name, without_log) in [
        ("1-before-first-reply", "no turns yet\n"),
        ("2-after-reply", "4% $0.13\n"),
        ("3-after-compact", "$0.16\n"),
        ("4-reply-after-compact", "4% $0.16\n"),
    ] {
        let payload =
            std::fs::read(reference(&format!("corpus/current/statusline/{name}.json"))).unwrap();
        let mut payload: Value = serde_json::from_slice(&payload).unwrap();
        let segment = |payload: &Value| {
            support::run(home.command(&["statusline", "--color", "never"]), payload.to_string()).out
        };
        assert_eq!(segment(&payload), without_log);
        payload["transcript_path"] = log.clone().into();
        assert_eq!(segment(&payload), "A 3% ~378 turns $0.11\n");
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn items_add_up_to_the_context_and_costs_to_the_total() {
    let home = Home::new();
    for (path, _) in expectations() {
        support::assert_adds_up(&home, &path);
    }
}

fn files_in(folder: &str, suffix: &str) -> Vec<String> {
    let paths = std::fs::read_dir(reference(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string());
    let files: Vec<_> = paths.filter(|path| path.ends_with(suffix)).collect();
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn exports_read_back_with_the_same_usage_grade_window_and_advice() {
    let home = Home::new();
    let others = ["corpus/stream-json", "corpus/dspy", "corpus/opentraces"]
        .map(|folder| files_in(folder, ".jsonl"));
    for path in expectations().into_iter().map(|(path, _)| path).chain(others.concat()) {
        support::assert_exports_read_back(&home, &path);
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn a_streams_totals_are_those_of_its_result() {
    for path in files_in("corpus/stream-json", ".jsonl") {
        let result: Value =
            serde_json::from_str(std::fs::read_to_string(&path).unwrap().lines().last().unwrap())
                .unwrap();
        let models: Value = result["modelUsage"].as_object().unwrap().values().cloned().collect();
        let total = |bucket| sum(&models, bucket) as u64;
        assert_has(
            &Home::new().json(&["stats", &path]),
            serde_json::json!({
                "usage.input_tokens": total("inputTokens"), "usage.output_tokens": total("outputTokens"),
                "usage.cache_read_tokens": total("cacheReadInputTokens"), "usage.cache_write_tokens": total("cacheCreationInputTokens"),
                "cost.total_usd": result["total_cost_usd"], "cost.lower_bound": false,
            }),
        );
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn the_cascade_is_explained() {
    let report = Home::new().json(&["explain", &reference("cases/cascade.jsonl")]);
    let span = |phase: &Value| {
        [&phase["first_tokens"], &phase["last_tokens"]].map(|tokens| tokens.as_u64().unwrap())
    };
    let phases: Vec<_> = report["phases"].as_array().unwrap().iter().map(span).collect();
    assert_eq!(
        phases,
        [[345, 71_545], [72_452, 74_266], [74_622, 74_622], [75_739, 89_945], [93_029, 93_301]]
    );
    assert_has(
        &report["items"][0],
        serde_json::json!({"line": 4, "label": "sql_search", "bytes": 221_143}),
    );
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn analyze_equals_the_python_ctxrot() {
    for answer in files_in("corpus/dspy", ".analyze.json") {
        let report =
            Home::new().json(&["analyze", &answer.replace(".analyze.json", ".native.jsonl")]);
        let expected: Map<_, _> =
            serde_json::from_str(&std::fs::read_to_string(&answer).unwrap()).unwrap();
        for (key, value) in expected {
            assert_eq!(report[&key], value, "{key} in {answer}");
        }
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_claude_session_cleans_safely_and_its_copy_costs_nothing() {
    let home = Home::new();
    home.write("copies/.keep", "");
    let folders = ["corpus/claude", "corpus/current/claude"].map(reference);
    for (number, (path, _)) in expectations().iter().enumerate() {
        if folders.iter().any(|folder| path.starts_with(folder)) {
            support::assert_cleans_safely(&home, path, &format!("copies/{number}.jsonl"));
        }
    }
    let originals = ["usage", "-d", &folders[0], "-d", &folders[1]];
    assert_eq!(
        home.json(&[&originals[..], &["-d", "copies"]].concat())["rows"],
        home.json(&originals)["rows"]
    );
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn usage_loses_nothing_by_the_lines_that_it_passes_over() {
    let home = Home::new();
    for folder in ["corpus/claude", "corpus/current/claude", "cases"].map(reference) {
        for by in ["day", "project"] {
            let quick = ["usage", "-d", &folder, "--by", by];
            let [quick, full] =
                [&quick[..], &[&quick[..], &["--waste"]].concat()].map(|arguments| {
                    let mut report = home.json(arguments);
                    let rows = report["rows"].as_array_mut().unwrap();
                    for row in rows {
                        row["lower_bound"] = Value::Null;
                    }
                    [report["rows"].take(), report["warnings"].take()]
                });
            assert_eq!(quick, full, "{folder}");
        }
    }
}

/// In how many of `trials` random pairs of groups the rates clearly differ, when the second
/// group's amounts are multiplied by `factor`.
fn changes_claimed(sessions: &[Sample], group: usize, factor: f64, trials: usize) -> usize {
    let mut pool = sessions.to_vec();
    let mut claimed = 0;
    for trial in 0..trials {
        for place in 0..2 * group {
            // The draws are far from those of the deals that are tested.
            let draw = (1 << 30) + 2 * group * trial + place;
            pool.swap(place, place + random_below(sessions.len() - place, draw));
        }
        let mut later = pool[group..2 * group].to_vec();
        for sample in &mut later {
            sample.amount *= factor;
        }
        if difference(&pool[..group], &later).unwrap().is_clear {
            claimed += 1;
        }
    }
    claimed
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn compare_seldom_claims_a_change_between_random_groups_and_finds_a_halved_cost() {
    let listed = Home::new().json(&["usage", "--by", "session", "-d", &reference("history")]);
    let mut sessions = Vec::new();
    for row in listed["rows"].as_array().unwrap() {
        let count = row["turns"].as_f64().unwrap();
        if let Some(amount) = row["cost_usd"].as_f64().filter(|_| count > 0.0) {
            sessions.push(Sample { amount, count });
        }
    }
    sessions.sort_by(|a, b| a.amount.total_cmp(&b.amount));
    for (group, least_found) in [(5, 10), (10, 20), (20, 28), (sessions.len() / 2, 39)] {
        let false_claims = changes_claimed(&sessions, group, 1.0, 200);
        assert!(false_claims <= 20, "{false_claims} of 200 in groups of {group}");
        let found = changes_claimed(&sessions, group, 0.5, 40);
        assert!(found >= least_found, "{found} of 40 in groups of {group}");
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn the_advice_for_half_of_a_history_saves_on_the_other_half() {
    let home = Home::new();
    let listed = home.json(&["sessions", "-d", &reference("history"), "--sort", "id"]);
    for (draw, row) in listed["sessions"].as_array().unwrap().iter().enumerate() {
        let path = PathBuf::from(row["path"].as_str().unwrap());
        let name = format!("{}/{}", random_below(2, draw), path.file_name().unwrap().display());
        home.write(&name, std::fs::read(&path).unwrap());
    }
    let halves = ["0", "1"].map(|half| home.json(&["audit", "--since", "2000-01", "-d", half]));
    for [seen, unseen] in [[&halves[0], &halves[1]], [&halves[1], &halves[0]]] {
        let advice = &seen["findings"][0];
        assert_eq!(advice["id"], "compact_earlier");
        let mut curve = unseen["compaction_sweep"].as_array().unwrap().iter();
        let saved = curve.find(|row| row["compact_at"] == advice["compact_at"]).unwrap();
        assert!(
            saved["low_usd"].as_f64()
                > unseen["period"]["cost_usd"].as_f64().map(|spent| spent * 0.05)
        );
    }
}
