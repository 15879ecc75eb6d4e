//! The list of all sessions.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::state::Feed;
use super::style::{self, Palette, STRONG};
use crate::metric::advice::Action;
use crate::model::event::TerminalState;
use crate::model::figures::counted;
use crate::model::units::Time;
use crate::render::page::Tone;
use crate::render::{sessions, stats, text};

/// Returns the hint for the footer.
pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    feed: &mut Feed,
    now: Option<Time>,
    palette: Palette,
) -> String {
    let (rows, mut cursor) = (feed.rows(), feed.cursor);
    let warnings: Vec<_> =
        feed.files.values().flatten().flat_map(|(_, warnings)| warnings).collect();
    let [title, list, notice] = Layout::vertical([
        Constraint::Length(2),
        Constraint::Fill(1),
        Constraint::Length(u16::from(!warnings.is_empty())),
    ])
    .areas(area);
    let unread = feed.files.values().filter(|read| read.is_none()).count();
    let parts = [
        Some(format!("ctxrot  {}", counted(rows.len() as u64, "session"))),
        Some(
            format!("by {:?}{}", feed.sort, if feed.is_reversed { ", reversed" } else { "" })
                .to_lowercase(),
        ),
        (!feed.search.is_empty()).then(|| format!("matching \"{}\"", feed.search)),
        (unread > 0).then(|| format!("reading {} more…", counted(unread as u64, "file"))),
    ];
    frame.render_widget(
        Line::styled(
            text::plain(&parts.into_iter().flatten().collect::<Vec<_>>().join("  ")),
            STRONG,
        ),
        title,
    );
    if let Some(first) = warnings.first() {
        let warning = format!(
            "{}: {}",
            counted(warnings.len() as u64, "warning"),
            text::clip_start(first, usize::from(area.width) - 14)
        );
        frame.render_widget(Line::styled(warning, palette.tone(Tone::Warn)), notice);
    }
    let nothing = match &feed.places {
        None => Some("Looking for sessions…".to_owned()),
        Some(places) if rows.is_empty() && unread == 0 && feed.search.is_empty() => Some(format!(
            "No sessions found in {}. Start an agent and it will appear here, or name a folder with --dir.",
            text::plain(places)
        )),
        Some(_) => None,
    };
    if let Some(nothing) = nothing {
        frame.render_widget(Paragraph::new(nothing).wrap(Wrap { trim: true }), list);
    } else {
        let chosen = feed
            .chosen
            .as_ref()
            .and_then(|(path, id)| rows.iter().position(|row| row.path == *path && row.id == *id));
        cursor.at = chosen.unwrap_or(cursor.at);
        let headings = [
            ("", 7),
            ("id", 8),
            ("agent", 6),
            ("project", area.width / 9),
            ("title", 0),
            (">age", 5),
            (">turns", 5),
            (">ctx", 4),
            ("gr", 2),
            ("advice", 9),
            (">cost", 8),
        ];
        // At 80 columns, the title is worth more than the id.
        let is_shown = |column: &usize| *column != 1 || area.width >= 100;
        let shown: Vec<_> =
            (0..headings.len()).filter(is_shown).map(|column| headings[column]).collect();
        style::table(frame, list, &shown, (rows.len(), Some(&mut cursor)), |index| {
            let row = rows[index];
            let (mark, tone) = match row.terminal_state {
                _ if row.looping => ("looping", Tone::Bad),
                Some(TerminalState::Errored) => ("errored", Tone::Bad),
                _ if row.is_active(now) => ("live", Tone::Good),
                _ => ("", if row.advice == Action::Continue { Tone::Plain } else { Tone::Warn }),
            };
            let cells = std::iter::once(mark.to_owned()).chain(sessions::cells(
                row,
                stats::short_id(&row.id),
                now,
            ));
            (
                cells
                    .enumerate()
                    .filter(|(column, _)| is_shown(column))
                    .map(|(_, cell)| cell)
                    .collect(),
                palette.tone(tone),
            )
        });
    }
    feed.cursor = cursor;
    match feed.is_typing {
        true => format!("/{}▏  Enter keeps it, Esc clears it", text::plain(&feed.search)),
        false => "Enter open  / search  s sort  r reverse  ? help  q quit".to_owned(),
    }
}
