//! The data that the page's script draws. `page.js` reads these fields by name.

use serde::{Serialize, Serializer};

use super::settings::HtmlSettings;
use super::tables::HtmlTables;
use super::thinning::thinned;
use crate::metric::flame::flame;
use crate::model::figures::{self, UNKNOWN, percent};
use crate::model::overlap::THRESHOLD;
use crate::model::units::Tokens;
use crate::render::costliest::costliest;
use crate::render::headline::headline;
use crate::render::settings::RenderSettings;
use crate::render::{findings, simulation, summaries, words};
use crate::report::advice::Action;
use crate::report::detail::{CallRow, ContextAtTurn, Flame, LAYERS, SessionDetail};
use crate::report::simulation::PolicyRanking;
use crate::report::stats::Stats;

/// The most points on one chart, which bounds the page's size however long the session.
const MOST_POINTS: usize = 800;

#[derive(Serialize)]
pub struct HtmlData<'a> {
    headline: String,
    title: Option<&'a str>,
    action: Action,
    advice: String,
    assumptions: Option<String>,
    figures: Vec<KeyFigure>,
    /// The names of the context chart's layers, bottom first.
    layers: &'static [&'static str],
    #[serde(rename = "strata")]
    context_by_turn: Vec<&'a ContextAtTurn>,
    is_priced: bool,
    compact_at: Option<Tokens>,
    compaction_turns: Vec<u64>,
    miss_turns: Vec<u64>,
    flame: Vec<Flame>,
    repetition: Vec<CurvePoint>,
    efficiency: Vec<CurvePoint>,
    /// The repetition score above which a call counts as a repeat.
    threshold: f64,
    /// The sentence on the best context policy.
    verdict: String,
    tables: HtmlTables,
}

/// A card at the top of the page. The script reads it as `[name, value, detail]`.
struct KeyFigure {
    name: &'static str,
    value: String,
    detail: String,
}

impl Serialize for KeyFigure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.name, &self.value, &self.detail).serialize(serializer)
    }
}

/// One call's place on a curve. The script reads it as `[seq, value]`.
#[derive(Clone, Copy)]
struct CurvePoint {
    seq: u64,
    value: f64,
}

impl Serialize for CurvePoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.seq, self.value).serialize(serializer)
    }
}

impl<'a> HtmlData<'a> {
    pub fn of(
        detail: &'a SessionDetail,
        policies: &PolicyRanking,
        html_settings: &HtmlSettings,
        render_settings: &RenderSettings,
    ) -> Self {
        let stats = &detail.stats;
        let title = if html_settings.with_content { stats.session.title.as_deref() } else { None };
        let misses = costliest(&stats.cache.misses, MOST_POINTS, |miss| miss.cost_usd);
        Self {
            headline: headline(&stats.session, stats.usage.turns, render_settings),
            title,
            action: stats.advice.action,
            advice: findings::advice_line(&stats.advice).text,
            assumptions: findings::assumptions(&stats.advice),
            figures: key_figures(stats),
            layers: &LAYERS,
            context_by_turn: thinned(&detail.context_by_turn, MOST_POINTS, |turn| turn.tokens),
            is_priced: stats.cost.total_usd.is_some(),
            compact_at: stats.context.compact_at,
            compaction_turns: turns_after_compactions(detail),
            miss_turns: misses.iter().map(|miss| miss.turn).collect(),
            flame: flame(&detail.by_cost),
            repetition: main_thread_curve(&detail.calls, |call| call.repetition),
            efficiency: main_thread_curve(&detail.calls, measured_efficiency),
            threshold: THRESHOLD,
            verdict: format!(
                "{} {}",
                simulation::verdict(policies),
                simulation::key_to_marks(policies).unwrap_or_default()
            ),
            tables: HtmlTables::of(detail, policies, html_settings),
        }
    }
}

fn key_figures(stats: &Stats) -> Vec<KeyFigure> {
    vec![
        KeyFigure {
            name: "Context",
            value: words::tokens_or_unknown(stats.context.tokens),
            detail: format!("{}; {}", summaries::context(stats), summaries::turns_left(stats)),
        },
        KeyFigure {
            name: "Cost",
            value: figures::total(stats.cost.total_usd, stats.cost.lower_bound),
            detail: summaries::cost(stats),
        },
        KeyFigure {
            name: "Grade",
            value: words::name_of(stats.signal.grade),
            detail: summaries::health(stats),
        },
        KeyFigure {
            name: "Cache hits",
            value: stats.cache.hit_rate.map_or(UNKNOWN.to_owned(), percent),
            detail: findings::cache_summary(&stats.cache),
        },
    ]
}

/// The number of each turn that is the first after a compaction.
fn turns_after_compactions(detail: &SessionDetail) -> Vec<u64> {
    let compactions = &detail.stats.compactions;
    let mut turns = Vec::new();
    let mut compactions_before = 0;
    for turn in &detail.context_by_turn {
        let compactions_so_far = compactions.partition_point(|each| each.line <= turn.line);
        if compactions_so_far > compactions_before {
            turns.push(turn.turn);
        }
        compactions_before = compactions_so_far;
    }
    turns.truncate(MOST_POINTS);
    turns
}

/// A point for each call on the main thread that has a value, thinned to [`MOST_POINTS`].
fn main_thread_curve(calls: &[CallRow], value_of: fn(&CallRow) -> Option<f64>) -> Vec<CurvePoint> {
    let mut points = Vec::new();
    for call in calls {
        if call.thread.is_main()
            && let Some(value) = value_of(call)
        {
            points.push(CurvePoint { seq: call.seq, value });
        }
    }
    thinned(&points, MOST_POINTS, |point| point.value).into_iter().copied().collect()
}

/// `None` for a call whose usage was not logged.
fn measured_efficiency(call: &CallRow) -> Option<f64> {
    if call.context.is_zero() { None } else { Some(call.efficiency) }
}
