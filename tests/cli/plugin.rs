//! The Claude Code plugin agrees with the program. The conformance suite runs it in the client.

use std::path::Path;

use serde_json::Value;

use crate::support::{Home, Log};

/// `None` in the published crate, which has neither the plugin nor the marketplace that lists it.
fn plugin_file(name: &str) -> Option<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    if !root.join(".claude-plugin").exists() {
        return None;
    }
    Some(std::fs::read_to_string(root.join("plugin").join(name)).unwrap())
}

#[test]
fn the_plugin_has_the_hooks_of_the_plain_settings_and_the_programs_version() {
    let Some(hooks) = plugin_file("hooks/hooks.json") else { return };
    let plain = Home::new().text(&["hook", "--init", "claude"]);
    let guarded = plain.replace("ctxrot hook", "ctxrot hook 2>/dev/null || true");
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parse(&hooks), parse(&guarded));

    let manifest = parse(&plugin_file(".claude-plugin/plugin.json").unwrap());
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

/// A version without `hook` exits with status 2, which would block every prompt.
#[cfg(unix)]
#[test]
fn a_missing_or_old_ctxrot_gives_status_0_and_silence() {
    use std::os::unix::fs::PermissionsExt;

    let Some(hooks) = plugin_file("hooks/hooks.json") else { return };
    let hooks: Value = serde_json::from_str(&hooks).unwrap();
    let script = hooks["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let home = Home::new();
    let old = home.write("old/ctxrot", "#!/bin/sh\necho unrecognized subcommand >&2\nexit 2\n");
    std::fs::set_permissions(old, std::fs::Permissions::from_mode(0o700)).unwrap();
    for folder in ["none", "old"] {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", script]).env_clear().env("PATH", home.path(folder));
        let ran = crate::support::run(shell, "");
        assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (0, "", ""));
    }
}

#[test]
fn the_skill_names_commands_and_fields_that_exist() {
    let Some(skill) = plugin_file("skills/profile/SKILL.md") else { return };
    let home = Home::new();
    home.install(&Log::varied(1, 40));
    let rows: Vec<&str> = skill.lines().filter(|line| line.contains("| `ctxrot ")).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let mut quoted = row.split('`').skip(1).step_by(2);
        let arguments: Vec<&str> = quoted.next().unwrap().split(' ').skip(1).collect();
        let report: Value = serde_json::from_str(&home.text(&arguments)).unwrap();
        for field in quoted {
            let pointer = format!("/{}", field.replace('.', "/"));
            assert!(report.pointer(&pointer).is_some(), "{arguments:?} has no {field}");
        }
    }
}
