//! A cache miss of unknown cause is given a likely one only after a sign of it.

use serde_json::{Value, json};

use crate::support::{Home, Log, Rollout, assert_has, stats, stats_of_text};

fn begun() -> Log {
    let mut log = Log::default();
    log.prompt("Go.").reply(20_000);
    log
}

/// The likely cause of the miss of a next turn with this context.
#[track_caller]
fn likely_cause(log: &mut Log, context: u64) -> Value {
    let report = stats(log.cold().reply(context));
    assert_has(&report, json!({"cache.misses.length": 1, "cache.misses.0.cause": "unknown"}));
    report["cache"]["misses"][0]["likely_cause"].clone()
}

fn with_blocks(count: usize) -> Log {
    let mut log = begun();
    log.turn(20_100, 100, vec![json!({"type": "text", "text": "So."}); count].into());
    log
}

#[test]
fn each_sign_gives_its_cause() {
    let hook = json!({"type": "hook_success", "hookEvent": "SessionStart"});
    assert_eq!(likely_cause(begun().attach(hook), 21_000), "session_resumed");
    assert_eq!(likely_cause(&mut with_blocks(21), 21_000), "many_blocks");
    assert_eq!(likely_cause(&mut begun(), 19_000), "context_shrank");
    assert_eq!(
        likely_cause(begun().tool(20_100, "ToolSearch", json!({}), "Cron"), 21_000),
        "tool_search"
    );
    assert_eq!(likely_cause(begun().skill(20_100, "pdf", 500), 21_000), "skill_loaded");

    let mut updated = with_blocks(21);
    updated.cold().reply(21_000).last()["version"] = "2.1.151".into();
    assert_has(&stats(&updated), json!({"cache.misses.0.likely_cause": "client_updated"}));
}

#[test]
fn there_is_none_without_a_fresh_sign_or_with_a_known_cause() {
    assert_eq!(likely_cause(&mut with_blocks(20), 21_000), Value::Null);
    assert_eq!(likely_cause(begun().skill(20_100, "pdf", 500).reply(20_700), 21_000), Value::Null);
    assert_has(
        &stats(with_blocks(21).idle(600).cold().reply(21_000)),
        json!({"cache.misses.0.cause": "expired", "cache.misses.0.likely_cause": null}),
    );
}

#[test]
fn an_automatic_cache_is_given_none() {
    let mut rollout = Rollout::new(json!({}));
    rollout.exchange(20_000).exchange(20_100);
    let last = rollout.records.last_mut().unwrap();
    last["payload"]["info"]["last_token_usage"]["cached_input_tokens"] = 20_000.into();
    assert_has(
        &stats_of_text(&rollout.exchange(19_000).text()),
        json!({"cache.misses.0.cause": "unknown", "cache.misses.0.likely_cause": null}),
    );
}

#[test]
fn screens_say_that_it_is_only_likely() {
    let mut log = with_blocks(21);
    let home = Home::new();
    let path = home.install(log.cold().reply(21_000));
    for command in
        [&["stats", &path][..], &["explain", &path], &["report", &path], &["usage", "--waste"]]
    {
        let screen = home.text(command);
        assert!(screen.contains("likely over 20 blocks"), "{screen}");
    }
    assert_has(
        &home.json(&["usage", "--waste"]),
        json!({"waste.0.cause": "unknown", "waste.0.likely_causes.0.likely_cause": "many_blocks"}),
    );
}
