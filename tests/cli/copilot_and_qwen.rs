//! What Copilot CLI and Qwen Code log in ways of their own.

use serde_json::{Value, json};

use crate::support::{Home, assert_has};

fn text_of(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn copilot(events: &[(&str, Value)]) -> String {
    let mut records = vec![json!({"type": "session.start", "id": "s", "data": {"sessionId": "c"}})];
    for (number, (kind, data)) in events.iter().enumerate() {
        let mut record = json!({"type": kind, "id": format!("e{number}"), "data": data});
        record["timestamp"] = json!("2026-03-02T10:00:00Z");
        records.push(record);
    }
    text_of(&records)
}

fn counts(input: u64) -> Value {
    json!({"model": "gpt-5.5", "inputTokens": input, "outputTokens": 10, "apiCallId": "same"})
}

fn qwen(mut records: Vec<Value>) -> String {
    for (number, record) in records.iter_mut().enumerate() {
        record["sessionId"] = json!("q");
        record["uuid"] = json!(format!("r{number}"));
        record["timestamp"] = json!("2026-03-02T10:00:00Z");
    }
    text_of(&records)
}

fn telemetry(prompt_id: &str, input: u64) -> Value {
    json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": {
        "event.name": "qwen-code.api_response", "model": "qwen3-coder-plus", "prompt_id": prompt_id,
        "input_token_count": input, "output_token_count": 10}}})
}

fn reply(input: u64, thoughts: u64, total: u64) -> Value {
    json!({"type": "assistant", "model": "qwen3-coder-plus", "message": {"parts": [{"text": "Yes."}]},
        "usageMetadata": {"promptTokenCount": input, "candidatesTokenCount": 10,
            "thoughtsTokenCount": thoughts, "totalTokenCount": total}})
}

#[test]
fn copilot_bills_a_cancelled_compaction_and_calls_that_share_an_id() {
    let home = Home::new();
    let log = copilot(&[
        ("session.usage_record", json!({"usage": counts(1000)})),
        ("assistant.message", json!({"content": "One.", "apiCallId": "same"})),
        (
            "session.compaction_complete",
            json!({"success": false, "compactionTokensUsed": counts(50)}),
        ),
        ("session.usage_record", json!({"usage": counts(2000)})),
        ("assistant.message", json!({"content": "Two.", "apiCallId": "same"})),
    ]);
    home.write(".copilot/session-state/c/events.jsonl", log);
    home.write(".copilot/session-state/c/files/orders.jsonl", "{}\n");
    let expected =
        json!({"totals.input_tokens": 3050, "totals.lower_bound": false, "warnings.length": 0});
    assert_has(&home.json(&["usage"]), expected);
    assert_has(&home.json(&["stats"]), json!({"context.tokens": 2000, "compactions.length": 0}));
}

#[test]
fn an_older_copilot_log_has_its_totals_as_a_lower_bound() {
    let home = Home::new();
    let mut events = vec![
        ("user.message", json!({"content": "Go."})),
        ("assistant.message", json!({"content": "Done.", "outputTokens": 10})),
    ];
    let running = home.json(&["stats", &home.write("running.jsonl", copilot(&events))]);
    assert_has(&running, json!({"cost.lower_bound": true}));

    events.push(("session.shutdown", json!({"modelMetrics": {"gpt-5.5": {"usage": counts(900)}}})));
    assert_has(
        &home.json(&["stats", &home.write("ended.jsonl", copilot(&events))]),
        json!({"usage.input_tokens": 900, "usage.output_tokens": 10, "cost.lower_bound": true}),
    );
}

#[test]
fn qwen_bills_each_request_once_whatever_it_was_for() {
    let home = Home::new();
    let log = qwen(vec![
        telemetry("q########1", 1000),
        reply(1000, 0, 1010),
        telemetry("q#explore-1#0", 300),
        telemetry("q########1", 40),
        telemetry("q########1", 2000),
        reply(2000, 0, 2010),
    ]);
    home.write(".qwen/projects/p/chats/q.jsonl", log);
    let mut in_subagent = reply(300, 0, 310);
    in_subagent["isSidechain"] = json!(true);
    home.write(".qwen/projects/p/subagents/q/agent-explore-1.jsonl", qwen(vec![in_subagent]));
    let expected = json!({"totals.input_tokens": 3340, "totals.lower_bound": false});
    assert_has(&home.json(&["usage"]), expected);
    assert_has(&home.json(&["stats"]), json!({"context.tokens": 2000, "usage.input_tokens": 3340}));
}

#[test]
fn qwen_is_told_from_claude_code_and_counts_thoughts_once() {
    let home = Home::new();
    let bare = json!({"type": "system", "subtype": "session_model"});
    let log = qwen(vec![bare, reply(1000, 4, 1010), reply(2000, 4, 2014)]);
    assert_has(
        &home.json(&["stats", &home.write("log.jsonl", log)]),
        json!({"session.format": "qwen", "usage.output_tokens": 24}),
    );
}
