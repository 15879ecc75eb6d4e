//! Cases worked out on paper, at $0.50 a million tokens read, $6.25 written for five minutes, $10
//! written for an hour, and $25 of output.

use serde_json::{Value, json};

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, assert_has, stats, sum};

const SETTINGS: &str = ".claude/settings.json";

fn session(name: &str) -> Log {
    Log { session: name.into(), salt: name.into(), ..Log::default() }
}

/// A startup of 20,000, and `turns` turns that each add a call of 100 and a result of 1,900.
fn growing(name: &str, turns: u64) -> Log {
    let mut log = session(name);
    for turn in 0..turns {
        log.bash(20_000 + turn * 2000, &format!("step {turn}"), text_of(1900));
    }
    log
}

fn home_with(logs: &[Log]) -> Home {
    let home = Home::new();
    for log in logs {
        home.install(log);
    }
    home
}

fn audit(home: &Home) -> Value {
    home.json(&["audit", "--since", "2020-01-01"])
}

/// Null if there is no such finding.
fn finding(report: &Value, id: &str) -> Value {
    let findings = report["findings"].as_array().unwrap();
    findings.iter().find(|found| found["id"] == id).cloned().unwrap_or_default()
}

fn dollars(amount: &Value) -> f64 {
    amount.as_f64().unwrap()
}

fn simulated_saving(home: &Home, point: u64) -> Value {
    let report =
        home.json(&["simulate", "--since", "2020-01-01", "--compact-at", &point.to_string()]);
    let policies = report["policies"].as_array().unwrap();
    policies.iter().find(|policy| policy["chosen"] == true).unwrap()["net_saving_usd"].clone()
}

fn paste(home: &Home, found: &Value) {
    assert_eq!(found["fix"]["file"], home.path(SETTINGS).to_str().unwrap());
    home.write(SETTINGS, format!("{{{}}}", found["fix"]["text"].as_str().unwrap()));
}

fn edit_usage(log: &mut Log, edit: impl Fn(&mut Value)) {
    for record in log.records.iter_mut().filter(|record| record["type"] == "assistant") {
        edit(&mut record["message"]["usage"]);
    }
}

fn write_for_an_hour(usage: &mut Value) {
    let written = usage["cache_creation_input_tokens"].clone();
    usage["cache_creation"] = json!({"ephemeral_1h_input_tokens": written});
}

#[test]
fn an_earlier_compaction_is_recommended_until_it_is_set() {
    let home = home_with(&[growing("long", 300)]);
    let report = audit(&home);
    let found = finding(&report, "compact_earlier");
    let point = found["compact_at"].as_u64().unwrap();
    assert_eq!(found["fix"]["text"], format!("\"autoCompactWindow\": {}", point + 33_000));
    assert!(found["title"].as_str().unwrap().ends_with("not 967k"), "{found}");
    assert!(dollars(&found["low_usd"]) < dollars(&found["saving_usd"]));
    assert!(dollars(&found["saving_usd"]) < dollars(&found["high_usd"]));
    assert!(!home.path(SETTINGS).exists());

    // The point is on the curve, above the cheapest one, and saves what `simulate` says.
    let sweep = report["compaction_sweep"].as_array().unwrap();
    let by_saving =
        |a: &&Value, b: &&Value| dollars(&a["saving_usd"]).total_cmp(&dollars(&b["saving_usd"]));
    assert!(sweep.iter().max_by(by_saving).unwrap()["compact_at"].as_u64().unwrap() < point);
    let row = sweep.iter().find(|row| row["compact_at"] == point).unwrap();
    assert_eq!(row["saving_usd"], found["saving_usd"]);
    assert_eq!(simulated_saving(&home, point), found["saving_usd"]);

    paste(&home, &found);
    assert_eq!(finding(&audit(&home), "compact_earlier"), Value::Null);
}

#[test]
fn advice_on_copied_logs_is_for_the_users_own_settings() {
    for copy in ["backup/long.jsonl", "backup/projects/shop/long.jsonl"] {
        let home = Home::new();
        home.write(copy, growing("long", 300).text());
        let advice = || {
            finding(&home.json(&["audit", "--since", "2020-01", "-d", "backup"]), "compact_earlier")
        };
        paste(&home, &advice());
        assert_eq!(advice(), Value::Null);
    }
}

#[test]
fn savings_are_measured_against_the_newest_client() {
    let home = home_with(&[growing("long", 300)]);
    let before = finding(&audit(&home), "compact_earlier");
    let mut newer = session("newer");
    newer.reply(20_000).last()["version"] = "2.1.358".into();
    home.install(&newer);
    let after = finding(&audit(&home), "compact_earlier");
    assert!(after["title"].as_str().unwrap().ends_with("not 367k"), "{after}");
    assert!(dollars(&after["saving_usd"]) < 0.7 * dollars(&before["saving_usd"]));
}

#[test]
fn a_point_that_only_the_logs_show_is_not_recommended_again() {
    let mut later = growing("later", 60);
    later.idle(86_400).reply(140_000).compact(json!({"trigger": "auto", "preTokens": 141_000}));
    later.reply(33_000);
    let report = audit(&home_with(&[growing("long", 300), later]));
    assert_eq!(finding(&report, "compact_earlier"), Value::Null);
}

#[test]
fn a_small_session_elsewhere_hides_no_saving() {
    let mut pausing = growing("long", 300);
    for _ in 0..40 {
        pausing.idle(600).cold().replies(1);
    }
    let mut other =
        Log { model: "claude-haiku-4-5", cwd: "/home/ada/other".into(), ..session("other") };
    other.idle(86_400).reply(92_000).compact(json!({"trigger": "auto"})).reply(30_000);
    edit_usage(&mut other, write_for_an_hour);
    let report = audit(&home_with(&[pausing, other]));
    assert_ne!(finding(&report, "compact_earlier"), Value::Null);
    assert_has(
        &finding(&report, "cache_lifetime"),
        json!({"fix.text": "\"promptCacheTtl\": \"1h\""}),
    );
    let findings = &report["findings"];
    assert!(
        (sum(findings, "added_saving_usd") - dollars(&report["combined_saving_usd"])).abs() < 1e-6
    );
    assert!(dollars(&report["combined_saving_usd"]) >= dollars(&findings[0]["saving_usd"]));
}

#[test]
fn a_tool_that_no_cap_reaches_is_named_in_a_habit() {
    let mut log = session("mcp");
    log.tool(20_000, "mcp__wiki__dump", json!({}), text_of(30_000)).reply(50_100).replies(30);
    let found = finding(&audit(&home_with(&[log])), "large_output");
    assert_has(&found, json!({"fix.file": null, "subjects.0.name": "mcp__wiki__dump"}));
}

#[test]
fn an_hours_cache_is_recommended_to_one_who_pauses() {
    let mut log = session("pauses");
    log.reply(50_000);
    for _ in 0..20 {
        log.idle(600).cold().replies(1);
    }
    let home = home_with(&[log]);
    let found = finding(&audit(&home), "cache_lifetime");
    // 20 turns read what the turn before left, and only 52,000 tokens are ever written.
    let kept = (0..20).map(|turn| 50_000.0 + 100.0 * f64::from(turn)).sum::<f64>();
    let saving = (kept * (6.25 - 0.5) - 52_000.0 * (10.0 - 6.25)) / 1e6;
    assert_has(&found, json!({"saving_usd": saving, "fix.text": "\"promptCacheTtl\": \"1h\""}));
    paste(&home, &found);
    assert_eq!(audit(&home)["findings"], json!([]));
}

#[test]
fn five_minutes_are_recommended_to_one_who_hardly_pauses() {
    let mut log = growing("busy", 40);
    edit_usage(&mut log, write_for_an_hour);
    let saving = 98_000.0 * (10.0 - 6.25) / 1e6;
    let found = finding(&audit(&home_with(&[log.clone()])), "cache_lifetime");
    assert_has(&found, json!({"saving_usd": saving, "fix.text": "\"promptCacheTtl\": \"5m\""}));

    // One pause loses more than all the cheaper writes gain.
    log.idle(600).reply(100_000);
    edit_usage(&mut log, write_for_an_hour);
    assert_eq!(finding(&audit(&home_with(&[log])), "cache_lifetime"), Value::Null);
}

#[test]
fn a_cold_return_is_priced_against_a_fresh_start() {
    let mut log = growing("overnight", 45);
    log.reply(110_000).idle(50_000).cold().prompt("Go on.").reply(110_200);
    let found = finding(&audit(&home_with(&[log])), "cold_return");
    // The new context is the startup, and 12,900 for a note and the newest tokens.
    let saving = (110_200.0 - 32_900.0) * 6.25 / 1e6;
    assert_has(&found, json!({"saving_usd": saving, "fix.file": null, "evidence.0.line": 93}));
}

#[test]
fn a_cap_on_output_names_the_commands_that_it_cuts() {
    let mut log = session("noisy");
    let output = text_of(10_000);
    for run in 0..4 {
        log.bash(20_000 + run * 10_100, &format!("cargo test {run}"), output.as_str());
    }
    log.reply(60_400).replies(30);
    let home = home_with(&[log]);
    let found = finding(&audit(&home), "large_output");
    // Each result becomes a preview. It is written once, and read in the 33 to 30 turns after that.
    let removed = 10_000.0 - (10_000.0 * 2250.0 / output.len() as f64).round();
    let saving = removed * (4.0 * 6.25 + (33.0 + 32.0 + 31.0 + 30.0) * 0.5) / 1e6;
    assert_has(
        &found,
        json!({"saving_usd": saving, "subjects.0.name": "cargo test", "subjects.0.sessions": 1}),
    );
    assert!(dollars(&found["low_usd"]) < saving / 2.0);
    paste(&home, &found);
    assert_eq!(audit(&home)["findings"], json!([]));
}

fn with_skills(name: &str, skills: &[&str], day: i64) -> Log {
    let entries: Vec<String> =
        skills.iter().map(|skill| format!("- {skill}: {}", text_of(4000))).collect();
    let listing = json!({"type": "skill_listing", "content": entries.join("\n"), "names": skills});
    let mut log = session(name);
    log.idle(day * 86_400).record("attachment", json!({"attachment": listing}));
    log.prompt("Go.").reply(40_000).replies(40);
    log
}

#[test]
fn only_skills_that_are_still_listed_and_never_used_are_turned_off() {
    let mut logs = Vec::new();
    for day in 0..3 {
        logs.push(with_skills(&format!("day{day}"), &["deploy", "poetry", "removed"], day));
    }
    logs[0].tool(45_000, "Skill", json!({"skill": "deploy"}), "Launching skill: deploy").replies(1);
    logs.push(with_skills("last", &["deploy", "poetry"], 4));
    let home = home_with(&logs);
    let found = finding(&audit(&home), "startup");
    assert_eq!(found["subjects"].as_array().unwrap().len(), 1, "{found}");
    assert_has(
        &found,
        json!({"sessions": 4, "subjects.0.kind": "skill", "subjects.0.name": "poetry"}),
    );
    paste(&home, &found);
    assert_eq!(finding(&audit(&home), "startup"), Value::Null);
}

#[test]
fn what_a_subagent_uses_is_not_unused() {
    let logs = [0, 1, 2].map(|day| with_skills(&format!("day{day}"), &["poetry"], day));
    let home = home_with(&logs);
    assert_ne!(finding(&audit(&home), "startup"), Value::Null);
    let mut subagent = Log { session: "day0".into(), ..Log::of_agent("a1") };
    subagent.tool(9000, "Skill", json!({"skill": "poetry"}), "Launching skill: poetry").replies(1);
    home.write(".claude/projects/-home-ada-shop/day0/subagents/agent-a1.jsonl", subagent.text());
    assert_eq!(finding(&audit(&home), "startup"), Value::Null);
}

#[test]
fn a_large_file_is_named_once_it_is_read_in_three_sessions() {
    let reading = |name: &str| {
        let mut log = session(name);
        let file = format!("{}/src/huge.rs", log.cwd);
        log.read(20_000, &file, 1..=1900).reply(42_000).replies(30);
        log
    };
    let home = home_with(&[reading("a"), reading("b")]);
    assert_eq!(finding(&audit(&home), "repeat_reads"), Value::Null);
    home.install(&reading("c"));
    let found = finding(&audit(&home), "repeat_reads");
    assert!(found["fix"]["text"].as_str().unwrap().ends_with("/src/huge.rs"), "{found}");
    assert_has(&found, json!({"subjects.0.sessions": 3, "evidence.0.line": 2}));
}

#[test]
fn fast_mode_costs_its_premium_and_overlaps_with_the_rest() {
    let standard = growing("long", 300);
    let mut fast = standard.clone();
    edit_usage(&mut fast, |usage| usage["speed"] = "fast".into());
    let [standard_cost, fast_cost] =
        [&standard, &fast].map(|log| dollars(&stats(log)["cost"]["total_usd"]));
    let report = audit(&home_with(&[fast]));
    assert_has(&finding(&report, "premium_tier"), json!({"saving_usd": fast_cost - standard_cost}));

    // On the standard tier, compacting saves what it saves there.
    let compacting = finding(&audit(&home_with(&[standard])), "compact_earlier");
    let combined = fast_cost - standard_cost + dollars(&compacting["saving_usd"]);
    assert_has(&report, json!({"combined_saving_usd": combined}));
}

#[test]
fn a_healthy_history_and_a_thin_one_say_so() {
    let healthy = home_with(&[growing("a", 40), growing("b", 40), growing("c", 40)]);
    assert_has(
        &audit(&healthy),
        json!({"verdict": "nothing_worth_changing", "combined_saving_usd": 0.0}),
    );
    assert!(healthy.text(&["audit", "--since", "2020-01-01"]).contains("Nothing worth changing"));

    for thin in [home_with(&[growing("a", 5)]), Home::new()] {
        assert_has(&audit(&thin), json!({"verdict": "too_little_data", "findings": []}));
        assert!(thin.text(&["audit"]).contains("Too little data"));
    }
}

#[test]
fn only_the_period_counts_and_a_fork_counts_once() {
    let parent = growing("long", 300);
    let alone = audit(&home_with(std::slice::from_ref(&parent)));
    let mut fork = parent.clone();
    fork.session = "second".into();
    for record in &mut fork.records {
        record["sessionId"] = "second".into();
    }
    let home = home_with(&[parent.clone(), fork]);
    let both = audit(&home);
    assert_has(
        &both,
        json!({"period.sessions": 1, "combined_saving_usd": alone["combined_saving_usd"]}),
    );
    assert_eq!(both["period"]["cost_usd"], home.json(&["usage"])["totals"]["cost_usd"]);

    let sessions_on = |days_later: i64| {
        let now = jiff::Timestamp::from_second(parent.clock + days_later * 86_400).unwrap();
        home.json(&["audit", "--now", &now.to_string()])["period"]["sessions"].clone()
    };
    assert_eq!([29, 31].map(sessions_on), [1, 0]);
    let elsewhere = home.json(&["audit", "--since", "2020-01-01", "--project", "elsewhere"]);
    assert_has(&elsewhere, json!({"period.sessions": 0}));
}

#[test]
fn the_screen_gives_the_setting_the_curve_and_the_evidence() {
    let mut log = growing("long", 300);
    log.idle(50_000).cold().prompt("Go on.").replies(20);
    let home = home_with(&[log]);
    insta::assert_snapshot!(home.text(&["audit", "--since", "2020-01-01"]).replace('\\', "/"));
}

#[test]
fn avoidable_cost_agrees_with_the_full_replay_and_sorts_sessions() {
    let long = growing("long", 300);
    let mut compacted = growing("compacted", 170);
    compacted.compact(json!({"trigger": "auto"}));
    for turn in 0..100_u64 {
        compacted.bash(33_000 + turn * 2630 - turn.saturating_sub(20) * 630, "make", text_of(1900));
    }
    for log in [&long, &compacted] {
        let home = home_with(std::slice::from_ref(log));
        let saving = &simulated_saving(&home, 140_000);
        let ratio = dollars(&stats(log)["cost"]["avoidable_usd"]) / dollars(saving);
        assert!((0.95..1.05).contains(&ratio), "{ratio}");
    }

    let home = home_with(&[growing("short", 40), long, compacted]);
    let listed = home.json(&["sessions", "--sort", "avoidable"]);
    let expected = json!({"0.id": "long", "1.id": "compacted", "2.avoidable_usd": 0.0});
    assert_has(&listed["sessions"], expected);
}
