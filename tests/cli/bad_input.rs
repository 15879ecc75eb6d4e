use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Home, Log, assert_has, run, stats};

/// The report on `bytes`, without what depends on how they were laid out.
fn essence(bytes: &[u8]) -> Value {
    let home = Home::new();
    let ran = home.run(&["stats", "--json", &home.write("any.name", bytes)]);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    let mut report: Value = serde_json::from_str(&ran.out).unwrap();
    (report["session"]["path"], report["input"]["bytes"]) = (json!(null), json!(null));
    report
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_report() {
    let log = Log::varied(7, 60);
    let text = log.text();
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let mut sorted = log.clone();
    for record in &mut sorted.records {
        record.sort_all_objects();
    }
    let (first_half, second_half) = text.as_bytes().split_at(text.len() / 2);
    let variants = [
        ("bom and crlf", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
        ("carriage returns", text.replace('\n', "\r").into_bytes()),
        ("no final newline", text.trim_end().into()),
        ("blank lines at the end", format!("{text}\n \n").into_bytes()),
        ("spaces", text.replace("\":{", "\" : { ").into_bytes()),
        ("escapes", text.replace('ü', "\\u00fc").replace('/', "\\/").into_bytes()),
        ("key order", sorted.text().into_bytes()),
        ("utf-16le", utf16(u16::to_le_bytes)),
        ("utf-16be", utf16(u16::to_be_bytes)),
        ("gzip in two members", [gzip(first_half), gzip(second_half)].concat()),
        ("zstd", zstd::encode_all(text.as_bytes(), 1).unwrap()),
        ("array", serde_json::to_vec(&log.records).unwrap()),
        ("pretty array", serde_json::to_vec_pretty(&log.records).unwrap()),
        (
            "pretty records",
            log.records.iter().flat_map(|record| format!("{record:#}\n").into_bytes()).collect(),
        ),
    ];
    let clean = essence(text.as_bytes());
    for (name, bytes) in variants {
        assert_eq!(essence(&bytes), clean, "{name}");
    }
    let home = Home::new();
    let piped = run(home.command(&["stats", "-", "--json"]), gzip(text.as_bytes()));
    assert_has(&serde_json::from_str(&piped.out).unwrap(), json!({"cost": clean["cost"]}));
}

#[test]
fn damage_is_counted_and_named_and_whole_records_survive() {
    let mut log = Log::default();
    log.prompt("Go.").reply(10_000).reply(20_000).reply(30_000).reply(40_000);
    let lines: Vec<_> = log.records.iter().map(Value::to_string).collect();
    let text = format!(
        "Last login: Monday\n{}{}\n{}{}\n\0\0\0{}\n{}",
        lines[0],
        lines[1],
        &lines[1][..150],
        lines[2],
        lines[3].replace("Done.", "\\ud83d"),
        &lines[4][..200]
    );
    let home = Home::new();
    let ran = home.run(&["stats", "--json", &home.write("log.jsonl", text)]);
    assert_has(
        &serde_json::from_str(&ran.out).unwrap(),
        json!({"usage.turns": 3, "input.records": 4, "input.damaged_lines": 3}),
    );
    assert_eq!(ran.err.lines().count(), 1);
    assert!(
        ["log.jsonl", "line 1 (", "line 3 (", "line 5 (a record is cut short)"]
            .iter()
            .all(|part| ran.err.contains(part)),
        "{}",
        ran.err
    );
}

#[test]
fn unknown_and_mistyped_values_leave_the_rest_counting() {
    let mut log = Log::default();
    log.prompt(json!(7)).reply(10_000).last()["timestamp"] = json!({"odd": true});
    let message = log.reply(20_000).records.pop().unwrap()["message"].clone();
    log.record("hologram", json!({"message": message}));
    log.reply(30_000).last()["message"]["usage"]["output_tokens"] = json!(1e300);
    log.last()["message"]["content"] = json!(null);
    assert_has(
        &stats(&log),
        json!({
            "usage.turns": 2, "usage.output_tokens": 100, "context.tokens": 30_000, "input.unknown_records": 1,
            "cost.lower_bound": true, "input.warnings.length": 1,
        }),
    );
}

#[test]
fn a_transcript_with_no_turns_gets_a_short_report() {
    let home = Home::new();
    let path = home.write("log.jsonl", Log::default().prompt("Go.").text());
    assert!(home.text(&["stats", &path]).contains("No turns yet"));
    assert_has(
        &home.json(&["stats", &path]),
        json!({"usage.turns": 0, "context.tokens": null, "signal.grade": null}),
    );
}

#[test]
fn unreadable_input_names_the_path_the_cause_and_a_remedy() {
    let home = Home::new();
    for (path, cause) in [
        (home.write("empty.jsonl", "\n"), "is empty"),
        ("missing.jsonl".to_owned(), "no such file"),
        (home.path("").display().to_string(), "is a folder"),
        (home.write("other.jsonl", "{\"level\":\"info\"}\n"), "--input-format"),
        (home.write("ctxrot.db", "SQLite format 3\0..."), "database"),
        (
            home.write("deep.jsonl", format!("{{\"a\":{}{}}}", "[".repeat(2000), "]".repeat(2000))),
            "1,024",
        ),
    ] {
        let ran = home.run(&["stats", &path]);
        assert!(
            ran.status == 2
                && ran.out.is_empty()
                && ran.err.contains(&path)
                && ran.err.contains(cause),
            "{}",
            ran.err
        );
    }
}

#[test]
fn a_cut_archive_gives_what_it_holds_and_a_warning() {
    let home = Home::new();
    let packed = gzip(Log::varied(1, 300).text().as_bytes());
    let ran = home.run(&["stats", &home.write("log.gz", &packed[..packed.len() / 2])]);
    assert!(
        ran.status == 0 && ran.out.contains('≥') && ran.err.contains("gzip data is cut short"),
        "{}",
        ran.err
    );
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let evil = "\x1b]0;owned\x07\u{9b}2J";
    let mut log = Log { cwd: format!("/home/ada/{evil}"), session: evil.into(), ..Log::default() };
    log.prompt(evil).tool(10_000, evil, json!({}), "x".repeat(9000)).reply(14_000);
    let home = Home::new();
    let path = home.write("log.jsonl", log.text());
    for flags in [&[][..], &["--json"]] {
        let out = home.text(&[&["stats", &path], flags].concat());
        assert!(out.contains("owned") && !out.contains(['\x1b', '\x07', '\u{9b}']), "{out}");
    }
}

#[test]
fn a_closed_pipe_is_success() {
    let home = Home::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = home
        .command(&["stats", &crate::support::sample("checkout.jsonl")])
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
