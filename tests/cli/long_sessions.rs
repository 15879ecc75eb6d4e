//! Sessions whose text is too long for memory, and goes through a temporary file.

use serde_json::Value;

use crate::support::{Home, Log, run};

const CALLS: u64 = 24;

fn output_of(call: u64) -> String {
    format!("{call:02} é\u{9b}\n").repeat(30_000)
}

/// About 6 MB of tool output.
fn long_log() -> String {
    let mut log = Log::default();
    log.prompt("Print it all");
    for call in 0..CALLS {
        log.bash(10_000 + call * 100, &format!("print {call}"), output_of(call));
    }
    log.text()
}

#[test]
fn a_long_session_from_a_pipe_is_exported_whole_and_leaves_no_file() {
    let home = Home::new();
    let mut command = home.command(&["export", "-f", "ctxrot", "-"]);
    command.env("TMPDIR", home.path(""));
    let ran = run(command, long_log());
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(!ran.out.contains('\u{9b}'));
    let export: Value = serde_json::from_str(&ran.out).unwrap();
    let outputs = export["tool_calls"].as_array().unwrap().iter().map(|call| &call["output_text"]);
    assert!(outputs.cloned().eq((0..CALLS).map(|call| Value::from(output_of(call)))));
    assert_eq!(home.path("").read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn an_export_whose_temporary_file_cannot_grow_says_where_and_writes_nothing() {
    let home = Home::new();
    let log = home.write("log.jsonl", long_log());
    for arguments in [&["export", &log][..], &["export", &log, "-o", "out.jsonl"]] {
        let plain = home.command(arguments);
        // A limit on the size of files stands in for a full disk.
        let mut limited = std::process::Command::new("/bin/sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f 1000; exec "$@""#, "sh"]);
        limited.arg(plain.get_program()).args(plain.get_args()).current_dir(home.path(""));
        limited.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
        limited.env("TMPDIR", home.path(""));
        let ran = run(limited, "");
        assert_eq!((ran.status, ran.out.as_str()), (2, ""), "{}", ran.err);
        let place = format!("a temporary file in {}", home.path("").display());
        assert!(ran.err.contains(&place) && ran.err.contains("Set TMPDIR"), "{}", ran.err);
        assert_eq!(home.path("").read_dir().unwrap().count(), 1);
    }
}
