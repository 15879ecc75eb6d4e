//! Cases worked out on paper, at $0.50 a million tokens read and $6.25 written.

use serde_json::{Value, json};

use crate::support::claude_log::{image, text_of};
use crate::support::{Home, Log, assert_has, json_of};

fn policy(log: &Log, name: &str, flags: &[&str]) -> Value {
    let report = json_of(log, &[&["simulate"], flags].concat());
    report["policies"]
        .as_array()
        .unwrap()
        .iter()
        .find(|policy| policy["name"] == name)
        .unwrap()
        .clone()
}

/// A startup of 10,000, then four turns that each add a call of 100 and a result of `size`.
fn steady(size: u64) -> Log {
    let mut log = Log::default();
    for turn in 0..4 {
        log.bash(10_000 + turn * (size + 100), &format!("step {turn}"), text_of(size));
    }
    log.reply(10_000 + 4 * (size + 100));
    log
}

#[test]
fn rolling_masking_costs_more_than_it_saves() {
    // Turns 4 and 5 each mask a result of 1,020 down to 20, and so save 1,000 and 2,000 tokens.
    // Turn 4 reads 10,100 for 12,240, and writes 2,260 for 1,120.
    // Turn 5 reads 10,220 for 13,360, and writes 2,260 for 1,120.
    let net = (2140.0 * 0.5 + 3140.0 * 0.5 - 2.0 * 1140.0 * 6.25) / 1e6;
    let masked = policy(&steady(1020), "mask_every_turn", &["--mask-after", "2"]);
    assert_has(&masked, json!({"saved_tokens": 3000, "net_saving_usd": net, "chosen": true}));
    assert!(net < 0.0 && masked["naive_saving_usd"].as_f64() > Some(0.0));

    let batch =
        policy(&steady(1020), "mask_in_batches", &["--mask-after", "2", "--mask-batch", "2000"]);
    assert_has(&batch, json!({"saved_tokens": 2000}));
    assert_has(
        &policy(&steady(1020), "mask_when_cold", &["--mask-after", "2"]),
        json!({"saved_tokens": 0}),
    );
}

#[test]
fn cutting_results_as_they_arrive_leaves_the_cache_alone() {
    // Each result loses 5,000 tokens: four are written once, and they are read 3 + 2 + 1 times.
    let half = (text_of(10_000).len() / 2).to_string();
    assert_has(
        &policy(&steady(10_000), "max_result", &["--max-result", &half]),
        json!({"saved_tokens": 50_000, "net_saving_usd": 0.14}),
    );
    assert_has(&policy(&steady(10_000), "references", &[]), json!({"saved_tokens": 99_800}));
}

#[test]
fn windows_over_turns_and_tokens() {
    assert_has(
        &policy(&steady(900), "keep_turns", &["--keep-turns", "2"]),
        json!({"saved_tokens": 3000, "input_tokens": 57_000}),
    );
    assert_has(
        &policy(&steady(900), "token_budget", &["--token-budget", "13k"]),
        json!({"saved_tokens": 1000}),
    );
}

#[test]
fn a_compaction_pays_for_its_request_and_summary() {
    // Before turn 5: 70,000 are summarised, and 10,000 + 5,500 + 20,000 are left of 90,000.
    let real = 70_000.0 * 0.5 + 20_000.0 * 6.25;
    let simulated = 70_000.0 * 0.5 + 5500.0 * 25.0 + 10_000.0 * 0.5 + 25_500.0 * 6.25;
    assert_has(
        &policy(&steady(19_900), "compact_at", &["--compact-at", "80k"]),
        json!({"saved_tokens": -15_500, "net_saving_usd": (real - simulated) / 1e6}),
    );
}

#[test]
fn phases_images_and_combinations() {
    let mut log = Log::default();
    log.prompt(json!([image(1000, 1000)]))
        .reply(11_296)
        .prompt(json!([image(1000, 1000)]))
        .reply(12_692);
    log.prompt(text_of(200)).reply(12_992);
    assert_has(
        &policy(&log, "keep_images", &["--keep-images", "1"]),
        json!({"saved_tokens": 2592}),
    );
    assert_has(&policy(&log, "fresh_phases", &[]), json!({"saved_tokens": 2792}));
    assert_has(&policy(&log, "last_phase_output", &[]), json!({"saved_tokens": 2692}));
    assert_has(
        &policy(&log, "combined", &["--keep-images", "1", "--phases", "fresh"]),
        json!({"saved_tokens": 4088}),
    );
}

#[test]
fn the_agent_fetches_things_again_after_a_compaction() {
    let saved = |later_turns| {
        let log = steady(19_900).replies(later_turns).clone();
        policy(&log, "compact_at", &["--compact-at", "80k"])["saved_tokens"].as_i64().unwrap()
    };
    // The compaction takes 54,500 off. A twentieth of the 12,600 comes back in each turn.
    assert_eq!(saved(1) - saved(0), 54_500 - 630);
    assert_eq!(saved(31) - saved(30), 54_500 - 12_600);
}

#[test]
fn dropping_keeps_the_opening_notices() {
    let notice = json!({"isMeta": true, "message": {"role": "user", "content": text_of(9000)}});
    let mut log = Log::default();
    log.record("user", notice).reply(19_000).replies(3);
    // Turns 3 and 4 lose one reply and two, and nothing else.
    assert_has(&policy(&log, "keep_turns", &["--keep-turns", "1"]), json!({"saved_tokens": 300}));
}

#[test]
fn the_best_policy_is_one_that_the_user_can_set() {
    let mut log = Log::default();
    for task in 0..8 {
        let context = 10_000 + task * 33_000;
        log.prompt("Yes.")
            .bash(context, "make", text_of(30_000))
            .reply(context + 30_100)
            .replies(25);
    }
    let report = json_of(&log, &["simulate"]);
    assert_has(&report, json!({"best": "max_result"}));
    assert_has(&policy(&log, "fresh_phases", &[]), json!({"availability": "bound"}));
    assert_has(&policy(&log, "references", &[]), json!({"availability": "needs_own_agent"}));

    let home = Home::new();
    home.write(".config/ctxrot/config.toml", "compact-at = \"150k\"");
    let screen = home.text(&["simulate", &home.write("log.jsonl", log.text())]);
    assert!(screen.contains("Best: cut tool results") && !screen.contains("> "), "{screen}");
    assert_has(&policy(&log, "compact_at", &["--compact-at", "150k"]), json!({"chosen": true}));
}

#[test]
fn another_lifetime_prices_the_writes_and_the_pauses() {
    let mut log = Log::default();
    log.reply(50_000).idle(600).cold().reply(50_100).idle(4000).cold().reply(50_200);
    // The first pause keeps 50,000. All else is written, at $10.
    let saving = (50_000.0 * (6.25 - 0.5) - 100_300.0 * (10.0 - 6.25)) / 1e6;
    assert_has(
        &policy(&log, "cache_lifetime", &["--cache-lifetime", "1h"]),
        json!({"net_saving_usd": saving, "saved_tokens": 0, "chosen": true}),
    );
    assert_has(
        &policy(&log, "cache_lifetime", &["--cache-lifetime", "5m"]),
        json!({"net_saving_usd": 0.0}),
    );
}

#[test]
fn an_earlier_point_replaces_the_hosts_own_compaction_but_not_the_users() {
    let saved = |trigger: &str, point: &str| {
        let mut log = steady(19_900);
        log.replies(3).compact(json!({"trigger": trigger})).reply(23_000);
        policy(&log, "compact_at", &["--compact-at", point])["saved_tokens"].as_i64().unwrap()
    };
    // The request of 90,300 is not sent. The last turn has 35,500, four replies and four turns of
    // regrowth in place of 23,000, where the last reply is estimated at 14.
    assert_eq!(
        saved("auto", "80k") - saved("manual", "80k"),
        90_300 - (35_500 + 314 + 4 * 630 - 23_000)
    );
    assert_eq!(saved("auto", "200k"), 0);
}

#[test]
fn a_filter_replays_every_session_that_matches() {
    let home = Home::new();
    for (name, project) in [("a", "/work/shop"), ("b", "/work/shop"), ("c", "/work/api")] {
        let mut log =
            Log { session: name.into(), salt: name.into(), cwd: project.into(), ..Log::default() };
        log.bash(10_000, "make", text_of(10_000)).reply(20_100).replies(1);
        home.install(&log);
    }
    let half = (text_of(10_000).len() / 2).to_string();
    let report = home.json(&["simulate", "--project", "shop", "--max-result", &half]);
    let policies = report["policies"].as_array().unwrap();
    let chosen = policies.iter().find(|policy| policy["chosen"] == true).unwrap();
    assert_has(chosen, json!({"saved_tokens": 20_000, "net_saving_usd": 10_000.0 * 6.75 / 1e6}));
    assert_has(&report, json!({"period.sessions": 2, "period.turns": 6}));
    assert!(home.text(&["simulate", "--agent", "claude"]).starts_with("3 sessions"));
    assert_eq!(home.run(&["simulate", "a", "--agent", "claude"]).status, 2);
}
