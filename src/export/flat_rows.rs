//! One flat row for each turn, with no content.

use serde_json::json;

use super::writer::SessionRecords;
use crate::metric::profile::Profile;
use crate::model::id::Digest;
use crate::model::units::Set;
use crate::read::Reader;
use crate::report::export::FlatTurn;
use crate::report::stats::SessionInfo;
use crate::report::turns::{self, TurnRow};

/// Makes the rows of one session after another. Each response gets one row in the whole export, so
/// that a fork's copies count once.
#[derive(Default)]
pub struct FlatRows {
    written_responses: Set<Digest>,
}

impl FlatRows {
    /// A [`FlatTurn`] for each turn, and then one for each charge that is no turn.
    pub fn records(&mut self, reader: &Reader, profile: &Profile) -> SessionRecords {
        let info = SessionInfo::of(reader, &profile.session);
        let mut records = Vec::new();
        for row in turns::rows(profile).into_iter().chain(turns::unattributed(profile)) {
            let is_new = self.written_responses.insert(profile.session.global_id(row.id));
            if is_new {
                records.push(json!(flat_turn(row, profile, &info)));
            }
        }
        SessionRecords { records, has_content: false }
    }
}

fn flat_turn<'a>(row: TurnRow, profile: &'a Profile, info: &'a SessionInfo) -> FlatTurn<'a> {
    FlatTurn {
        session_id: &info.id,
        format: info.format,
        project: profile.session.facts.project(),
        agent: row.agent,
        turn: row.turn,
        line: row.line,
        time: row.time,
        model: row.model,
        input_tokens: row.input_tokens,
        output_tokens: row.output_tokens,
        cache_read_tokens: row.cache_read_tokens,
        cache_write_tokens: row.cache_write_tokens,
        context_tokens: row.context_tokens,
        growth_tokens: row.growth_tokens,
        cost_usd: row.cost_usd,
        tools: row.tools,
        cache_miss_tokens: row.cache_miss.as_ref().map(|miss| miss.tokens),
        cache_miss_cause: row.cache_miss.map(|miss| miss.cause),
    }
}
