//! An export gives the reports that its log gives.

use serde_json::{Value, json};

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, Rollout, assert_exports_read_back, assert_has, sample};

const FORMATS: [&str; 2] = ["ctxrot", "opentraces"];

/// Exports `log`, and returns the export's path.
fn export(home: &Home, log: &str, flags: &[&str]) -> String {
    home.write("export.jsonl", home.text(&[&["export", log], flags].concat()))
}

/// A rollout with repeated reads, large outputs, work outside the project and a compaction.
fn busy_rollout(seed: u64) -> Rollout {
    let mut rollout = Rollout::new(json!({}));
    rollout.exchange(10_000);
    for step in 1..40 {
        let command = ["cat src/a.rs", "cargo test", "ls ../api/src", "cat ../api/b.rs"];
        let choice = (step * step / seed) as usize % command.len();
        rollout.shell(10_000 + 3000 * (step % 25), command[choice], &text_of(500 * seed));
        if step == 24 {
            rollout.record("compacted", json!({"message": "So far."})).prompt("Go on.");
        }
    }
    rollout
}

#[test]
fn generated_logs_read_back_the_same() {
    let home = Home::new();
    for seed in 1..=4 {
        assert_exports_read_back(&home, &home.write("log.jsonl", Log::varied(seed, 150).text()));
        assert_exports_read_back(&home, &home.write("log.jsonl", busy_rollout(seed).text()));
    }
}

#[test]
fn an_export_has_a_hosts_total_only_if_its_log_had() {
    let home = Home::new();
    let mut log = Log::varied(1, 10);
    let without_total = home.write("without.jsonl", log.text());
    log.record("cost-state", json!({"totalCostUSD": 1.5}));
    let with_total = home.write("with.jsonl", log.text());
    for format in FORMATS {
        for (path, total) in [(&without_total, Value::Null), (&with_total, json!(1.5))] {
            let stats = home.json(&["stats", &export(&home, path, &["-f", format])]);
            assert_eq!(stats["cost"]["host_reported_usd"], total, "{format}");
        }
    }
}

#[test]
fn an_export_of_an_export_and_a_redacted_one_read_back_the_same() {
    let home = Home::new();
    let log = sample("checkout.jsonl");
    let original = home.json(&["stats", &log]);
    for format in FORMATS {
        let first = home.write("first.jsonl", home.text(&["export", &log, "-f", format]));
        let second = export(&home, &first, &["-f", format, "--redact"]);
        let copy = home.json(&["stats", &second]);
        for part in ["usage", "context", "signal", "advice"] {
            assert_eq!(copy[part], original[part], "{part} as {format}");
        }
        let calls = |path: &str| home.text(&["export", path, "-f", "turns"]).lines().count();
        assert_eq!(calls(&second), calls(&log));
    }
}

#[test]
fn a_redacted_export_keeps_its_labels_and_no_piece_of_a_secret() {
    let home = Home::new();
    let text = format!("echo {} ghp_{}", "x".repeat(140), "Zq7".repeat(12));
    let mut log = Log::default();
    log.prompt("Go.").bash(1000, "make", "ok").prompt(&*text).bash(2000, &text, "ok").reply(3000);
    let log = home.write("log.jsonl", log.text());
    for format in FORMATS {
        let path = export(&home, &log, &["-f", format, "--redact"]);
        assert!(!std::fs::read_to_string(&path).unwrap().contains("Zq7"));
        let report = home.json(&["explain", &path, "--top", "0"]);
        assert_has(&report, json!({"phases.0.name": "Go."}));
        assert!(report["items"].to_string().contains("make"));
    }
}

#[test]
fn the_hosts_settings_and_the_prices_go_with_the_export() {
    let home = Home::new();
    home.write(".codex/config.toml", "model_auto_compact_token_limit = 150000");
    let log = home.write(".codex/sessions/rollout-a.jsonl", busy_rollout(1).text());
    let prices = home.write("prices.toml", "[models]\n'gpt-5.5' = { input = 100, output = 100 }");
    let cost = home.json(&["stats", &log, "--prices", &prices])["cost"]["total_usd"].clone();
    for format in FORMATS {
        let path = export(&home, &log, &["-f", format, "--prices", &prices]);
        assert_has(
            &Home::new().json(&["stats", &path]),
            json!({"context.window": 258_400, "context.compact_at": 150_000, "cost.total_usd": cost}),
        );
    }
}

#[test]
fn without_content_a_stale_read_a_tangent_and_a_loop_are_found_and_nothing_is_named() {
    let home = Home::new();
    let mut log = Log::default();
    log.prompt("Check /srv/payroll-api too.").bash(500, "cat /srv/payroll-api/a.rs", "a");
    log.bash(600, "./payroll /srv/payroll-api/b.rs", "b");
    log.prompt("Check the payroll.").read(1000, "payroll.rs", 1..=90);
    log.read(3000, "payroll.rs", 1..=90).read(5000, "../payroll/a.rs", 1..=9);
    log.read(6000, "../payroll/b.rs", 1..=9);
    for context in [7000, 7100, 7200] {
        log.bash(context, "make payroll", "error: the payroll could not be linked against libssl");
        log.failed();
    }
    let log = home.write("log.jsonl", log.text());
    assert_exports_read_back(&home, &log);
    for format in FORMATS {
        let path = export(&home, &log, &["-f", format, "--no-content"]);
        assert!(!std::fs::read_to_string(&path).unwrap().contains("payroll"));
        assert_has(
            &home.json(&["stats", &path]),
            json!({"signal.noise.1.kind": "stale_reads", "drift.tangents.0.calls": 2, "advice.action": "intervene"}),
        );
    }
}

#[test]
fn events_that_cannot_be_used_are_reported_and_the_calls_are_read() {
    let home = Home::new();
    let log = home.write("log.jsonl", Log::default().prompt("Go.").reply(1000).text());
    let whole: Value = serde_json::from_str(&home.text(&["export", &log, "-f", "ctxrot"])).unwrap();
    for (member, value, context) in [
        ("/events/version", json!(2), 1000),
        ("/events/files/0/events/0", json!({"unheard_of": 1}), 1000),
        ("/events/files/0/events/0", json!({"log_only": ["other", u64::MAX]}), 1000),
        ("/lm_calls/0/prompt_tokens", json!(4000), 4000),
    ] {
        let mut edited = whole.clone();
        *edited.pointer_mut(member).unwrap() = value;
        let report = home.json(&["stats", &home.write("edited.jsonl", edited.to_string())]);
        assert_has(&report, json!({"context.tokens": context, "input.warnings.length": 1}));
        assert!(report["input"]["warnings"][0].as_str().unwrap().contains("export's events"));
    }
}

/// The file was written once and is never renewed, so this fails if an event's names change.
#[test]
fn stored_events_of_version_1_still_read_back() {
    let home = Home::new();
    for (id, log) in [("codex-story", "codex.jsonl"), ("stream-story", "claude-stream.jsonl")] {
        let stored = home.json(&["stats", &sample("export-with-events.jsonl"), "-s", id]);
        let original = home.json(&["stats", &sample(&format!("formats/{log}"))]);
        assert_has(
            &stored,
            json!({
                "input.warnings": [], "usage": original["usage"],
                "context.compact_at": original["context"]["compact_at"],
                "signal.noise_tokens": original["signal"]["noise_tokens"],
            }),
        );
    }
}
