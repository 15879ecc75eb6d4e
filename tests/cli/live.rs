use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Home, Log, Running, append, assert_has};

#[test]
#[cfg(unix)]
fn watch_and_statusline_agree_with_stats_after_a_real_writer() {
    let home = Home::new();
    let source = home.write("source", Log::varied(5, 150).text());
    let path = home.write("live/log.jsonl", "");
    let watch = Running::start(home.command(&["watch", &path, "--json"]));
    let mut writer = std::process::Command::new("dd");
    let mut writer = writer
        .args([format!("if={source}"), format!("of={path}"), "bs=7".into()])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while writer.try_wait().unwrap().is_none() {
        home.text(&["statusline", "--path", &path]);
    }
    let stats = home.json(&["stats", &path]);
    watch.until_json(&stats);
    crate::statusline::assert_agrees(&home, &path, &[]);
}

#[test]
fn watch_survives_truncation_replacement_a_move_and_a_new_subagent() {
    let home = Home::new();
    let path = home.write("a/b/log.jsonl", Log::varied(1, 30).text());
    let watch = Running::start(home.command(&["watch", &path, "--json"]));
    let agrees = |path: &str| watch.until_json(&home.json(&["stats", path]));
    agrees(&path);

    std::fs::write(&path, "").unwrap();
    watch.until(|line| line.contains("empty"));
    append(&path, Log::varied(2, 10).text());
    agrees(&path);

    std::fs::rename(home.write("next", Log::varied(3, 50).text()), &path).unwrap();
    agrees(&path);

    home.write(
        "a/b/log/subagents/agent-x.jsonl",
        Log::of_agent("x").prompt("Look.").reply(5000).text(),
    );
    agrees(&path);

    // Windows does not move a folder while one inside it is watched.
    if cfg!(windows) {
        return;
    }
    std::fs::rename(home.path("a/b"), home.path("a/archive")).unwrap();
    let moved = home.path("a/archive/log.jsonl");
    append(&moved, Log::default().reply(9000).text());
    agrees(moved.to_str().unwrap());
}

#[test]
fn an_alert_rings_once_for_each_crossing() {
    let home = Home::new();
    let mut log = Log::default();
    let path = home.write("log.jsonl", log.prompt("Go.").reply(10_000).text());
    let watch = Running::start(home.command(&[
        "watch",
        &path,
        "--alert",
        "50",
        "--window",
        "100k",
        "--cost-alert",
        "0.3",
    ]));
    let mut output = watch.until(|line| line.contains("1 turn,"));
    for (turn, context) in [60_000, 70_000, 30_000, 80_000, 81_000].into_iter().enumerate() {
        append(&path, format!("{}\n", log.reply(context).last()));
        output.extend(watch.until(|line| line.contains(&format!("{} turns,", turn + 2))));
    }
    let output = output.join("\n");
    assert_eq!(
        ["\x07", "ALERT: context", "ALERT: cost"].map(|text| output.matches(text).count()),
        [3, 2, 1],
        "{output}"
    );
}

#[test]
fn tail_prints_each_turn_once() {
    let home = Home::new();
    let mut log = Log::default();
    let path = home.write("log.jsonl", log.prompt("Go.").reply(10_000).reply(20_000).text());
    let tail = Running::start(home.command(&["tail", &path, "-n", "1"]));
    assert_eq!(tail.until(|_| true), ["10:00:20  Opus 4.8          20k   +10k    50%    $0.07"]);
    log.records.clear();
    log.salt = "more".into();
    append(&path, log.tool(21_500, "Grep", json!({}), "none").text());
    assert_eq!(
        tail.until(|_| true),
        ["10:00:30  Opus 4.8          22k  +1.5k    93%    $0.02  Grep"]
    );
}

#[test]
fn a_pipe_is_followed_to_its_end() {
    let home = Home::new();
    let mut command = home.command(&["watch", "-"]);
    command.stdin(Stdio::piped());
    let mut watch = Running::start(command);
    let mut input = watch.child.stdin.take().unwrap();
    input.write_all(Log::default().prompt("Go.").reply(10_000).text().as_bytes()).unwrap();
    watch.until(|line| line.contains("1 turn, context 10k"));
    drop(input);
    assert!(watch.child.wait().unwrap().success());
}

#[test]
fn tail_without_following_ends_and_names_what_is_wrong() {
    let home = Home::new();
    let empty = home.run(&["tail", "--no-follow", &home.write("empty.jsonl", "")]);
    assert!(empty.status == 2 && empty.err.contains("empty"), "{}", empty.err);
    let path = home.write("cut.jsonl", Log::default().replies(2).text() + "{\"type\":");
    assert!(home.run(&["tail", "--no-follow", &path]).err.contains("line 3"));
}

#[test]
fn watch_gives_up_on_a_pipe_that_holds_no_transcript() {
    let home = Home::new();
    let mut command = home.command(&["watch", "-"]);
    command.stdin(Stdio::piped());
    let mut watch = Running::start(command);
    watch.child.stdin.as_mut().unwrap().write_all("noise\n".repeat(1001).as_bytes()).unwrap();
    watch.until(|line| line.contains("not a transcript"));
}

/// The two lines of one response: the first has 1 for its output, and the second 8,000.
fn slow_response() -> [String; 2] {
    let mut log = Log::default();
    log.prompt("Go.").turn(10_000, 1, json!([{"type": "thinking", "thinking": "Hm."}]));
    let mut message = log.last()["message"].clone();
    log.last()["message"]["stop_reason"] = json!(null);
    let first = log.text();
    message["usage"]["output_tokens"] = 8000.into();
    message["content"] = json!([{"type": "text", "text": "So."}]);
    [first, format!("{}\n", log.record("assistant", json!({"message": message})).last())]
}

fn next_row(tail: &Running) -> serde_json::Value {
    serde_json::from_str(tail.until(|line| line.starts_with('{')).last().unwrap()).unwrap()
}

#[test]
fn tail_waits_for_a_responses_output_count() {
    let home = Home::new();
    let [first, second] = slow_response();
    let path = home.write("log.jsonl", first);
    let tail = Running::start(home.command(&["tail", &path, "--json"]));
    std::thread::sleep(std::time::Duration::from_secs(3));
    append(&path, second);
    let row = next_row(&tail);
    assert_eq!(row["output_tokens"], 8000);
    assert_eq!(row.get("corrected"), None);
}

#[test]
fn tail_corrects_a_response_that_it_printed_too_soon() {
    let home = Home::new();
    let [first, second] = slow_response();
    let path = home.write("log.jsonl", first);
    let rows = Running::start(home.command(&["tail", &path, "--json"]));
    let lines = Running::start(home.command(&["tail", &path]));
    assert_has(&next_row(&rows), json!({"turn": 1, "output_tokens": 1}));
    lines.until(|line| line.ends_with("$0.06"));
    append(&path, second);
    assert_has(&next_row(&rows), json!({"turn": 1, "output_tokens": 8000, "corrected": true}));
    lines.until(|line| line.ends_with("$0.26  (corrected)"));
}

/// A turn of ctxrot's own log, with the same words and the same error as every other.
fn failing_turn(number: u64) -> String {
    let call = json!({
        "ctxrot": 1, "session": "s", "type": "model_call", "id": format!("c{number}"),
        "model": "gpt-4o", "usage": {"input_tokens": 1000 * number, "output_tokens": 20},
        "completion": "The build failed, so I will run the very same build again.",
    });
    let tool = json!({
        "ctxrot": 1, "session": "s", "type": "tool_call", "id": format!("t{number}"),
        "name": "bash", "input": {"command": "make"},
        "error": "error: the linker could not find libssl in /usr/lib",
    });
    format!("{call}\n{tool}\n")
}

#[test]
fn a_loop_that_replaces_another_is_told() {
    let home = Home::new();
    let path = home.write("log.jsonl", failing_turn(1));
    let views = ["watch", "tail"].map(|name| Running::start(home.command(&[name, &path])));
    for view in &views {
        view.until(|_| true);
    }
    for (turn, words) in [(2, "wrote much the same"), (3, "gave the same error")] {
        append(&path, failing_turn(turn));
        for view in &views {
            view.until(|line| line.contains("loop at") && line.contains(words));
        }
        assert_has(&home.json(&["stats", &path]), json!({"loops.length": 1}));
    }
}

#[test]
fn watch_says_that_the_cache_is_cold() {
    let home = Home::new();
    let path = home.write("log.jsonl", Log::default().prompt("Go.").reply(40_000).text());
    let watch = Running::start(home.command(&["watch", &path, "--now", "2026-03-02T10:06:00Z"]));
    watch.until(|line| line.contains("the cache is cold; the next turn costs ~$0.23 extra"));
}
