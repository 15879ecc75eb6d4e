//! `usage --by window`, the readings that the status line keeps, and logs that were deleted.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::claude_log::START;
use crate::support::{Home, Log, Rollout, assert_has, run, sum};

const HOUR: i64 = 3600;
const LIMITS_FILE: &str = ".local/share/ctxrot/limits.json";

fn window(minutes: u32, resets_at: i64, used: f64) -> Value {
    json!({"used_percent": used, "window_minutes": minutes, "resets_at": resets_at})
}

/// A response of 100,000 tokens, which costs $0.50, with these limits.
fn respond(rollout: &mut Rollout, limits: Value) {
    rollout.exchange(100_000);
    rollout.records.last_mut().unwrap()["payload"]["rate_limits"] = limits;
}

fn thread(id: &str, seconds_after_start: i64) -> Rollout {
    let mut rollout = Rollout::new(json!({"id": id}));
    rollout.clock += seconds_after_start * 1000;
    rollout
}

fn install(home: &Home, name: &str, rollout: &Rollout) {
    home.write(&format!(".codex/sessions/rollout-{name}.jsonl"), rollout.text());
}

/// The report, in which the rows of each kind add up to the total.
fn by_window(home: &Home) -> Value {
    let report = home.json(&["usage", "--by", "window"]);
    let total = home.json(&["usage"])["totals"]["cost_usd"].as_f64().unwrap();
    for rows in ["rows", "weekly_rows"] {
        assert!((sum(&report[rows], "cost_usd") - total).abs() < 1e-6, "{report}");
    }
    report
}

#[test]
fn codex_windows_have_their_sessions_and_the_rest_is_in_none() {
    let week = window(10_080, START + 100 * HOUR, 40.0);
    let mut first = thread("first", 0);
    respond(&mut first, json!({"primary": window(300, START + HOUR, 10.0), "secondary": week}));
    respond(
        &mut first,
        json!({"primary": window(300, START + HOUR + 14, 30.0), "secondary": week}),
    );
    first.clock += 2 * HOUR * 1000;
    respond(&mut first, json!({"primary": window(300, START + 7 * HOUR, 1.0), "secondary": week}));
    let mut second = thread("second", 600);
    respond(
        &mut second,
        json!({"primary": window(300, START + HOUR + 3, 55.0), "secondary": week}),
    );
    // Another plan has only a weekly limit, and an API key has none.
    let mut weekly = thread("weekly", 700);
    respond(&mut weekly, json!({"primary": window(10_080, START + 50 * HOUR, 96.0)}));
    let mut by_key = thread("by-key", 800);
    respond(&mut by_key, json!({"limit_id": "codex", "primary": null, "secondary": null}));
    let home = Home::new();
    for (name, rollout) in [("a", first), ("b", second), ("c", weekly), ("d", by_key)] {
        install(&home, name, &rollout);
    }
    assert_has(
        &by_window(&home),
        json!({
            "rows.length": 3, "rows.0.key": "codex 2026-03-02T06:00:03Z", "rows.0.cost_usd": 1.5,
            "rows.0.window.used_percent": 55.0, "rows.0.window.replaced_at": null,
            "rows.0.window.sessions.0.id": "first", "rows.0.window.sessions.0.cost_usd": 1.0,
            "rows.0.window.sessions.1.id": "second", "rows.1.cost_usd": 0.5,
            "rows.2.key": "(no known window)", "rows.2.cost_usd": 1.0,
            "weekly_rows.length": 3, "weekly_rows.0.window.sessions.0.id": "weekly",
            "weekly_rows.1.cost_usd": 2.0, "weekly_rows.2.cost_usd": 0.5,
        }),
    );
    insta::assert_snapshot!(home.text(&["usage", "--by", "window"]));
    let later = home.json(&["usage", "--by", "window", "--since", "2026-03-02T11:30Z"]);
    assert_has(&later, json!({"rows.length": 1, "rows.0.cost_usd": 0.5}));
}

#[test]
fn older_shapes_are_read_and_a_forks_copies_make_no_window() {
    let relative = |seconds: i64, used: f64| json!({"primary": {"used_percent": used, "window_minutes": 299, "resets_in_seconds": seconds}});
    let mut parent = thread("parent", 0);
    respond(&mut parent, relative(HOUR, 20.0));
    let as_text =
        json!({"used_percent": 21, "window_minutes": 300, "resets_at": "2026-03-02T11:00:12Z"});
    respond(&mut parent, json!({"primary": as_text}));
    // The copy is written as the fork's own window begins, so it seems to speak of that one.
    let mut fork = Rollout::copying(json!({"id": "fork", "forked_from_id": "parent"}));
    respond(&mut fork, relative(9 * HOUR, 99.0));
    fork.clock += 5 * HOUR * 1000;
    fork.pace = 3000;
    respond(&mut fork, relative(4 * HOUR, 2.0));
    let mut flat = thread("flat", 0);
    respond(&mut flat, json!({"primary_used_percent": 5.0, "primary_window_minutes": 300}));
    let home = Home::new();
    for (name, rollout) in [("a", parent), ("b", fork), ("c", flat)] {
        install(&home, name, &rollout);
    }
    assert_has(
        &by_window(&home),
        json!({
            "rows.length": 3, "rows.0.turns": 2, "rows.0.window.minutes": 300,
            "rows.1.turns": 1, "rows.1.window.used_percent": 2.0, "rows.2.is_remainder": true,
        }),
    );
}

#[test]
fn an_early_reset_ends_a_window_and_each_limit_has_its_own() {
    let mut rollout = thread("one", 0);
    respond(&mut rollout, json!({"primary": window(300, START + 4 * HOUR, 90.0)}));
    rollout.clock += HOUR * 1000;
    respond(&mut rollout, json!({"primary": window(300, START + 6 * HOUR, 1.0)}));
    // A limit that is not in use can be the one that is logged.
    respond(
        &mut rollout,
        json!({"limit_id": "idle", "primary": window(300, START + 6 * HOUR, 0.0)}),
    );
    let mut other = thread("two", 2 * HOUR);
    respond(
        &mut other,
        json!({"limit_id": "spark", "primary": window(300, START + 7 * HOUR, 3.0)}),
    );
    let home = Home::new();
    install(&home, "a", &rollout);
    install(&home, "b", &other);
    assert_has(
        &by_window(&home),
        json!({
            "rows.length": 3, "rows.0.window.replaced_at": "2026-03-02T11:00:00Z",
            "rows.1.turns": 2, "rows.1.window.replaced_at": null, "rows.2.window.limit": "spark",
        }),
    );
}

fn host_json(transcript: &str, resets_at: i64, used: f64) -> String {
    let limits = json!({
        "five_hour": {"used_percentage": used, "resets_at": resets_at},
        "seven_day": {"used_percentage": 7, "resets_at": START + 24 * HOUR},
        "seven_day_opus": {"used_percentage": 9, "resets_at": START + 30 * HOUR},
    });
    json!({"transcript_path": transcript, "rate_limits": limits}).to_string()
}

fn status_line(home: &Home, input: &str) -> String {
    let ran = run(home.command(&["statusline"]), input);
    assert_eq!(ran.status, 0);
    ran.out
}

fn two_sittings() -> Log {
    let mut log = Log::default();
    log.prompt("One.").reply(10_000).replies(1).idle(3 * HOUR).prompt("Two.").replies(1);
    log
}

#[test]
fn the_status_line_keeps_claude_codes_readings_when_they_rise() {
    let home = Home::new();
    let path = home.install(&two_sittings());
    assert_has(&by_window(&home), json!({"rows.length": 1, "rows.0.key": "(no known window)"}));

    let file = home.path(LIMITS_FILE);
    status_line(&home, &host_json(&path, START + HOUR, 20.0));
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(long_ago).unwrap();
    status_line(&home, &host_json(&path, START + HOUR + 1, 20.0));
    status_line(&home, &host_json(&path, START + HOUR, 12.0));
    assert_eq!(file.metadata().unwrap().modified().unwrap(), long_ago);
    status_line(&home, &host_json(&path, START + HOUR, 35.0));
    assert_has(
        &by_window(&home),
        json!({
            "rows.length": 2, "rows.0.key": "claude-code 2026-03-02T06:00:00Z", "rows.0.turns": 2,
            "rows.0.window.used_percent": 35.0, "rows.1.turns": 1,
            "weekly_rows.length": 1, "weekly_rows.0.window.used_percent": 7.0,
        }),
    );

    // Logs from another folder may be another account's.
    home.write("theirs/shop/log.jsonl", two_sittings().text());
    let theirs = home.json(&["usage", "--by", "window", "--dir", "theirs"]);
    assert_has(&theirs, json!({"rows.length": 1, "rows.0.is_remainder": true}));

    home.text(&["reset", "--cache"]);
    assert!(file.exists());
    assert!(home.text(&["reset", "--limits", "--yes"]).contains("1 rate-limit file"));
    assert!(!file.exists());
}

#[test]
fn a_newer_file_is_left_alone_and_a_damaged_one_is_begun_again() {
    let home = Home::new();
    let input = host_json(&home.install(&two_sittings()), START + HOUR, 20.0);
    for (content, cause, stays) in
        [(r#"{"version": 2}"#, "newer ctxrot", true), ("{", "damaged", false)]
    {
        let file = home.write(LIMITS_FILE, content);
        assert!(by_window(&home)["warnings"][0].as_str().unwrap().contains(cause));
        assert!(status_line(&home, &input).contains("5h"));
        assert_eq!(std::fs::read_to_string(file).unwrap() == content, stays);
    }
    assert_has(&by_window(&home), json!({"warnings": [], "rows.0.turns": 2}));

    let mut unwritable = home.command(&["statusline"]);
    unwritable.env("CTXROT_DATA_DIR", home.path(LIMITS_FILE).join("below-a-file"));
    let ran = run(unwritable, input);
    assert!(ran.status == 0 && ran.out.contains("5h") && ran.err.contains("CTXROT_DATA_DIR"));
}

#[test]
fn parallel_runs_lose_no_window_and_the_file_is_bounded() {
    let home = Home::new();
    let kept = || -> Value {
        serde_json::from_slice(&std::fs::read(home.path(LIMITS_FILE)).unwrap()).unwrap()
    };
    std::thread::scope(|scope| {
        for number in 0..8 {
            let home = &home;
            // A run that has waited too long says so, and the host would give the reading again.
            scope.spawn(move || {
                let input = host_json("", START + 5 * HOUR * number, 1.0);
                (0..20).find(|_| run(home.command(&["statusline"]), &*input).err.is_empty());
            });
        }
    });
    assert_has(&kept(), json!({"version": 1, "windows.length": 9}));

    let mut full = kept();
    full["windows"] = vec![full["windows"][0].clone(); 400].into();
    home.write(LIMITS_FILE, full.to_string());
    status_line(&home, &host_json("", START + 900 * HOUR, 1.0));
    assert_has(
        &kept(),
        json!({"windows.length": 320, "windows.319.resets_at": "2026-04-08T22:00:00Z"}),
    );
}

#[test]
fn a_period_that_reaches_past_the_deletion_of_logs_says_so() {
    let home = Home::new();
    home.install(&two_sittings());
    let is_noted = |flags: &[&str]| {
        let ran = home.run(&[&["usage", "--json"], flags].concat());
        assert_eq!(ran.err.contains("cleanupPeriodDays"), ran.out.contains("cleanupPeriodDays"));
        ran.err.contains("cleanupPeriodDays")
    };
    assert!(is_noted(&["--since", "60d"]) && is_noted(&["--by", "model"]));
    assert!(!is_noted(&["--since", "30d"]) && !is_noted(&["--agent", "codex"]));
    // The log is then three months old, and still there.
    assert!(!is_noted(&["--now", "2026-06-01"]));
    home.write("copy/log.jsonl", two_sittings().text());
    assert!(!is_noted(&["--dir", "copy"]));

    home.write(".claude/settings.json", r#"{"cleanupPeriodDays": 90}"#);
    assert!(!is_noted(&["--since", "60d"]));
    assert_has(
        &home.json(&["usage", "--since", "100d"]),
        json!({"deleted_logs.days": 90, "deleted_logs.before": "2025-12-02T10:00:30Z"}),
    );
}
