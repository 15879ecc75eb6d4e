//! What was spent, the ranked changes, and what they save together.

use super::curve;
use super::finding::{self, AuditView};
use crate::across::audit::report::LEAST_TURNS;
use crate::model::figures::{self, counted};
use crate::render::headline::period_headline;
use crate::render::page::TextPage;
use crate::render::settings::RenderSettings;
use crate::render::tone::Tone;
use crate::report::audit::{Audit, AuditVerdict};

const SHOWN_IN_FULL: usize = 3;

pub fn screen(report: &Audit, view: &AuditView<'_>, settings: &RenderSettings) -> String {
    let mut page = TextPage::default();
    if report.period.sessions > 0 {
        let headline = period_headline(&report.period, settings);
        page.paragraph(Tone::Strong, &format!("{headline} at list prices"));
    }
    match verdict_without_changes(report, settings) {
        None => add_findings(&mut page, report, view),
        Some(words) if report.verdict == AuditVerdict::NothingWorthChanging => {
            page.paragraph(Tone::Good, &words);
        }
        Some(words) => page.paragraph(Tone::Plain, &words),
    }
    if !report.period.unpriced_models.is_empty() {
        let models = report.period.unpriced_models.join(", ");
        page.paragraph(Tone::Faint, &format!("Left out, for lack of a price: {models}."));
    }
    page.finish()
}

/// `None` if there are changes to make.
pub fn verdict_without_changes(report: &Audit, settings: &RenderSettings) -> Option<String> {
    match report.verdict {
        AuditVerdict::ChangesFound => None,
        AuditVerdict::NothingWorthChanging => Some(
            "Nothing worth changing: no setting or habit that was tried saves 2% of this."
                .to_owned(),
        ),
        AuditVerdict::TooLittleData => Some(too_little_data(report, settings)),
    }
}

fn add_findings(page: &mut TextPage, report: &Audit, view: &AuditView<'_>) {
    let spent = report.period.totals.cost_usd.unwrap_or_default();
    let count = report.findings.len();
    if count > 1 {
        let saving = finding::saving(report.combined_saving_usd, spent);
        let range = finding::range(report.combined_low_usd, report.combined_high_usd);
        let changes = counted(count as u64, "change");
        page.paragraph(
            Tone::Plain,
            &format!("Together, these {changes} would have saved {saving}{range}."),
        );
    }
    let names_hosts =
        report.findings.iter().any(|other| other.fix.host != report.findings[0].fix.host);
    for (index, found) in report.findings.iter().enumerate() {
        if view.shows_all || index <= SHOWN_IN_FULL {
            page.blank();
        }
        finding::add_heading(page, index + 1, found, spent, names_hosts);
        if view.shows_all || index < SHOWN_IN_FULL {
            finding::add_details(page, found, view);
        }
    }
    page.blank();
    curve::add(page, report);
    page.blank();
    let more = if count > SHOWN_IN_FULL && !view.shows_all {
        "--all shows every change in full. "
    } else {
        ""
    };
    let footer = format!(
        "{more}`ctxrot show SESSION LINE` shows a place. Once you have made a change, \
         `ctxrot compare --split DATE` says what it saved."
    );
    page.paragraph(Tone::Faint, &footer);
}

fn too_little_data(report: &Audit, settings: &RenderSettings) -> String {
    let period = &report.period;
    if period.sessions > 0 {
        return format!(
            "Too little data to say what to change. An audit takes at least {LEAST_TURNS} priced turns, \
             and a few sessions to find nothing. Try an earlier --since."
        );
    }
    let since = period.since.map(|since| figures::clock(since, &settings.zone, " since %-d %b %Y"));
    format!(
        "Too little data: no session{} matches. To read older ones, give --since, as in --since 12mo.",
        since.unwrap_or_default()
    )
}
