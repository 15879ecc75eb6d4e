//! The JSON that Claude Code gives its status-line command.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::model::units::{Time, Tokens, Usd};

const MAX_BYTES: u64 = 4 << 20;
/// A host that never writes must not leave processes piling up.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Host {
    pub transcript: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub window: Option<Tokens>,
    pub context: Option<Tokens>,
    pub cost: Option<Usd>,
    pub cache_expires_at: Option<Time>,
    pub rate_limits: Vec<(String, f64)>,
}

impl Host {
    /// Reads one JSON value, without waiting for the input to end. Anything else reads as nothing.
    pub fn from_stdin() -> Self {
        if std::io::stdin().is_terminal() {
            return Self::default();
        }
        let (sender, receiver) = std::sync::mpsc::channel();
        let _ = std::thread::Builder::new().spawn(move || {
            let values =
                serde_json::Deserializer::from_reader(std::io::stdin().lock().take(MAX_BYTES));
            sender.send(values.into_iter().next().and_then(Result::ok))
        });
        receiver
            .recv_timeout(PATIENCE)
            .ok()
            .flatten()
            .map(|payload| Self::of(&payload))
            .unwrap_or_default()
    }

    fn of(payload: &Value) -> Self {
        let path =
            |value: &Value| value.as_str().filter(|path| !path.is_empty()).map(PathBuf::from);
        let window = &payload["context_window"];
        let buckets = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        let context: Tokens = buckets
            .iter()
            .filter_map(|bucket| window["current_usage"][bucket].as_u64())
            .map(Tokens)
            .sum();
        let limit = |(name, limit): (&String, &Value)| {
            let name = name.replace("five_hour", "5h").replace("seven_day", "7d");
            Some((name, limit["used_percentage"].as_f64()?))
        };
        Self {
            transcript: path(&payload["transcript_path"]),
            project: path(&payload["workspace"]["project_dir"]).or(path(&payload["cwd"])),
            window: window["context_window_size"].as_u64().filter(|&size| size > 0).map(Tokens),
            // It is zero after a compaction, where it means unknown.
            context: Some(context).filter(|context| !context.is_zero()),
            cost: payload["cost"]["total_cost_usd"]
                .as_f64()
                .filter(|cost| *cost > 0.0)
                .map(Usd::from_dollars),
            cache_expires_at: payload["prompt_cache"]["expires_at"]
                .as_f64()
                .and_then(Time::from_epoch_seconds),
            rate_limits: payload["rate_limits"]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(limit)
                .collect(),
        }
    }
}
