//! Runs the binary in a home folder of its own, so that it never sees this machine's sessions.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod claude_log;
mod codex_log;
mod named_logs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub use self::claude_log::Log;
#[allow(unused_imports, reason = "each test binary uses a part")]
pub use self::codex_log::Rollout;

/// Thirty seconds into any [`Log`], so that its cache is warm.
pub const NOW: &str = "2026-03-02T10:00:30Z";

pub struct Home(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(relative).components().collect()
    }

    /// Returns the file's path.
    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// Puts `log` where Claude Code would.
    pub fn install(&self, log: &Log) -> String {
        let project = log.cwd.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        self.write(&format!(".claude/projects/{project}/{}.jsonl", log.session), log.text())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ctxrot"));
        command.args(arguments).current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.path(""));
        if cfg!(windows) {
            // Without these, Windows would name the real user's folders.
            command.env("USERPROFILE", self.path(""));
            command.env("APPDATA", self.path(".config")).env("LOCALAPPDATA", self.path(".cache"));
            // Windows has one folder for settings and data. The tests expect Unix's two.
            command.env("CTXROT_DATA_DIR", self.path(".local/share/ctxrot"));
            // Sockets do not work without this.
            command.env("SystemRoot", std::env::var_os("SystemRoot").unwrap());
        }
        command
            .env("CLAUDE_CONFIG_DIR", self.path(".claude"))
            .env("CODEX_HOME", self.path(".codex"));
        command.env("CTXROT_TIMEZONE", "UTC").env("CTXROT_NOW", NOW);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        run(self.command(arguments), "")
    }

    /// The standard output of a run that must succeed.
    pub fn text(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments:?}: {}", ran.err);
        ran.out
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }
}

pub fn run(command: Command, input: impl Into<Vec<u8>>) -> Ran {
    let mut command = assert_cmd::Command::from_std(command);
    let output =
        command.timeout(std::time::Duration::from_secs(120)).write_stdin(input).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().expect("killed by a signal"), out, err }
}

/// The JSON of a command, such as `["stats", "--method", "classic"]`, on `log`.
pub fn json_of(log: &Log, arguments: &[&str]) -> Value {
    let home = Home::new();
    home.json(&[arguments, &[&home.write("log.jsonl", log.text())]].concat())
}

pub fn stats(log: &Log) -> Value {
    json_of(log, &["stats"])
}

/// The `stats` of a log in any format.
pub fn stats_of_text(text: &str) -> Value {
    let home = Home::new();
    home.json(&["stats", &home.write("log.jsonl", text)])
}

pub fn sample(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name);
    std::path::absolute(path).unwrap().to_str().unwrap().to_owned()
}

/// Checks dotted paths, in which `length` is a list's length. Fractions hold to 0.01%.
#[track_caller]
pub fn assert_has(report: &Value, expected: Value) {
    for (path, wanted) in expected.as_object().unwrap() {
        let found = path.split('.').fold(report.clone(), |value, step| {
            match (&value, step.parse::<usize>()) {
                (Value::Array(list), _) if step == "length" => list.len().into(),
                (Value::Array(list), Ok(index)) if index < list.len() => list[index].clone(),
                _ => value.get(step).unwrap_or_else(|| panic!("no {path} in {value}")).clone(),
            }
        });
        let is_close = match (found.as_f64(), wanted.as_f64()) {
            (Some(a), Some(b)) if found.is_f64() => (a - b).abs() <= b.abs() * 1e-4,
            _ => found == *wanted,
        };
        assert!(is_close, "{path} is {found}, not {wanted}, in {}", report["session"]["path"]);
    }
}

/// The sum of one member over a list.
pub fn sum(list: &Value, member: &str) -> f64 {
    list.as_array().unwrap().iter().filter_map(|row| row[member].as_f64()).sum()
}

/// The `tokens` of the row of `list` that has `name` as a value, or 0.
pub fn tokens_of(list: &Value, name: &str) -> u64 {
    let is_named = |row: &&Value| row.as_object().unwrap().values().any(|value| value == name);
    list.as_array().unwrap().iter().find(is_named).map_or(0, |row| row["tokens"].as_u64().unwrap())
}

pub fn append(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    use std::io::Write;
    std::fs::File::options().append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

/// A command that runs until it is dropped, and whose output is read a line at a time.
pub struct Running {
    pub child: std::process::Child,
    lines: std::sync::mpsc::Receiver<String>,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        use std::io::BufRead;
        let (output, writer) = std::io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = std::sync::mpsc::channel();
        let mut output = std::io::BufReader::new(output).lines().map_while(Result::ok);
        std::thread::spawn(move || output.try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// The lines up to and including the first that `is_awaited`.
    #[track_caller]
    pub fn until(&self, is_awaited: impl Fn(&str) -> bool) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| is_awaited(line)) {
            let line = self.lines.recv_timeout(std::time::Duration::from_secs(30));
            lines.push(line.unwrap_or_else(|_| panic!("it never came, after {:?}", lines.last())));
        }
        lines
    }

    #[track_caller]
    pub fn until_json(&self, wanted: &Value) {
        self.until(|line| serde_json::from_str::<Value>(line).is_ok_and(|found| found == *wanted));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Items add up to the context, costs to the total, and the policy `none` to the real session.
pub fn assert_adds_up(home: &Home, path: &str) {
    let stats = home.json(&["stats", path]);
    let total = stats["cost"]["total_usd"].as_f64().unwrap_or(0.0);
    let in_context = home.json(&["explain", path, "--top", "0"]);
    assert_eq!(
        sum(&in_context["items"], "tokens"),
        stats["context"]["tokens"].as_f64().unwrap_or(0.0),
        "{path}"
    );

    let ever = home.json(&["explain", path, "--top", "0", "--sort", "cost"]);
    let rest = ["output_usd", "subagents_usd", "other_usd"]
        .map(|part| ever["cost"][part].as_f64().unwrap_or(0.0));
    assert!(
        (sum(&ever["items"], "cost_usd") + rest.iter().sum::<f64>() - total).abs() < 1e-5,
        "{path}"
    );
    assert!((sum(&ever["phases"], "cost_usd") - total).abs() <= rest[2] + 1e-6, "{path}");

    let simulation = home.json(&["simulate", path]);
    let none = simulation["policies"]
        .as_array()
        .unwrap()
        .iter()
        .find(|policy| policy["name"] == "none")
        .unwrap();
    assert_eq!(
        (&none["cost_usd"], &none["saved_tokens"]),
        (&stats["cost"]["total_usd"], &0.into()),
        "{path}"
    );
}

/// The parts of `stats` that an export must give back whole.
const READ_BACK: [&str; 10] = [
    "/usage",
    "/context",
    "/compactions",
    "/forecast",
    "/signal",
    "/entropy",
    "/drift/ratio",
    "/cache",
    "/advice",
    "/cost/lower_bound",
];

/// Both session formats, with and without content, read back with the original's usage, cost,
/// window, grade and advice.
pub fn assert_exports_read_back(home: &Home, path: &str) {
    let original = home.json(&["stats", path]);
    for format in ["opentraces", "ctxrot"] {
        for flags in [&[][..], &["--no-content"]] {
            let export = home.write(
                "export.jsonl",
                home.text(&[&["export", path, "-f", format], flags].concat()),
            );
            let copy = home.json(&["stats", &export]);
            for part in READ_BACK {
                let expected = original.pointer(part).unwrap();
                assert_eq!(copy.pointer(part), Some(expected), "{part} of {path} as {format}");
            }
            assert_has(
                &copy,
                serde_json::json!({"cost.total_usd": original["cost"]["total_usd"], "session.terminal_state": original["session"]["terminal_state"]}),
            );
        }
    }
    let rows: Value = home
        .text(&["export", path, "-f", "turns"])
        .lines()
        .map(|row| serde_json::from_str::<Value>(row).unwrap())
        .collect();
    assert_eq!(
        Some(sum(&rows, "output_tokens")),
        original["usage"]["output_tokens"].as_f64(),
        "{path}"
    );
}

/// Cleans `path` into `copy`, and checks it with nothing of ctxrot's. Returns the plan.
pub fn assert_cleans_safely(home: &Home, path: &str, copy: &str) -> Value {
    let before = std::fs::read(path).unwrap();
    let plan = home.json(&["clean", path, "--write", "-o", copy]);
    assert_eq!(std::fs::read(path).unwrap(), before);
    let essence = |bytes: &[u8]| {
        let lines = bytes.split(|&byte| byte == b'\n');
        let records: Vec<Value> = lines
            .flat_map(|line| {
                serde_json::Deserializer::from_slice(line).into_iter().map_while(Result::ok)
            })
            .collect();
        let ids: std::collections::HashSet<_> =
            records.iter().map(|record| &record["uuid"]).collect();
        let lost = records
            .iter()
            .map(|record| &record["parentUuid"])
            .filter(|parent| !parent.is_null() && !ids.contains(parent));
        let contents = records
            .iter()
            .filter(|record| record["type"] == "user" || record["type"] == "assistant")
            .map(|record| &record["message"]["content"]);
        let blocks = contents
            .flat_map(|content| content.as_array().cloned().unwrap_or(vec![content.clone()]));
        let is_image = |block: &Value| {
            block["type"] == "image"
                || block["text"].as_str().is_some_and(|text| text.starts_with("[image removed"))
        };
        let kept = blocks
            .filter(|block| !is_image(block))
            .map(|block| block.get("tool_use_id").cloned().unwrap_or(block));
        (
            kept.collect::<Vec<_>>(),
            lost.map(Value::to_string).collect::<std::collections::BTreeSet<_>>(),
        )
    };
    let ((kept, lost), (original, lost_before)) =
        (essence(&std::fs::read(home.path(copy)).unwrap()), essence(&before));
    assert!(kept == original && lost.is_subset(&lost_before), "{path}");
    plan
}
