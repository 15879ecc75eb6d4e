//! Puts a comparison together.

use anyhow::ensure;

use super::evaluation::grade;
use super::measures::measures;
use super::mix;
use super::replays::replays;
use super::resampling::LEAST_SESSIONS;
use super::side::{Selection, Side};
use crate::pricing::model_id;
use crate::report::compare::{ComparedSide, Comparison};
use crate::report::schema_version::SchemaVersion;

/// A side without a turn is an error. The warnings and deleted logs are left to the caller.
pub fn comparison(earlier: &Selection<'_>, later: &Selection<'_>) -> anyhow::Result<Comparison> {
    let side_a = side_with_turns("A", earlier)?;
    let side_b = side_with_turns("B", later)?;
    let a = describe(earlier, &side_a);
    let b = describe(later, &side_b);
    let replays = replays(earlier, later);
    let graded = grade([(earlier, &side_a), (later, &side_b)]);
    Ok(Comparison {
        schema_version: SchemaVersion::default(),
        measures: measures(&side_a, &side_b, graded.as_ref()),
        evaluation: graded.map(|graded| graded.report),
        replays: replays.each,
        combined_saving_usd: replays.combined_saving,
        least_sessions: LEAST_SESSIONS,
        shared_turns: earlier.turns_shared_with(later),
        agents_differ: mix::differ(&a.agents, &b.agents),
        models_differ: mix::differ(&a.models, &b.models),
        a,
        b,
        deleted_logs: None,
        warnings: Vec::new(),
    })
}

fn side_with_turns<'a>(name: &str, selection: &Selection<'a>) -> anyhow::Result<Side<'a>> {
    let side = Side::of(selection);
    let is_filtered = selection.filter.agent.is_some() || selection.filter.project.is_some();
    let of_whom = if is_filtered { " of that project or agent" } else { "" };
    ensure!(
        !side.sessions.is_empty(),
        "nothing to compare: side {name} ({}) has no turns{of_whom}",
        selection.label
    );
    Ok(side)
}

fn describe(selection: &Selection<'_>, side: &Side<'_>) -> ComparedSide {
    ComparedSide {
        label: selection.label.clone(),
        sessions: side.sessions.len(),
        turns: side.total.tally.turns,
        first_turn_at: side.first_turn,
        last_turn_at: side.last_turn,
        compactions: side.sessions.iter().map(|session| session.compactions).sum(),
        cost_usd: side.total.tally.dollars(),
        lower_bound: side.total.is_lower_bound(),
        unpriced_models: side.unpriced_models.iter().copied().cloned().collect(),
        agents: mix::shares(&side.turns_by_agent, str::to_owned),
        models: mix::shares(&side.turns_by_model, model_id::canonical),
    }
}
