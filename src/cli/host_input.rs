//! The JSON that Claude Code gives its status-line command.

use std::io::{BufReader, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::model::collections::Name;
use crate::model::host::HostGauge;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// A hook's input holds a tool's whole result.
const MAX_BYTES: u64 = 64 << 20;
/// A host that never writes must not leave processes piling up.
const TIMEOUT: Duration = Duration::from_secs(2);
/// The limits that are on all models, and the minutes of their windows.
const GENERAL_LIMITS: [(&str, u32); 2] = [("five_hour", 5 * 60), ("seven_day", 7 * 24 * 60)];

#[derive(Default)]
pub struct HostInput {
    pub transcript: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub model: Option<Name>,
    pub window: Option<Tokens>,
    pub context: Option<Tokens>,
    pub gauge: Option<HostGauge>,
    pub cost: Option<Usd>,
    pub cache_expires_at: Option<Time>,
    /// By each limit's short name, the percentage that is used.
    pub rate_limits: Vec<(String, f64)>,
    pub windows: Vec<HostWindow>,
}

/// A window of a limit that all use counts against.
pub struct HostWindow {
    pub minutes: u32,
    pub resets_at: Time,
    pub used_percent: f64,
}

impl HostInput {
    pub fn from_stdin() -> Self {
        value_of_stdin().as_ref().map(Self::of).unwrap_or_default()
    }

    /// A size or cost of zero is unknown: the host sends that at the start, and after a compaction.
    fn of(payload: &Value) -> Self {
        let context_window = &payload["context_window"];
        let window = context_window["context_window_size"].as_u64().map(Tokens);
        let context = prompt_size(&context_window["current_usage"]);
        let context = (!context.is_zero()).then_some(context);
        let percent = context_window["used_percentage"].as_f64();
        let cost = payload["cost"]["total_cost_usd"].as_f64();
        let expires_at = payload["prompt_cache"]["expires_at"].as_f64();
        Self {
            transcript: path(&payload["transcript_path"]),
            project: path(&payload["workspace"]["project_dir"]).or(path(&payload["cwd"])),
            model: payload["model"]["id"].as_str().filter(|id| !id.is_empty()).map(Name::from),
            window: window.filter(|window| !window.is_zero()),
            context,
            gauge: context.zip(percent).map(|(context, percent)| HostGauge { context, percent }),
            cost: cost.filter(|cost| *cost > 0.0).map(Usd::from_dollars),
            cache_expires_at: expires_at.and_then(Time::from_epoch_seconds),
            rate_limits: rate_limits(&payload["rate_limits"]),
            windows: windows(&payload["rate_limits"]),
        }
    }
}

/// Reads one JSON value, without waiting for the input to end. Anything else reads as nothing.
pub fn value_of_stdin() -> Option<Value> {
    if std::io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    // Without the thread the sender is dropped, which ends the wait at once.
    let _ = std::thread::Builder::new().spawn(move || sender.send(first_value_of_stdin()));
    receiver.recv_timeout(TIMEOUT).ok()?
}

fn first_value_of_stdin() -> Option<Value> {
    let input = BufReader::new(std::io::stdin().lock().take(MAX_BYTES));
    serde_json::Deserializer::from_reader(input).into_iter().next()?.ok()
}

pub fn path(value: &Value) -> Option<PathBuf> {
    value.as_str().filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn prompt_size(usage: &Value) -> Tokens {
    let buckets = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    buckets.into_iter().filter_map(|bucket| usage[bucket].as_u64()).map(Tokens).sum()
}

fn rate_limits(limits: &Value) -> Vec<(String, f64)> {
    let mut used = Vec::new();
    let Some(limits) = limits.as_object() else { return used };
    for (name, limit) in limits {
        if let Some(percent) = limit["used_percentage"].as_f64() {
            used.push((name.replace("five_hour", "5h").replace("seven_day", "7d"), percent));
        }
    }
    used
}

/// A limit without a time of reset has no known window.
fn windows(limits: &Value) -> Vec<HostWindow> {
    let mut windows = Vec::new();
    for (name, minutes) in GENERAL_LIMITS {
        let resets_at = match &limits[name]["resets_at"] {
            Value::String(text) => Time::parse(text),
            seconds => seconds.as_f64().and_then(Time::from_epoch_seconds),
        };
        if let Some(resets_at) = resets_at
            && let Some(used_percent) = limits[name]["used_percentage"].as_f64()
            && used_percent >= 0.0
        {
            windows.push(HostWindow { minutes, resets_at, used_percent });
        }
    }
    windows
}
