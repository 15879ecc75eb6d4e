//! The data of a session's charts. `assets/session.js` and `assets/flame.js` read its fields by name.

use std::collections::BTreeSet;

use serde::Serialize;

use super::turns::{ChartedTurn, charted_turns, turns_to_chart};
use crate::metric::flame::Flames;
use crate::model::collections::Map;
use crate::model::overlap::THRESHOLD;
use crate::model::units::{Tokens, rounded};
use crate::render::html::settings::HtmlSettings;
use crate::render::html::thinning::{MOST_POINTS, thinned};
use crate::render::html::words::source_name;
use crate::render::settings::RenderSettings;
use crate::render::words::estimated_tokens;
use crate::report::detail::{CallScores, Flame, LAYERS, SessionDetail};
use crate::report::explain::ItemRow;

/// What the charts sum up or thin out.
pub struct ChartSeries<'a> {
    pub calls: &'a [CallScores],
    /// Every item that was ever in context, costliest first.
    pub items: &'a mut dyn Iterator<Item = ItemRow>,
}

#[derive(Serialize)]
pub struct ChartData {
    /// The names of the context chart's layers, bottom first.
    layers: &'static [&'static str],
    turns: Vec<ChartedTurn>,
    is_priced: bool,
    limit: Option<Limit>,
    by_source: Vec<Flame>,
    by_file: Vec<Flame>,
    /// What the curves count along: `turn`, or `call` in a log where some calls are no turns.
    curve_unit: &'static str,
    repetition: Vec<CurvePoint>,
    efficiency: Vec<CurvePoint>,
    /// The repetition score above which a call counts as a repeat.
    threshold: f64,
}

/// The size at which the context is compacted, or can grow no more.
#[derive(Serialize)]
struct Limit {
    tokens: Tokens,
    label: String,
}

#[derive(Clone, Copy, Serialize)]
struct CurvePoint {
    at: u64,
    value: f64,
}

impl ChartData {
    pub fn of(
        detail: &SessionDetail,
        ChartSeries { calls, items }: ChartSeries<'_>,
        wanted_turns: &BTreeSet<u64>,
        settings: &HtmlSettings,
        render_settings: &RenderSettings,
    ) -> Self {
        let context = &detail.stats.context;
        let event = if context.compact_at == context.window { "window ends" } else { "compacts" };
        let limit = context.compact_at.map(|tokens| Limit {
            tokens,
            label: format!("{event} at {}", estimated_tokens(tokens)),
        });
        let charted = turns_to_chart(detail, wanted_turns);
        let mut added: Map<_, _> = charted.into_iter().map(|turn| (turn, Vec::new())).collect();
        let mut flames = Flames::default();
        for item in items {
            flames.add(&item);
            if let Some(of_turn) = added.get_mut(&item.first_turn) {
                of_turn.push(item);
            }
        }
        let mut by_source = flames.by_source(&detail.by_cost.cost);
        for root in &mut by_source {
            root.name = source_name(&root.name);
        }
        let are_turns = calls.iter().all(|call| call.turn > 0);
        Self {
            layers: &LAYERS,
            turns: charted_turns(detail, added, settings, render_settings),
            is_priced: detail.stats.cost.total_usd.is_some(),
            limit,
            by_source,
            by_file: flames.by_file(),
            curve_unit: if are_turns { "turn" } else { "call" },
            repetition: curve(calls, are_turns, |call| call.repetition),
            efficiency: curve(calls, are_turns, |call| call.efficiency),
            threshold: THRESHOLD,
        }
    }

    pub fn charted_turns(&self) -> BTreeSet<u64> {
        self.turns.iter().map(|turn| turn.turn).collect()
    }
}

/// A point for each call that has a value, thinned.
fn curve(
    calls: &[CallScores],
    are_turns: bool,
    value_of: fn(&CallScores) -> Option<f64>,
) -> Vec<CurvePoint> {
    let mut points = Vec::new();
    for call in calls {
        let at = if are_turns { call.turn } else { call.seq };
        if let Some(value) = value_of(call) {
            points.push(CurvePoint { at, value: rounded(value) });
        }
    }
    let kept = thinned(&points, MOST_POINTS, |point| point.value);
    kept.into_iter().map(|index| points[index]).collect()
}
