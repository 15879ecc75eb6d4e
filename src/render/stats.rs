//! The `stats` screen.

use super::page::{Page, Tone, WIDTH};
use super::{View, findings, text, words};
use crate::metric::composition::Amount;
use crate::model::figures::{self, UNKNOWN, counted, percent, tokens, usd};
use crate::model::paths;
use crate::model::units::{Tokens, Usd};
use crate::pricing::model_id;
use crate::report::stats::{SessionInfo, Stats};
use crate::session::item::Source;
use crate::session::method::Method;

const COMPOSITION_ROWS: usize = 6;
const LISTED: usize = 3;

pub fn screen(stats: &Stats, view: &View) -> String {
    let mut page = Page::default();
    page.paragraph(Tone::Strong, &headline(&stats.session, stats.usage.turns, view));
    if stats.context.tokens.is_none() {
        page.paragraph(
            Tone::Plain,
            "No turns yet on the main thread, so there is no context to measure.",
        );
        page.blank();
        if stats.usage.turns > 0 || stats.cost.total_usd != Some(Usd::ZERO) {
            cost(&mut page, stats);
        }
    } else {
        let (tone, advice) = findings::advice_line(stats.advice.action, &stats.advice.reason);
        page.paragraph(tone, &advice);
        page.blank();
        context(&mut page, stats);
        cost(&mut page, stats);
        health(&mut page, stats);
        waste(&mut page, stats);
        page.blank();
        composition(&mut page, stats);
        page.blank();
        findings::options(&mut page, &stats.advice);
    }
    if let Some(budget) = &stats.budget {
        page.blank();
        super::usage::budget(&mut page, budget, &view.zone);
    }
    page.blank();
    footer(&mut page, stats);
    if stats.context.tokens.is_some() {
        let hint = format!("More: ctxrot explain {}", view.handle);
        page.verbatim(
            Tone::Faint,
            if hint.chars().count() <= WIDTH {
                &hint
            } else {
                "More: run it again with `explain` in place of `stats`"
            },
        );
    }
    page.finish()
}

pub fn short_id(id: &str) -> &str {
    let is_uuid = id.len() == 36 && id.as_bytes()[8] == b'-';
    // The first eight digits of a version 7 id are a time, which nearby sessions share.
    id.get(..if is_uuid && id.as_bytes()[14] == b'7' { 13 } else { 8 })
        .filter(|_| is_uuid)
        .unwrap_or(id)
}

pub fn headline(session: &SessionInfo, turns: u64, view: &View) -> String {
    let parts = [
        session.cwd.as_deref().map(|cwd| text::clip(paths::last_name(cwd), 24)),
        Some(short_id(&session.id).to_owned()),
        session.model.as_deref().map(model_id::display),
        session
            .started_at
            .zip(session.ended_at)
            .map(|(start, end)| figures::span(start, end, &view.zone)),
        Some(counted(turns, "turn")),
        session.terminal_state.map(words::name_of),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

/// Such as `518k of 1M (window inferred)`.
pub fn fullness(stats: &Stats) -> String {
    let context = &stats.context;
    let mark = if context.provisional { "~" } else { "" };
    let size = context.tokens.map_or(UNKNOWN.to_owned(), tokens);
    match context.window.zip(context.window_source) {
        Some((window, source)) => {
            format!("{mark}{size} of {}{}", tokens(window), words::window_source(source))
        }
        None => format!("{mark}{size}, window {UNKNOWN}"),
    }
}

pub fn turns_left(stats: &Stats) -> String {
    let (forecast, trigger) = (&stats.forecast, stats.context.compact_at.unwrap_or_default());
    let limit = if stats.context.compact_at == stats.context.window {
        "the window ends"
    } else {
        "it compacts"
    };
    match (forecast.turns_left, forecast.low.zip(forecast.high)) {
        (Some(0), _) => format!("no turns left: {limit} at ~{}", tokens(trigger)),
        (Some(left), Some((low, high))) => {
            format!(
                "~{} left ({low}-{high}) until {limit} at ~{}",
                counted(left, "turn"),
                tokens(trigger)
            )
        }
        _ => format!("turns left {UNKNOWN}"),
    }
}

fn context(page: &mut Page, stats: &Stats) {
    let context = &stats.context;
    let (first, peak) =
        (context.first_tokens.unwrap_or_default(), context.peak_tokens.unwrap_or_default());
    let growth = format!(
        "{} {} peak {}",
        tokens(first),
        figures::sparkline(&context.growth, 20),
        tokens(peak)
    );
    page.field("Context", Tone::Plain, &format!("{}  {growth}", fullness(stats)));
    if stats.session.terminal_state.is_none() {
        page.field("", Tone::Plain, &turns_left(stats));
    }
    let fall = |line: u64, before: Option<Tokens>, after: Option<Tokens>, mark: &str| {
        let [before, after] = [before, after].map(|size| size.map_or(UNKNOWN.to_owned(), tokens));
        format!("line {line}, {before} to {mark}{after}")
    };
    if let Some(last) = stats.compactions.last() {
        let trigger =
            last.trigger.as_ref().map_or(String::new(), |trigger| format!(" ({trigger})"));
        let which = if stats.compactions.len() > 1 { ", the last at" } else { ":" };
        let place = fall(
            last.line,
            last.before_tokens,
            last.after_tokens,
            if context.provisional { "~" } else { "" },
        );
        page.field(
            "",
            Tone::Plain,
            &format!(
                "{}{which} {place}{trigger}",
                counted(stats.compactions.len() as u64, "compaction")
            ),
        );
    }
    if let Some(last) = context.falls.last() {
        let which = if context.falls.len() > 1 { ", the last at" } else { ":" };
        let place = fall(last.line, Some(last.before_tokens), Some(last.after_tokens), "");
        page.field(
            "",
            Tone::Plain,
            &format!(
                "{} with no compaction{which} {place}",
                counted(context.falls.len() as u64, "large fall")
            ),
        );
    }
}

/// Such as `≥$67.20 at list prices, $0.21 a turn, $6.47 an hour`.
pub fn spending(stats: &Stats) -> String {
    let cost = &stats.cost;
    let rates = [(cost.per_turn_usd, "a turn"), (cost.per_hour_usd, "an hour")];
    let rates =
        rates.into_iter().filter_map(|(rate, unit)| Some(format!(", {} {unit}", usd(rate?))));
    let basis = if cost.total_usd.is_some() { " at list prices" } else { "" };
    format!(
        "{}{basis}{}",
        figures::total(cost.total_usd, cost.lower_bound),
        rates.collect::<String>()
    )
}

fn cost(page: &mut Page, stats: &Stats) {
    let (cost, buckets) = (&stats.cost, stats.cost.by_bucket.unwrap_or_default());
    page.field("Cost", Tone::Plain, &spending(stats));
    if let Some(alert) = cost.alert_usd {
        page.field(
            "",
            Tone::Bad,
            &format!("COST ALERT: the total has reached your limit of {}", usd(alert)),
        );
    }
    let mut split = |title: &str, mut parts: Vec<(String, Usd)>, sorted: bool| {
        parts.retain(|(_, amount)| !amount.is_zero());
        if sorted {
            parts.sort_by_key(|(_, amount)| std::cmp::Reverse(*amount));
        }
        if parts.len() > 1 {
            let more = if parts.len() > 5 { ", …" } else { "" };
            let parts: Vec<_> = parts
                .iter()
                .take(5)
                .map(|(name, amount)| format!("{name}{}", usd(*amount)))
                .collect();
            page.field("", Tone::Plain, &format!("{title}{}{more}", parts.join(", ")));
        }
    };
    let by_bucket = [
        ("cache reads ", buckets.cache_read_usd),
        ("cache writes ", buckets.cache_write_usd),
        ("output ", buckets.output_usd),
        ("input ", buckets.input_usd),
        ("other ", buckets.other_usd),
    ];
    split("", by_bucket.map(|(name, amount)| (name.to_owned(), amount)).into(), true);
    let by_model = cost
        .by_model
        .iter()
        .map(|row| (model_id::display(&row.model) + " ", row.cost_usd.unwrap_or_default()));
    split("", by_model.collect(), true);
    let main = cost.by_agent[0].cost_usd.unwrap_or_default();
    let side: Usd = cost.subagents().filter_map(|agent| agent.cost_usd).sum();
    let subagents = counted(cost.subagents().count() as u64, "subagent") + " ";
    let rest = cost.total_usd.unwrap_or_default() - main - side;
    split(
        "",
        vec![
            ("main thread ".to_owned(), main),
            (subagents, side),
            ("unattributed ".to_owned(), rest),
        ],
        false,
    );
    split(
        "by epoch: ",
        stats
            .epochs
            .iter()
            .map(|epoch| (String::new(), epoch.cost_usd.unwrap_or_default()))
            .collect(),
        false,
    );
    if let Some(total) = cost.host_reported_usd {
        let stale = if cost.host_reported_stale { ", before the latest turns" } else { "" };
        page.field("", Tone::Plain, &format!("the host's own total is {}{stale}", usd(total)));
    }
    if cost.lower_bound {
        let reasons: Vec<_> = cost
            .lower_bound_reasons
            .iter()
            .map(|reason| words::shortfall(*reason, &cost.unpriced_models))
            .collect();
        let lead = if cost.total_usd.is_some() { "a lower bound: " } else { "" };
        page.field("", Tone::Faint, &format!("{lead}{}", reasons.join("; ")));
    }
}

/// Such as `grade B (82% signal), entropy 24 (medium), drift 3%, cleanup due`.
pub fn vitals(stats: &Stats) -> String {
    let grade = match stats.signal.grade.zip(stats.signal.percent) {
        Some((grade, signal)) => format!("grade {grade:?} (~{signal:.0}% signal)"),
        None => format!("grade {UNKNOWN} (no content logged)"),
    };
    let entropy = stats
        .entropy
        .score
        .map(|score| format!("entropy {score:.0} ({})", words::name_of(stats.entropy.level)));
    let drift = format!("drift {}", stats.drift.ratio.map_or(UNKNOWN.to_owned(), percent));
    let cadence = stats.cadence.status.map(|status| match status {
        crate::metric::cadence::Status::Clean => "no cleanup due".to_owned(),
        status => format!("cleanup {}", words::name_of(status)),
    });
    [Some(grade), entropy, Some(drift), cadence]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

fn health(page: &mut Page, stats: &Stats) {
    page.field("Health", words::tone_of(stats.signal.grade), &vitals(stats));
    for (number, noise) in stats.signal.noise.iter().enumerate() {
        let lines: Vec<_> = noise.lines.iter().take(LISTED).map(u64::to_string).collect();
        let more = if noise.count > lines.len() as u64 { ", …" } else { "" };
        let lines = match lines.len() {
            0 => String::new(),
            count => {
                format!(": line{} {}{more}", if count == 1 { "" } else { "s" }, lines.join(", "))
            }
        };
        let finding = format!(
            "~{} in {} ({}){lines}",
            tokens(noise.tokens),
            words::name_of(noise.kind),
            noise.count
        );
        page.field(if number == 0 { "Noise" } else { "" }, Tone::Plain, &finding);
    }
    let mut tangents: Vec<_> = stats.drift.tangents.iter().collect();
    tangents.sort_by_key(|tangent| std::cmp::Reverse(tangent.tokens));
    for (number, tangent) in tangents.iter().take(2).enumerate() {
        let more = if number == 1 && tangents.len() > 2 {
            format!(" (+{})", tangents.len() - 2)
        } else {
            String::new()
        };
        let finding = format!(
            "lines {}-{} in {}: ~{}, {}{more}",
            tangent.first_line,
            tangent.last_line,
            text::clip_start(&tangent.target, 28),
            tokens(tangent.tokens),
            figures::cost(tangent.cost_usd),
        );
        page.field(if number == 0 { "Tangents" } else { "" }, Tone::Plain, &finding);
    }
}

fn waste(page: &mut Page, stats: &Stats) {
    page.field("Cache", Tone::Plain, &findings::cache_summary(&stats.cache));
    let mut misses: Vec<_> = stats.cache.misses.iter().collect();
    misses.sort_by_key(|miss| std::cmp::Reverse((miss.cost_usd, miss.tokens)));
    misses.iter().take(LISTED).for_each(|miss| page.field("", Tone::Plain, &findings::miss(miss)));
    let mut loops: Vec<_> =
        stats.loops.iter().rev().take(LISTED).map(findings::found_loop).collect();
    match stats.loops.len() {
        0 => loops.push("none".to_owned()),
        count if count > LISTED => loops.push(format!("and {} earlier", count - LISTED)),
        _ => {}
    }
    for (number, found) in loops.iter().enumerate() {
        page.field(if number == 0 { "Loops" } else { "" }, Tone::Plain, found);
    }
}

fn composition(page: &mut Page, stats: &Stats) {
    let mut rows: Vec<(String, Amount)> = Vec::new();
    for share in &stats.context.composition {
        let mut unnamed = share.amount;
        for part in share
            .parts
            .iter()
            .filter(|_| matches!(share.source, Source::ToolResult | Source::Notice))
        {
            rows.push((words::part(share.source, &part.name), part.amount));
            unnamed.tokens -= part.amount.tokens;
            unnamed.count -= part.amount.count;
            unnamed.cost_usd =
                unnamed.cost_usd.zip(part.amount.cost_usd).map(|(all, part)| all - part);
        }
        if !unnamed.tokens.is_zero() {
            rows.push((words::source(share.source).to_owned(), unnamed));
        }
    }
    rows.sort_by_key(|(_, amount)| std::cmp::Reverse(amount.tokens));
    if rows.len() > COMPOSITION_ROWS + 1 {
        let mut rest = Amount::default();
        rows.drain(COMPOSITION_ROWS..)
            .for_each(|(_, amount)| rest.add(amount.tokens, amount.cost_usd));
        rows.push(("Everything else".to_owned(), Amount { count: 1, ..rest }));
    }
    let whole = stats.context.tokens.unwrap_or_default();
    let row = |(name, amount): (String, Amount)| {
        let count = if amount.count > 1 { format!(" ({})", amount.count) } else { String::new() };
        let size = format!("~{}", tokens(amount.tokens));
        vec![
            format!("  {name}{count}"),
            size,
            percent(amount.tokens.share_of(whole)),
            figures::estimated_cost(amount.cost_usd),
        ]
    };
    page.table(&["*What fills it", ">tokens", ">share", ">cost so far"], rows.into_iter().map(row));
}

fn footer(page: &mut Page, stats: &Stats) {
    let input = &stats.input;
    let mut parts = vec![
        format!("{} read", counted(input.records, "record")),
        format!("{} damaged", input.damaged_lines),
    ];
    if input.unknown_records > 0 {
        parts.push(format!("{} of unknown type", input.unknown_records));
    }
    let unsent: u64 = stats.signal.log_only.iter().map(|kind| kind.bytes).sum();
    if unsent > 0 {
        parts.push(format!("{} log-only (never sent)", figures::bytes(unsent)));
    }
    if stats.method == Method::Classic {
        parts.push("classic method".to_owned());
    }
    page.paragraph(Tone::Faint, &(parts.join(", ") + "."));
}
