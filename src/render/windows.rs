//! The tables of `usage --by window`.

use jiff::tz::TimeZone;

use super::column::TableColumn;
use super::headline::short_id;
use super::page::TextPage;
use super::text;
use super::tone::Tone;
use crate::model::figures::{self, counted, grouped};
use crate::model::paths;
use crate::report::usage::{UsageReport, UsageRow, UsageSum};
use crate::report::window::{LimitWindow, WindowSession};

const SESSIONS_SHOWN: usize = 3;
const PROJECT_WIDTH: usize = 16;
const FIVE_HOURS: u32 = 5 * 60;
const WEEK: u32 = 7 * 24 * 60;

pub fn add_tables(page: &mut TextPage, report: &UsageReport, zone: &TimeZone) {
    let weekly = report.weekly_rows.as_deref().unwrap_or_default();
    add_table(page, "5-hour window", &report.rows, &report.totals, zone);
    let windows: Vec<&LimitWindow> =
        report.rows.iter().chain(weekly).filter_map(|row| row.window.as_ref()).collect();
    if !windows.is_empty() {
        page.blank();
        add_table(page, "weekly window", weekly, &report.totals, zone);
        page.blank();
        page.paragraph(
            Tone::Faint,
            "Used is the host's highest reading, which counts use on other machines too. Share is of the window's cost here; a host may weigh tokens otherwise.",
        );
    }
    if windows.iter().any(|window| window.replaced_at.is_some()) {
        page.paragraph(Tone::Faint, "*: ended early, by a reset or a change of account.");
    }
    if windows.iter().any(|window| window.from_status_line) {
        page.paragraph(Tone::Faint, "Claude Code's sessions are placed in its windows by time.");
    }
    if report.rows.iter().chain(weekly).any(|row| row.window.is_none()) {
        page.paragraph(
            Tone::Faint,
            "No known window: the host reported none. Claude Code's are kept only while ctxrot is its status line (ctxrot statusline --init claude).",
        );
    }
}

fn add_table(
    page: &mut TextPage,
    title: &str,
    rows: &[UsageRow],
    total: &UsageSum,
    zone: &TimeZone,
) {
    let columns = [
        TableColumn::shrinking(title),
        TableColumn::right("used"),
        TableColumn::right("turns"),
        TableColumn::right("cost"),
        TableColumn::right("share"),
    ];
    let mut lines = Vec::new();
    for row in rows {
        let Some(window) = &row.window else {
            lines.push(cells(row.key.clone(), String::new(), &row.totals));
            continue;
        };
        lines.push(cells(
            window_name(window, zone),
            format!("{:.0}%", window.used_percent),
            &row.totals,
        ));
        let sessions = &window.sessions;
        // A line that stood for one session could as well name it.
        let shown =
            if sessions.len() > SESSIONS_SHOWN + 1 { SESSIONS_SHOWN } else { sessions.len() };
        for session in &sessions[..shown] {
            let cost = figures::total(session.cost_usd, session.lower_bound);
            let mut line = vec![session_name(session), String::new(), grouped(session.turns), cost];
            if let Some((own, whole)) = session.cost_usd.zip(row.totals.cost_usd) {
                line.push(figures::percent(own.share_of(whole)));
            }
            lines.push(line);
        }
        if shown < sessions.len() {
            let others = counted((sessions.len() - shown) as u64, "more session");
            lines.push(vec![format!("  and {others} (--json has all)")]);
        }
    }
    lines.push(cells("total".to_owned(), String::new(), total));
    page.table(&columns, lines);
}

fn cells(name: String, used: String, sum: &UsageSum) -> Vec<String> {
    vec![name, used, grouped(sum.usage.turns), figures::total(sum.cost_usd, sum.lower_bound)]
}

/// Such as `17 Jun 06:50 to 11:50  codex`.
fn window_name(window: &LimitWindow, zone: &TimeZone) -> String {
    let end_pattern = if window.minutes <= FIVE_HOURS { "%H:%M" } else { "%-d %b %H:%M" };
    let start = figures::clock(window.starts_at, zone, "%-d %b %H:%M");
    let end = figures::clock(window.replaced_at.unwrap_or(window.resets_at), zone, end_pattern);
    let mark = if window.replaced_at.is_some() { "*" } else { "" };
    let mut name = format!("{start} to {end}{mark}  {}", window.agent);
    if let Some(limit) = &window.limit {
        name += &format!(" ({limit})");
    }
    if ![FIVE_HOURS, WEEK].contains(&window.minutes) {
        name += &format!(", {} long", figures::duration(60.0 * f64::from(window.minutes)));
    }
    name
}

fn session_name(session: &WindowSession) -> String {
    let mut parts = vec![short_id(&session.id).to_owned()];
    parts.extend(
        session.project.as_deref().map(|path| text::clip(paths::last_name(path), PROJECT_WIDTH)),
    );
    parts.extend(session.title.clone());
    format!("  {}", parts.join("  "))
}
