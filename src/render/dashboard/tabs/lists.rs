//! The Turns, Context and Content tabs.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::model::figures::{self, estimated_cost, percent, tokens};
use crate::model::overlap::THRESHOLD;
use crate::pricing::model_id;
use crate::render::dashboard::state::Open;
use crate::render::dashboard::style::{self, FAINT, Palette, STRONG};
use crate::render::page::Tone;
use crate::render::{explain, tail, text};
use crate::report::portrait::Portrait;

const TOOLS_SHOWN: u16 = 5;

pub fn turns(
    frame: &mut Frame<'_>,
    area: Rect,
    portrait: &Portrait,
    open: &mut Open,
    palette: Palette,
) -> &'static str {
    let headings = [
        (">call", 5),
        (">context", 7),
        (">growth", 6),
        (">output", 6),
        (">cached", 6),
        (">cost", 7),
        (">effic.", 6),
        (">repeat", 6),
        (" tools", 0),
    ];
    style::table(frame, area, &headings, (portrait.calls.len(), Some(&mut open.calls)), |index| {
        let call = &portrait.calls[index];
        let tools = format!(
            " {}{}{}",
            if call.agent.is_some() { "↳ " } else { "" },
            if call.failed { "failed " } else { "" },
            tail::tools(&call.tools)
        );
        let usage = [
            tokens(call.context),
            call.growth.map(figures::change).unwrap_or_default(),
            tokens(call.output),
            percent(call.cache_share),
            figures::cost(call.cost),
            format!("{:.4}", call.efficiency),
        ];
        let usage = usage.map(|cell| if call.context.is_zero() { "-".to_owned() } else { cell });
        let tone = match call.agent {
            _ if call.failed || call.repetition > Some(THRESHOLD) => Tone::Warn,
            Some(_) => Tone::Faint,
            None => Tone::Plain,
        };
        let repeat = call.repetition.map(|score| format!("{score:.2}")).unwrap_or_default();
        (
            [call.seq.to_string()].into_iter().chain(usage).chain([repeat, tools]).collect(),
            palette.tone(tone),
        )
    });
    "Enter content  "
}

pub fn context(
    frame: &mut Frame<'_>,
    area: Rect,
    portrait: &Portrait,
    open: &mut Open,
    palette: Palette,
) -> &'static str {
    let report = if open.by_cost { &portrait.by_cost } else { &portrait.by_size };
    let [items, _, tools] = Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(1),
        Constraint::Length(TOOLS_SHOWN + 1),
    ])
    .areas(area);
    let title = if open.by_cost { "all items, by cost" } else { "items in context, by size" };
    let headings =
        [(">line", 6), (title, 0), (">tokens", 6), (">turns", 5), (">cost", 8), ("noise", 7)];
    style::table(frame, items, &headings, (report.items.len(), Some(&mut open.items)), |index| {
        let item = &report.items[index];
        let cells = vec![
            item.line.to_string(),
            explain::describe(item),
            format!("~{}", tokens(item.tokens)),
            item.turns_carried.to_string(),
            estimated_cost(item.cost_usd),
            explain::remark(item),
        ];
        (cells, palette.tone(if item.noise.is_some() { Tone::Warn } else { Tone::Plain }))
    });
    let groups = report.groups.as_deref().unwrap_or_default();
    style::table(
        frame,
        tools,
        &[("by tool", 22), ("", 0), (">items", 5), (">tokens", 6), (">cost", 8), ("", 7)],
        (groups.len(), None),
        |index| {
            let (amount, largest) = (&groups[index].amount, &groups[0].amount);
            let share = match amount.cost_usd.zip(largest.cost_usd).filter(|_| open.by_cost) {
                Some((cost, most)) => cost.share_of(most),
                None => amount.tokens.share_of(largest.tokens),
            };
            let bar = figures::bar(share, usize::from(area.width) - 54);
            (
                vec![
                    groups[index].name.clone(),
                    bar,
                    amount.count.to_string(),
                    format!("~{}", tokens(amount.tokens)),
                    estimated_cost(amount.cost_usd),
                ],
                palette.tone(Tone::Plain),
            )
        },
    );
    "s size/cost  "
}

pub fn content(
    frame: &mut Frame<'_>,
    area: Rect,
    portrait: &Portrait,
    open: &mut Open,
) -> &'static str {
    let [title, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let call = &portrait.calls[open.calls.at.min(portrait.calls.len() - 1)];
    let agent = call.agent.as_ref().map_or(String::new(), |agent| format!(", subagent {agent}"));
    let about = format!(
        "Call {} of {}, line {}, {}{agent}",
        call.seq,
        portrait.calls.len(),
        call.line,
        model_id::display(&call.model)
    );
    frame.render_widget(Line::styled(text::plain(&about), FAINT), title);
    match open.content.as_ref().and_then(|(_, content)| content.as_ref()) {
        None => frame.render_widget("Reading…", body),
        Some(content) if content.is_empty() => {
            frame.render_widget("The log has no text for this call.", body)
        }
        Some(content) => {
            let lines = || {
                content.iter().flat_map(|(heading, words)| {
                    let rows = words
                        .lines()
                        .flat_map(|line| text::rows(line, body.width.into()))
                        .map(|row| (row, false));
                    std::iter::once((heading.as_str(), true)).chain(rows).chain([("", false)])
                })
            };
            let height = usize::from(body.height);
            // Only as much is laid out as it takes to reach the screen.
            open.scroll = open.scroll.min(
                lines().take(open.scroll.saturating_add(height)).count().saturating_sub(height),
            );
            let line = |(row, is_heading): (&str, bool)| {
                if is_heading {
                    Line::styled(text::plain(row), STRONG)
                } else {
                    Line::from(text::plain(row))
                }
            };
            frame.render_widget(
                Paragraph::new(
                    lines().skip(open.scroll).take(height).map(line).collect::<Vec<_>>(),
                ),
                body,
            );
        }
    }
    "↑↓ scroll  n/p call  "
}
