//! The `usage` screen, and the budget that `stats` shows too.

use jiff::tz::TimeZone;
use serde_json::json;

use super::page::{Page, Tone};
use super::{csv, stats, text, words};
use crate::metric::budget::{Budget, Remedy, Risk};
use crate::model::figures::{self, estimated_cost, grouped, tokens, usd};
use crate::model::units::Usd;
use crate::report::usage::{Totals, UsageReport, WasteRow};

const COLUMNS: [&str; 8] = [
    "key",
    "turns",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "cost_usd",
    "lower_bound",
];

pub fn as_csv(report: &UsageReport) -> String {
    let line = |row| csv::line(COLUMNS.map(|column| json!(row)[column].take()).iter());
    csv::header(COLUMNS) + &report.rows.iter().map(line).collect::<String>()
}

pub fn screen(report: &UsageReport, zone: &TimeZone) -> String {
    let mut page = Page::default();
    let most = report.rows.iter().filter_map(|row| row.totals.cost_usd).max().unwrap_or_default();
    let row = |name: &str, totals: &Totals, bar: String| {
        let usage = &totals.usage;
        let buckets = [
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        ]
        .map(tokens);
        [text::clip_start(name, 20), grouped(usage.turns)]
            .into_iter()
            .chain(buckets)
            .chain([figures::total(totals.cost_usd, totals.lower_bound), bar])
            .collect()
    };
    let rows = report.rows.iter().map(|each| {
        row(
            &each.key,
            &each.totals,
            figures::bar(each.totals.cost_usd.unwrap_or_default().share_of(most), 10),
        )
    });
    let title = format!("*{}", words::name_of(report.by));
    page.table(
        &[&title, ">turns", ">input", ">output", ">reads", ">writes", ">cost", ""],
        rows.chain([row("total", &report.totals, String::new())]),
    );
    let mut note = "List prices; reads and writes are the cache's.".to_owned();
    if !report.unpriced_models.is_empty() {
        note += &format!(" No price for {} (see --prices).", report.unpriced_models.join(", "));
    } else if report.totals.lower_bound {
        note += " ≥: a log has unfinished counts, or lacks a subagent or compaction.";
    }
    page.paragraph(Tone::Faint, &note);
    if let Some(waste) = &report.waste {
        let total = report.totals.cost_usd.unwrap_or_default();
        let row = |row: &WasteRow| {
            let name = format!("{}: {}", words::name_of(row.category), row.cause.replace('_', " "));
            vec![
                name,
                grouped(row.count),
                estimated_cost(Some(row.cost_usd)),
                figures::percent(row.cost_usd.share_of(total)),
            ]
        };
        page.blank();
        page.table(&["*waste", ">count", ">cost", ">of total"], waste.iter().map(row));
    }
    if let Some(report) = &report.budget {
        page.blank();
        budget(&mut page, report, zone);
        report.session_id.iter().for_each(|id| {
            page.field(
                "",
                Tone::Faint,
                &format!("risk and savings are for the newest session, {}", stats::short_id(id)),
            )
        });
    }
    page.finish()
}

pub fn budget(page: &mut Page, budget: &Budget, zone: &TimeZone) {
    let tone = match budget.risk {
        Risk::Low => Tone::Plain,
        Risk::Medium => Tone::Warn,
        Risk::High | Risk::Critical => Tone::Bad,
    };
    let left = if budget.left_usd < Usd::ZERO {
        format!("{} over", usd(Usd::ZERO - budget.left_usd))
    } else {
        format!("{} left", usd(budget.left_usd))
    };
    let (spent, since) = (
        figures::total(Some(budget.spent_usd), budget.lower_bound),
        figures::clock(budget.week_started_at, zone, "%a %-d %b"),
    );
    page.field(
        "Budget",
        tone,
        &format!(
            "{spent} of {} since {since}, {left}; risk {}",
            usd(budget.weekly_usd),
            words::name_of(budget.risk)
        ),
    );
    for (rank, saving) in (1..).zip(&budget.actions) {
        let action = match saving.action {
            Remedy::CleanNoise => "clean the noise",
            Remedy::SplitTangents => "split off the tangents",
            Remedy::Restart => "restart from a summary",
            Remedy::HandOff => "hand routine work to a cheaper model or CI",
        };
        let caveat = if saving.rule_of_thumb { " (rule of thumb)" } else { "" };
        page.field(
            "",
            Tone::Plain,
            &format!("{rank}. {action}: {}{caveat}", estimated_cost(saving.saving_usd)),
        );
    }
}
