//! The two sides, what moved between them, and what else could explain it.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::{measures, outcomes, replays};
use crate::model::figures::{self, counted};
use crate::render::page::{LABEL_WIDTH, TextPage, WIDTH};
use crate::render::text;
use crate::render::tone::Tone;
use crate::report::compare::{ComparedSide, Comparison, MeasureName, TurnShare};

const SHARES_SHOWN: usize = 2;

pub fn screen(report: &Comparison, zone: &TimeZone) -> String {
    let mut page = TextPage::default();
    add_side(&mut page, "A", &report.a, zone);
    if let Some(evaluation) = &report.evaluation {
        page.continue_field(Tone::Faint, &outcomes::summary(&evaluation.a));
    }
    add_side(&mut page, "B", &report.b, zone);
    if let Some(evaluation) = &report.evaluation {
        page.continue_field(Tone::Faint, &outcomes::summary(&evaluation.b));
    }
    page.blank();
    measures::add_table(&mut page, report);
    page.blank();
    measures::add_conclusion(&mut page, report);
    add_cautions(&mut page, report);
    replays::add_replays(&mut page, report);
    page.blank();
    page.paragraph(Tone::Faint, &footnote(report));
    page.finish()
}

fn add_side(page: &mut TextPage, name: &str, side: &ComparedSide, zone: &TimeZone) {
    page.field(name, Tone::Plain, &text::clip_start(&side.label, WIDTH - LABEL_WIDTH));
    let mut parts = vec![
        counted(side.sessions as u64, "session"),
        counted(side.turns, "turn"),
        counted(side.compactions, "compaction"),
    ];
    if side.cost_usd.is_some() {
        parts.push(figures::total(side.cost_usd, side.lower_bound));
    }
    if let (Some(first), Some(last)) = (side.first_turn_at, side.last_turn_at) {
        parts.push(figures::span(first, last, zone));
    }
    page.continue_field(Tone::Faint, &parts.join(", "));
}

fn add_cautions(page: &mut TextPage, report: &Comparison) {
    if report.agents_differ {
        add_mix(page, "agents", &report.a.agents, &report.b.agents);
    }
    if report.models_differ {
        add_mix(page, "models", &report.a.models, &report.b.models);
    }
    if report.shared_turns > 0 {
        page.blank();
        let shared = counted(report.shared_turns, "turn");
        page.paragraph(Tone::Warn, &format!("The sides share {shared}, so they look more alike."));
    }
}

fn add_mix(page: &mut TextPage, subject: &str, a: &[TurnShare], b: &[TurnShare]) {
    page.blank();
    let caution =
        format!("The {subject} differ, which moves cost by itself. Their shares of turns:");
    page.paragraph(Tone::Warn, &caution);
    page.field("A", Tone::Plain, &largest_shares(a));
    page.field("B", Tone::Plain, &largest_shares(b));
}

fn largest_shares(shares: &[TurnShare]) -> String {
    let mut parts = Vec::new();
    for TurnShare { name, share } in shares.iter().take(SHARES_SHOWN) {
        parts.push(format!("{name} {}", figures::percent(*share)));
    }
    if shares.len() > SHARES_SHOWN {
        parts.push(format!("and {} more", shares.len() - SHARES_SHOWN));
    }
    parts.join(", ")
}

fn footnote(report: &Comparison) -> String {
    let mut note = "List prices.".to_owned();
    let unpriced = report.a.unpriced_models.iter().chain(&report.b.unpriced_models);
    let unpriced: BTreeSet<&str> = unpriced.map(|model| model.as_str()).collect();
    if !unpriced.is_empty() {
        let models = Vec::from_iter(unpriced).join(", ");
        note += &format!(" No price for {models} (see --prices): costs leave out those turns.");
    }
    if [&report.a, &report.b].iter().any(|side| side.lower_bound && side.cost_usd.is_some()) {
        note += " ≥: a log leaves out some of what was billed, so the real change may differ.";
    }
    let output = report.measures.iter().find(|measure| measure.name == MeasureName::OutputPerTurn);
    if output.is_some_and(|output| output.a.is_none() || output.b.is_none()) {
        note += " Output is unknown where the logs' counts of it are unfinished.";
    }
    note
}
