//! Huge input under a memory cap, kills, a full disk, and folders that cannot be used.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::bad_input::gzip;
use crate::statusline::assert_agrees;
use crate::summaries::{settle, summaries};
use crate::support::{Home, Log, Ran, append, run};

/// Runs the binary after the shell commands `limits`.
fn limited(home: &Home, limits: &str, arguments: &[&str]) -> Ran {
    let plain = home.command(arguments);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{limits}; exec \"$0\" \"$@\"")]).arg(plain.get_program());
    shell.args(arguments).current_dir(home.path("")).env_clear();
    shell.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    run(shell, "")
}

fn stats_in_700_mb(home: &Home, path: &str) -> Ran {
    limited(home, "ulimit -d 700000", &["stats", path, "--threads", "2"])
}

#[test]
fn a_line_of_300_mib_is_named_and_the_rest_counts() {
    let home = Home::new();
    let path = home.write("log.jsonl", "");
    let mut file = std::fs::File::options().append(true).open(&path).unwrap();
    file.set_len(300 << 20).unwrap();
    write!(file, "\n{}", Log::default().replies(3).text()).unwrap();
    let ran = stats_in_700_mb(&home, &path);
    assert!(ran.out.contains("3 turns") && ran.err.contains("256 MiB"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_gzip_bomb_is_refused() {
    let home = Home::new();
    let path = home.write("bomb.jsonl.gz", gzip(&vec![b'a'; 4 << 20]).repeat(5000));
    let ran = stats_in_700_mb(&home, &path);
    assert!(ran.status == 2 && ran.err.contains("bomb.jsonl.gz"), "{}", ran.err);
}

#[test]
fn deep_nesting_is_named_and_a_million_tiny_records_are_read() {
    let home = Home::new();
    let start = Log::default().replies(3).text();
    let path = home.write("deep.jsonl", format!("{start}{}\n", r#"{"a":["#.repeat(1_000_000)));
    let ran = stats_in_700_mb(&home, &path);
    assert!(ran.status == 0 && ran.out.contains("1 damaged"), "{}{}", ran.out, ran.err);
    let path = home.write("tiny.jsonl", start + &"{\"type\":\"tag\"}\n".repeat(1_000_000));
    assert!(stats_in_700_mb(&home, &path).out.contains("1,000,003 records read"));
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_file_or_none() {
    let home = Home::new();
    let log = Log::varied(1, 400).text();
    let path = home.write("log.jsonl", &log);
    for writer in [&["export"][..], &["clean", "--write"]] {
        home.text(&[writer, &[&path, "-o", writer[0]]].concat());
        let whole = home.path(writer[0]).metadata().unwrap().len();
        for step in 0..12 {
            let output = format!("{}-{step}", writer[0]);
            kill_after(home.command(&[writer, &[&path, "-o", &output]].concat()), step);
            assert_eq!(home.path(&output).metadata().map_or(whole, |file| file.len()), whole);
        }
    }
    for step in 0..12 {
        kill_after(home.command(&["statusline", "-f", "plain", "--path", &path]), step);
    }
    assert_agrees(&home, &path, &[]);
    assert_eq!(std::fs::read_to_string(path).unwrap(), log);
}

fn kill_after(mut command: Command, step: u64) {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(step * step * 2));
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_write_that_finds_no_room_is_an_error_and_leaves_nothing() {
    const NO_ROOM: &str = "trap '' XFSZ; ulimit -f 1";
    let home = Home::new();
    let path = home.write("log.jsonl", Log::varied(1, 100).text());
    for writer in [&["export"][..], &["clean", "--write"], &["report"]] {
        let ran = limited(&home, NO_ROOM, &[writer, &[&path, "-o", "copy"]].concat());
        assert!(ran.status == 2 && ran.err.contains("too large"), "{writer:?}: {}", ran.err);
        assert!(!home.path("copy").exists());
    }
    let line = ["statusline", "-f", "plain", "--path", &path];
    assert_eq!(limited(&home, NO_ROOM, &line).out, home.text(&line));
    let ran = limited(&home, "exec >/dev/full", &["stats", &path]);
    assert!(ran.status == 2 && ran.err.contains("No space"), "{}", ran.err);
}

#[test]
fn summaries_that_find_no_room_change_nothing() {
    let home = Home::new();
    let path = home.install(&Log::varied(1, 100));
    // The first write makes the file, and the second adds to it.
    for _ in 0..2 {
        for command in ["usage", "sessions"] {
            settle();
            let room = summaries(&home).iter().map(|(_, bytes)| bytes.len() / 512 + 1).max();
            let limit = format!("trap '' XFSZ; ulimit -f {}", room.unwrap_or(1));
            let ran = limited(&home, &limit, &[command, "--json"]);
            let with_room = home.run(&[command, "--json"]);
            assert_eq!((ran.status, ran.out, ran.err), (0, with_room.out, with_room.err));
        }
        append(&path, Log::default().reply(9000).text());
    }
}

#[test]
fn an_unusable_cache_and_a_symlink_loop_change_no_figure() {
    let home = Home::new();
    let path = home.install(Log::default().replies(3));
    home.write(".cache", "a file, where the folder should be");
    assert_agrees(&home, &path, &[]);
    symlink(home.path(".claude/projects"), home.path(".claude/projects/loop")).unwrap();
    assert_eq!(home.json(&["usage"])["totals"]["turns"], 3);
}

#[test]
fn a_file_that_is_cut_during_a_read_gives_a_report_or_an_error() {
    let home = Home::new();
    let log = Log::varied(1, 400).text().repeat(12);
    assert!(log.len() > 8 << 20, "too small to be mapped");
    for step in 0..8 {
        let path = home.write("log.jsonl", &log);
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        // Only a settled file is mapped.
        file.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
        let ran = std::thread::scope(|scope| {
            let running = scope.spawn(|| home.run(&["stats", &path]));
            std::thread::sleep(Duration::from_millis(step * step * 3));
            file.set_len(5000).unwrap();
            running.join().unwrap()
        });
        assert!(ran.status == 0 || ran.status == 2 && ran.err.contains("cut short"), "{}", ran.err);
    }
}
