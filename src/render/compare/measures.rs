//! The table of what moved, and the sentence that sums it up.

use super::outcomes;
use crate::model::figures::{self, UNKNOWN};
use crate::model::units::{Tokens, Usd};
use crate::render::column::TableColumn;
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::render::words;
use crate::report::compare::{Comparison, Measure, MeasureName, Verdict};

/// From this ratio on, a multiple is easier to read than a percentage.
const LEAST_MULTIPLE: f64 = 10.0;

pub fn add_table(page: &mut TextPage, report: &Comparison) {
    let mut columns = vec![
        TableColumn::left(""),
        TableColumn::right("A"),
        TableColumn::right("B"),
        TableColumn::right("change"),
    ];
    if has_enough_sessions(report) {
        columns.extend([TableColumn::right("95% interval"), TableColumn::left("")]);
    }
    let mut rows = Vec::new();
    if let Some(evaluation) = &report.evaluation {
        rows.push(outcomes::pass_rate_row(&evaluation.pass_rate));
    }
    for measure in &report.measures {
        rows.push(vec![
            title(measure.name, is_of_two_sessions(report)).to_owned(),
            value(measure.name, measure.a, measure.a_lower_bound),
            value(measure.name, measure.b, measure.b_lower_bound),
            measure.ratio.map(change).unwrap_or_default(),
            interval(measure).unwrap_or_default(),
            verdict(measure),
        ]);
    }
    page.table(&columns, rows);
}

pub fn add_conclusion(page: &mut TextPage, report: &Comparison) {
    let find = |name| report.measures.iter().find(|measure| measure.name == name);
    if let Some(evaluation) = &report.evaluation {
        outcomes::add_pairing(page, evaluation);
    }
    if has_enough_sessions(report) {
        let mut cost = MeasureName::CostPerTurnUsd;
        if let Some(evaluation) = &report.evaluation {
            cost = MeasureName::CostPerSolvedTaskUsd;
            if let Some(sentence) = outcomes::of_pass_rate(&evaluation.pass_rate) {
                page.paragraph(Tone::Strong, &sentence);
            }
        }
        if let Some(sentence) = find(cost).and_then(of_cost) {
            page.paragraph(Tone::Strong, &sentence);
        }
        return;
    }
    if is_of_two_sessions(report)
        && let Some(sentence) = find(MeasureName::CostPerSessionUsd).and_then(of_two_sessions)
    {
        page.paragraph(Tone::Strong, &sentence);
    }
    let caution = format!(
        "Runs of one task differ by chance too. Telling a change from chance takes at least {} \
         sessions a side, so there is no interval.",
        report.least_sessions
    );
    page.paragraph(Tone::Plain, &caution);
}

fn has_enough_sessions(report: &Comparison) -> bool {
    report.a.sessions.min(report.b.sessions) >= report.least_sessions
}

fn is_of_two_sessions(report: &Comparison) -> bool {
    report.a.sessions == 1 && report.b.sessions == 1
}

fn of_cost(measure: &Measure) -> Option<String> {
    let interval = interval(measure)?;
    let change = change(measure.ratio?);
    let unit = title(measure.name, false).trim_start_matches("cost per ");
    Some(match measure.verdict {
        Verdict::Lower => format!("Cost per {unit} is lower in B: {change} ({interval})."),
        Verdict::Higher => format!("Cost per {unit} is higher in B: {change} ({interval})."),
        Verdict::NoClearChange => {
            format!("No clear change in cost per {unit}: anything from {interval} fits.")
        }
    })
}

fn of_two_sessions(cost: &Measure) -> Option<String> {
    let extra = cost.b? - cost.a?;
    let amount = Usd::from_dollars(extra.abs());
    let by_whom = if cost.a_lower_bound || cost.b_lower_bound { ", by their logs" } else { "" };
    if amount.is_zero() {
        return Some(format!("B cost the same as A{by_whom}."));
    }
    let direction = if extra < 0.0 { "less" } else { "more" };
    Some(format!("B cost {} {direction} than A{by_whom}.", figures::usd(amount)))
}

fn title(name: MeasureName, is_of_two_sessions: bool) -> &'static str {
    match name {
        MeasureName::CostPerTurnUsd => "cost per turn",
        MeasureName::ContextPerTurn => "context per turn",
        MeasureName::OutputPerTurn => "output per turn",
        MeasureName::StartupTokens => "start-up tokens",
        MeasureName::CacheHitRate => "cache hit rate",
        MeasureName::TurnsPerSession if is_of_two_sessions => "turns",
        MeasureName::TurnsPerSession => "turns per session",
        MeasureName::CostPerSessionUsd if is_of_two_sessions => "cost",
        MeasureName::CostPerSessionUsd => "cost per session",
        MeasureName::CostPerSolvedTaskUsd => "cost per solved task",
    }
}

fn value(name: MeasureName, value: Option<f64>, is_lower_bound: bool) -> String {
    let Some(value) = value else { return UNKNOWN.to_owned() };
    let count = value.round() as u64;
    let figure = match name {
        // Cents would hide most changes in what a turn or a small task costs.
        MeasureName::CostPerTurnUsd | MeasureName::CostPerSolvedTaskUsd
            if (0.01..1.0).contains(&value) =>
        {
            format!("${value:.3}")
        }
        MeasureName::CostPerTurnUsd
        | MeasureName::CostPerSessionUsd
        | MeasureName::CostPerSolvedTaskUsd => figures::usd(Usd::from_dollars(value)),
        MeasureName::ContextPerTurn | MeasureName::OutputPerTurn => figures::tokens(Tokens(count)),
        MeasureName::StartupTokens => words::estimated_tokens(Tokens(count)),
        MeasureName::CacheHitRate => format!("{:.1}%", 100.0 * value),
        MeasureName::TurnsPerSession => figures::grouped(count),
    };
    if is_lower_bound { format!("≥{figure}") } else { figure }
}

/// Such as `-23%`, `+0.4%` and `×12`.
fn change(ratio: f64) -> String {
    let percent = 100.0 * (ratio - 1.0);
    if ratio >= 1000.0 {
        ">×999".to_owned()
    } else if ratio >= LEAST_MULTIPLE {
        format!("×{ratio:.0}")
    } else if percent.abs() < 0.05 {
        "0%".to_owned()
    } else if percent.abs() < 0.95 {
        format!("{percent:+.1}%")
    } else {
        format!("{percent:+.0}%")
    }
}

fn interval(measure: &Measure) -> Option<String> {
    Some(format!("{} to {}", change(measure.low?), change(measure.high?)))
}

fn verdict(measure: &Measure) -> String {
    if measure.a.is_none() || measure.b.is_none() {
        return String::new();
    }
    words::name_of(measure.verdict)
}
