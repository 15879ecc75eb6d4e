use serde_json::json;

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, assert_adds_up, assert_has, json_of, sum};

fn two_phases() -> Log {
    let mut log = Log::default();
    log.prompt(text_of(100))
        .read(10_100, "src/a.rs", 1..=400)
        .bash(15_100, "make", text_of(20_000))
        .turn(35_200, 0, json!([]));
    log.prompt("Second task, in words that add up to twenty-two.").turn(35_234, 0, json!([]));
    log.compact(json!({"trigger": "auto"})).read(12_000, "src/a.rs", 1..=400).reply(17_000);
    log
}

#[test]
fn items_have_a_line_a_target_and_a_cost() {
    // Written once at $6.25, of a turn that also read: 20,000 / 35,200 × (15,100 × 0.5 + 20,100 × 6.25).
    assert_has(
        &json_of(&two_phases(), &["explain", "--at", "3"]),
        json!({
            "context.tokens": 35_200, "items.0.line": 5, "items.0.label": "Bash make", "items.0.tokens": 20_000,
            "items.0.turns_carried": 1, "items.0.cost_usd": 0.075668, "jumps.0.turn": 3, "jumps.0.cause.line": 5,
        }),
    );
}

#[test]
fn ranking_by_cost_includes_what_was_compacted() {
    assert_has(
        &json_of(&two_phases(), &["explain", "--top", "1"]),
        json!({"items.length": 1, "items.0.source": "startup"}),
    );
    assert_has(
        &json_of(&two_phases(), &["explain", "--sort", "cost", "--by", "file"]),
        json!({
            "groups.1.name": "src/a.rs", "groups.1.tokens": 10_000, "groups.1.count": 4, "items.0.in_context": false,
        }),
    );
}

#[test]
fn phases_and_compactions_tell_what_was_inherited_dropped_and_read_again() {
    assert_has(
        &json_of(&two_phases(), &["explain"]),
        json!({
            "phases.length": 2, "phases.0.first_tokens": 10_100, "phases.0.last_tokens": 35_200, "phases.0.inherited_tokens": 0,
            "phases.1.turns": 3, "phases.1.inherited_tokens": 35_200,
            "compactions.0.dropped.0.source": "tool_result", "compactions.0.reread.0.file": "src/a.rs", "compactions.0.reread.0.line": 12,
        }),
    );
}

#[test]
fn everything_adds_up_at_any_turn_of_varied_sessions() {
    let home = Home::new();
    for seed in 0..6 {
        let path = home.write("log.jsonl", Log::varied(seed, 250).text());
        assert_adds_up(&home, &path);
        let earlier =
            home.json(&["explain", &path, "--top", "0", "--at", &(30 * seed + 7).to_string()]);
        assert_eq!(Some(sum(&earlier["items"], "tokens")), earlier["context"]["tokens"].as_f64());
    }
    assert_eq!(home.run(&["explain", "log.jsonl", "--at", "9999"]).status, 2);
}
