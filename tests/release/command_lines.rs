//! Every command, alias, flag and value of a release is still accepted, in a real run.

use rayon::prelude::*;

use crate::frozen::{Release, is_built, releases};
use crate::model_server::{Answer, Server};
use crate::support::{Ran, run};

fn run_line(release: &Release, line: &str) -> Ran {
    let home = release.home();
    let mut command = home.command(&[]);
    let mut line = line.to_owned();
    if line.starts_with("deep-analyze") {
        let server = Server::start(&[Answer::text("A report.")]);
        line = line.replace("{server}", &server.base());
        command.env("OPENAI_API_BASE", server.base()).env("OPENAI_API_KEY", "dummy-key");
    }
    command.args(line.split(' '));
    if line.split(' ').any(|word| word == "-") {
        return run(command, release.text("files/claude-code.jsonl"));
    }
    // `reset` and `deep-analyze` ask before they act.
    run(command, "y\n")
}

/// The error that the line gets, if it is refused.
fn refusal(release: &Release, line: &str) -> Option<String> {
    let ran = run_line(release, line);
    let is_accepted = match line.split(' ').next().unwrap() {
        "check" => ran.status == 0 || ran.status == 1,
        // The status line exits 0 even on a bad flag.
        "statusline" => ran.status == 0 && !ran.err.contains("error"),
        // Without a terminal, the dashboard gets only as far as it does with no flags.
        "dashboard" => ran.status == 0 || ran.err == run_line(release, "dashboard").err,
        _ => ran.status == 0,
    };
    if is_accepted { None } else { Some(format!("ctxrot {line}\n{}", ran.err)) }
}

#[test]
fn every_command_line_is_accepted() {
    for release in releases() {
        let text = release.text("command-lines.txt");
        let lines: Vec<_> = text.lines().filter(|line| line.split(' ').all(is_built)).collect();
        assert!(!lines.is_empty());
        let refusals: Vec<_> =
            lines.par_iter().filter_map(|line| refusal(&release, line)).collect();
        assert!(refusals.is_empty(), "{} accepted:\n{}", release.version, refusals.join("\n"));
    }
}

#[test]
fn a_refusal_is_noticed_whatever_the_exit_status() {
    let release = &releases()[0];
    for command in ["stats -", "check - --no-loops", "statusline", "dashboard"] {
        assert_eq!(refusal(release, command), None);
        for flag in ["--no-such-flag", "--method no-such-value"] {
            assert!(refusal(release, &format!("{command} {flag}")).is_some(), "{command} {flag}");
        }
    }
}
