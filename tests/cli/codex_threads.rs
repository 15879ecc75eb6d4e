//! A Codex thread that goes on in a second file, and the titles that are kept beside the logs.

use serde_json::json;

use crate::support::{Home, Running, append, assert_has};

const THREAD: &str = "0199aaaa-0000-7000-8000-00000000000a";
const FIRST_DAY: &str = ".codex/sessions/2026/03/01";
const SECOND_DAY: &str = ".codex/sessions/2026/03/02";

/// A file with one response, of `input` tokens, which brings the thread to `total`.
fn rollout(day: u32, input: u64, total: u64) -> String {
    let mut meta = json!({"id": THREAD, "cwd": "/home/ada/shop"});
    if total > input {
        meta["history_base"] = json!({"thread_id": THREAD, "end_ordinal_exclusive": 5});
    }
    let counts = |input| json!({"input_tokens": input, "output_tokens": 0, "total_tokens": input});
    let info = json!({"last_token_usage": counts(input), "total_token_usage": counts(total)});
    let records = [
        ("session_meta", meta),
        ("turn_context", json!({"model": "gpt-5.5"})),
        ("event_msg", json!({"type": "user_message", "message": "Fix the total."})),
        ("response_item", json!({"type": "message", "role": "assistant", "content": "Done."})),
        ("event_msg", json!({"type": "token_count", "info": info})),
    ];
    let mut text = String::new();
    for (minute, (kind, payload)) in records.into_iter().enumerate() {
        let time = format!("2026-03-0{day}T09:0{minute}:00Z");
        text += &format!("{}\n", json!({"timestamp": time, "type": kind, "payload": payload}));
    }
    text
}

fn write_first(home: &Home, folder: &str) -> String {
    let path = format!("{folder}/rollout-2026-03-01T09-00-00-{THREAD}.jsonl");
    home.write(&path, rollout(1, 10_000, 10_000))
}

/// The file of the thread's revert number `revert`.
fn write_later(home: &Home, folder: &str, revert: u32, input: u64) -> String {
    let rollout_id = format!("0199bbbb-0000-7000-8000-00000000000{revert}");
    let path = format!("{folder}/rollout-2026-03-02T09-00-00-{THREAD}_{rollout_id}.jsonl");
    home.write(&path, rollout(1 + revert, input, 10_000 + input))
}

#[test]
fn a_reverted_thread_is_one_session_wherever_its_files_lie() {
    let archive = ".codex/archived_sessions";
    for (first, later) in [(FIRST_DAY, SECOND_DAY), (archive, SECOND_DAY), (archive, archive)] {
        let home = Home::new();
        // The files' times say nothing of their order.
        let last = write_later(&home, later, 2, 12_000);
        write_later(&home, later, 1, 15_000);
        write_first(&home, first);

        for name in [THREAD, "0199aaaa", &last] {
            assert_has(
                &home.json(&["stats", name]),
                json!({"usage.turns": 3, "usage.input_tokens": 37_000, "context.tokens": 12_000, "input.files": 3}),
            );
        }
        assert_has(&home.json(&["sessions"]), json!({"sessions.length": 1, "sessions.0.turns": 3}));
        assert_has(
            &home.json(&["usage"]),
            json!({"totals.input_tokens": 37_000, "rows.length": 3}),
        );
    }
}

#[test]
fn a_compressed_or_copied_part_counts_once() {
    let home = Home::new();
    let first = write_first(&home, FIRST_DAY);
    let packed = zstd::encode_all(&*std::fs::read(&first).unwrap(), 1).unwrap();
    std::fs::write(format!("{first}.zst"), packed).unwrap();
    std::fs::remove_file(first).unwrap();
    write_later(&home, SECOND_DAY, 1, 15_000);
    write_later(&home, ".codex/archived_sessions", 1, 15_000);

    assert_has(&home.json(&["stats", THREAD]), json!({"usage.input_tokens": 25_000}));
    assert_has(&home.json(&["sessions"]), json!({"sessions.length": 1}));
}

#[test]
fn an_earlier_file_that_cannot_be_read_makes_a_lower_bound() {
    let home = Home::new();
    let first = write_first(&home, FIRST_DAY);
    std::fs::write(&first, b"\x1f\x8b\x08\0 this is no archive").unwrap();
    write_later(&home, SECOND_DAY, 1, 15_000);

    let stats = home.json(&["stats", THREAD]);
    assert_has(&stats, json!({"usage.turns": 1, "cost.lower_bound": true}));
    assert!(stats["input"]["warnings"][0].as_str().unwrap().starts_with(&first));
    assert_has(&home.json(&["usage"]), json!({"totals.lower_bound": true}));
}

#[test]
fn a_damaged_last_file_does_not_hide_the_earlier_ones() {
    let home = Home::new();
    write_first(&home, FIRST_DAY);
    let last = write_later(&home, SECOND_DAY, 1, 15_000);
    std::fs::write(last, "{\"timestamp\": \"2026-03").unwrap();
    assert_has(
        &home.json(&["usage"]),
        json!({"totals.input_tokens": 10_000, "warnings.length": 1}),
    );
}

#[test]
fn watch_follows_a_thread_into_its_next_file() {
    let home = Home::new();
    write_first(&home, FIRST_DAY);
    let watch = Running::start(home.command(&["watch", THREAD, "--json"]));
    watch.until_json(&home.json(&["stats", THREAD]));
    write_later(&home, SECOND_DAY, 1, 15_000);
    let stats = home.json(&["stats", THREAD]);
    assert_has(&stats, json!({"usage.turns": 2}));
    watch.until_json(&stats);
}

#[test]
fn the_last_name_in_the_index_is_the_title() {
    let home = Home::new();
    let path = write_first(&home, FIRST_DAY);
    let entry = |id: &str, name: &str| format!("{}\n", json!({"id": id, "thread_name": name}));
    let lines = [entry(THREAD, "Draft"), entry(THREAD, "Checkout"), entry("other", THREAD)];
    let index = home.write(".codex/session_index.jsonl", lines.concat());
    append(&index, format!("{{\"id\": \"{THREAD}\", \"thread_na"));

    assert_has(&home.json(&["stats", &path]), json!({"session.title": "Checkout"}));
    assert_has(&home.json(&["sessions"]), json!({"sessions.0.title": "Checkout"}));
    // The index lists no calls, so a total lacks nothing for it.
    assert_has(
        &home.json(&["usage", "--dir", ".codex"]),
        json!({"totals.turns": 1, "totals.lower_bound": false}),
    );
}

#[test]
fn show_gives_a_line_of_each_file() {
    let home = Home::new();
    let first = write_first(&home, FIRST_DAY);
    let later = write_later(&home, SECOND_DAY, 1, 15_000);
    assert_has(
        &home.json(&["show", THREAD, "3"]),
        json!({"items.length": 2, "items.0.log": first, "items.1.log": later}),
    );
}
