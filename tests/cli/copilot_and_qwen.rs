//! What Copilot CLI and Qwen Code log in ways of their own.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::formats::story;
use crate::statusline::assert_agrees;
use crate::support::{Home, Running, append, assert_exports_read_back, assert_has, run, tokens_of};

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
    let expected = json!({"totals.input_tokens": 3340, "totals.lower_bound": true});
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

fn qwen_call(tool: &str, arguments: &Value) -> [Value; 2] {
    let mut call = reply(1000, 0, 1010);
    call["message"]["parts"] =
        json!([{"functionCall": {"id": tool, "name": tool, "args": arguments}}]);
    let result = json!({"id": tool, "name": tool, "response": {"output": "It is done."}});
    [call, json!({"type": "tool_result", "message": {"parts": [{"functionResponse": result}]}})]
}

fn usage_record(input: u64) -> (&'static str, Value) {
    let mut usage = counts(input);
    usage["toolTokenCount"] = json!(4000);
    ("session.usage_record", json!({"usage": usage}))
}

/// `request` has the tool's name and arguments.
fn copilot_call(input: u64, mut request: Value, succeeds: bool) -> [(&'static str, Value); 3] {
    let id = format!("call-{input}");
    request["toolCallId"] = json!(id);
    let result = json!({"toolCallId": id, "success": succeeds, "result": {"content": "Done."}});
    [
        usage_record(input),
        ("assistant.message", json!({"apiCallId": "same", "toolRequests": [request]})),
        ("tool.execution_complete", result),
    ]
}

/// Each named part of a log's items, such as `skill:review`, with its tokens. A listing has `+`.
fn named_tokens(log: &str) -> BTreeMap<String, u64> {
    let home = Home::new();
    let path = home.write("log.jsonl", log);
    assert_exports_read_back(&home, &path);
    let mut named = BTreeMap::new();
    for item in home.json(&["explain", &path, "--top", "0"])["items"].as_array().unwrap() {
        for part in item["parts"].as_array().unwrap() {
            let mark = if part["is_listing"] == true { "+" } else { "" };
            let [kind, name] = ["kind", "name"].map(|key| part[key].as_str().unwrap());
            *named.entry(format!("{mark}{kind}:{name}")).or_default() +=
                part["tokens"].as_u64().unwrap();
        }
    }
    named
}

fn todos_in(log: &str) -> Vec<String> {
    let home = Home::new();
    let note = home.text(&["handoff", &home.write("log.jsonl", log)]);
    note.lines().filter(|line| line.starts_with("- [")).map(|line| line.replace('`', "")).collect()
}

/// The to-dos after these queries. One that begins with a space fails.
fn todos_after(queries: &[&str]) -> Vec<String> {
    let mut events = vec![("user.message", json!({"content": "Go."}))];
    for (number, query) in (1..).zip(queries) {
        let request = json!({"name": "sql", "arguments": {"query": query}});
        events.extend(copilot_call(1000 * number, request, !query.starts_with(' ')));
    }
    todos_in(&copilot(&events))
}

#[test]
fn a_qwen_total_lacks_the_clients_own_queries() {
    let home = Home::new();
    let log = qwen(vec![telemetry("q########1", 1000), reply(1000, 0, 1010)]);
    assert_has(
        &home.json(&["stats", &home.write("log.jsonl", log)]),
        json!({"cost.lower_bound_reasons": [{"reason": "unlogged_requests", "count": 1}]}),
    );
}

#[test]
fn a_damaged_count_in_either_record_of_a_qwen_call_changes_no_total() {
    let home = Home::new();
    let counts = [
        ("input_token_count", "promptTokenCount", 2000),
        ("output_token_count", "candidatesTokenCount", 10),
        ("cached_content_token_count", "cachedContentTokenCount", 1500),
        ("thoughts_token_count", "thoughtsTokenCount", 4),
        ("total_token_count", "totalTokenCount", 2014),
    ];
    let mut whole = vec![telemetry("q########1", 40), telemetry("q########1", 0), reply(0, 0, 0)];
    let mut places = Vec::new();
    for (in_telemetry, in_reply, count) in counts {
        whole[1]["systemPayload"]["uiEvent"][in_telemetry] = json!(count);
        whole[2]["usageMetadata"][in_reply] = json!(count);
        places.push((1, format!("/systemPayload/uiEvent/{in_telemetry}")));
        places.push((2, format!("/usageMetadata/{in_reply}")));
    }
    for (record, pointer) in places {
        for damage in [json!("many"), json!(null)] {
            let mut records = whole.clone();
            *records[record].pointer_mut(&pointer).unwrap() = damage;
            let stats = home.json(&["stats", &home.write("log.jsonl", qwen(records))]);
            let found = ["input_tokens", "cache_read_tokens", "output_tokens"]
                .map(|count| stats["usage"][count].as_u64().unwrap());
            assert_eq!(found, [540, 1500, 24], "{pointer}");
            assert_eq!(stats["context"]["tokens"], 2000, "{pointer}");
        }
    }
}

#[test]
fn what_copilot_keeps_at_a_compaction_is_what_the_next_turn_measures() {
    let home = Home::new();
    let compaction =
        json!({"success": true, "summaryContent": "So far.", "conversationTokens": 8000});
    let mut events = vec![
        usage_record(10_000),
        ("user.message", json!({"content": "Go on. ".repeat(20_000)})),
        usage_record(50_000),
        ("session.compaction_complete", compaction),
    ];
    let stats_after =
        |events: &[(&str, Value)]| home.json(&["stats", &home.write("log.jsonl", copilot(events))]);
    assert_has(&stats_after(&events), json!({"context.tokens": 18_000}));
    for measured in [16_000, 21_000] {
        events.push(usage_record(measured));
        assert_eq!(tokens_of(&stats_after(&events)["context"]["composition"], "startup"), 10_000);
        events.pop();
    }
}

#[test]
fn copilot_names_skills_servers_and_instructions() {
    let instructions = format!("<custom_instruction>{}</custom_instruction>", "x".repeat(4000));
    let listing = format!("<skill>{:400}</skill>\nAlso: pack, pay\n", "<name>review</name>");
    let prompt = format!("{instructions}<available_skills>{listing}</available_skills>");
    let called = "<skill-context name=\"ship\">Ship it.</skill-context>";
    let mut events = vec![
        ("session.context_changed", json!({"cwd": "/home/ada/shop"})),
        ("system.message", json!({"content": format!("{prompt:24000}")})),
    ];
    let request = json!({"name": "mail-send", "mcpServerName": "mail", "arguments": {}});
    events.extend(copilot_call(10_000, request, true));
    events.extend([
        (
            "skill.invoked",
            json!({"name": "review", "content": "Look.", "trigger": "agent-invoked"}),
        ),
        ("user.message", json!({"content": "/ship now", "transformedContent": called})),
        usage_record(10_100),
        (
            "skill.invoked_ref",
            json!({"name": "lint", "contentLength": 2000, "trigger": "agent-invoked"}),
        ),
        usage_record(10_610),
    ]);
    let named = named_tokens(&copilot(&events));
    let unnamed = "instructions:(files that the log does not name)";
    assert_eq!(
        Vec::from_iter(named.keys()),
        [
            "+skill:pack",
            "+skill:pay",
            "+skill:review",
            unnamed,
            "mcp:mail",
            "skill:lint",
            "skill:review",
            "skill:ship"
        ]
    );
    // The system prompt is the 6,000 tokens that are not the tools', at four bytes each.
    assert_eq!([named["+skill:review"], named[unnamed]], [100, 1000]);
}

#[test]
fn qwen_names_skills_and_the_servers_of_deferred_tools() {
    let mut records = Vec::new();
    records.extend(qwen_call("skill", &json!({"skill": "review"})));
    records.extend(qwen_call("mcp__mail__send", &json!({})));
    records.extend(qwen_call("tool_call", &json!({"name": "mcp__stock__count", "arguments": {}})));
    records.push(reply(1300, 0, 1310));
    records[2]["usageMetadata"]["promptTokenCount"] = json!(1100);
    records[4]["usageMetadata"]["promptTokenCount"] = json!(1200);
    let named = named_tokens(&qwen(records));
    assert_eq!(Vec::from_iter(named.keys()), ["mcp:mail", "mcp:stock", "skill:review"]);
}

#[test]
fn qwens_to_dos_are_handed_off() {
    let todos = json!({"todos": [
        {"id": "1", "content": "Count", "status": "completed"},
        {"id": "2", "content": "Mail", "status": "pending"},
    ]});
    let log = qwen(qwen_call("todo_write", &todos).into());
    assert_eq!(todos_in(&log), ["- [x] Count", "- [ ] Mail"]);
}

#[test]
fn copilots_to_dos_are_read_from_its_sql() {
    let plan = "INSERT INTO todos (id, title, description) VALUES -- the plan\n\
        ('a', 'Count; then (re)count', lower('X', 1)), ('b', 'Mail Ada''s list', ''), ('c', 'Rest', '');\
        INSERT INTO todo_deps (todo_id, depends_on) VALUES ('b', 'a');";
    let work = [
        plan,
        "update todos set status = 'in_progress', updated_at = datetime('now') where id in ('a', 'b')",
        "UPDATE todos SET status = 'done' WHERE id = 'a'; DELETE FROM todos WHERE id = 'c'",
        " DELETE FROM todos",
        "INSERT OR IGNORE INTO todos (id, title) VALUES ('a', 'Again'); SELECT * FROM todos",
    ];
    assert_eq!(
        todos_after(&work),
        ["- [x] Count; then (re)count", "- [ ] In progress: Mail Ada's list"]
    );

    let not_understood = "UPDATE todos SET status = 'done' WHERE title LIKE 'M%'";
    let later = "INSERT INTO todos (title, status, id) VALUES ('Pay', 'blocked', 'd')";
    assert_eq!(todos_after(&[plan, not_understood, later]), ["- [ ] Pay"]);
}

#[test]
fn the_clients_variables_move_their_folders() {
    for (variable, log, format) in [
        ("COPILOT_HOME", "moved/session-state/c/events.jsonl", "copilot"),
        ("QWEN_HOME", "moved/projects/p/chats/q.jsonl", "qwen"),
        ("QWEN_RUNTIME_DIR", "moved/projects/p/chats/q.jsonl", "qwen"),
    ] {
        let home = Home::new();
        home.write(log, story(&format!("{format}.jsonl")));
        assert!(!home.run(&["sessions", "--json"]).out.contains(format), "{variable}");
        let mut command = home.command(&["sessions", "--json"]);
        command.env(variable, home.path("moved"));
        let listed = serde_json::from_str(&run(command, "").out).unwrap();
        assert_has(&listed, json!({"sessions.length": 1, "sessions.0.agent": format}));
    }
}

/// A record at a time, so that a checkpoint falls between the two records of each call.
#[test]
fn watch_and_the_status_lines_checkpoint_follow_both() {
    let mut calls = Vec::new();
    for input in [1000, 2000, 3000] {
        calls.extend([telemetry("q########1", input), reply(input, 0, input + 10)]);
    }
    let compaction =
        json!({"success": true, "summaryContent": "So far.", "conversationTokens": 900});
    let mut events = Vec::from(copilot_call(10_000, json!({"name": "bash"}), true));
    events.extend([("session.compaction_complete", compaction), usage_record(10_500)]);
    for log in [qwen(calls), copilot(&events)] {
        let home = Home::new();
        let lines: Vec<&str> = log.split_inclusive('\n').collect();
        let path = home.write("log.jsonl", lines[..2].concat());
        let watch = Running::start(home.command(&["watch", &path, "--json"]));
        for line in &lines[2..] {
            assert_agrees(&home, &path, &[]);
            append(&path, line);
        }
        assert_agrees(&home, &path, &[]);
        watch.until_json(&home.json(&["stats", &path]));
    }
}
