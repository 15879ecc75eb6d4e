//! Other agents' logs, which are refused by name.

use serde_json::{Value, json};

use crate::support::{Home, Log, assert_has, run};

struct OtherLog {
    agent: &'static str,
    file: &'static str,
    text: String,
}

fn lines(agent: &'static str, file: &'static str, records: &[Value]) -> OtherLog {
    OtherLog { agent, file, text: records.iter().map(|record| format!("{record}\n")).collect() }
}

fn codebuddy() -> OtherLog {
    let record = json!({"sessionId": "q-77", "type": "message", "role": "user", "content": "Go."});
    lines("CodeBuddy", "chats/q-77.jsonl", &[record])
}

fn other_logs() -> Vec<OtherLog> {
    let reply = json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}]});
    let droid =
        [json!({"type": "session_start", "id": "d"}), json!({"type": "message", "message": reply})];
    let pi = [json!({"type": "session", "id": "p", "cwd": "/a"}), json!({"type": "agent_start"})];
    vec![
        codebuddy(),
        lines("Factory Droid", "d.jsonl", &droid),
        lines("Cursor", "c.jsonl", &[json!({"role": "assistant", "message": reply})]),
        lines(
            "CodeBuddy",
            "b.jsonl",
            &[json!({"type": "message", "sessionId": "b", "role": "user", "content": []})],
        ),
        lines("Kimi CLI", "wire.jsonl", &[json!({"type": "metadata", "protocol_version": "1.3"})]),
        lines(
            "Amp",
            "t.jsonl",
            &[json!({"type": "system", "subtype": "init", "session_id": "T-1"})],
        ),
        lines(
            "OpenClaw",
            "o.jsonl",
            &[json!({"traceSchema": "openclaw-trajectory", "type": "run", "sessionId": "o"})],
        ),
        lines("codex exec", "x.jsonl", &[json!({"type": "thread.started", "thread_id": "x"})]),
        lines(
            "gemini --output",
            "g.jsonl",
            &[json!({"type": "init", "session_id": "g", "model": "m"})],
        ),
        lines("pi --mode", "p.jsonl", &pi),
    ]
}

#[test]
fn each_is_refused_by_name_and_named_in_a_scan() {
    for log in other_logs() {
        let home = Home::new();
        let path = home.write(&format!("logs/{}", log.file), &log.text);
        home.write("logs/own.jsonl", Log::default().prompt("Go.").reply(100_000).text());

        let ran = home.run(&["stats", &path, "--json"]);
        assert_eq!((ran.status, &*ran.out), (2, ""), "{}", log.agent);
        assert!(ran.err.contains(log.agent) && ran.err.contains(&path), "{}", ran.err);

        let usage = home.json(&["usage", "--dir", "logs"]);
        assert_has(&usage, json!({"totals.cost_usd": 0.6275, "totals.lower_bound": true}));
        assert!(usage["warnings"][0].as_str().unwrap().contains(log.agent), "{usage}");
        assert_has(
            &home.json(&["sessions", "--dir", "logs"]),
            json!({"sessions.length": 1, "unread_logs": 1, "lower_bound": true}),
        );
    }
}

#[test]
fn no_way_of_naming_one_gives_a_cost() {
    let home = Home::new();
    let log = codebuddy();
    let path = home.write(&format!("logs/{}", log.file), &log.text);
    for arguments in [
        &["stats", "-"][..],
        &["stats", "q-77", "--dir", "logs"],
        &["stats", "--dir", "logs"],
        &["check", &path, "--max-cost", "5"],
        &["export", &path],
        &["statusline", "--format", "plain", "--path", &path],
    ] {
        let ran = run(home.command(arguments), &*log.text);
        assert!((ran.out.clone() + &ran.err).contains("CodeBuddy"), "{arguments:?}: {}", ran.err);
        assert!(!ran.out.contains("$0"), "{arguments:?}: {}", ran.out);
    }
    let own = home.write("own.jsonl", Log::default().reply(1000).text());
    assert_eq!(home.run(&["export", &own, "-o", &path, "--force"]).status, 2);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), log.text);
}

#[test]
fn many_of_one_kind_share_a_warning_and_are_of_no_agent_that_can_be_asked_for() {
    let home = Home::new();
    for name in ["a", "b", "c"] {
        home.write(&format!("logs/{name}.jsonl"), codebuddy().text);
    }
    let usage = home.json(&["usage", "--dir", "logs"]);
    assert_has(&usage, json!({"totals.lower_bound": true, "warnings.length": 1}));
    assert!(usage["warnings"][0].as_str().unwrap().contains("2 more"));
    assert_has(
        &home.json(&["usage", "--dir", "logs", "--agent", "claude"]),
        json!({"totals.lower_bound": false}),
    );
}

#[test]
fn an_envelope_like_claude_codes_is_not_enough() {
    let home = Home::new();
    let record = json!({"type": "model_call", "sessionId": "s", "tokens": 900});
    let ran = home.run(&["stats", &home.write("log.jsonl", format!("{record}\n"))]);
    assert!(ran.status == 2 && ran.err.contains("any known format"), "{}", ran.err);

    let after_new_record = format!("{record}\n{}", Log::default().reply(1000).text());
    let path = home.write("log.jsonl", after_new_record);
    assert_has(&home.json(&["stats", &path]), json!({"usage.turns": 1}));
}
