//! `testdata/formats` tells one story in every format.

use serde_json::{Value, json};

use crate::support::{Home, assert_adds_up, assert_exports_read_back, assert_has, run, sample};

pub const STORIES: [&str; 13] = [
    "atif.jsonl",
    "claude-stream.jsonl",
    "codex.jsonl",
    "copilot.jsonl",
    "ctxrot-export.jsonl",
    "ctxrot.jsonl",
    "gemini.json",
    "gemini.jsonl",
    "mini-swe-agent.jsonl",
    "opentraces.jsonl",
    "pi.jsonl",
    "qwen.jsonl",
    "windlass.jsonl",
];

pub fn story(name: &str) -> String {
    std::fs::read_to_string(sample(&format!("formats/{name}"))).unwrap()
}

fn stats_of(text: impl AsRef<[u8]>) -> Value {
    let home = Home::new();
    home.json(&["stats", &home.write("log", text)])
}

#[test]
fn every_format_gives_the_same_findings() {
    let home = Home::new();
    home.write("project/.project_root", "/home/ada/shop");
    for name in STORIES {
        let format = name.split('.').next().unwrap();
        let path = home.write("project/chats/log", story(name));
        let cached = if format == "windlass" { 0 } else { 75_000 };
        let has_folder = !matches!(format, "windlass" | "opentraces" | "ctxrot-export");
        let report = home.json(&["stats", &path]);
        assert_has(
            &report,
            json!({
                "session.format": format, "context.tokens": 16_000, "input.unknown_records": 0, "cost.lower_bound": format == "qwen",
                "usage": {"turns": 7, "input_tokens": 91_000 - cached, "output_tokens": 350, "cache_read_tokens": cached, "cache_write_tokens": 0},
                "loops.length": 1, "loops.0.repeats": 3, "cache.misses": [], "entropy.parts.orphans": 0.0,
                "signal.noise.0.kind": "stale_reads", "signal.noise.0.count": 1, "signal.noise.1.kind": "failed_retries", "signal.noise.1.count": 2,
                "drift.ratio": has_folder.then_some(1.0 / 3.0),
            }),
        );
        let phases = if format == "windlass" { 2 } else { 1 };
        assert_has(
            &home.json(&["explain", &path, "--by", "file"]),
            json!({"phases.length": phases, "groups.1.name": "a.py", "groups.1.count": 4}),
        );
        assert_adds_up(&home, &path);
        assert_exports_read_back(&home, &path);
    }
}

#[test]
fn every_format_survives_other_ways_of_saving() {
    for name in STORIES {
        let text = story(name);
        let clean = stats_of(story(name));
        let utf16: Vec<u8> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let banner = format!("Last login: Monday\n{text}");
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            utf16,
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
            banner.into_bytes(),
        ] {
            assert_has(
                &stats_of(saved),
                json!({"usage": clean["usage"], "signal.percent": clean["signal"]["percent"]}),
            );
        }
    }
}

#[test]
fn a_pretty_printed_document_has_real_line_numbers() {
    let line = story("gemini.json").lines().position(|line| line.contains("\"m2\"")).unwrap() + 1;
    assert_has(&stats_of(story("gemini.json")), json!({"loops.0.line": line}));
}

#[test]
fn a_codex_forks_inherited_history_is_context_and_not_cost() {
    let parent = story("codex.jsonl");
    let (inherited, own) = parent.split_at(
        parent
            .rfind("{\"timestamp\": \"2026-03-02T10:00:35Z\", \"type\": \"response_item\"")
            .unwrap(),
    );
    let meta = json!({"timestamp": "2026-03-02T10:00:31Z", "type": "session_meta", "payload": {"id": "fork", "forked_from_id": "codex-story"}});
    let in_one_burst =
        regex::Regex::new(r"10:00:\d\dZ").unwrap().replace_all(inherited, "10:00:31.004Z");
    for history in [&*in_one_burst, inherited] {
        assert_has(
            &stats_of(format!("{meta}\n{history}{own}")),
            json!({
                "session.id": "fork", "usage.turns": 1, "context.tokens": 16_000, "signal.noise.0.kind": "stale_reads", "context.window": 258_400,
            }),
        );
    }
}

#[test]
fn compactions_and_rewinds_take_items_out_in_each_format() {
    let results = |report: &Value| {
        crate::support::tokens_of(&report["context"]["composition"], "tool_result")
    };
    for (name, marker) in [
        (
            "codex.jsonl",
            json!({"type": "compacted", "payload": {"message": "", "replacement_history": []}}),
        ),
        (
            "pi.jsonl",
            json!({"type": "compaction", "summary": "So far.", "firstKeptEntryId": "e13"}),
        ),
        ("ctxrot.jsonl", json!({"ctxrot": 1, "session": "log-story", "type": "compaction"})),
        (
            "claude-stream.jsonl",
            json!({"type": "system", "subtype": "compact_boundary", "session_id": "stream-story"}),
        ),
    ] {
        let report = stats_of(format!("{}{marker}\n", story(name)));
        assert_eq!(
            (report["compactions"].as_array().unwrap().len(), results(&report)),
            (1, 0),
            "{name}"
        );
    }
    let next = json!({"id": "m8", "type": "gemini", "content": "So.", "model": "gemini-2.5-pro", "tokens": {"input": 12_000}});
    let rewound =
        stats_of(format!("{}{}\n{next}\n", story("gemini.jsonl"), json!({"$rewindTo": "m2"})));
    assert_has(&rewound, json!({"usage.turns": 8, "signal.noise": []}));
}

#[test]
fn a_file_of_several_sessions_defaults_to_its_latest() {
    let home = Home::new();
    let later =
        story("ctxrot.jsonl").replace("log-story", "later").replace("2026-03-02", "2026-03-03");
    let path = home.write(".ctxrot/both.jsonl", later + &story("ctxrot.jsonl"));
    assert_has(&home.json(&["stats"]), json!({"session.id": "later", "usage.turns": 7}));
    assert_has(&home.json(&["stats", &path, "-s", "log"]), json!({"session.id": "log-story"}));
    assert_has(&home.json(&["stats", "log-story"]), json!({"session.id": "log-story"}));
    assert_eq!(home.run(&["stats", &path, "-s", "other"]).status, 2);
}

#[test]
fn each_agents_folder_is_searched() {
    let home = Home::new();
    home.write(
        ".codex/archived_sessions/rollout-1.jsonl.zst",
        zstd::encode_all(story("codex.jsonl").as_bytes(), 1).unwrap(),
    );
    home.write(".gemini/tmp/shop/chats/session-1.json", story("gemini.json"));
    home.write(".pi/agent/sessions/shop/1.jsonl", story("pi.jsonl"));
    for agent in ["codex", "gemini", "pi"] {
        assert_has(
            &home.json(&["stats", &format!("{agent}-story")]),
            json!({"session.format": agent}),
        );
    }
}

#[test]
fn a_newer_log_version_is_named_and_a_piped_stream_is_followed() {
    let home = Home::new();
    let newer = run(
        home.command(&["stats", "-"]),
        story("ctxrot.jsonl").replace("\"ctxrot\": 1", "\"ctxrot\": 2"),
    );
    assert!(newer.err.contains("needs a newer ctxrot"), "{}", newer.err);
    let live = run(home.command(&["watch", "-", "--json"]), story("claude-stream.jsonl"));
    assert_has(
        &serde_json::from_str(live.out.lines().last().unwrap()).unwrap(),
        json!({"cost.total_usd": 0.07575}),
    );
}

#[test]
fn tool_calls_without_ids_are_told_apart() {
    let line = |kind: &str, mut members: Value| {
        (members["ctxrot"], members["type"], members["session"]) =
            (1.into(), kind.into(), "s".into());
        format!("{members}\n")
    };
    let turn = |size: u64| {
        line("model_call", json!({"model": "gpt-5.4", "usage": {"input_tokens": size}}))
    };
    let search = |error: Option<&str>| {
        line("tool_call", json!({"name": "search", "result_bytes": 900, "error": error}))
    };
    let log = [
        turn(1000),
        search(Some("Timeout")),
        turn(1300),
        search(None),
        turn(1600),
        search(None),
        turn(1900),
    ];
    let home = Home::new();
    let path = home.write("log.jsonl", log.concat());
    assert_has(
        &home.json(&["stats", &path]),
        json!({"signal.noise": [], "context.composition.1.parts.0.name": "search", "context.composition.1.parts.0.count": 3}),
    );
    let export = serde_json::from_str(&home.text(&["export", &path, "-f", "ctxrot"])).unwrap();
    assert_has(
        &export,
        json!({"tool_calls.length": 3, "tool_calls.0.error": "Timeout", "tool_calls.1.error": null, "session.framework": "ctxrot"}),
    );
}

#[test]
fn a_choice_among_sessions_and_a_wrong_format_are_pointed_out() {
    let home = Home::new();
    let start = |id: &str| json!({"ctxrot": 1, "type": "session_start", "session": id});
    let path = home.write("two.jsonl", format!("{}\n{}\n", start("a"), start("b")));
    assert!(home.run(&["stats", &path]).err.contains("holds 2 sessions; using the latest, b"));
    assert_eq!(home.run(&["stats", &path, "-s", "a"]).err, "");
    assert!(home.run(&["stats", &path, "--input-format", "codex"]).err.contains("--input-format"));
}
