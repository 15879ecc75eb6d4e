//! Real output has the fields and types of each release's schemas, whatever this build's say.

use serde_json::{Value, json};

use crate::frozen::{Release, releases};
use crate::model_server::{Answer, Server};
use crate::schema_forms::{forms, includes, kind_of};
use crate::support::{Home, Log, run};

/// Commands that print JSON of a subject, with flags that fill its optional parts.
fn command_lines(subject: &str) -> &'static [&'static str] {
    match subject {
        "stats" => &[
            "stats --json busy.jsonl --weekly-budget 1 --cost-alert 1",
            "stats --json busy.jsonl --method classic",
            "stats --json unpriced.jsonl",
            "watch --json -",
        ],
        "explain" => &["explain --json busy.jsonl --by tool", "explain --json every-event.jsonl"],
        "simulate" => &["simulate --json busy.jsonl --keep-turns 5 --max-result 500"],
        "analyze" => &["analyze --json busy.jsonl", "analyze --json recorded-errored.jsonl"],
        "deep-analyze" => &["deep-analyze --json --yes recorded-react.jsonl"],
        "check" => &["check --json busy.jsonl unpriced.jsonl absent.jsonl --max-cost 0.01"],
        "sessions" => &["sessions --json --dir ."],
        "usage" => &["usage --json --dir . --waste --weekly-budget 1"],
        "continuity" => &["continuity --json --project shop"],
        "clean" => &["clean --json busy.jsonl --write -o copy.out", "clean --json busy.jsonl"],
        "savings" => &["savings --json"],
        "tail" => &["tail --json --no-follow -n 200 busy.jsonl"],
        "statusline" => &["statusline --json --path busy.jsonl", "statusline --json"],
        "export" => &["export -f ctxrot busy.jsonl every-event.jsonl recorded-rlm.jsonl"],
        "turns" => &["export -f turns busy.jsonl unpriced.jsonl"],
        _ => panic!("name a command that prints `{subject}`"),
    }
}

fn home_with_sessions(release: &Release) -> Home {
    let home = release.home();
    let busy = Log::varied(3, 120);
    home.write("busy.jsonl", busy.text());
    home.install(&busy);
    for session in ["first", "second"] {
        let mut log = Log { session: session.into(), salt: session.into(), ..Log::default() };
        log.prompt("Prices are in cents, and a total is rounded once, at the end. ".repeat(5));
        log.read(1000, "/home/ada/shop/total.py", 1..=40).reply(2000);
        home.install(&log);
    }
    home.write(".local/share/ctxrot/savings.jsonl", release.text("files/savings.jsonl"));
    home
}

/// Where `value` departs from `schema`. New fields and enumerated values are allowed.
fn mismatches(root: &Value, schema: &Value, value: &Value, path: &str) -> Vec<String> {
    let kind = kind_of(value);
    let Some(form) = forms(root, schema).into_iter().find(|form| includes(&form.kind, kind)) else {
        return vec![format!("{path} is {kind}")];
    };
    let mut found = Vec::new();
    for (name, field) in &form.fields {
        let path = format!("{path}.{name}");
        match value.get(name) {
            Some(member) => found.extend(mismatches(root, field, member, &path)),
            None if form.required.contains(name) => found.push(format!("{path} is missing")),
            None => {}
        }
    }
    if let Some(items) = &form.items {
        for element in value.as_array().unwrap() {
            found.extend(mismatches(root, items, element, &format!("{path}[]")));
        }
    }
    found
}

#[test]
fn every_report_fits_its_frozen_schema() {
    for release in releases() {
        let home = home_with_sessions(&release);
        let server = Server::start(&[Answer::script("print(1)"), Answer::text("A report.")]);
        for (subject, schema) in release.schemas() {
            if subject == "log" {
                continue;
            }
            for line in command_lines(&subject) {
                let mut command = home.command(&line.split(' ').collect::<Vec<_>>());
                command.env("OPENAI_API_BASE", server.base()).env("OPENAI_API_KEY", "dummy-key");
                let ran = run(command, release.text("files/claude-code.jsonl"));
                assert!(!ran.out.is_empty(), "ctxrot {line}: {}", ran.err);
                for report in serde_json::Deserializer::from_str(&ran.out).into_iter() {
                    let found = mismatches(&schema, &schema, &report.unwrap(), "$");
                    assert!(
                        found.is_empty(),
                        "ctxrot {line}, since {}: {found:#?}",
                        release.version
                    );
                }
            }
        }
    }
}

#[test]
fn a_missing_or_retyped_field_is_a_mismatch_and_a_new_one_is_not() {
    let row =
        json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let schema = json!({"type": "array", "items": {"$ref": "#/$defs/Row"}, "$defs": {"Row": row}});
    let rows = json!([{"n": 1, "new": true}, {}, {"n": 1.5}, {"n": null}]);
    assert_eq!(
        mismatches(&schema, &schema, &rows, "$"),
        ["$[].n is missing", "$[].n is number", "$[].n is null"]
    );
}
