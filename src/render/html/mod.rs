//! One self-contained HTML page. Everything from the transcript travels as JSON, and the page's
//! script only ever puts it in text nodes.

use serde_json::{Value, json};

use super::{View, costliest, findings, simulation, stats, text, words};
use crate::metric::loops::Loop;
use crate::metric::strata::{LAYERS, thinned};
use crate::model::figures::{self, estimated_cost, grouped, percent, tokens};
use crate::model::overlap::THRESHOLD;
use crate::report::flame::Flame;
use crate::report::portrait::Portrait;
use crate::report::simulation::Simulation;

/// These two bound the page's size, however long the session.
const MOST_POINTS: usize = 800;
const MOST_ROWS: usize = 25;

pub struct Choices {
    /// Include what people and the model wrote: the title, prompts' openings and commands.
    pub with_content: bool,
    /// The log names its phases, so their names are no prompts.
    pub has_named_phases: bool,
}

pub fn data(portrait: &Portrait, policies: &Simulation, choices: &Choices, view: &View) -> Value {
    let report = &portrait.stats;
    let main: Vec<_> = portrait.calls.iter().filter(|call| call.agent.is_none()).collect();
    let curve = |value: fn(&crate::report::portrait::CallRow) -> Option<f64>| {
        let points: Vec<_> =
            main.iter().filter_map(|call| Some((call.seq, value(call)?))).collect();
        json!(thinned(&points, MOST_POINTS, |point| point.1))
    };
    let misses = costliest(&report.cache.misses, MOST_POINTS, |miss| miss.cost_usd);
    let mut turns_before = 0;
    let compactions = portrait.strata.iter().filter(|stratum| {
        let before = std::mem::replace(
            &mut turns_before,
            report.compactions.partition_point(|compaction| compaction.line <= stratum.line),
        );
        turns_before > before
    });
    json!({
        "headline": stats::headline(&report.session, report.usage.turns, view),
        "title": report.session.title.as_ref().filter(|_| choices.with_content),
        "action": report.advice.action,
        "advice": findings::advice_line(report.advice.action, &report.advice.reason).1,
        "assumptions": findings::assumptions(&report.advice),
        "figures": [
            ["Context", report.context.tokens.map_or(figures::UNKNOWN.into(), tokens), format!("{}; {}", stats::fullness(report), stats::turns_left(report))],
            ["Cost", figures::total(report.cost.total_usd, report.cost.lower_bound), stats::spending(report)],
            ["Grade", words::name_of(report.signal.grade), stats::vitals(report)],
            ["Cache hits", report.cache.hit_rate.map_or(figures::UNKNOWN.into(), percent), findings::cache_summary(&report.cache)],
        ],
        "layers": LAYERS,
        "strata": thinned(&portrait.strata, MOST_POINTS, |stratum| stratum.tokens),
        "is_priced": report.cost.total_usd.is_some(),
        "compact_at": report.context.compact_at,
        "compaction_turns": compactions.map(|stratum| stratum.turn).take(MOST_POINTS).collect::<Vec<_>>(),
        "miss_turns": misses.iter().map(|miss| miss.turn).collect::<Vec<_>>(),
        "flame": Flame::of(&portrait.by_cost),
        "repetition": curve(|call| call.repetition),
        "efficiency": curve(|call| Some(call.efficiency).filter(|_| !call.context.is_zero())),
        "threshold": THRESHOLD,
        "verdict": simulation::verdict(policies),
        "tables": tables(portrait, policies, choices),
    })
}

/// `columns` are as for [`super::page::Page::table`]. `bars` has a signed fraction for each row.
fn table(columns: &[&str], rows: Vec<(Vec<String>, Option<f64>)>, of: usize) -> Value {
    let (rows, bars): (Vec<Vec<_>>, Vec<_>) = rows
        .into_iter()
        .map(|(cells, bar)| (cells.iter().map(|cell| text::clip(cell, 300)).collect(), bar))
        .unzip();
    json!({"columns": columns, "omitted": of - rows.len(), "rows": rows, "bars": bars})
}

fn tables(portrait: &Portrait, policies: &Simulation, choices: &Choices) -> Value {
    let (report, phases) = (&portrait.stats, &portrait.by_size.phases);
    let phase = |phase: &crate::metric::phases::PhaseRow| {
        let name = if choices.with_content || choices.has_named_phases {
            phase.name.clone()
        } else {
            format!("From line {}", phase.line)
        };
        (super::explain::phase_cells(phase, name), phase.share)
    };
    let miss = |miss: &crate::metric::cache::Miss| {
        (
            vec![
                miss.line.to_string(),
                tokens(miss.tokens),
                figures::cost(miss.cost_usd),
                findings::miss_cause(miss),
            ],
            None,
        )
    };
    let context = report.context.tokens.unwrap_or_default();
    let noise = |noise: &crate::metric::noise::Noise| {
        let share = noise.tokens.share_of(context);
        (
            vec![
                words::name_of(noise.kind),
                grouped(noise.count),
                format!("~{}", tokens(noise.tokens)),
                percent(share),
            ],
            Some(share),
        )
    };
    let found = |found: &Loop| {
        let target = if choices.with_content { found.target.clone() } else { String::new() };
        (vec![findings::found_loop(&Loop { target, ..found.clone() })], None)
    };
    let item = |item: &crate::report::explain::ItemRow| {
        let bare = [item.tool.as_deref(), item.file.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let label = if choices.with_content {
            super::explain::describe(item)
        } else {
            format!("{} {bare}", words::name_of(item.source))
        };
        (
            vec![
                item.line.to_string(),
                label,
                format!("~{}", tokens(item.tokens)),
                grouped(item.turns_carried),
                estimated_cost(item.cost_usd),
                super::explain::remark(item),
            ],
            None,
        )
    };
    let total = report.cost.total_usd.unwrap_or_default();
    let policy = |policy: &crate::report::simulation::PolicyRow| {
        (simulation::cells(policy, policies), policy.net_saving_usd.map(|net| net.share_of(total)))
    };
    let items = &portrait.by_cost.items;
    json!({
        "options": table(&findings::option_columns(&report.advice).each_ref().map(String::as_str), findings::option_rows(&report.advice).into_iter().map(|row| (row, None)).collect(), findings::option_rows(&report.advice).len()),
        "phases": table(&super::explain::PHASE_COLUMNS, costliest(phases, MOST_ROWS, |phase| phase.cost_usd).into_iter().map(phase).collect(), phases.len()),
        "misses": table(&[">line", ">tokens", ">extra cost", "cause"], costliest(&report.cache.misses, MOST_ROWS, |miss| miss.cost_usd).into_iter().map(miss).collect(), report.cache.misses.len()),
        "noise": table(&["kind", ">count", ">tokens", ">of context"], report.signal.noise.iter().map(noise).collect(), report.signal.noise.len()),
        "loops": table(&["loop"], costliest(&report.loops, MOST_ROWS, |found| found.cost_usd).into_iter().map(found).collect(), report.loops.len()),
        "items": table(&[">line", "item", ">tokens", ">turns", ">cost", ""], items.iter().take(10).map(item).collect(), items.len().min(10)),
        "policies": table(&simulation::COLUMNS, policies.policies.iter().map(policy).collect(), policies.policies.len()),
    })
}

pub fn page(data: &Value) -> String {
    let escaped = |text: &Value| {
        text::plain(text.as_str().unwrap_or_default())
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    };
    // No `<` is left in the JSON, so nothing in it can close the script element.
    let json = text::inert_json(data.to_string()).replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        headline = escaped(&data["headline"]),
        advice = escaped(&data["advice"]),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = json,
        version = env!("CARGO_PKG_VERSION"),
    )
}
