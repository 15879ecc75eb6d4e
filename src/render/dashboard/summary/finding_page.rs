//! Draws one finding as `audit --all` words it, and under it the places that are its evidence.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::state::SummaryState;
use crate::model::figures::rough_usd;
use crate::render::audit::finding::{self, AuditView};
use crate::render::dashboard::pager::Pager;
use crate::render::dashboard::session_list::state::SessionListState;
use crate::render::dashboard::style::{FAINT, Palette};
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::render::headline::short_id;
use crate::render::page::TextPage;
use crate::report::audit::{Audit, Evidence};

const PROJECT_WIDTH: u16 = 16;
const COLUMNS: [DashboardColumn; 5] = [
    DashboardColumn::left("session", 13),
    DashboardColumn::left("project", PROJECT_WIDTH),
    DashboardColumn::remaining("title"),
    DashboardColumn::right("line", 6),
    DashboardColumn::right("saves", 7),
];
/// The evidence keeps this many rows, with its heading, however long the words are.
const LEAST_EVIDENCE_ROWS: u16 = 6;

pub const KEY_HINTS: &str = "Enter show the place  f/F finding  Esc back  ? help  q quit";

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    summary: &mut SummaryState,
    list: &SessionListState,
    palette: Palette,
) {
    let (Some(audit), Some(page)) = (&summary.audit, &mut summary.page) else { return };
    let index = summary.cursor.selected;
    let text = page.text.get_or_insert_with(|| Pager::new(&finding_text(audit, index)));
    let most_rows = area.height - LEAST_EVIDENCE_ROWS - 1;
    let text_rows = text.height(area.width, palette).min(usize::from(most_rows)) as u16;
    let heights = [Constraint::Length(text_rows), Constraint::Length(1), Constraint::Fill(1)];
    let [text_area, gap, evidence_area] = Layout::vertical(heights).areas(area);
    let has_more = text.draw(frame, text_area, palette);
    if has_more {
        frame.render_widget(Line::styled("… PgDn shows more", FAINT), gap);
    }

    let projects = list.project_labels(usize::from(PROJECT_WIDTH));
    let row_of = |place: &Evidence| {
        let session = list.row_of(&place.path, &place.session_id);
        let cells = vec![
            short_id(&place.session_id).to_owned(),
            projects.of(session.and_then(|row| row.project.as_deref())),
            session.and_then(|row| row.title.clone()).unwrap_or_default(),
            place.line.to_string(),
            format!("~{}", rough_usd(place.saving_usd)),
        ];
        StyledRow { cells, style: Style::new() }
    };
    let evidence = &audit.findings[index].evidence;
    table::draw(frame, evidence_area, &COLUMNS, evidence, Some(&mut page.cursor), row_of);
}

fn finding_text(audit: &Audit, index: usize) -> String {
    let found = &audit.findings[index];
    let spent = audit.period.totals.cost_usd.unwrap_or_default();
    let names_host = audit.findings.iter().any(|other| other.fix.host != found.fix.host);
    let mut page = TextPage::default();
    finding::add_heading(&mut page, index + 1, found, spent, names_host);
    finding::add_details(&mut page, found, &AuditView { shows_all: true, home: None });
    page.finish()
}
