//! The Overview tab: the advice, the main figures, the chart and the findings.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::context;
use crate::metric::explain::question::Order;
use crate::model::figures::counted;
use crate::render::dashboard::chart;
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::session_findings::SessionFinding;
use crate::render::dashboard::style::{Palette, STRONG};
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::render::page::LABEL_WIDTH;
use crate::render::tone::Tone;
use crate::render::{findings, summaries, text, words};
use crate::report::detail::SessionDetail;
use crate::report::stats::Stats;

/// From this width on, the findings stand beside the chart.
const LEAST_WIDTH_FOR_COLUMNS: u16 = 140;
const CHART_WIDTH: u16 = 80;
const GAP: u16 = 3;
const LEAST_HEIGHT_FOR_GAPS: u16 = 26;
const MOST_CHART_ROWS: u16 = 20;
/// Below the chart, the findings keep this many rows, with their heading.
const LEAST_FINDING_ROWS: u16 = 4;
/// In less room than this, only the findings are drawn.
const LEAST_ROWS_FOR_CHART: u16 = 10;
const FINDING_COLUMNS: [DashboardColumn; 4] = [
    DashboardColumn::right("turn", 5),
    DashboardColumn::right("line", 6),
    DashboardColumn::remaining(" finding"),
    DashboardColumn::right("cost", 8),
];
/// Where the word `finding` ends in the heading of [`FINDING_COLUMNS`], with a space.
const FINDING_COUNT_OFFSET: u16 = 22;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    detail: &SessionDetail,
    found: &[SessionFinding],
    cursor: &mut ListCursor,
    palette: Palette,
) {
    let lines = summary_lines(&detail.stats, usize::from(area.width), palette);
    let gap = if area.height >= LEAST_HEIGHT_FOR_GAPS { 1 } else { 0 };
    let [summary_area, body] =
        Layout::vertical([Constraint::Length(lines.len() as u16), Constraint::Fill(1)])
            .spacing(gap)
            .areas(area);
    frame.render_widget(Paragraph::new(lines), summary_area);

    let chart_area;
    let findings_area;
    if area.width >= LEAST_WIDTH_FOR_COLUMNS {
        let widths = [Constraint::Length(CHART_WIDTH.max(area.width / 2)), Constraint::Fill(1)];
        let [left, right] = Layout::horizontal(widths).spacing(GAP).areas(body);
        chart_area = Rect { height: left.height.min(MOST_CHART_ROWS), ..left };
        findings_area = right;
        context::draw_tools(
            frame,
            below(left, chart_area.height + 1),
            &detail.by_cost,
            Order::Cost,
        );
    } else {
        let rows = chart_rows(body.height.saturating_sub(gap), found.len());
        chart_area = Rect { height: rows, ..body };
        findings_area = below(body, rows + gap);
    }
    draw_findings(frame, findings_area, found, cursor, palette);
    let pointed_turn = found.get(cursor.selected).map(|finding| finding.turn);
    chart::draw(frame.buffer_mut(), chart_area, detail, pointed_turn, palette);
}

/// How many of `height` rows the chart takes, with the findings below it.
fn chart_rows(height: u16, finding_count: usize) -> u16 {
    if height < LEAST_ROWS_FOR_CHART {
        return 0;
    }
    let most_finding_rows = (height / 4).max(LEAST_FINDING_ROWS);
    let finding_rows = (finding_count + 1).min(usize::from(most_finding_rows)) as u16;
    (height - finding_rows).min(MOST_CHART_ROWS)
}

/// `area` without its first `rows`.
fn below(area: Rect, rows: u16) -> Rect {
    let rows = rows.min(area.height);
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

fn draw_findings(
    frame: &mut Frame<'_>,
    area: Rect,
    found: &[SessionFinding],
    cursor: &mut ListCursor,
    palette: Palette,
) {
    if found.is_empty() {
        frame.render_widget("No findings.", area);
        return;
    }
    let row_of = |finding: &SessionFinding| StyledRow {
        cells: vec![
            finding.turn.to_string(),
            finding.line.to_string(),
            format!(" {}", finding.words),
            finding.cost.clone(),
        ],
        style: palette.tone(finding.tone),
    };
    table::draw(frame, area, &FINDING_COLUMNS, found, Some(cursor), row_of);
    if area.height > 0 {
        let x = area.x + FINDING_COUNT_OFFSET;
        let place = format!("{} of {}", cursor.selected + 1, found.len());
        frame.buffer_mut().set_string(x, area.y, place, STRONG);
    }
}

fn summary_lines(stats: &Stats, width: usize, palette: Palette) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let advice = findings::advice_line(&stats.advice);
    for line in text::wrap(&advice.text, width) {
        lines.push(Line::styled(line, palette.tone(advice.tone).patch(STRONG)));
    }
    let plain = palette.tone(Tone::Plain);
    let by_grade = palette.tone(words::grade_tone(stats.signal.grade));
    lines.push(field("Context", &context_and_turns_left(stats), plain, width));
    lines.push(field("Cost", &summaries::cost(stats), plain, width));
    lines.push(field("Health", &summaries::health(stats), by_grade, width));
    lines.push(field("Cache", &cache_and_loops(stats), plain, width));
    lines
}

fn field(label: &str, value: &str, style: Style, width: usize) -> Line<'static> {
    Line::from(vec![
        Span::styled(format!("{label:LABEL_WIDTH$}"), STRONG),
        Span::styled(text::clip(value, width - LABEL_WIDTH), style),
    ])
}

fn context_and_turns_left(stats: &Stats) -> String {
    let mut summary = summaries::context(stats);
    if let Some(left) = stats.open_forecast().turns_left {
        summary += &format!(", ~{} left", counted(left, "turn"));
    }
    summary
}

fn cache_and_loops(stats: &Stats) -> String {
    let loops = counted(stats.loops.len() as u64, "loop");
    format!("{}; {loops}", findings::cache_summary(&stats.cache))
}
