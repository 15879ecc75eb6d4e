//! What pi bills beside its replies, and how pi and Gemini CLI edit a conversation.

use serde_json::{Value, json};

use crate::support::claude_log::{START, text_of};
use crate::support::{Home, assert_has, stats_of_text, tokens_of};

/// Gives each record an id from 1, the record before as its parent, and a time 100 seconds on.
fn pi(records: &[Value]) -> Value {
    let mut text = format!("{}\n", json!({"type": "session", "id": "s", "cwd": "/home/ada/shop"}));
    for (index, members) in (1..).zip(records) {
        let time = jiff::Timestamp::from_second(START + 100 * index).unwrap().to_string();
        let mut record = json!({"id": index.to_string(), "parentId": (index - 1).to_string(), "timestamp": time});
        record.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        text += &format!("{record}\n");
    }
    stats_of_text(&text)
}

fn said(text: &str) -> Value {
    json!({"type": "message", "message": {"role": "user", "content": text}})
}

fn replied(usage: Value) -> Value {
    let content = json!([{"type": "text", "text": "Done."}]);
    let message = json!({"role": "assistant", "model": "claude-opus-4-8", "content": content, "usage": usage});
    json!({"type": "message", "message": message})
}

#[test]
fn pis_side_requests_are_billed_and_are_no_turns() {
    let usage = json!({"input": 10_000, "cost": {"total": 0}});
    let result = json!({"role": "toolResult", "toolCallId": "c", "content": [], "usage": usage});
    let system = json!({"role": "system", "sections": {"rules": "Be brief."}, "toolsAdded": []});
    let report = pi(&[
        json!({"type": "message", "message": system}),
        said("Go."),
        replied(json!({"input": 20_000})),
        json!({"type": "message", "message": result}),
        json!({"type": "usage", "kind": "title", "model": "claude-haiku-4-5", "usage": usage}),
        json!({"type": "branch_summary", "summary": "Tried.", "usage": usage}),
        json!({"type": "compaction", "summary": "So far.", "usage": usage}),
        replied(json!({"input": 2_000})),
    ]);
    assert_has(
        &report,
        json!({
            "usage.turns": 2, "context.peak_tokens": 20_000, "cost.total_usd": 0.27,
            "cost.lower_bound": false, "input.unknown_records": 0,
        }),
    );
}

#[test]
fn a_cache_that_pi_keeps_warm_has_not_expired() {
    let warm = json!({"type": "usage", "kind": "cache_warm", "usage": {"cacheRead": 50_000}});
    let mut records = vec![said("Go."), replied(json!({"cacheWrite": 50_000}))];
    records.extend([warm.clone(), warm.clone(), warm]);
    assert_has(&pi(&records), json!({"cache.expires_at": "2026-03-02T10:13:20Z"}));
    records.push(replied(json!({"cacheWrite": 50_100, "cacheWrite1h": 50_100})));
    assert_has(
        &pi(&records),
        json!({"cache.misses.0.cause": "unknown", "cache.lifetime_seconds": 3600.0}),
    );
}

#[test]
fn a_branch_or_an_edit_takes_its_records_out_of_pis_context() {
    let changes = [
        json!({"type": "branch_summary", "parentId": "2", "summary": "Tried."}),
        json!({"type": "model_change", "parentId": "2"}),
        json!({"type": "context_edit", "targetId": "3", "replacement": null}),
        json!({"type": "context_edit", "targetId": "3", "replacement": {"content": "Short."}}),
    ];
    for change in changes {
        let report = pi(&[
            said(&text_of(2000)),
            replied(json!({"input": 3_000})),
            json!({"type": "custom_message", "content": text_of(5000)}),
            replied(json!({"input": 8_000})),
            change.clone(),
            replied(json!({"input": 3_060})),
        ]);
        let composition = &report["context"]["composition"];
        assert!(tokens_of(composition, "prompt") > 1900, "{change}: {composition}");
        assert!(tokens_of(composition, "notice") < 60, "{change}: {composition}");
    }
}

#[test]
fn only_a_failed_request_with_output_is_missing_from_pis_total() {
    let mut failed = replied(json!({"input": 0}));
    failed["message"]["stopReason"] = "aborted".into();
    assert_has(&pi(&[said("Go."), failed.clone()]), json!({"cost.lower_bound": true}));
    failed["message"]["content"] = json!([]);
    assert_has(&pi(&[said("Go."), failed]), json!({"cost.lower_bound": false}));
}

fn reply(id: &str, input: u64, cached: u64) -> Value {
    let tokens = json!({"input": input, "cached": cached});
    json!({"id": id, "type": "gemini", "content": "Done.", "model": "gemini-2.5-pro", "tokens": tokens})
}

fn prompt(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": text}]})
}

fn result(output: &str) -> Value {
    let response =
        json!({"id": "call", "name": "run_shell_command", "response": {"output": output}});
    json!({"id": "result", "type": "user", "content": [{"functionResponse": response}]})
}

/// A chat with a result of 60,000 tokens and a prompt of 2,000, and then `records`.
fn gemini(records: &[Value]) -> Value {
    let opening = [
        json!({"sessionId": "s", "projectHash": "p"}),
        reply("first", 5_000, 0),
        result(&text_of(60_000)),
        prompt("kept", &text_of(2000)),
        reply("second", 67_000, 5_000),
    ];
    stats_of_text(
        &opening.iter().chain(records).map(|record| format!("{record}\n")).collect::<String>(),
    )
}

#[test]
fn a_patch_that_masks_a_result_is_no_miss_and_no_compaction() {
    let masked = gemini(&[
        json!({"$patch": {"updates": [result("Masked.")]}}),
        reply("third", 7_600, 5_000),
    ]);
    assert_has(&masked, json!({"cache.misses": [], "compactions": [], "cost.lower_bound": false}));
    assert_eq!(tokens_of(&masked["context"]["composition"], "tool_result"), 0);

    let restated = json!({"$patch": {"updates": [result(&text_of(60_000))], "orderIds": ["kept"]}});
    let report = gemini(&[restated, reply("third", 67_010, 5_000)]);
    assert_has(&report, json!({"cache.misses.length": 1, "input.unknown_records": 0}));
}

#[test]
fn geminis_compression_is_one_compaction_and_a_lower_bound() {
    let thanks = json!([{"text": "Got it. Thanks for the additional context!"}]);
    let thanks = json!({"id": "thanks", "type": "gemini", "content": thanks});
    let one = json!({
        "compactions.length": 1, "compactions.0.before_tokens": 67_000,
        "cost.lower_bound_reasons": [{"reason": "unlogged_compactions", "count": 1}],
    });
    for summary in ["<state_snapshot>So far.</state_snapshot>", "So far."] {
        let patch = json!({"$patch": {"removeIds": ["first", "result"]}});
        let report =
            gemini(&[prompt("summary", summary), thanks.clone(), patch, reply("third", 7_100, 0)]);
        assert_has(&report, one.clone());
        assert!(tokens_of(&report["context"]["composition"], "prompt") > 1900);
    }
    assert_has(&gemini(&[reply("third", 7_100, 0)]), one);
    let rewound = gemini(&[json!({"$rewindTo": "result"}), reply("third", 5_100, 5_000)]);
    assert_has(&rewound, json!({"compactions": [], "cost.lower_bound": false}));
}

#[test]
fn a_simulated_compression_on_gemini_reads_nothing_from_the_cache() {
    let records = [
        json!({"sessionId": "s", "projectHash": "p"}),
        reply("first", 5_000, 0),
        result(&text_of(95_000)),
        reply("second", 100_000, 5_000),
        prompt("more", &text_of(1000)),
        reply("third", 101_000, 100_000),
    ];
    let home = Home::new();
    home.write("chat.jsonl", records.map(|record| format!("{record}\n")).concat());
    let report = home.json(&["simulate", "chat.jsonl", "--compact-at", "100500"]);
    let mut policies = report["policies"].as_array().unwrap().iter();
    let compacting = policies.find(|policy| policy["name"] == "compact_at").unwrap();
    let real = 100_000.0 * 0.125 + 1000.0 * 1.25;
    let simulated = 100_000.0 * 1.25 + 5500.0 * 10.0 + 5000.0 * 0.125 + 12_900.0 * 1.25;
    assert_has(compacting, json!({"net_saving_usd": (real - simulated) / 1e6}));
}
