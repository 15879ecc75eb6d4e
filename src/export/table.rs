//! One flat row for each turn, with no content.

use schemars::JsonSchema;
use serde::Serialize;

use crate::metric::profile::Profile;
use crate::model::id::Digest;
use crate::model::units::{Name, Set, Time, Tokens, Usd};
use crate::report::stats::SessionInfo;
use crate::report::turns::{self, TurnRow};

/// A line of `ctxrot export -f turns`. The names are those of `ctxrot tail --json`.
#[derive(Default, Serialize, JsonSchema)]
pub struct FlatTurn<'a> {
    session_id: &'a str,
    format: &'static str,
    project: Option<&'a str>,
    /// `main`, a subagent's id, or `unattributed` for what was billed and is no turn.
    agent: Name,
    turn: u64,
    line: u64,
    time: Option<Time>,
    model: Name,
    input_tokens: Tokens,
    output_tokens: Tokens,
    cache_read_tokens: Tokens,
    cache_write_tokens: Tokens,
    context_tokens: Tokens,
    growth_tokens: Option<i64>,
    cost_usd: Option<Usd>,
    tools: Vec<Name>,
    cache_miss_tokens: Option<Tokens>,
    cache_miss_cause: Option<Name>,
}

/// Leaves out the responses in `written`, and adds its own, so that a fork's copies count once.
pub fn rows<'a>(
    profile: &'a Profile,
    info: &'a SessionInfo,
    written: &mut Set<Digest>,
) -> Vec<FlatTurn<'a>> {
    let rows = turns::rows(profile).into_iter().chain(turns::unattributed(profile));
    let flat = |row: TurnRow| FlatTurn {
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
    };
    rows.filter(|row| written.insert(profile.session.global_id(row.id))).map(flat).collect()
}
