//! Draws the totals, the trend and the findings.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::figures::{PeriodSpending, RECENT_DAYS, SummarySpan};
use super::state::SummaryState;
use super::trend;
use crate::model::figures::{self, counted};
use crate::render::audit::finding::saving;
use crate::render::dashboard::style::{FAINT, Palette, SELECTED, STRONG};
use crate::render::sessions::short_agent_name;
use crate::render::settings::RenderSettings;
use crate::render::text;
use crate::render::tone::Tone;
use crate::report::audit::{Audit, AuditVerdict};

/// From this size on, the findings stand beside the trend.
const LARGE_WIDTH: u16 = 120;
const LARGE_HEIGHT: u16 = 32;
const LARGE_ROWS: u16 = 11;
const SMALL_ROWS: u16 = 9;
const SMALL_TREND_ROWS: u16 = 3;
const GAP: u16 = 3;

/// Draws at the top of `area`, in a height that does not change as figures arrive, and returns
/// the rest.
pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    summary: &mut SummaryState,
    settings: &RenderSettings,
    palette: Palette,
) -> Rect {
    let is_large = area.width >= LARGE_WIDTH && area.height >= LARGE_HEIGHT;
    let rows = if is_large { LARGE_ROWS } else { SMALL_ROWS };
    let heights = [1, rows - 2, 1].map(Constraint::Length);
    let [own, rest] = Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(area);
    let [totals_area, body, note_area] = Layout::vertical(heights).areas(own);
    let [trend_area, findings_area] = if is_large {
        Layout::horizontal([Constraint::Fill(1); 2]).spacing(GAP).areas(body)
    } else {
        Layout::vertical([Constraint::Length(SMALL_TREND_ROWS), Constraint::Fill(1)]).areas(body)
    };

    if let Some(failure) = &summary.failure {
        let notice = Paragraph::new(text::plain(failure)).style(palette.tone(Tone::Warn));
        frame.render_widget(notice.wrap(Wrap { trim: true }), own);
        return rest;
    }
    let Some(spending) = &summary.spending else {
        frame.render_widget(Line::styled("Adding up what was spent…", FAINT), totals_area);
        return rest;
    };
    frame.render_widget(Line::styled(totals(spending, settings), STRONG), totals_area);
    trend::draw(frame.buffer_mut(), trend_area, spending, palette);
    let mut notes = omissions(spending, settings);
    notes.extend(summary.audit.iter().flat_map(|audit| audit.warnings.clone()));
    let note = text::clip(&notes.join(" "), usize::from(area.width));
    frame.render_widget(Line::styled(note, FAINT), note_area);
    draw_findings(frame, findings_area, summary);
    rest
}

fn totals(spending: &PeriodSpending, settings: &RenderSettings) -> String {
    let since = |pattern| figures::clock(spending.since, &settings.zone, pattern);
    let period = match spending.span {
        SummarySpan::Recent => format!("Last {RECENT_DAYS} days, since {}", since("%-d %b %H:%M")),
        SummarySpan::Everything => format!("All history, since {}", since("%-d %b %Y")),
    };
    let totals = &spending.usage.totals;
    if totals.usage.turns == 0 && spending.trend.is_empty() {
        return format!("{period}: no turns");
    }
    let cost = figures::total(totals.cost_usd, totals.lower_bound);
    format!("{period}: {cost} at list prices, {}", counted(totals.usage.turns, "turn"))
}

/// What the totals leave out.
fn omissions(spending: &PeriodSpending, settings: &RenderSettings) -> Vec<String> {
    let usage = &spending.usage;
    let mut notes = Vec::new();
    if let Some(deleted) = &usage.deleted_logs {
        let before = figures::clock(deleted.before, &settings.zone, "%-d %b");
        notes.push(format!("{} has deleted its logs from before {before}.", deleted.agent));
    }
    if !usage.unpriced_models.is_empty() {
        notes.push(format!("No price for {}.", usage.unpriced_models.join(", ")));
    }
    notes
}

fn draw_findings(frame: &mut Frame<'_>, area: Rect, summary: &mut SummaryState) {
    let Some(audit) = &summary.audit else {
        let style = if summary.has_focus { SELECTED } else { FAINT };
        frame.render_widget(
            Line::styled("Replaying the sessions, for what to change…", style),
            area,
        );
        return;
    };
    let count = audit.findings.len();
    summary.has_focus &= count > 0;
    let mut lines = vec![Line::styled(verdict(audit), STRONG)];
    for index in summary.cursor.scroll_into_view(count, usize::from(area.height) - 1) {
        let is_selected = summary.has_focus && index == summary.cursor.selected;
        let style = if is_selected { SELECTED } else { Style::new() };
        lines.push(Line::styled(finding_row(audit, index, usize::from(area.width)), style));
    }
    frame.render_widget(Paragraph::new(lines), area);
}

fn verdict(audit: &Audit) -> String {
    match audit.verdict {
        AuditVerdict::ChangesFound => {
            let spent = audit.period.totals.cost_usd.unwrap_or_default();
            let changes = counted(audit.findings.len() as u64, "change");
            format!("{changes} would have saved {}", saving(audit.combined_saving_usd, spent))
        }
        AuditVerdict::NothingWorthChanging => "Nothing worth changing".to_owned(),
        AuditVerdict::TooLittleData => "Too little data to say what to change".to_owned(),
    }
}

/// The rank and title on the left, and the saving on the right.
fn finding_row(audit: &Audit, index: usize, width: usize) -> String {
    let found = &audit.findings[index];
    let mut title = format!("{}. {}", index + 1, found.title);
    let has_other_hosts = audit.findings.iter().any(|other| other.fix.host != found.fix.host);
    if has_other_hosts && found.fix.file.is_some() {
        title += &format!(" ({})", short_agent_name(found.fix.host));
    }
    let saves = saving(found.saving_usd, audit.period.totals.cost_usd.unwrap_or_default());
    let room = width.saturating_sub(saves.len() + 1);
    format!("{:room$} {saves}", text::clip(&title, room))
}
