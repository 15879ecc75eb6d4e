//! One flat row for each turn, with no content.

use serde_json::{Value, json};

use crate::across::dedup::{Deduplicator, Seniority};
use crate::metric::profile::Profile;
use crate::metric::turns::{turn_rows, unattributed_rows};
use crate::read::session::ReadSession;
use crate::report::export::FlatTurn;
use crate::report::stats::SessionInfo;
use crate::report::turns::TurnRow;
use crate::session::history::History;

/// Makes the rows of one session after another. Each response gets one row in the whole export, so
/// that a fork's copies count once.
#[derive(Default)]
pub struct FlatRows {
    written_responses: Deduplicator<()>,
}

impl FlatRows {
    /// Writes a [`FlatTurn`] for each turn, and then one for each charge that is no turn.
    pub fn write(
        &mut self,
        read: &ReadSession<'_, History>,
        write_row: &mut dyn FnMut(Value) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let session_index = self.written_responses.begin_session(Seniority::of(read));
        let info = read.info();
        let turns = turn_rows(read.profile, read.history);
        for row in turns.chain(unattributed_rows(&read.profile.session)) {
            let is_first = self.written_responses.add(session_index, row.global_id, ());
            if is_first {
                write_row(json!(flat_turn(row, read.profile, &info)))?;
            }
        }
        Ok(())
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
