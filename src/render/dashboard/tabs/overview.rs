//! The advice, the health figures and the chart.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::model::figures::counted;
use crate::render::dashboard::chart;
use crate::render::dashboard::style::{Palette, STRONG};
use crate::render::page::Tone;
use crate::render::{findings, stats, text, words};
use crate::report::portrait::Portrait;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    portrait: &Portrait,
    palette: Palette,
) -> &'static str {
    let (report, width) = (&portrait.stats, usize::from(area.width));
    let (tone, advice) = findings::advice_line(report.advice.action, &report.advice.reason);
    let mut lines: Vec<_> = text::wrap(&advice, width)
        .into_iter()
        .map(|line| Line::styled(line, palette.tone(tone).patch(STRONG)))
        .collect();
    let loops = format!(
        "{}; {}",
        findings::cache_summary(&report.cache),
        counted(report.loops.len() as u64, "loop")
    );
    let turns_left = report.forecast.turns_left.filter(|_| report.session.terminal_state.is_none());
    let fields = [
        (
            "Context",
            Tone::Plain,
            stats::fullness(report)
                + &turns_left
                    .map_or(String::new(), |left| format!(", ~{} left", counted(left, "turn"))),
        ),
        ("Cost", Tone::Plain, stats::spending(report)),
        ("Health", words::tone_of(report.signal.grade), stats::vitals(report)),
        ("Cache", Tone::Plain, loops),
    ];
    lines.extend(fields.map(|(label, tone, value)| {
        Line::from(vec![
            Span::styled(format!("{label:9}"), STRONG),
            Span::styled(text::clip(&value, width - 9), palette.tone(tone)),
        ])
    }));
    let [figures, plot] =
        Layout::vertical([Constraint::Length(lines.len() as u16 + 1), Constraint::Fill(1)])
            .areas(area);
    frame.render_widget(Paragraph::new(lines), figures);
    chart::draw(frame.buffer_mut(), plot, portrait, palette);
    ""
}
