//! The summaries that spare `usage` and `sessions` from reading a log again, and the weekly budget
//! that the status line takes from them.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Home, Log, append, assert_has, sample};

const SUMMARIES: &str = ".cache/ctxrot/summaries";
const REPORTS: [&[&str]; 3] =
    [&["usage", "--json"], &["usage", "--waste", "--by", "project"], &["sessions", "--json"]];

/// Waits until the logs are old enough to be given summaries.
pub fn settle() {
    std::thread::sleep(Duration::from_millis(30));
}

/// Each file of summaries, with its content.
pub fn summaries(home: &Home) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = fs::read_dir(home.path(SUMMARIES)).into_iter().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn reports(home: &Home) -> Vec<(i32, String, String)> {
    let runs = REPORTS.iter().map(|arguments| home.run(arguments));
    runs.map(|ran| (ran.status, ran.out, ran.err)).collect()
}

fn named(name: &str) -> Log {
    Log { session: name.into(), salt: name.into(), ..Log::default() }
}

/// Returns the logs' paths.
fn install_history(home: &Home) -> Vec<String> {
    let logs = (1..=6).map(|seed| Log { session: format!("s{seed}"), ..Log::varied(seed, 15) });
    let paths = logs.map(|log| home.install(&log)).collect();
    settle();
    paths
}

fn holds(home: &Home, text: &str) -> bool {
    let has_text = |bytes: &[u8]| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    summaries(home).iter().any(|(_, bytes)| has_text(bytes))
}

#[test]
fn every_format_gives_the_same_output_and_warnings_from_its_summary() {
    let home = Home::new();
    for entry in fs::read_dir(sample("formats")).unwrap().flatten() {
        let name = format!(".ctxrot/session-{}", entry.file_name().display());
        home.write(&name, fs::read(entry.path()).unwrap());
    }
    append(&install_history(&home)[0], "{\"type\":\"assistant\",\"message\":{\"usa\n");
    home.write(".ctxrot/notes.jsonl", "no transcript\n");
    settle();

    let first = reports(&home);
    assert!(first.iter().all(|(_, _, err)| err.contains("cut short") && err.contains("notes")));
    let kept = summaries(&home);
    assert_eq!(kept.len(), REPORTS.len());
    assert_eq!(reports(&home), first);
    // A log that had been read again would have been given a new entry.
    assert_eq!(summaries(&home), kept);

    assert!(home.text(&["reset", "--cache"]).starts_with("Deleted 3 cache files"));
    assert_eq!(reports(&home), first);
}

#[test]
fn summaries_are_private_and_hold_no_text_but_the_title_of_a_log_that_is_there() {
    let home = Home::new();
    let mut log = named("secret");
    log.prompt("The title.").turn(9000, 9, json!([{"type": "text", "text": "PRIVATE reply"}]));
    log.prompt("PRIVATE prompt").read(10_000, "/PRIVATE/file", 1..=900);
    for context in [30_000, 31_000, 32_000, 33_000] {
        log.cold().bash(context, "echo PRIVATE", "error: PRIVATE result").failed();
    }
    let path = home.install(log.reply(40_000));
    let mut agent = Log { session: "secret".into(), ..Log::of_agent("a1") };
    let subagents = path.replace(".jsonl", "/subagents");
    home.write(
        &format!("{subagents}/agent-a1.jsonl"),
        agent.prompt("PRIVATE task").reply(900).text(),
    );
    home.write(&format!("{subagents}/agent-a1.meta.json"), r#"{"description": "PRIVATE label"}"#);
    settle();
    reports(&home);
    assert!(holds(&home, "The title.") && !holds(&home, "PRIVATE"));
    #[cfg(unix)]
    for path in [home.path(SUMMARIES), summaries(&home).remove(0).0] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    fs::remove_file(path).unwrap();
    reports(&home);
    assert!(!holds(&home, "The title."));
}

#[test]
fn a_damaged_file_changes_nothing_and_is_mended() {
    let home = Home::new();
    install_history(&home);
    let expected = reports(&home);
    let whole = summaries(&home);
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[700] ^= 1,
        |bytes| bytes.fill(0),
        |bytes| bytes.fill(0xff),
    ];
    for damage in damages {
        for (path, mut bytes) in whole.clone() {
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(reports(&home), expected);
        for ((_, mended), (_, original)) in summaries(&home).iter().zip(&whole) {
            assert_eq!(mended.len(), original.len());
        }
    }
}

#[test]
fn runs_at_once_and_runs_that_are_killed_leave_the_figures_right() {
    let home = Home::new();
    let paths = install_history(&home);
    for (round, path) in paths.iter().take(3).enumerate() {
        append(path, named(&format!("more{round}")).reply(9000).text());
        settle();
        let mut uncached = home.command(REPORTS[0]);
        uncached.env("CTXROT_CACHE_DIR", &paths[0]);
        let expected = uncached.output().unwrap().stdout;

        let start = || {
            home.command(REPORTS[0]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
        };
        let mut runs: Vec<_> = (0..8).map(|_| start()).collect();
        for mut killed in runs.split_off(4) {
            killed.kill().unwrap();
            killed.wait().unwrap();
            std::thread::sleep(Duration::from_millis(5));
        }
        for run in runs {
            assert_eq!(run.wait_with_output().unwrap().stdout, expected);
        }
        assert_eq!(home.text(REPORTS[0]).as_bytes(), expected);
    }
}

#[test]
fn only_twelve_files_are_kept() {
    let home = Home::new();
    home.install(Log::default().reply(9000));
    settle();
    for horizon in 1..=14 {
        home.text(&["sessions", "--horizon", &horizon.to_string()]);
    }
    assert_eq!(summaries(&home).len(), 12);
}

/// The status, once the runs have read the whole week between them.
fn status_with_week(home: &Home, flags: &[&str]) -> Value {
    let mut runs = (0..200).map(|_| home.json(&[&["statusline"], flags].concat()));
    runs.find(|status| !status["week_spent_usd"].is_null()).unwrap()
}

#[test]
fn the_status_line_has_the_week_that_usage_has() {
    let home = Home::new();
    let mut own = named("own");
    let path = home.write("elsewhere/own.jsonl", own.reply(40_000).text());
    home.install(&Log { session: "fork".into(), ..own.clone() });
    home.install(named("other").reply(80_000));
    home.install(named("last-week").idle(-86_400).reply(80_000));
    settle();
    let flags = ["--path", &path, "--weekly-budget", "2"];
    let budget = home.json(&["usage", "--weekly-budget", "2"])["budget"].clone();
    assert_has(&budget, json!({"spent_usd": 0.755}));
    assert_has(
        &status_with_week(&home, &flags),
        json!({"weekly_budget_usd": 2.0, "week_spent_usd": 0.755, "week_lower_bound": false}),
    );

    let before = own.text().len();
    append(&path, &own.reply(200_000).text()[before..]);
    home.write(".claude/projects/p/unreadable.jsonl", "no transcript\n");
    settle();
    let expected = json!({"week_spent_usd": 1.7775, "week_lower_bound": true});
    assert_has(&status_with_week(&home, &flags), expected);
    let segment = home.text(&[&["statusline", "-f", "claude"], &flags[..]].concat());
    assert!(segment.ends_with("\x1b[33mweek ≥$1.78/$2.00\x1b[0m\n"), "{segment}");
}

#[test]
fn the_status_line_reads_no_other_log_unless_it_shows_a_budget() {
    let home = Home::new();
    let path = install_history(&home).remove(0);
    let line = ["statusline", "--path", &path];
    assert_has(&home.json(&line), json!({"weekly_budget_usd": null, "week_spent_usd": null}));
    home.text(&[&line[..], &["--weekly-budget", "9", "--template", "{cost}"]].concat());
    assert_eq!(summaries(&home), []);

    // A search that fails costs the line nothing but the budget.
    let ran = home.run(&[&line[..], &["--weekly-budget", "9", "--dir", "missing"]].concat());
    assert_eq!(ran.out, home.text(&line));
    assert!(ran.err.contains("the weekly budget is left out"), "{}", ran.err);
}
