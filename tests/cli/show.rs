//! `show`: what a line holds, and why it was flagged.

use serde_json::{Value, json};

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, Rollout, assert_has, run, sample};

fn flag<'a>(report: &'a Value, name: &str) -> Option<&'a Value> {
    report["flags"].as_array().unwrap().iter().find(|flag| flag["flag"] == name)
}

fn show(home: &Home, path: &str, line: impl ToString) -> Value {
    home.json(&["show", path, &line.to_string()])
}

fn each(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn a_stale_read_has_its_call_its_cost_and_its_cause() {
    let mut log = Log::default();
    log.prompt("Fix it.").read(20_000, "/home/ada/shop/a.rs", 1..=3);
    log.read(21_100, "/home/ada/shop/a.rs", 1..=3).reply(22_200).replies(2);
    let home = Home::new();
    let path = home.install(&log);

    let result = show(&home, "c0ffee", 3);
    assert_eq!(show(&home, &path, 2)["items"][2], result["items"][1]);
    assert_has(
        &result,
        json!({
            "items.length": 2, "items.0.line": 2, "items.0.text": "file_path: /home/ada/shop/a.rs",
            "items.1.label": "Read a.rs", "items.1.turns_carried": 4, "turns.0.turn": 1,
        }),
    );
    let stale = flag(&result, "noise").unwrap();
    assert_has(stale, json!({"kind": "stale_reads", "because_of_line": 5, "after_turn": 2}));
    let waste = home.json(&["usage", "--waste"]);
    assert_eq!(stale["cost_usd"], waste["waste"][0]["cost_usd"]);
    assert_eq!(flag(&show(&home, &path, 5), "repeated_read").unwrap()["earlier_line"], 3);

    let screen = home.text(&["show", "3"]);
    assert!(screen.contains("Stale read") && screen.contains("│ 2    let total = price * 2;"));
}

/// Every line that a report gives shows that finding, with the report's own figures.
fn assert_findings_are_shown(home: &Home, path: &str) -> usize {
    let stats = home.json(&["stats", path]);
    let explain = home.json(&["explain", path, "--top", "6", "--sort", "cost"]);
    let analysis = home.json(&["analyze", path]);
    let mut expected: Vec<(&Value, &str)> = Vec::new();
    for (list, name) in [
        (&stats["cache"]["misses"], "cache_miss"),
        (&stats["compactions"], "compaction"),
        (&stats["context"]["falls"], "fall"),
        (&stats["loops"], "loop"),
        (&explain["jumps"], "jump"),
        (&explain["costliest_turns"], "costly_turn"),
        (&analysis["cycles"], "repetition"),
    ] {
        expected.extend(each(list).iter().take(2).map(|found| (&found["line"], name)));
    }
    expected.extend(each(&stats["loops"]).iter().map(|found| (&found["last_line"], "loop")));
    let tangents = each(&stats["drift"]["tangents"]);
    expected.extend(tangents.iter().map(|found| (&found["first_line"], "tangent")));
    let noise = each(&stats["signal"]["noise"]);
    expected.extend(noise.iter().map(|kind| (&kind["lines"][0], "noise")));
    for (line, name) in &expected {
        assert!(flag(&show(home, path, line), name).is_some(), "no {name} at {path}:{line}");
    }
    for item in each(&explain["items"]) {
        let report = show(home, path, &item["line"]);
        let fields = ["line", "label", "tokens", "cost_usd", "turns_carried", "in_context"];
        let is_same = |shown: &Value| fields.iter().all(|field| shown[field] == item[field]);
        assert!(each(&report["items"]).iter().any(is_same), "no {item} in {path}");
    }
    expected.len()
}

#[test]
fn every_finding_of_every_format_can_be_shown() {
    let home = Home::new();
    let mut paths = vec![sample("checkout.jsonl"), sample("rlm.jsonl")];
    for entry in std::fs::read_dir(sample("formats")).unwrap() {
        paths.push(entry.unwrap().path().to_str().unwrap().to_owned());
    }
    paths.push(home.write("varied.jsonl", Log::varied(3, 80).text()));
    paths.push(home.write("export.jsonl", home.text(&["export", &paths[0], "-f", "ctxrot"])));
    for path in paths {
        assert!(assert_findings_are_shown(&home, &path) > 0, "{path}");
    }
}

#[test]
fn a_turn_has_its_prompt_its_output_and_its_miss() {
    let mut log = Log::default();
    log.prompt("One.").reply(100_000).idle(7200).cold().prompt("Two.");
    log.bash(100_200, "make", "no rule").failed().reply(100_400);
    let home = Home::new();
    let path = home.install(&log);
    let turn = home.json(&["show", &path, "--turn", "2"]);
    assert_has(
        &turn,
        json!({"line": 4, "items.length": 3, "items.0.text": "Two.", "items.2.text": "no rule"}),
    );
    // 100,000 tokens at $6.25 a million, in place of $0.50.
    assert_has(flag(&turn, "cache_miss").unwrap(), json!({"cause": "expired", "cost_usd": 0.575}));
    assert_eq!(flag(&turn, "error").unwrap()["line"], 5);
    assert!(flag(&show(&home, &path, 5), "cache_miss").is_none());
}

#[test]
fn a_call_between_the_repeats_is_no_part_of_the_loop() {
    let mut log = Log::default();
    log.prompt("Go.").bash(20_000, "make", "same").bash(20_200, "ls", "other");
    log.bash(20_400, "make", "same").bash(20_600, "make", "same").reply(20_800);
    let home = Home::new();
    let path = home.install(&log);
    let in_loop = [3, 5, 7, 9].map(|line| flag(&show(&home, &path, line), "loop").is_some());
    assert_eq!(in_loop, [true, false, true, true]);
}

#[test]
fn a_retry_in_the_same_turn_is_named() {
    let call =
        |id| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make"}});
    let mut log = Log::default();
    log.prompt("Go.").turn(20_000, 100, json!([call("a"), call("b")]));
    log.prompt(json!([{"type": "tool_result", "tool_use_id": "a", "content": "no"}])).failed();
    log.prompt(json!([{"type": "tool_result", "tool_use_id": "b", "content": "ok"}])).reply(20_200);
    let home = Home::new();
    let report = show(&home, &home.install(&log), 3);
    assert_has(
        flag(&report, "noise").unwrap(),
        json!({"kind": "failed_retries", "because_of_line": 2}),
    );
}

#[test]
fn a_compaction_has_its_summary_and_what_was_read_again() {
    let mut log = Log::default();
    log.prompt("Go.").read(20_000, "/home/ada/shop/a.rs", 1..=3).reply(21_000);
    log.compact(json!({"trigger": "manual"})).read(20_500, "/home/ada/shop/a.rs", 1..=3);
    log.reply(21_000);
    let home = Home::new();
    let path = home.install(&log);
    let marker = show(&home, &path, 5);
    assert_has(&marker, json!({"items.0.source": "summary", "items.0.line": 6, "unsent": null}));
    assert_has(flag(&marker, "compaction").unwrap(), json!({"after_tokens": 20_500}));
    let again = show(&home, &path, 8);
    assert_eq!(flag(&again, "read_after_compaction").unwrap()["compaction_line"], 5);
    assert!(flag(&again, "repeated_read").is_none());
    assert_has(&show(&home, &path, 3), json!({"items.1.in_context": false}));
}

#[test]
fn a_codex_usage_line_has_the_output_before_it() {
    let mut rollout = Rollout::new(json!({}));
    rollout
        .prompt("Go.")
        .shell(9000, "ls", "a.rs")
        .shell(9100, "pwd", "/shop")
        .output()
        .count(9200);
    let home = Home::new();
    let path = home.write("rollout.jsonl", rollout.text());
    assert_has(
        &show(&home, &path, 9),
        json!({"turns.0.turn": 2, "items.length": 2, "items.0.text": "cmd: pwd", "items.1.text": "/shop"}),
    );
    assert_has(
        &show(&home, &path, 3),
        json!({"unsent.record_type": "event_msg/task_started", "unsent.nearest_line": 4}),
    );
}

#[test]
fn other_lines_say_what_they_are_and_bad_ones_are_errors() {
    let mut log = Log::default();
    log.prompt("Go.").reply(20_000).record("file-history-snapshot", json!({"snapshot": {}}));
    let home = Home::new();
    let path = home.write("log.jsonl", log.text() + "\nnonsense");
    let words = |line| home.text(&["show", &path, line]).replace('\n', " ");
    assert!(words("3").contains("a snapshot of files, of type file-history-snapshot. The nearest"));
    assert!(words("4").contains("no record"));
    assert!(words("5").contains("not a JSON record") && words("5").contains("is 2."));
    for (arguments, cause) in [
        (&["6"][..], "no line 6: the log has lines 1 to 5"),
        (&["0"], "no line 0"),
        (&["--turn", "2"], "the main thread has 1 turn"),
        (&[], "name a line"),
        (&["1", "--subagent", "x1"], "no transcript of a subagent"),
    ] {
        let ran = home.run(&[&["show", &path], arguments].concat());
        assert!(ran.status == 2 && ran.err.contains(cause), "{arguments:?}: {}", ran.err);
    }
    assert!(run(home.command(&["show", "-", "1"]), log.text()).out.contains("│ Go."));
}

#[test]
fn text_is_inert_and_is_masked_before_it_is_cut() {
    let key = format!("sk-ant-api03-{}", "Zq7x".repeat(20));
    let output = format!("\x1b]0;title\x07{} {key} {}END", "x".repeat(1550), text_of(5000));
    let mut log = Log::default();
    log.prompt("Go.").bash(20_000, &format!("KEY={key} make"), output.clone()).reply(26_000);
    let home = Home::new();
    let path = home.install(&log);

    let screen = home.text(&["show", &path, "3"]);
    assert!(!screen.contains(['\x1b', '\x07']) && screen.contains("left out (--full"));
    assert!(screen.lines().all(|line| line.chars().count() <= 80) && screen.contains("END"));
    assert_eq!(home.json(&["show", &path, "3", "--full"])["items"][1]["text"], output);
    assert!(screen.contains("Zq7x"));
    for flags in [&[][..], &["--json"], &["--full"]] {
        let redacted = home.text(&[&["show", &path, "3", "--redact"], flags].concat());
        assert!(!redacted.contains("Zq7x") && !redacted.contains("/home/ada"), "{redacted}");
    }
}

#[test]
fn an_export_shows_the_lines_of_its_original() {
    let mut log = Log::default();
    log.prompt("Go on.").bash(20_000, "ls", "a.rs").reply(20_200);
    let home = Home::new();
    let path = home.install(&log);
    for format in ["ctxrot", "opentraces"] {
        let export = home.write("export.jsonl", home.text(&["export", &path, "-f", format]));
        for line in 1..=4 {
            assert_eq!(show(&home, &export, line)["items"], show(&home, &path, line)["items"]);
        }
    }
}

#[test]
fn a_subagents_line_is_in_its_own_file() {
    let home = Home::new();
    let own = show(&home, &sample("checkout/subagents/agent-a41d7e2.jsonl"), 2);
    let through_parent = home.json(&["show", &sample("checkout.jsonl"), "2", "--subagent", "a41d"]);
    assert_eq!(through_parent["items"], own["items"]);
    assert_eq!(own["turns"][0]["line"], 2);
}
