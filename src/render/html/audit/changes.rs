//! The ranked changes, and the saving at each point of compaction.

use serde::Serialize;

use crate::model::figures::{counted, grouped, rough_usd, tokens};
use crate::model::units::{Tokens, Usd};
use crate::render::audit::curve::recommended_point;
use crate::render::audit::finding::{self, AuditView};
use crate::render::audit::screen::verdict_without_changes;
use crate::render::column::TableColumn;
use crate::render::headline::short_id;
use crate::render::html::markup::Markup;
use crate::render::html::table::{HtmlRow, HtmlTable};
use crate::render::settings::RenderSettings;
use crate::render::words;
use crate::report::audit::{Audit, Finding};

/// Every overlap that shows is given, so that a reader can add the savings up.
const NEARLY_ALL: f64 = 0.99;

#[derive(Serialize)]
pub struct CompactionCurve {
    recommended: Tokens,
    points: Vec<CurvePoint>,
}

#[derive(Serialize)]
struct CurvePoint {
    at: Tokens,
    saving_usd: Usd,
    low_usd: Usd,
    text: String,
}

pub fn add(page: &mut Markup<'_>, audit: &Audit, view: &AuditView<'_>, settings: &RenderSettings) {
    page.section("changes", "What to change, largest saving first", |page| {
        if let Some(verdict) = verdict_without_changes(audit, settings) {
            page.element("p", &verdict);
            return;
        }
        let spent = audit.period.totals.cost_usd.unwrap_or_default();
        for (index, found) in audit.findings.iter().enumerate() {
            page.raw("<article><div class=change>");
            page.element("h3", &format!("{}. {}", index + 1, found.title));
            let range = finding::range(found.low_usd, found.high_usd);
            page.element(
                "strong",
                &format!("saves {}{range}", finding::saving(found.saving_usd, spent)),
            );
            page.raw("</div>");
            add_fix(page, found, view);
            add_evidence(page, found);
            page.raw("</article>");
        }
        page.remark("Once a change is made, `ctxrot compare --split DATE` says what it saved.");
    });
}

fn add_fix(page: &mut Markup<'_>, found: &Finding, view: &AuditView<'_>) {
    if let Some(file) = &found.fix.file {
        let file = finding::shown_path(file, view.home);
        if found.fix.text.len() > finding::LONGEST_SETTING {
            page.raw("<details>");
            page.element("summary", &format!("A long list for {file}"));
            add_setting(page, &found.fix.text);
            page.raw("</details>");
        } else {
            page.element("p", &format!("In {file}:"));
            add_setting(page, &found.fix.text);
        }
    } else {
        page.paragraph("", &found.fix.text);
    }
    if found.compact_at.is_some() && found.fix.file.is_some() {
        page.remark(
            "Each agent counts in its own way, so the setting's figure can differ from the point.",
        );
    }
    page.element("p", &found.tradeoff);
    if let Some(overlap) = finding::overlap(found, NEARLY_ALL) {
        page.element("p", &overlap);
    }
}

fn add_setting(page: &mut Markup<'_>, setting: &str) {
    page.raw("<pre>");
    for line in setting.lines() {
        page.text(line);
        page.raw("\n");
    }
    page.raw("</pre>");
}

fn add_evidence(page: &mut Markup<'_>, found: &Finding) {
    page.raw("<details>");
    page.element("summary", &format!("Seen in {}", counted(found.sessions as u64, "session")));
    let mut places = HtmlTable::new(vec![
        TableColumn::left("session"),
        TableColumn::right("line"),
        TableColumn::right("saving"),
    ]);
    for place in &found.evidence {
        let session = short_id(&place.session_id).to_owned();
        let cells =
            vec![session, place.line.to_string(), format!("~{}", rough_usd(place.saving_usd))];
        places.rows.push(HtmlRow { cells, ..HtmlRow::default() });
    }
    places.write(page);
    page.remark("These save most. `ctxrot show SESSION LINE` shows a place.");
    if !found.subjects.is_empty() {
        let mut subjects = HtmlTable::new(vec![
            TableColumn::shrinking("what it concerns"),
            TableColumn::left("kind"),
            TableColumn::right("sessions"),
            TableColumn::right("cost"),
        ]);
        for subject in &found.subjects {
            let cells = vec![
                subject.name.clone(),
                words::name_of(subject.kind),
                grouped(subject.sessions as u64),
                format!("~{}", rough_usd(subject.cost_usd)),
            ];
            subjects.rows.push(HtmlRow { cells, ..HtmlRow::default() });
        }
        subjects.write(page);
    }
    page.raw("</details>");
}

/// `None` unless a point is recommended.
pub fn curve(audit: &Audit) -> Option<CompactionCurve> {
    let recommended = recommended_point(audit)?;
    let mut points = Vec::new();
    for point in &audit.compaction_sweep {
        let text = format!(
            "Compacting at {} saves ~{}, or {} at the low end, with {}.",
            tokens(point.compact_at),
            rough_usd(point.saving_usd),
            rough_usd(point.low_usd),
            counted(point.compactions.max(0).unsigned_abs(), "more compaction")
        );
        let at = point.compact_at;
        points.push(CurvePoint { at, saving_usd: point.saving_usd, low_usd: point.low_usd, text });
    }
    Some(CompactionCurve { recommended, points })
}

pub fn add_curve(page: &mut Markup<'_>, audit: &Audit) {
    let host = audit.compaction_sweep_host.unwrap_or_default();
    page.section("sweep", "The saving at each point of compaction", |page| {
        page.remark(&format!(
            "For {host}. The solid line is the expected saving, and the dashed one its low end. An \
             earlier point means more compactions, and each loses some detail. So the \
             recommended point is the latest that gets most of the best saving."
        ));
        page.chart("curve");
        let columns = ["compact at", "saving", "low end", "more compactions"];
        let mut table = HtmlTable::new(columns.map(TableColumn::right).into());
        for point in &audit.compaction_sweep {
            let cells = vec![
                tokens(point.compact_at),
                format!("~{}", rough_usd(point.saving_usd)),
                rough_usd(point.low_usd),
                grouped(point.compactions.max(0).unsigned_abs()),
            ];
            table.rows.push(HtmlRow { cells, ..HtmlRow::default() });
        }
        page.raw("<details><summary>As a table</summary>");
        table.write(page);
        page.raw("</details>");
    });
}
