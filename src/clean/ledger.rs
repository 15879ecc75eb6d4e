//! The savings ledger: a line for each clean that was written, only ever appended to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::Projection;
use crate::model::units::{Time, Usd};
use crate::report::SchemaVersion;
use crate::sys::atomic_file;

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub version: u32,
    pub time: Option<Time>,
    pub session_id: String,
    pub copy_id: String,
    #[serde(flatten)]
    pub projection: Projection,
}

/// The output of `ctxrot savings --json`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Savings {
    pub schema_version: SchemaVersion,
    /// Always true: these are what each clean was expected to save, not what it did.
    pub projected: bool,
    pub cleans: usize,
    #[serde(flatten)]
    pub totals: Projection,
    /// The avoided cost, less the cost of rewriting caches.
    pub net_saving_usd: Usd,
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

pub fn path(data_dir: &Path) -> PathBuf {
    data_dir.join("savings.jsonl")
}

pub fn append(path: &Path, entry: &Entry) -> io::Result<()> {
    atomic_file::create_private_folder(atomic_file::folder_of(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).append(true).open(path)?;
    let is_mid_line = std::fs::read(path)?.last().is_some_and(|&byte| byte != b'\n');
    // One write, so that two cleans at once cannot mix their lines.
    file.write_all(
        format!("{}{}\n", if is_mid_line { "\n" } else { "" }, serde_json::to_string(entry)?)
            .as_bytes(),
    )
}

pub fn read(path: &Path) -> anyhow::Result<Savings> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| path.display().to_string())?,
    };
    let mut savings = Savings { projected: true, ..Savings::default() };
    let text = String::from_utf8_lossy(crate::input::source::without_bom(&bytes)).into_owned();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let version = serde_json::from_str::<serde_json::Value>(line)
            .ok()
            .and_then(|entry| entry["version"].as_u64());
        match serde_json::from_str(line) {
            _ if version > Some(VERSION.into()) => savings.warnings.push(format!(
                "{}: line {number} needs a newer ctxrot, and is left out",
                path.display()
            )),
            Ok(entry) => savings.entries.push(entry),
            Err(_) => savings
                .warnings
                .push(format!("{}: line {number} is damaged, and is left out", path.display())),
        }
    }
    let all = savings.entries.iter().map(|entry| entry.projection);
    let avoided: Usd = all.clone().filter_map(|entry| entry.avoided_cost_usd).sum();
    let rewrites: Usd = all.clone().filter_map(|entry| entry.rewrite_cost_usd).sum();
    savings.totals = Projection {
        tokens_removed: all.clone().map(|entry| entry.tokens_removed).sum(),
        bytes_removed: all.clone().map(|entry| entry.bytes_removed).fold(0, u64::saturating_add),
        avoided_tokens: Some(all.filter_map(|entry| entry.avoided_tokens).sum()),
        avoided_cost_usd: Some(avoided),
        rewrite_cost_usd: Some(rewrites),
    };
    Ok(Savings { cleans: savings.entries.len(), net_saving_usd: avoided - rewrites, ..savings })
}
