//! OpenCode's database, folders and exports, each made of the sample session.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::formats::story;
use crate::summaries::{settle, summaries};
use crate::support::{Home, Running, assert_adds_up, assert_exports_read_back, assert_has};

const DATA: &str = ".local/share/opencode";

fn messages() -> Vec<Value> {
    let sample = story("opencode.jsonl");
    sample.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn thread_of(message: &Value) -> &str {
    message["subagent"].as_str().unwrap_or("ses_shop")
}

struct Database {
    path: PathBuf,
    connection: Connection,
    version: u8,
}

impl Database {
    /// With the sample's messages, all of them still in the write-ahead log.
    fn new(home: &Home, version: u8) -> Self {
        let path = PathBuf::from(home.write(&format!("{DATA}/opencode.db"), ""));
        let connection = Connection::open(&path).unwrap();
        let sessions = if version == 1 { "session" } else { "session_v2" };
        let schema = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE {sessions} (id, parent_id, directory, title, version, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, data);
            CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
            INSERT INTO {sessions} VALUES
                ('ses_shop', NULL, '/home/ada/shop', 'The tax', '{version}.2.0', 1780000000000, 0),
                ('ses_child', 'ses_shop', '/home/ada/shop', 'Rate', '{version}.2.0', 1780000016000, 0)"
        );
        connection.execute_batch(&schema).unwrap();
        let database = Self { path, connection, version };
        for message in messages() {
            database.add(&message);
        }
        database
    }

    fn add(&self, message: &Value) {
        let id = message["id"].as_str().unwrap();
        let thread = thread_of(message);
        let time = message["info"]["time"]["created"].as_i64();
        if self.version == 2 {
            let Some((kind, data)) = in_version_2(message) else { return };
            let insert = "INSERT INTO session_message VALUES (?1, ?2, ?3, ?4, ?4, ?4, ?5)";
            let row = params![id, thread, kind, time, data.to_string()];
            self.connection.execute(insert, row).unwrap();
            return;
        }
        let row = params![id, thread, time, message["info"].to_string()];
        self.connection.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", row).unwrap();
        for (number, part) in message["parts"].as_array().unwrap().iter().enumerate() {
            let row = params![format!("{id}_{number}"), id, thread, part.to_string()];
            self.connection.execute("INSERT INTO part VALUES (?, ?, ?, ?)", row).unwrap();
        }
    }

    fn run(&self, statements: &str) {
        self.connection.execute_batch(statements).unwrap();
    }
}

/// The message's type and data. `None` for the request for a compaction, which is no message there.
fn in_version_2(message: &Value) -> Option<(&'static str, Value)> {
    let info = &message["info"];
    let parts = message["parts"].as_array().unwrap();
    if info["role"] == "user" {
        return Some(("user", json!({"time": info["time"], "text": parts[0]["text"].as_str()?})));
    }
    let mut data = json!({
        "time": info["time"], "agent": info["agent"], "tokens": info["tokens"],
        "finish": info["finish"], "model": {"id": info["modelID"], "providerID": "anthropic"},
    });
    if info["summary"] == true {
        data["status"] = "completed".into();
        data["reason"] = "manual".into();
        data["summary"] = parts[1]["text"].clone();
        return Some(("compaction", data));
    }
    let mut content = parts[1..parts.len() - 1].to_vec();
    for part in content.iter_mut().filter(|part| part["type"] == "tool") {
        let state = &part["state"];
        *part = json!({"type": "tool", "id": part["callID"], "name": part["tool"], "state": {
            "status": "completed", "input": state["input"], "metadata": state["metadata"],
            "content": [{"type": "text", "text": state["output"]}],
        }});
    }
    data["content"] = content.into();
    Some(("assistant", data))
}

/// Six turns, a summary and a subagent's turn, each with 40 tokens of output and 10 of reasoning.
fn whole_session() -> Value {
    json!({
        "session.format": "opencode", "session.id": "ses_shop", "session.cwd": "/home/ada/shop",
        "context.tokens": 10_100, "compactions.length": 1, "compactions.0.trigger": "manual",
        "usage": {
            "turns": 7, "input_tokens": 19_200, "output_tokens": 400,
            "cache_read_tokens": 51_700, "cache_write_tokens": 0,
        },
        "cost.lower_bound_reasons.length": 1, "cost.lower_bound_reasons.0.reason": "unlogged_requests",
        "input.unknown_records": 0, "input.damaged_lines": 0,
    })
}

fn files_beside(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    entries.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn both_versions_are_found_and_read_while_they_are_open() {
    for (version, compact_at) in [(1, 168_000), (2, 170_000)] {
        let home = Home::new();
        let database = Database::new(&home, version);
        let path = database.path.to_str().unwrap();
        let session = format!("{path}/ses_shop");
        for name in [&["ses_sh"][..], &[], &[path], &[path, "-s", "ses_s"], &[&session]] {
            assert_has(&home.json(&[&["stats"], name].concat()), whole_session());
        }
        assert_has(
            &home.json(&["stats", "ses_shop"]),
            json!({"session.title": "The tax", "context.compact_at": compact_at}),
        );
        assert_has(&home.json(&["sessions"]), json!({"sessions.length": 1}));
        assert_has(&home.json(&["usage"]), json!({"totals.output_tokens": 400}));
        assert!(home.text(&["show", "ses_shop", "9"]).contains("AssertionError"));
        assert!(home.text(&["handoff", "ses_shop"]).contains("Test the rounding"));
        assert_adds_up(&home, &session);
        assert_exports_read_back(&home, &session);
    }
}

#[test]
fn a_summary_holds_until_the_database_or_its_write_ahead_log_changes() {
    let home = Home::new();
    let database = Database::new(&home, 1);
    let figures = || {
        settle();
        let title = home.json(&["sessions"])["sessions"][0]["title"].clone();
        json!([title, home.json(&["usage"])["totals"]["output_tokens"]])
    };
    assert_eq!(figures(), json!(["The tax", 400]));
    let kept = summaries(&home);
    assert_eq!(figures(), json!(["The tax", 400]));
    assert!(kept.len() == 2 && summaries(&home) == kept);

    // Neither statement moves a session's time of update.
    database.run(
        "UPDATE session SET title = 'Rates'; DELETE FROM message WHERE session_id = 'ses_child'",
    );
    let output = home.json(&["stats", "ses_shop"])["usage"]["output_tokens"].clone();
    assert_ne!(output, 400);
    assert_eq!(figures(), json!(["Rates", output]));
}

#[test]
fn a_closed_database_is_read_without_a_trace() {
    let home = Home::new();
    let path = Database::new(&home, 1).path;
    let before = files_beside(&path);
    assert_has(&home.json(&["stats"]), whole_session());
    assert!(before.len() == 1 && files_beside(&path) == before);

    let odd_name = if cfg!(windows) { "odd #% name" } else { "odd ?#% name" };
    let copy = home.write(&format!("{odd_name}/copy.sqlite"), &before[0].1);
    assert_has(&home.json(&["sessions", "--dir", &copy]), json!({"sessions.length": 1}));
}

#[cfg(unix)]
#[test]
fn a_closed_database_is_read_in_a_read_only_folder() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let path = Database::new(&home, 2).path;
    let folder = path.parent().unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o555)).unwrap();
    let stats = home.json(&["stats"]);
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    assert_has(&stats, whole_session());
    assert_eq!(files_beside(&path).len(), 1);
}

#[test]
fn a_database_that_cannot_be_read_gives_the_cause() {
    for (change, cause) in [
        ("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE", "has locked"),
        ("ALTER TABLE session RENAME TO session_v3", "newer OpenCode"),
        ("DROP TABLE session", "not one of OpenCode's"),
        ("ALTER TABLE message RENAME COLUMN data TO body", "no such column: data"),
        ("PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'CREATE x'", "is damaged"),
    ] {
        let home = Home::new();
        let database = Database::new(&home, 1);
        database.run(change);
        let ran = home.run(&["stats", database.path.to_str().unwrap(), "-s", "ses_shop"]);
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
        let search = home.run(&["usage"]);
        assert!(search.err.contains(cause), "{}", search.err);
    }
}

#[test]
fn a_damaged_row_costs_only_its_own_message() {
    let home = Home::new();
    let database = Database::new(&home, 1);
    database.run("UPDATE message SET data = '{\"role\":' WHERE id = 'msg_03'");
    assert_has(
        &home.json(&["stats"]),
        json!({"input.damaged_lines": 1, "usage.output_tokens": 350, "context.tokens": 10_100}),
    );
}

#[test]
fn a_fork_is_billed_once_and_a_pruned_result_leaves_the_context() {
    let home = Home::new();
    let database = Database::new(&home, 1);
    database.run(
        "INSERT INTO session SELECT 'ses_fork', NULL, directory, title, version, 1, 1
            FROM session WHERE id = 'ses_shop';
        INSERT INTO message SELECT id || 'f', 'ses_fork', time_created, 0, data
            FROM message WHERE id IN ('msg_01', 'msg_02', 'msg_03');
        INSERT INTO part SELECT id || 'f', message_id || 'f', 'ses_fork', data FROM part",
    );
    assert_has(&home.json(&["usage"]), json!({"totals.output_tokens": 400}));
    let all = home.text(&["export", database.path.to_str().unwrap(), "--all", "-f", "ctxrot"]);
    assert_eq!(all.lines().count(), 2);

    let has_left = || home.text(&["show", "ses_fork", "3"]).contains("no longer");
    assert!(!has_left());
    database.run(
        "UPDATE part SET data = json_set(data, '$.state.time.compacted', 1780000014000)
            WHERE id = 'msg_02_2f'",
    );
    assert!(has_left());
}

#[test]
fn watch_shows_a_message_once_it_is_finished() {
    let home = Home::new();
    let database = Database::new(&home, 1);
    let watch = Running::start(home.command(&["watch", "--json", "ses_shop"]));
    let until = |context: u64| {
        watch.until(|line| {
            serde_json::from_str::<Value>(line)
                .is_ok_and(|stats| stats["context"]["tokens"] == context)
        })
    };
    until(10_100);
    let mut reply = messages().pop().unwrap();
    reply["id"] = "msg_99".into();
    reply["info"]["time"] = json!({"created": 1_780_000_100_000_u64});
    reply["info"]["tokens"] = json!({"input": 12_000, "output": 5});
    database.add(&reply);
    database.run(
        "UPDATE message SET data = json_set(data, '$.time.completed', 1780000101000)
            WHERE id = 'msg_99'",
    );
    let lines = until(12_000);
    assert!(!lines.concat().contains("rewritten"), "{lines:?}");
}

#[test]
fn an_export_lacks_its_subagents_and_says_so() {
    let home = Home::new();
    let mut own = messages();
    own.retain(|message| thread_of(message) == "ses_shop");
    let first = own.iter().map(|each| json!({"info": each["info"], "parts": each["parts"]}));
    let second = own.iter().filter_map(in_version_2).map(|(kind, mut data)| {
        data["type"] = kind.into();
        data
    });
    for listed in [first.collect::<Value>(), second.collect()] {
        let export = json!({"info": {"id": "ses_shop"}, "messages": listed});
        assert_has(
            &home.json(&["stats", &home.write("export.json", format!("{export:#}"))]),
            json!({
                "usage.output_tokens": 350, "context.tokens": 10_100, "compactions.0.trigger": "manual",
                "cost.lower_bound_reasons.0.reason": "missing_subagents",
            }),
        );
    }
}

#[test]
fn the_older_folders_are_read_and_give_way_to_the_database() {
    let home = Home::new();
    let write = |path: String, value: &Value| {
        home.write(&format!("{DATA}/storage/{path}.json"), format!("{value:#}"));
    };
    write("session/p/ses_shop".into(), &json!({"title": "Old", "directory": "/home/ada/shop"}));
    write("session/p/ses_child".into(), &json!({"parentID": "ses_shop"}));
    write("todo/ses_shop".into(), &json!([]));
    for message in messages() {
        let id = message["id"].as_str().unwrap();
        write(format!("message/{}/{id}", thread_of(&message)), &message["info"]);
        for (number, part) in message["parts"].as_array().unwrap().iter().enumerate() {
            write(format!("part/{id}/prt_{number}"), part);
        }
    }
    assert_has(
        &home.json(&["stats", "ses_shop"]),
        json!({"session.title": "Old", "context.tokens": 10_100, "usage.output_tokens": 350}),
    );
    assert_has(&home.json(&["usage"]), json!({"totals.output_tokens": 400}));

    let _database = Database::new(&home, 1);
    assert_has(&home.json(&["sessions"]), json!({"sessions.length": 1}));
    assert_has(&home.json(&["usage"]), json!({"totals.output_tokens": 400}));
}

#[test]
fn reasoning_counts_once_and_each_step_of_a_message_is_a_turn() {
    let step = |tokens: Value| json!({"type": "step-finish", "tokens": tokens});
    let parts = [
        step(json!({"input": 100, "output": 30, "reasoning": 20})),
        step(json!({"input": 200, "output": 30, "reasoning": 20, "total": 230})),
        step(json!({"input": 300, "output": 30, "reasoning": 20, "total": 350})),
    ];
    let info = json!({"role": "assistant", "modelID": "gpt-5", "time": {"created": 1}});
    let export = json!({"info": {"id": "ses_1"}, "messages": [{"info": info, "parts": parts}]});
    let home = Home::new();
    assert_has(
        &home.json(&["stats", &home.write("export.json", export.to_string())]),
        json!({"usage.turns": 3, "usage.input_tokens": 600, "usage.output_tokens": 110}),
    );
}

#[test]
fn the_settings_move_the_point_of_compaction() {
    for (compaction, expected) in [
        (json!({"buffer": 50_000}), 150_000),
        (json!({"buffer": "50%"}), 100_000),
        (json!({"auto": false}), 200_000),
    ] {
        let home = Home::new();
        let _database = Database::new(&home, 2);
        home.write(".config/opencode/opencode.json", json!({"compaction": compaction}).to_string());
        assert_has(&home.json(&["stats"]), json!({"context.compact_at": expected}));
    }
}

#[test]
fn a_limit_on_input_moves_the_point_as_each_version_counts() {
    for (version, key, input, expected) in [
        (1, "provider", 140_000, 120_000),
        (2, "provider", 140_000, 119_000),
        (2, "providers", 80_000, 64_000),
    ] {
        let home = Home::new();
        let _database = Database::new(&home, version);
        let models = json!({"claude-sonnet-4-5": {"limit": {"input": input}}});
        let settings = json!({key: {"anthropic": {"models": models}}});
        home.write(".config/opencode/opencode.jsonc", settings.to_string());
        assert_has(&home.json(&["stats"]), json!({"context.compact_at": expected}));
    }
}

#[test]
fn settings_that_cannot_be_read_are_named() {
    let home = Home::new();
    let _database = Database::new(&home, 1);
    home.write(".config/opencode/opencode.json", "{\n oops");
    let ran = home.run(&["stats"]);
    assert!(ran.err.contains("opencode.json") && ran.err.contains("line 2"), "{}", ran.err);
}
