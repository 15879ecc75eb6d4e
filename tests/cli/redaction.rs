//! No cut leaves a piece of a secret in a redacted output.

use serde_json::json;

use crate::support::{Home, Log, Rollout};

/// A login whose password is known for one only by the `@` after it.
const URL: &str = "amqp://ada:Zq9Zq9Zq9Zq9Zq9Zq9Zq9@queue.example/shop";

/// Text in which a cut after `length` bytes falls inside the password of [`URL`].
fn cut_at(length: usize) -> String {
    format!("{} {URL}", "x".repeat(length - 20))
}

/// Asserts that the command shows the password, and with `--redact` none of it.
#[track_caller]
fn assert_hides(log: &str, command: &[&str]) {
    let home = Home::new();
    let path = home.write("log.jsonl", log);
    assert!(home.text(&[command, &[&path]].concat()).contains("Zq9"));
    let ran = home.run(&[command, &[&path, "--redact"]].concat());
    assert!(ran.status == 0 && !ran.out.contains("Zq9"), "{command:?}: {}", ran.err);
}

#[test]
fn titles_prompts_commands_and_errors_are_masked_before_they_are_cut() {
    let mut log = Log::default();
    log.record("custom-title", json!({"customTitle": cut_at(160)}));
    let mut context = 9000;
    for length in (30..=160).step_by(10).chain([500]) {
        log.prompt(cut_at(length));
        for _ in 0..4 {
            context += 100;
            log.bash(context, &cut_at(length), cut_at(500)).failed();
        }
    }
    log.read(context + 100, &format!("/{}", cut_at(280)), 1..=900).reply(context + 9000);
    assert_hides(&log.text(), &["report", "--content"]);
    assert_hides(&log.text(), &["export"]);
    assert_hides(&log.text(), &["export", "-f", "ctxrot"]);
}

#[test]
fn a_codex_script_is_masked_before_it_is_cut() {
    let script = format!("tools.exec_command({{cmd: \"{}\"}})", cut_at(160));
    let mut rollout = Rollout::new(json!({}));
    rollout.model("gpt-5").prompt("Go on.").record(
        "response_item",
        json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script}),
    );
    rollout.count(1000).shell(2000, &cut_at(160), "done").exchange(3000);
    assert_hides(&rollout.text(), &["report", "--content"]);
}

#[test]
fn a_target_is_masked_by_the_name_of_its_argument_and_counted() {
    let home = Home::new();
    let mut log = Log::default();
    log.tool(1000, "login", json!({"password": "swordfish"}), "done").reply(2000);
    let ran = home.run(&["report", &home.write("log.jsonl", log.text()), "--content", "--redact"]);
    assert!(ran.out.contains("call: login [SECRET]") && !ran.out.contains("swordfish"));
    assert!(ran.err.contains("secret 4"), "{}", ran.err);
}
