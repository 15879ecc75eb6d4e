//! `ctxrot hook`, given the events that Claude Code gives it.

use serde_json::{Value, json};

use crate::support::claude_log::{PROJECT, SESSION};
use crate::support::{Home, Log, assert_has, run};

const ERROR: &str = "Exit code 2\nmake: *** No rule to make target 'migrate' after 12 ms.  Stop.";

/// A session in a home folder, with the settings that its hooks run under.
struct Agent {
    home: Home,
    log: Log,
    flags: Vec<&'static str>,
}

impl Agent {
    fn at(context: u64) -> Self {
        let mut log = Log::default();
        log.prompt("Fix the total.").reply(20_000).prompt("Go on.").reply(context);
        Self { home: Home::new(), log, flags: Vec::new() }
    }

    fn with(self, flags: &[&'static str]) -> Self {
        Self { flags: flags.to_vec(), ..self }
    }

    fn input(&self, name: &str, members: &Value) -> String {
        let path = self.home.install(&self.log);
        let mut event = json!({"session_id": SESSION, "transcript_path": path, "cwd": PROJECT, "hook_event_name": name});
        event.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        event.to_string()
    }

    /// The hook's output, at the log's own time.
    fn output(&self, input: &str) -> String {
        let mut command = self.home.command(&[&["hook"], &self.flags[..]].concat());
        command
            .env("CTXROT_NOW", jiff::Timestamp::from_second(self.log.clock).unwrap().to_string());
        let ran = run(command, input);
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        ran.out
    }

    /// Null for silence.
    fn hook(&self, name: &str, members: Value) -> Value {
        match self.output(&self.input(name, &members)).as_str() {
            "" => Value::Null,
            answer => serde_json::from_str(answer).unwrap(),
        }
    }

    fn prompt(&self, text: &str) -> Value {
        self.hook("UserPromptSubmit", json!({"prompt": text}))
    }

    fn stop(&self) -> Value {
        self.hook("Stop", json!({}))
    }

    fn clear(&self, session: &str, cwd: &str) -> Value {
        self.hook("SessionEnd", json!({"reason": "clear", "session_id": session, "cwd": cwd}));
        let new = json!({"source": "clear", "session_id": "new", "transcript_path": "new.jsonl", "cwd": cwd});
        self.hook("SessionStart", new)
    }

    fn fail(&mut self) {
        let context = self.log.context + 200;
        self.log.bash(context, "make migrate", ERROR).failed();
    }

    fn failure(&self, call: &str) -> Value {
        let error = ERROR.replace("12", "7");
        self.hook(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_use_id": call, "error": error}),
        )
    }
}

/// The message for the user, in an answer that has nothing else.
fn to_user(answer: &Value) -> &str {
    assert_eq!(answer.as_object().map(serde_json::Map::len), Some(1), "{answer}");
    answer["systemMessage"].as_str().unwrap()
}

fn to_model(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn a_healthy_session_gets_silence() {
    let mut agent = Agent::at(60_000);
    agent.log.idle(7200);
    for name in
        ["UserPromptSubmit", "PostToolUse", "Stop", "SessionStart", "SessionEnd", "PostCompact"]
    {
        assert_eq!(agent.hook(name, json!({"source": "resume", "prompt": "Hi."})), Value::Null);
    }
}

#[test]
fn advice_goes_to_the_user_once_from_one_compaction_to_the_next() {
    let mut agent = Agent::at(400_000);
    let advice = agent.stop();
    assert!(
        to_user(&advice).contains("400k tokens costs ~$0.20 a turn. Compacting now pays"),
        "{advice}"
    );
    agent.log.replies(1);
    assert_eq!([agent.stop(), agent.prompt("More.")], [Value::Null, Value::Null]);

    agent.log.compact(json!({"trigger": "manual"})).reply(33_000);
    assert_eq!(agent.stop(), Value::Null);
    agent.log.reply(400_000);
    assert!(to_user(&agent.stop()).contains("Compacting"));
}

#[test]
fn a_cold_context_is_priced_once_for_each_pause_and_not_too_often() {
    let mut agent = Agent::at(120_000);
    assert_eq!(agent.prompt("Warm."), Value::Null);
    let mut warnings = Vec::new();
    for turns in [1, 1, 1, 75] {
        agent.log.replies(turns).idle(600);
        warnings.push(agent.prompt("Back."));
        assert_eq!(agent.prompt("Again."), Value::Null);
    }
    // 120,100 tokens at $6.25, less $0.50.
    assert!(to_user(&warnings[0]).contains("120k tokens at full price, for ~$0.69 extra"));
    assert_eq!(Vec::from_iter(warnings.iter().map(Value::is_null)), [false, false, true, false]);
}

#[test]
fn by_a_setting_a_cold_prompt_is_held_once() {
    let mut agent = Agent::at(120_000);
    agent.home.write(".config/ctxrot/config.toml", "hold-cold-prompt = true");
    agent.log.idle(600);
    assert!(to_user(&agent.hook("SessionStart", json!({"source": "resume"}))).contains("cold"));
    let held = agent.prompt("Back.");
    assert_has(&held, json!({"decision": "block"}));
    assert!(held["reason"].as_str().unwrap().contains("$0.69"));
    assert_eq!(agent.prompt("Back."), Value::Null);
}

#[test]
fn the_cost_alert_and_the_weekly_budget_are_each_said_once() {
    let mut agent = Agent::at(30_000).with(&["--cost-alert", "0.5", "--weekly-budget", "1"]);
    assert_eq!(agent.stop(), Value::Null);
    agent.log.reply(90_000);
    assert!(to_user(&agent.hook("PostToolUse", json!({}))).contains("past your alert of $0.50"));
    assert_eq!(agent.stop(), Value::Null);

    let mut other = Log { session: "other".into(), salt: "other".into(), ..Log::default() };
    agent.home.install(other.reply(100_000));
    assert!(to_user(&agent.stop()).contains("past your weekly budget of $1.00"));
    agent.log = other;
    agent.flags.drain(..2);
    assert_eq!(agent.stop(), Value::Null);
}

#[test]
fn the_model_hears_once_of_its_third_same_error() {
    let mut agent = Agent::at(30_000);
    agent.fail();
    assert_eq!(agent.failure("unlogged"), Value::Null);
    agent.fail();
    // A host that has logged the second error already is not taken to have had a third.
    let second = agent.log.last()["message"]["content"][0]["tool_use_id"].clone();
    assert_eq!(agent.failure(second.as_str().unwrap()), Value::Null);

    let third = agent.failure("unlogged");
    assert!(
        to_model(&third)
            .starts_with("ctxrot: Bash has now given the same error 3 times, at a cost of $")
    );
    assert_has(&third, json!({"hookSpecificOutput.hookEventName": "PostToolUseFailure"}));
    agent.fail();
    assert_eq!(
        [agent.failure("fourth"), agent.hook("PostToolUse", json!({})), agent.stop()],
        [const { Value::Null }; 3]
    );
}

#[test]
fn a_prompt_or_an_interruption_is_no_part_of_a_loop() {
    let mut agent = Agent::at(30_000);
    agent.fail();
    agent.fail();
    let interrupted = json!({"tool_name": "Bash", "error": ERROR, "is_interrupt": true});
    assert_eq!(agent.hook("PostToolUseFailure", interrupted), Value::Null);
    agent.log.prompt("Try it once more.");
    assert_eq!(agent.failure("unlogged"), Value::Null);
}

#[test]
fn by_a_setting_the_model_hears_how_full_its_context_is_but_never_on_stop() {
    let mut agent = Agent::at(50_000).with(&["--window", "200k"]);
    agent.home.write(".config/ctxrot/config.toml", "tell-context-at = [40, 60]");
    let told = |agent: &Agent| to_model(&agent.hook("PostToolUse", json!({}))).to_owned();
    assert_eq!(told(&agent), "");
    agent.log.reply(90_000);
    assert_eq!(agent.stop(), Value::Null);
    assert!(told(&agent).contains("45% full: 90k of 200k tokens"));
    agent.log.reply(100_000);
    assert_eq!(told(&agent), "");
    agent.log.reply(130_000);
    assert!(told(&agent).contains("65% full"));
}

#[test]
fn a_compaction_is_told_in_plain_text_what_to_keep() {
    let agent = Agent::at(60_000);
    let instructions = agent.output(&agent.input("PreCompact", &json!({"trigger": "auto"})));
    assert!(
        instructions.contains("Fix the total.") && !instructions.starts_with('{'),
        "{instructions}"
    );
}

#[test]
fn a_note_is_carried_only_if_asked_only_once_and_only_in_its_project() {
    let agent = Agent::at(60_000);
    assert_eq!(agent.clear(SESSION, PROJECT), Value::Null);
    assert_has(&agent.prompt("/ctxrot:handoff"), json!({"decision": "block"}));
    assert_eq!(agent.clear("elsewhere", "/home/ada/api"), Value::Null);
    assert_eq!(agent.clear("a neighbour", PROJECT), Value::Null);
    assert_eq!(agent.hook("SessionStart", json!({"source": "startup"})), Value::Null);
    assert!(to_model(&agent.clear(SESSION, PROJECT)).contains("Fix the total."));
    assert_eq!(agent.clear(SESSION, PROJECT), Value::Null);

    // The command keeps a note too, and it follows an agent that has changed its folder.
    agent.home.text(&["handoff", SESSION, "--carry"]);
    assert!(to_model(&agent.clear(SESSION, "/home/ada/shop/src")).contains("Fix the total."));
    agent.home.text(&["handoff", SESSION, "--carry"]);
    agent.home.text(&["reset", "--cache"]);
    assert_eq!(agent.clear(SESSION, PROJECT), Value::Null);
}

#[test]
fn parallel_hooks_and_subagents_do_not_double_a_message() {
    let agent = Agent::at(400_000);
    assert_eq!(agent.hook("Stop", json!({"agent_id": "a1"})), Value::Null);
    let input = agent.input("Stop", &json!({}));
    let spoke = std::thread::scope(|scope| {
        let runs = Vec::from_iter((0..8).map(|_| scope.spawn(|| agent.output(&input))));
        runs.into_iter().map(|run| run.join().unwrap()).filter(|out| !out.is_empty()).count()
    });
    assert_eq!(spoke, 1);
}

#[test]
fn whatever_goes_wrong_gives_status_0_and_silence() {
    let mut agent = Agent::at(400_000).with(&["--hold-cold-prompt"]);
    agent.log.idle(600);
    for input in ["", "{", "[]", "\u{0}\u{1}", r#"{"hook_event_name": 7}"#] {
        assert_eq!(agent.output(input), "");
    }
    let not_a_log = agent.home.write("notes.txt", "hello");
    for path in [json!("gone.jsonl"), json!(not_a_log), json!("/"), json!(null), json!(3)] {
        for name in ["Stop", "PreCompact", "UserPromptSubmit"] {
            assert_eq!(agent.hook(name, json!({"transcript_path": path})), Value::Null);
        }
    }
    assert_eq!(agent.home.run(&["hook", "--no-such-flag"]).status, 0);

    // A prompt that could not be noted as held would be held for ever.
    std::fs::remove_dir_all(agent.home.path(".cache")).unwrap_or_default();
    agent.home.write(".cache", "a file where the folder should be");
    assert_eq!(agent.prompt("Back."), Value::Null);

    agent.home.write(".config/ctxrot/config.toml", "no-such-key = 1");
    assert_eq!(agent.stop(), Value::Null);
    assert!(run(agent.home.command(&["hook", "--verbose"]), "{}").err.contains("no-such-key"));
}

#[test]
fn the_hook_shares_the_status_lines_checkpoint() {
    let agent = Agent::at(60_000);
    agent.stop();
    let input = agent.input("Status", &json!({}));
    assert!(run(agent.home.command(&["statusline"]), input).out.contains('$'));
    assert_eq!(agent.home.path(".cache/ctxrot/checkpoints").read_dir().unwrap().count(), 1);
}
