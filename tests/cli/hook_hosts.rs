//! `ctxrot hook`, given the events of Codex and of Gemini CLI.

use serde_json::{Value, json};

use crate::support::{Home, Rollout, assert_has, run};

const PROJECT: &str = "/home/ada/shop";
const ERROR: &str = "make: *** No rule to make target 'migrate' in this folder.  Stop.";

/// A session of a host, whose every event has the members in `common`.
struct Host {
    home: Home,
    common: Value,
}

impl Host {
    fn new(log: &str, mut common: Value) -> Self {
        let home = Home::new();
        common["transcript_path"] = home.write("log.jsonl", log).into();
        common["session_id"] = "old".into();
        common["cwd"] = PROJECT.into();
        Self { home, common }
    }

    fn codex(log: &Rollout) -> Self {
        Self::new(&log.text(), json!({"turn_id": "t", "model": "gpt-5.5"}))
    }

    /// A chat in which each of `results` is that of a shell command, in a turn of its own.
    fn gemini(results: &[String]) -> Self {
        let mut records = vec![
            json!({"sessionId": "old", "projectHash": "p"}),
            json!({"id": "prompt", "type": "user", "content": [{"text": "Fix the total."}]}),
            gemini_reply("opening", json!([])),
        ];
        for (number, output) in results.iter().enumerate() {
            let id = format!("call{number}");
            let response =
                json!({"id": id, "name": "run_shell_command", "response": {"output": output}});
            let call = json!({
                "id": id, "name": "run_shell_command", "args": {"command": "make migrate"},
                "status": "success", "result": [{"functionResponse": response}],
            });
            records.push(gemini_reply(&format!("reply{number}"), json!([call])));
        }
        let log: String = records.iter().map(|record| format!("{record}\n")).collect();
        Self::new(&log, json!({"timestamp": "2026-03-02T10:00:00.000Z"}))
    }

    fn configured(self, settings: &str) -> Self {
        self.home.write(".config/ctxrot/config.toml", settings);
        self
    }

    /// Null for silence. Both hosts take nothing but JSON.
    fn hook(&self, name: &str, members: Value) -> Value {
        let mut event = self.common.clone();
        event["hook_event_name"] = name.into();
        event.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        let ran = run(self.home.command(&["hook", "--verbose"]), event.to_string());
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        if ran.out.is_empty() { Value::Null } else { serde_json::from_str(&ran.out).unwrap() }
    }

    fn after_shell(&self, result: &str) -> Value {
        let response = json!({"llmContent": result});
        self.hook("AfterTool", json!({"tool_name": "run_shell_command", "tool_response": response}))
    }
}

fn gemini_reply(id: &str, calls: Value) -> Value {
    json!({
        "id": id, "type": "gemini", "content": "Next.", "model": "gemini-2.5-pro",
        "tokens": {"input": 90_000, "output": 10}, "toolCalls": calls,
    })
}

fn gemini_result(exit_code: u8, process: u32) -> String {
    format!("Output: {ERROR}\nExit Code: {exit_code}\nProcess Group PGID: {process}")
}

fn codex_log() -> Rollout {
    let mut log = Rollout::new(json!({"cwd": PROJECT}));
    log.model("gpt-5.5").prompt("Fix the total.").output().count(90_000);
    log
}

fn to_model(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn each_host_gets_the_events_that_it_has_and_a_timeout_in_its_own_unit() {
    let home = Home::new();
    let settings = |host: &str| -> Value {
        serde_json::from_str(&home.text(&["hook", "--init", host])).unwrap()
    };
    assert_has(
        &settings("codex"),
        json!({
            "hooks.Stop.0.hooks.0.timeout": 10,
            "hooks.SessionStart.0.hooks.0.additionalContextLimit": 10_000,
        }),
    );
    assert!(settings("codex")["hooks"]["PostToolUseFailure"].is_null());
    assert_has(&settings("gemini"), json!({"hooks.AfterAgent.0.hooks.0.timeout": 10_000}));
    assert!(settings("gemini")["hooks"]["Stop"].is_null());
}

/// Both hosts take a decision at the end of a reply as an order for another turn.
#[test]
fn the_end_of_a_reply_gets_only_a_message_for_the_user() {
    for (host, name) in [(Host::codex(&codex_log()), "Stop"), (Host::gemini(&[]), "AfterAgent")] {
        let host = host.configured("cost-alert = 0.01\ntell-context-at = [1]");
        let answer = host.hook(name, json!({}));
        assert_eq!(answer.as_object().unwrap().len(), 1, "{answer}");
        assert!(answer["systemMessage"].as_str().unwrap().contains("past your alert"));
    }
}

#[test]
fn codex_gets_no_text_for_a_compaction() {
    assert_eq!(Host::codex(&codex_log()).hook("PreCompact", json!({})), Value::Null);
}

#[test]
fn codex_hears_of_the_same_error_once_the_third_is_in_its_log() {
    let mut log = codex_log();
    let mut told = Vec::new();
    for input in [90_100, 90_200, 90_300] {
        log.shell(input, "make migrate", &format!("Process exited with code 2\nOutput:\n{ERROR}"));
        let answer = Host::codex(&log).hook("PostToolUse", json!({"tool_response": ERROR}));
        told.push(to_model(&answer).contains("same error 3 times"));
    }
    assert_eq!(told, [false, false, true]);
}

#[test]
fn an_error_in_a_codex_script_is_the_same_whatever_its_chunk_id() {
    let mut log = codex_log();
    for (input, id) in [(90_100, "c9d977"), (90_200, "b6e7e1"), (90_300, "84526f")] {
        let chunk = format!(r#"{{"chunk_id":"{id}","exit_code":2,"output":"{ERROR}"}}"#);
        log.shell(input, "make migrate", &chunk);
    }
    let answer = Host::codex(&log).hook("PostToolUse", json!({}));
    assert!(to_model(&answer).contains("same error 3 times"), "{answer}");
}

#[test]
fn codex_carries_a_note_with_no_event_for_the_end_of_the_session() {
    let codex = Host::codex(&codex_log());
    let held = codex.hook("UserPromptSubmit", json!({"prompt": "ctxrot handoff"}));
    assert_has(&held, json!({"decision": "block"}));
    let start = json!({"source": "clear", "session_id": "new"});
    assert!(to_model(&codex.hook("SessionStart", start.clone())).contains("Fix the total."));
    assert_eq!(codex.hook("SessionStart", start), Value::Null);
}

#[test]
fn gemini_hears_of_its_third_same_error_before_that_is_logged() {
    let gemini = Host::gemini(&[gemini_result(2, 98), gemini_result(2, 99)]);
    assert_eq!(gemini.after_shell(&gemini_result(0, 100)), Value::Null);
    let third = gemini.after_shell(&gemini_result(2, 100));
    assert!(to_model(&third).contains("run_shell_command has now given the same error 3 times"));
    assert_has(&third, json!({"hookSpecificOutput.hookEventName": "AfterTool"}));
}

#[test]
fn gemini_hears_how_full_it_is_at_a_prompt_since_a_tool_may_be_a_subagents() {
    let gemini = Host::gemini(&[]).configured("tell-context-at = [1]");
    assert_eq!(gemini.after_shell("Output: nine"), Value::Null);
    assert!(to_model(&gemini.hook("BeforeAgent", json!({"prompt": "Go on."}))).contains("% full"));
}

#[test]
fn gemini_gets_a_carried_note_with_the_new_sessions_first_prompt() {
    let gemini = Host::gemini(&[]);
    let prompt = |session: &str, text: &str| {
        gemini.hook("BeforeAgent", json!({"session_id": session, "prompt": text}))
    };
    assert_has(&prompt("old", "ctxrot handoff"), json!({"decision": "block"}));
    gemini.hook("SessionEnd", json!({"reason": "clear"}));
    let started = gemini.hook("SessionStart", json!({"source": "clear", "session_id": "new"}));
    assert!(started["systemMessage"].is_string() && to_model(&started).is_empty(), "{started}");

    assert_eq!(prompt("a neighbour", "Go on."), Value::Null);
    assert!(to_model(&prompt("new", "Go on.")).contains("Fix the total."));
    assert_eq!(prompt("new", "And then?"), Value::Null);
}
