//! The panel of `watch`, and its lines on a pipe.

use super::page::{Page, Tone};
use super::{View, findings, stats, text, words};
use crate::metric::advice::Action;
use crate::model::figures::{self, counted, tokens, usd};
use crate::model::units::Time;
use crate::report::live::{self, Happening};
use crate::report::stats::Stats;

const AGENTS_SHOWN: usize = 3;
pub const EVENTS_SHOWN: usize = 6;

/// A happening, with when it was seen unless it was already in the log at the start.
pub type Seen = (Option<Time>, Happening);

pub fn panel(
    report: Option<&Stats>,
    events: &[Seen],
    now: Option<Time>,
    view: &View,
    width: usize,
) -> String {
    let mut page = Page::of_width(width);
    match report {
        Some(report) => figures_of(&mut page, report, now, view, width),
        None => page.paragraph(Tone::Plain, "Waiting for the log."),
    }
    page.blank();
    for (number, (time, happening)) in events.iter().rev().enumerate() {
        let time =
            time.map_or("earlier ".to_owned(), |time| figures::clock(time, &view.zone, "%H:%M:%S"));
        let tone = if happening.is_alert() { Tone::Bad } else { Tone::Plain };
        page.field(
            if number == 0 { "Recent" } else { "" },
            tone,
            &format!("{time} {}", describe(happening)),
        );
    }
    page.blank();
    page.paragraph(Tone::Faint, "q to quit");
    page.finish()
}

fn figures_of(page: &mut Page, report: &Stats, now: Option<Time>, view: &View, width: usize) {
    page.paragraph(Tone::Strong, &stats::headline(&report.session, report.usage.turns, view));
    if report.context.tokens.is_none() {
        return page.paragraph(Tone::Plain, "No turns yet.");
    }
    if report.advice.action != Action::Continue {
        let (tone, advice) = findings::advice_line(report.advice.action, &report.advice.reason);
        page.paragraph(tone, &advice);
    }
    page.blank();
    let bar_width = (width / 3).clamp(8, 24);
    let gauge = report
        .context
        .percent
        .map(|percent| format!("{} {percent:.0}%  ", figures::gauge(percent / 100.0, bar_width)));
    page.field("Context", Tone::Plain, &(gauge.unwrap_or_default() + &stats::fullness(report)));
    let growth = report
        .forecast
        .growth_per_turn
        .map(|growth| format!("  ~{} a turn", figures::change(growth as i64)));
    page.field(
        "",
        Tone::Plain,
        &(figures::sparkline(&report.context.growth, bar_width) + &growth.unwrap_or_default()),
    );
    page.field("", Tone::Plain, &stats::turns_left(report));
    page.field(
        "Cost",
        if report.cost.alert_usd.is_some() { Tone::Bad } else { Tone::Plain },
        &stats::spending(report),
    );
    page.field("Health", words::tone_of(report.signal.grade), &stats::vitals(report));
    page.field("Cache", Tone::Plain, &findings::cache_summary(&report.cache));
    findings::expiry_warning(&report.cache, now)
        .iter()
        .for_each(|warning| page.field("", Tone::Warn, warning));
    let running = live::running_subagents(report, now);
    if report.cost.subagents().next().is_some() {
        let all = counted(report.cost.subagents().count() as u64, "subagent");
        page.field("Agents", Tone::Plain, &format!("{} running, of {all}", running.len()));
    }
    for agent in running.iter().take(AGENTS_SHOWN) {
        let name = text::clip(agent.label.as_deref().unwrap_or(&agent.agent), 36);
        let context = tokens(agent.context_tokens.unwrap_or_default());
        page.field(
            "",
            Tone::Plain,
            &format!(
                "{name}: {}, {context}, {}",
                counted(agent.usage.turns, "turn"),
                figures::cost(agent.cost_usd)
            ),
        );
    }
}

/// The figures on one line.
pub fn summary(report: &Stats) -> String {
    let turns = counted(report.usage.turns, "turn");
    let Some(context) = report.context.tokens else { return format!("{turns}, no context yet") };
    let parts = [
        Some(turns),
        Some(format!(
            "context {}{}{}",
            if report.context.provisional { "~" } else { "" },
            tokens(context),
            report.context.percent.map_or(String::new(), |percent| format!(" ({percent:.0}%)"))
        )),
        report.forecast.turns_left.map(|left| format!("~{left} left")),
        Some(figures::total(report.cost.total_usd, report.cost.lower_bound)),
        report.signal.grade.map(|grade| format!("grade {grade:?}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn describe(happening: &Happening) -> String {
    text::plain(&match happening {
        Happening::Compaction { line, before } => {
            format!(
                "compaction at line {line}{}",
                before.map_or(String::new(), |before| format!(", from {}", tokens(before)))
            )
        }
        Happening::GradeChange { from, to } => format!("grade went from {from:?} to {to:?}"),
        Happening::LargeResult { line, tool, bytes } => {
            format!("large {tool} result at line {line}: {}", figures::bytes((*bytes).into()))
        }
        Happening::ContextAlert { percent } => {
            format!("ALERT: context has reached {percent}% of the window")
        }
        Happening::CostAlert(limit) => format!("ALERT: cost has reached {}", usd(*limit)),
        Happening::Miss(miss) => format!("cache miss at {}", findings::miss(miss)),
        Happening::Loop(found) => format!("loop at {}", findings::found_loop(found)),
        Happening::Advice(action, reason) => findings::advice_line(*action, reason).1,
        Happening::Notice(notice) => notice.clone(),
    })
}
