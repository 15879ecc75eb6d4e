//! Stored files, settings and exit codes: each run gives what it gave in the release.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::frozen::{Release, releases};
use crate::support::{assert_has, run};

/// `{home}` in the line, a variable or the config stands for the home folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FrozenRun {
    line: String,
    variables: BTreeMap<String, String>,
    /// For each path in the home folder, the stored file to put there.
    copies: BTreeMap<String, String>,
    /// The text of the config file.
    config: Option<String>,
    status: i32,
    /// Values in the JSON output, by dotted path.
    fields: Option<Value>,
    /// Parts of the output.
    texts: Vec<String>,
}

/// The right values of fields that a release got wrong in the runs of one command line.
#[derive(Deserialize)]
struct Correction {
    release: String,
    line: String,
    fields: serde_json::Map<String, Value>,
}

fn correct(fields: &mut Value, release: &Release, line: &str) {
    let text = include_str!("../../testdata/releases/corrections.json");
    for correction in serde_json::from_str::<Vec<Correction>>(text).unwrap() {
        if correction.release != release.version || correction.line != line {
            continue;
        }
        for (path, value) in correction.fields {
            if let Some(frozen) = fields.get_mut(&path) {
                *frozen = value;
            }
        }
    }
}

fn assert_same_results(group: &str) {
    for release in releases() {
        let text = release.text(&format!("runs/{group}.json"));
        let runs: Vec<FrozenRun> = serde_json::from_str(&text).unwrap();
        assert!(!runs.is_empty());
        for frozen in runs {
            // A failure is about the last run that is printed.
            let FrozenRun { line, variables, config, .. } = &frozen;
            println!("{}: ctxrot {line}, with {variables:?} and {config:?}", release.version);
            assert_same_result(&release, frozen);
        }
    }
}

fn assert_same_result(release: &Release, frozen: FrozenRun) {
    let home = release.home();
    let fill = |text: &str| text.replace("{home}", home.path("").to_str().unwrap());
    for (target, source) in &frozen.copies {
        home.write(target, release.text(&format!("files/{source}")));
    }
    if let Some(config) = &frozen.config {
        home.write(".config/ctxrot/config.toml", fill(config));
    }
    let mut command = home.command(&[]);
    command.args(frozen.line.split(' ').map(fill));
    // The test home's variables would override the settings under test.
    command.env_remove("CTXROT_NOW").env_remove("CTXROT_TIMEZONE").env("TZ", "UTC");
    for (name, value) in &frozen.variables {
        command.env(name, fill(value));
    }

    let ran = run(command, "");
    assert_eq!(ran.status, frozen.status, "{}", ran.err);
    for text in &frozen.texts {
        assert!(ran.out.contains(text), "no {text:?} in {:?}", ran.out);
    }
    if let Some(mut fields) = frozen.fields {
        correct(&mut fields, release, &frozen.line);
        assert_has(&serde_json::from_str(&ran.out).unwrap(), fields);
    }
}

#[test]
fn logs_are_read_as_before() {
    assert_same_results("logs");
}

#[test]
fn exports_are_read_as_before() {
    assert_same_results("exports");
}

#[test]
#[cfg_attr(windows, ignore = "the frozen runs have the paths and folders of Unix")]
fn the_ledger_is_read_as_before() {
    assert_same_results("ledger");
}

#[test]
#[cfg_attr(windows, ignore = "the frozen runs have the paths and folders of Unix")]
fn the_config_file_is_read_as_before() {
    assert_same_results("config");
}

#[test]
fn prices_are_read_as_before() {
    assert_same_results("prices");
}

#[test]
#[cfg_attr(windows, ignore = "the frozen runs have the paths and folders of Unix")]
fn each_setting_works_as_a_flag_a_variable_and_a_key() {
    assert_same_results("settings");
}

#[test]
fn csv_columns_and_shell_variables_keep_their_names() {
    assert_same_results("names");
}

#[test]
fn exit_codes_are_as_before() {
    assert_same_results("exit-codes");
}

#[test]
fn a_closed_pipe_is_success() {
    for release in releases() {
        let home = release.home();
        for command in ["stats", "explain", "export", "tail"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = home.command(&[command, "-"]);
            let log = std::fs::File::open(home.path("every-event.jsonl")).unwrap();
            let output = command.stdin(log).stdout(writer).output().unwrap();
            assert_eq!(output.status.code(), Some(0), "{command:?}");
        }
    }
}
