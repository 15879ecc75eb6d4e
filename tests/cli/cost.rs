//! Opus 4.8 costs $5 a million tokens of input, $25 of output, $0.50 read and $6.25 written.

use serde_json::json;

use crate::support::claude_log::SESSION;
use crate::support::{Home, Log, assert_has, json_of, stats};

#[test]
fn totals_by_bucket_turn_and_hour() {
    let mut log = Log::default();
    log.prompt("Go.").reply(100_000).idle(1780).reply(120_000);
    assert_has(
        &stats(&log),
        json!({
            "usage": {"turns": 2, "input_tokens": 0, "output_tokens": 200, "cache_read_tokens": 100_000, "cache_write_tokens": 120_000},
            "cost.by_bucket.cache_write_usd": 0.75, "cost.by_bucket.cache_read_usd": 0.05,
            "cost.total_usd": 0.805, "cost.per_turn_usd": 0.4025, "cost.per_hour_usd": 1.61, "cost.lower_bound": false,
        }),
    );
}

#[test]
fn a_response_counts_once_with_its_fullest_usage_wherever_its_lines_are() {
    let mut log = Log::default();
    log.prompt("Go.").turn(100_000, 2, json!([])).last()["message"]["stop_reason"] = json!(null);
    let mut late = log.last()["message"].clone();
    (late["usage"]["output_tokens"], late["stop_reason"]) = (json!(1000), json!("end_turn"));
    log.reply(100_000).record("assistant", json!({"message": late}));
    assert_has(
        &stats(&log),
        json!({
            "usage.turns": 2, "usage.output_tokens": 1100, "cost.total_usd": 0.7025, "epochs.0.cost_usd": 0.7025,
            "cost.lower_bound": false,
        }),
    );
}

#[test]
fn a_replayed_history_adds_nothing() {
    let mut log = Log::default();
    log.prompt("Go.").reply(20_000).replies(100);
    let once = stats(&log);
    log.records.extend(log.records.clone());
    assert_has(&stats(&log), json!({"usage": once["usage"], "context": once["context"]}));
}

#[test]
fn an_advisor_is_billed_on_top_and_is_not_context() {
    let mut log = Log::default();
    log.prompt("Go.").reply(1).last()["message"]["usage"] = json!({"input_tokens": 30_000, "iterations": [
        {"type": "message", "input_tokens": 10_000},
        {"type": "advisor_message", "model": "claude-fable-5", "input_tokens": 10_000, "output_tokens": 1000},
        {"type": "message", "input_tokens": 20_000},
    ]});
    assert_has(
        &stats(&log),
        json!({"context.tokens": 20_000, "cost.total_usd": 0.3, "usage.turns": 1, "cost.by_model.length": 2}),
    );
}

#[test]
fn all_four_kinds_of_subagent_count_once() {
    let agent = |name| Log::of_agent(name).prompt("Look around.").reply(8000).clone();
    let inline = agent("");
    let beside = agent("beside");
    let nested = agent("nested");
    let echoed = agent("echoed");
    let mut log = Log { salt: "main".into(), ..Log::default() };
    log.prompt("Go.").reply(40_000).records.extend(inline.records);
    for (name, source) in [("nested", &nested), ("echoed", &echoed)] {
        let mut message = source.records[1].clone();
        message["message"]["usage"]["output_tokens"] =
            json!(if name == "nested" { 1 } else { 100 });
        log.record("progress", json!({"data": {"agentId": name, "message": message}}));
    }
    let stranger =
        Log { session: "another".into(), ..Log::of_agent("stranger") }.reply(8000).text();
    let home = Home::new();
    home.write("p/agent-beside.jsonl", beside.text());
    home.write("p/agent-stranger.jsonl", stranger);
    home.write(
        &format!("p/{SESSION}/subagents/deep/agent-nested.jsonl"),
        nested.text() + &log.records[1].to_string(),
    );
    home.write(&format!("p/{SESSION}/subagents/journal.jsonl"), "not a transcript");
    assert_has(
        &home.json(&["stats", &home.write(&format!("p/{SESSION}.jsonl"), log.text())]),
        json!({
            "usage.turns": 5, "usage.output_tokens": 500, "context.tokens": 40_000, "cost.total_usd": 0.4625,
            "cost.by_agent.length": 5, "cost.by_agent.1.cost_usd": 0.0525, "epochs.0.cost_usd": 0.4625,
            "cost.lower_bound_reasons": [{"reason": "missing_subagents", "count": 1}], "input.damaged_lines": 0,
        }),
    );
    assert_has(
        &home.json(&["stats", "p/agent-beside.jsonl"]),
        json!({"usage.turns": 1, "context.tokens": 8000}),
    );
}

#[test]
fn what_the_log_leaves_out_makes_a_lower_bound() {
    let mut log = Log::default();
    log.prompt("Go.").tool(10_000, "Agent", json!({"description": "Survey"}), "Report.").last()["toolUseResult"] =
        json!({"agentId": "gone"});
    log.record("cost-state", json!({"totalCostUSD": 1.0}))
        .record("cost-state", json!({"totalCostUSD": 1.5}));
    log.compact(json!({"trigger": "manual"})).model = "claude-opus-9";
    log.reply(5000).last()["message"]["stop_reason"] = json!(null);
    let reasons =
        ["unpriced_models", "missing_subagents", "placeholder_output", "unlogged_compactions"];
    assert_has(
        &stats(&log),
        json!({
            "cost.total_usd": 0.065, "cost.unpriced_models": ["claude-opus-9"], "cost.by_model.1.cost_usd": null,
            "cost.lower_bound_reasons": reasons.map(|reason| json!({"reason": reason, "count": 1})),
            "cost.host_reported_usd": 1.5, "cost.host_reported_stale": true,
        }),
    );
}

#[test]
fn an_unpriced_session_has_no_cost_rather_than_none_to_pay() {
    let log = Log { model: "claude-opus-9", ..Log::default() }.prompt("Go.").reply(5000).clone();
    assert_has(
        &stats(&log),
        json!({"cost.total_usd": null, "cost.per_turn_usd": null, "context.composition.0.cost_usd": null}),
    );
}

#[test]
fn the_alert_fires_when_the_total_reaches_it() {
    let log = Log::default().prompt("Go.").turn(80_000, 0, json!([])).clone();
    for (limit, alert) in [("0.5", json!(0.5)), ("0.51", json!(null)), ("0", json!(null))] {
        assert_has(
            &json_of(&log, &["stats", "--cost-alert", limit]),
            json!({"cost.alert_usd": alert}),
        );
    }
}
