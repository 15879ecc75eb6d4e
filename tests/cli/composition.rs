use serde_json::{Value, json};

use crate::support::claude_log::{image, text_of};
use crate::support::{Log, assert_has, json_of, stats, sum, tokens_of};

fn sizes<const N: usize>(report: &Value, sources: [&str; N]) -> [u64; N] {
    let composition = &report["context"]["composition"];
    assert_eq!(sum(composition, "tokens"), report["context"]["tokens"].as_f64().unwrap());
    sources.map(|source| tokens_of(composition, source))
}

#[test]
fn growth_is_shared_in_proportion_to_estimates() {
    let mut log = Log::default();
    log.prompt(text_of(500)).bash(20_500, "make", text_of(900)).reply(22_500);
    assert_eq!(
        sizes(&stats(&log), ["startup", "prompt", "tool_call", "tool_result"]),
        [20_000, 500, 200, 1800]
    );
}

#[test]
fn growth_far_beyond_the_estimates_is_unattributed() {
    let mut log = Log::default();
    log.prompt(text_of(500)).bash(20_500, "make", text_of(900)).reply(41_500);
    assert_eq!(sizes(&stats(&log), ["tool_result", "unattributed"]), [900, 20_000]);
}

#[test]
fn hidden_thinking_gets_the_output_that_is_not_visible() {
    let content =
        json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": text_of(300)}]);
    let mut log = Log::default();
    log.prompt(text_of(500)).turn(20_500, 5000, content.clone()).prompt(text_of(100)).reply(25_600);
    assert_eq!(sizes(&stats(&log), ["thinking", "reply"]), [4700, 300]);

    let mut older = Log { model: "claude-sonnet-4-5", ..Log::default() };
    older.prompt("Go.").turn(20_000, 5000, content).prompt("More.").reply(20_300);
    assert_eq!(sizes(&stats(&older), ["thinking"]), [0]);
}

#[test]
fn an_item_costs_its_share_of_each_turn_that_carried_it() {
    let mut log = Log::default();
    log.prompt(text_of(10_000)).turn(40_000, 0, json!([])).turn(40_000, 0, json!([]));
    // A quarter of 40k written and of 40k read.
    assert_has(
        &stats(&log),
        json!({"context.composition.1.source": "prompt", "context.composition.1.cost_usd": 0.0675}),
    );
}

#[test]
fn shrinking_takes_cleared_results_then_thinking_then_the_oldest_results() {
    let mut log = Log::default();
    log.prompt(text_of(100)).turn(10_100, 1000, json!([{"type": "thinking", "thinking": ""}]));
    log.read(11_100, "a.rs", 1..=200).bash(13_200, "make", text_of(3000));
    let call = log.last()["message"]["content"][0]["tool_use_id"].clone();
    log.turn(16_300, 0, json!([]));
    log.record("system", json!({"subtype": "microcompact_boundary", "microcompactMetadata": {"compactedToolIds": [call]}}));
    let before = sizes(&stats(&log), ["thinking", "tool_result"]);
    assert_eq!(before[0], 1000);
    let after = sizes(&stats(log.turn(11_800, 0, json!([]))), ["thinking", "tool_result"]);
    assert_eq!(after, [0, before[1] - 3000 - 500]);
}

#[test]
fn a_compaction_keeps_preserved_messages_and_is_provisional_until_the_next_turn() {
    let mut log = Log::default();
    log.prompt(text_of(500))
        .bash(20_500, "make", text_of(50_000))
        .turn(70_600, 0, json!([]))
        .prompt(text_of(700));
    let preserved = log.tip.clone();
    log.turn(71_300, 0, json!([]));
    log.compact(json!({"trigger": "manual", "preTokens": 71_400, "postTokens": 1700, "preservedMessages": {"uuids": [preserved]}}));
    let provisional = stats(&log);
    assert_has(
        &provisional,
        json!({"context.tokens": 21_700, "context.provisional": true, "epochs.length": 2}),
    );
    assert_eq!(
        sizes(&provisional, ["startup", "summary", "prompt", "tool_result"]),
        [20_000, 1000, 700, 0]
    );

    let measured = stats(log.reply(22_000));
    assert_eq!(sizes(&measured, ["startup", "summary", "prompt"]), [20_300, 1000, 700]);
    assert_has(
        &measured,
        json!({
            "compactions": [{"line": 7, "trigger": "manual", "before_tokens": 71_400, "after_tokens": 22_000}],
            "context.provisional": false, "context.falls": [], "epochs.0.turns": 3, "epochs.1.turns": 1,
        }),
    );
}

#[test]
fn a_rewound_branch_was_paid_for_but_has_left() {
    let mut log = Log::default();
    let fork = log.prompt(text_of(100)).turn(10_100, 0, json!([])).tip.clone();
    log.prompt(text_of(200)).bash(10_300, "make", text_of(900)).turn(11_300, 0, json!([])).tip =
        fork;
    let report = stats(log.prompt(text_of(5000)).reply(15_100));
    assert_eq!(sizes(&report, ["prompt", "tool_result"]), [5100, 0]);
    assert_has(&report, json!({"usage.turns": 4}));
}

#[test]
fn only_attachments_that_were_sent_are_context() {
    let attach = |version: &str, members: Value| {
        let mut log = Log::default();
        log.record("attachment", members).last()["version"] = version.into();
        sizes(&stats(log.reply(20_000)), ["notice"])[0]
    };
    let edited = json!({"attachment": {"type": "edited_text_file", "snippet": text_of(400)}});
    assert_eq!(attach("2.1.100", edited.clone()), 400);
    assert_eq!(attach("2.1.358", edited), 0);
    assert_eq!(
        attach("2.1.100", json!({"attachment": {"type": "hook_success", "content": text_of(400)}})),
        0
    );
    assert_eq!(
        attach(
            "2.1.358",
            json!({"attachment": {"type": "date"}, "rendered": [{"content": text_of(50)}]})
        ),
        50
    );
}

#[test]
fn images_and_text_by_each_method() {
    let mut log = Log::default();
    log.prompt(json!([image(1920, 1080), {"type": "text", "text": " hello".repeat(370)}]))
        .reply(20_000);
    assert_eq!(sizes(&stats(&log), ["image", "prompt"]), [2691, 1012]);
    assert_eq!(
        sizes(&json_of(&log, &["stats", "--method", "classic"]), ["image", "prompt"]),
        [10, 555]
    );
    assert_eq!(sizes(&json_of(&log, &["stats", "--tokenizer", "cl100k"]), ["prompt"]), [382]);
}

#[test]
fn history_that_the_log_lacks_is_not_called_startup() {
    let opening = |tip: Option<&str>| {
        let mut log = Log { tip: tip.map(Into::into), ..Log::default() };
        sizes(&stats(log.prompt(text_of(1000)).reply(101_000)), ["startup", "unattributed"])
    };
    assert_eq!(opening(None), [100_000, 0]);
    assert_eq!(opening(Some("in-another-file")), [40_000, 60_000]);
}

#[test]
fn haiku_does_not_take_on_another_models_window() {
    let mut log = Log::default();
    log.reply(300_000).compact(json!({"trigger": "manual"})).model = "claude-haiku-4-5";
    assert_has(&stats(log.reply(190_000)), json!({"context.window": 200_000}));
}
