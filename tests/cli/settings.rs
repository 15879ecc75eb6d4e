use serde_json::{Value, json};

use crate::support::{Home, Log, assert_has, run};

const CONFIG: &str = ".config/ctxrot/config.toml";

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let home = Home::new();
    let path = home.write("log.jsonl", Log::default().prompt("Go.").reply(1000).text());
    home.write(
        CONFIG,
        "version = 1\nwindow = \"300k\"\ncost-alert = 0.001\nprices = \"mine.toml\"\n",
    );
    home.write(
        ".config/ctxrot/mine.toml",
        "[models]\nclaude-opus-4-8 = { input = 0, output = 1000 }",
    );
    let report = |flags: &[&str], variable: &str| -> Value {
        let mut command = home.command(&[&["stats", "--json", &path], flags].concat());
        command.env("CTXROT_WINDOW", variable);
        serde_json::from_str(&run(command, "").out).unwrap()
    };
    assert_has(&report(&[], ""), json!({"context.window": 300_000, "cost.total_usd": 0.1}));
    assert_has(&report(&[], "400000"), json!({"context.window": 400_000}));
    assert_has(
        &report(&["--window", "500k"], "400000"),
        json!({"context.window": 500_000, "cost.alert_usd": 0.001}),
    );
}

#[test]
fn a_bad_setting_is_an_error_that_names_it() {
    let home = Home::new();
    for (config, named) in [
        ("windw = 1", "`windw`"),
        ("method = \"best\"", "`method`"),
        ("version = 2", "version 2"),
        ("a b", "line 1"),
    ] {
        home.write(CONFIG, config);
        let ran = home.run(&["stats", "-"]);
        assert!(
            ran.status == 2 && ran.err.contains("config.toml") && ran.err.contains(named),
            "{}",
            ran.err
        );
    }
}

#[test]
fn colour_is_off_on_a_pipe_unless_asked_for() {
    let home = Home::new();
    let path = crate::support::sample("checkout.jsonl");
    assert!(!home.text(&["stats", &path]).contains('\x1b'));
    assert!(home.text(&["stats", &path, "--color", "always"]).contains("\x1b[1m"));
}

#[test]
fn a_time_without_a_zone_is_local_in_every_flag() {
    let home = Home::new();
    home.install(Log::default().reply(1000));
    let active = |now| {
        home.json(&["sessions", "--timezone", "+02:00", "--now", now])["sessions"][0]["active"]
            .clone()
    };
    assert_eq!([active("2026-03-02T12:05"), active("2026-03-02T12:05Z")], [true, false]);
}
