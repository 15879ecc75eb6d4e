//! The docs say what the program does.

use std::path::Path;

use serde_json::json;

use crate::support::{Home, assert_has, sample};

#[test]
fn schema_prints_each_published_file() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schema");
    let schemas: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!schemas.is_empty());
    for path in schemas {
        let subject = path.file_stem().unwrap().to_str().unwrap();
        if subject == "deep-analyze" && !cfg!(feature = "deep-analyze") {
            continue;
        }
        let is_current =
            std::fs::read_to_string(&path).unwrap() == Home::new().text(&["schema", subject]);
        assert!(is_current, "`ctxrot schema {subject}` does not print docs/schema/{subject}.json");
    }
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(home.text(&["completions", shell]).contains("mask-after"));
    }
    assert!(home.text(&["man"]).contains("ctxrot\\-statusline"));
    assert!(home.text(&["man", "simulate"]).contains("mask\\-after"));
    assert_eq!(home.run(&["man", "nothing"]).status, 2);
}

/// A command after `$ ` in a `console` block, and the lines that are shown under it.
#[cfg(unix)]
struct Example<'a> {
    line: usize,
    command: &'a str,
    shown: Vec<&'a str>,
}

#[cfg(unix)]
fn examples_in(page: &str) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    let mut is_in_block = false;
    for (index, line) in page.lines().enumerate() {
        if line.starts_with("```") {
            is_in_block = line == "```console";
        } else if let Some(command) = line.strip_prefix("$ ") {
            assert!(is_in_block, "`{line}` is in no console block, so nothing would check it");
            examples.push(Example { line: index + 1, command, shown: Vec::new() });
        } else if is_in_block {
            examples.last_mut().expect("a console block starts with `$ `").shown.push(line);
        }
    }
    examples
}

/// Whether `shown` is `printed`, line for line. A line of `...` stands for any number of lines.
fn is_excerpt(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|gap| is_excerpt(rest, &printed[gap..])),
        [line, rest @ ..] => printed.first() == Some(line) && is_excerpt(rest, &printed[1..]),
    }
}

/// What a reader with an empty home folder sees on both streams, long after the samples' dates.
#[cfg(unix)]
fn run_in_shell(script: &str) -> crate::support::Ran {
    let home = Home::new();
    let ctxrot = home.command(&[]);
    let folder = Path::new(ctxrot.get_program()).parent().unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", &format!("exec 2>&1; {script}")]).current_dir(env!("CARGO_MANIFEST_DIR"));
    shell.env_clear().envs(ctxrot.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    shell.env("CTXROT_NOW", "2026-12-01T00:00:00Z");
    crate::support::run(shell, "")
}

#[cfg(unix)]
#[test]
fn every_console_example_prints_what_is_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = docs.filter(|path| path.extension() == Some("md".as_ref())).collect();
    pages.push(root.join("README.md"));

    let mut checked = Vec::new();
    let mut faults = Vec::new();
    for path in &pages {
        let name = path.file_name().unwrap().to_str().unwrap();
        for example in examples_in(&std::fs::read_to_string(path).unwrap()) {
            let Example { line, command, shown } = example;
            let ran = run_in_shell(command);
            let printed: Vec<_> = ran.out.lines().map(str::trim_end).collect();
            if ran.status != 0 || !is_excerpt(&shown, &printed) {
                faults
                    .push(format!("{name}:{line}: `{command}` gave {}:\n{}", ran.status, ran.out));
            }
            checked.push(name);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    for name in ["README.md", "guide.md"] {
        assert!(checked.contains(&name), "no example was found in {name}");
    }
}

#[test]
fn an_excerpt_has_whole_lines_in_order_and_marks_each_gap() {
    let printed = ["one", "two", "three"];
    assert!(is_excerpt(&printed, &printed));
    assert!(is_excerpt(&["...", "two", "..."], &printed));
    assert!(!is_excerpt(&["...", "tw", "..."], &printed));
    assert!(!is_excerpt(&["one", "three"], &printed));
    assert!(!is_excerpt(&["one", "two"], &printed));
    assert!(!is_excerpt(&["...", "two", "...", "one", "..."], &printed));
}

#[test]
fn every_command_has_a_section() {
    let manual = Home::new().text(&["man"]).replace("\\-", "-");
    let pages = manual.lines().filter_map(|line| line.strip_prefix("ctxrot-")?.strip_suffix("(1)"));
    let commands: Vec<_> = pages.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"stats"), "{manual}");
    for command in commands {
        let heading = format!("\n## `{command}`\n");
        assert!(include_str!("../../docs/commands.md").contains(&heading), "no {heading}");
    }
}

/// Each figure is worked out here as `docs/methodology.md` works it out. Change the two together.
#[test]
fn the_methodologys_examples_follow_from_the_sample() {
    let home = Home::new();
    let log = sample("checkout.jsonl");
    let noise_ratio = 24_325.0 / 151_917.0;
    let growth = 130_840.0 / 90.0;
    assert_has(
        &home.json(&["stats", &log, "--now", "2026-03-02T09:33Z"]),
        json!({
            "forecast.growth_per_turn": growth,
            "forecast.turns_left": 560,
            "signal.percent": 100.0 * (1.0 - noise_ratio),
            "drift.ratio": 2.0 / 49.0,
            "entropy.score": 30.0 * noise_ratio + 25.0 * 151_917.0 / 967_000.0 + 20.0 * 2.0 / 49.0 + 1.0,
            "cadence.score": 40.0 * noise_ratio / 0.30 + 20.0 * growth / 2_000.0 + 10.0,
            "cache.misses.0.cost_usd": 84_818.0 * (6.25 - 0.50) / 1e6,
            "advice.options.1.context_tokens": 36_479,
            "advice.options.1.once_usd": (151_917.0 * 0.50 + 5_500.0 * 25.0 + (26_525.0 + 12_600.0) * 6.25) / 1e6,
            "advice.options.1.break_even_turns": 8,
        }),
    );
    assert_has(
        &home.json(&["explain", &log]),
        json!({"items.4.line": 22, "items.4.bytes": 17_781, "items.4.tokens": 8_168}),
    );
    assert_has(
        &home.json(&["clean", &log]),
        json!({"avoided_cost_usd": 23_657.0 * 560.0 * 0.50 / 1e6}),
    );
}
