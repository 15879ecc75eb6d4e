//! One flat row for each turn, with no content.

use serde_json::{Value, json};

use crate::profile::Profile;
use crate::report::stats::SessionInfo;
use crate::report::turns::{self, TurnRow};
use crate::units::{Id, Set};

pub const COLUMNS: [&str; 18] = [
    "session_id",
    "format",
    "project",
    "agent",
    "turn",
    "line",
    "time",
    "model",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "context_tokens",
    "growth_tokens",
    "cost_usd",
    "tools",
    "cache_miss_tokens",
    "cache_miss_cause",
];

/// Leaves out the responses in `written`, and adds its own, so that a fork's copies count once.
pub fn rows(profile: &Profile, info: &SessionInfo, written: &mut Set<Id>) -> Vec<Value> {
    let rows = turns::rows(profile).into_iter().chain(turns::unattributed(profile));
    let flat = |row: TurnRow| {
        let miss = row.cache_miss.as_ref();
        let mut full = json!(row);
        full["tools"] = row.tools.join(" ").into();
        (full["session_id"], full["format"], full["project"]) =
            (json!(info.id), json!(info.format), json!(info.cwd));
        full["cache_miss_tokens"] = json!(miss.map(|miss| miss.tokens));
        full["cache_miss_cause"] = json!(miss.map(|miss| &miss.cause));
        COLUMNS.iter().map(|column| (*column, full[column].take())).collect()
    };
    rows.filter(|row| written.insert(profile.session.global_id(row.id))).map(flat).collect()
}
