//! The help lists the commands by question, and for each command the settings that affect it.

use crate::support::{Home, sample};

/// Every setting, with a value that changes the output of the commands that use it.
const SETTINGS: &[(&str, &str)] = &[
    ("dir", "."),
    ("db", "."),
    ("input-format", "pi"),
    ("method", "classic"),
    ("tokenizer", "o200k"),
    ("prices", "prices.toml"),
    ("window", "70k"),
    ("compact-at", "30k"),
    ("cost-alert", "0.01"),
    ("weekly-budget", "1"),
    ("week-start", "sunday"),
    ("horizon", "1"),
    ("scope", "/"),
    ("hold-cold-prompt", "true"),
    ("tell-context-at", "1"),
    ("template", "{cost}"),
    ("timezone", "Asia/Tokyo"),
    ("now", "2026-03-02T10:02:00Z"),
    ("color", "always"),
    ("no-mmap", "true"),
    ("threads", "1"),
];

/// The names in the "Settings" part of a help screen.
fn settings_in(help: &str) -> Vec<&str> {
    let Some((_, part)) = help.split_once("\nSettings (") else { return Vec::new() };
    let mut names = Vec::new();
    for line in part.lines() {
        if let Some(flag) = line.strip_prefix("      --").or(line.strip_prefix("  -d, --")) {
            names.extend(flag.split([' ', '[']).next());
        }
    }
    names
}

/// The names that stand under a question in the top-level help.
fn commands_in(overview: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for group in overview.split("\n\n") {
        let mut lines = group.lines();
        if lines.next().is_some_and(|heading| heading.ends_with('?')) {
            names.extend(lines.filter_map(|line| line.split_whitespace().next()));
        }
    }
    names
}

#[test]
fn every_way_of_asking_gives_the_commands_by_question() {
    let home = Home::new();
    let overview = home.text(&["--help"]);
    for arguments in [&["-h"][..], &["help"], &[], &["--window", "1M", "--help"]] {
        assert_eq!(home.text(arguments), overview, "{arguments:?}");
    }
    assert!(overview.contains("\nHow do I follow a running agent?\n  watch "), "{overview}");
    assert!(overview.contains("(or summary)"));
    assert!(overview.contains("`ctxrot help settings`"));
    assert!(settings_in(&overview).is_empty());
}

#[test]
fn each_listed_command_has_help_within_80_columns() {
    let home = Home::new();
    let overview = home.text(&["--help"]);
    let mut screens = vec![overview.clone(), home.text(&["help", "settings"])];
    assert!(commands_in(&overview).len() >= 25);
    // A description that is too long wraps, and its last words would stand here as a command.
    for command in commands_in(&overview) {
        let help = home.text(&[command, "--help"]);
        assert_eq!(help, home.text(&["help", command]));
        screens.extend([help, home.text(&[command, "-h"])]);
    }
    for line in screens.iter().flat_map(|screen| screen.lines()) {
        assert!(line.chars().count() <= 80, "{line}");
    }
}

#[test]
fn one_page_and_the_manual_list_every_setting() {
    let home = Home::new();
    let all: Vec<&str> = SETTINGS.iter().map(|setting| setting.0).collect();
    assert_eq!(settings_in(&home.text(&["help", "settings"])), all);
    let manual = home.text(&["man"]).replace("\\-", "-");
    let completions = home.text(&["completions", "bash"]);
    for name in all {
        assert!(manual.contains(&format!("--{name}")), "{name}");
        assert!(completions.contains(&format!("--{name}")), "{name}");
    }
    for arguments in [&["settings"][..], &["help", "nothing"]] {
        assert_eq!(home.run(arguments).status, 2, "{arguments:?}");
    }
}

#[test]
fn a_command_shows_its_own_settings() {
    let home = Home::new();
    assert!(settings_in(&home.text(&["schema", "--help"])).is_empty());
    assert_eq!(settings_in(&home.text(&["reset", "--help"])), ["dir", "db"]);
    assert!(settings_in(&home.text(&["statusline", "-h"])).contains(&"template"));
    assert!(settings_in(&home.text(&["hook", "-h"])).contains(&"hold-cold-prompt"));
    assert_eq!(home.text(&["summary", "--help"]), home.text(&["stats", "--help"]));
}

#[test]
fn a_setting_that_is_not_shown_is_accepted_on_either_side_and_changes_nothing() {
    let home = Home::new();
    let log = std::fs::read(sample("checkout.jsonl")).unwrap();
    home.write(".claude/projects/shop/a.jsonl", log);
    let model = home.json(&["stats"])["session"]["model"].clone();
    home.write("prices.toml", format!("[models]\n{model} = {{ input = 70, output = 90 }}\n"));
    home.write("b.jsonl", std::fs::read(sample("formats/codex.jsonl")).unwrap());
    for line in [
        "stats --json",
        "explain --json",
        "show 22 --json",
        "analyze --json",
        "analyze",
        "usage --waste --json",
        "sessions --json",
        "continuity",
        "audit --all --since 2026-01-01 --json",
        "simulate --json",
        "compare .claude/projects/shop/a.jsonl b.jsonl",
        "check --min-grade A --max-entropy 1",
        "tail --no-follow",
        "statusline --path .claude/projects/shop/a.jsonl --format json",
        "handoff",
        "clean",
        "savings",
        "report",
        "export .claude/projects/shop/a.jsonl -f turns",
        "schema tail",
    ] {
        let words: Vec<&str> = line.split(' ').collect();
        let help = home.text(&[words[0], "--help"]);
        let shown = settings_in(&help);
        let hidden = SETTINGS.iter().filter(|setting| !shown.contains(&setting.0));
        let flags: Vec<String> = hidden.map(|(name, value)| format!("--{name}={value}")).collect();
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let plain = home.run(&words);
        assert!(!plain.out.is_empty(), "{line}: {}", plain.err);
        for arguments in [[&words[..], &flags].concat(), [&flags[..], &words].concat()] {
            let ran = home.run(&arguments);
            assert!(
                ran.status == plain.status && ran.out == plain.out,
                "{arguments:?}: {}",
                ran.err
            );
        }
    }
}
