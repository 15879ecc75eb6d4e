//! Lays out the page of a whole history. `assets/audit.js` reads the data's fields by name.

use serde::Serialize;

use super::changes::{self, CompactionCurve};
use super::spending::{self, SpentOnDay};
use crate::model::figures::{self, UNKNOWN, counted, grouped, percent, rough_usd, usd};
use crate::model::redact::Redactor;
use crate::render::audit::finding::{AuditView, range};
use crate::render::html::glossary;
use crate::render::html::markup::{Card, Markup};
use crate::render::html::settings::HtmlSettings;
use crate::render::settings::RenderSettings;
use crate::report::audit::Audit;
use crate::report::overview::SpendingOverview;

pub struct AuditPage<'a> {
    pub audit: &'a Audit,
    pub overview: &'a SpendingOverview,
    pub view: &'a AuditView<'a>,
    pub settings: &'a HtmlSettings,
    pub render_settings: &'a RenderSettings,
}

#[derive(Serialize)]
struct ChartData {
    days: Vec<SpentOnDay>,
    curve: Option<CompactionCurve>,
}

impl AuditPage<'_> {
    pub fn document(&self, redactor: Option<&mut Redactor>) -> serde_json::Result<String> {
        let audit = self.audit;
        let data = ChartData { days: spending::days(self.overview), curve: changes::curve(audit) };
        let mut page = Markup::new(redactor);
        page.header("What the agents cost, and what to change", self.period().as_deref());
        page.cards(&self.cards());
        self.add_caveats(&mut page);
        spending::add_trend(&mut page, self.overview, audit.period.totals.cost_usd);
        changes::add(&mut page, audit, self.view, self.render_settings);
        if data.curve.is_some() {
            changes::add_curve(&mut page, audit);
        }
        spending::add_breakdowns(
            &mut page,
            self.overview,
            audit.period.totals.cost_usd,
            self.settings,
        );
        glossary::add(&mut page, &glossary::OF_AUDIT);
        page.finish(&data, include_str!("../assets/audit.js"))
    }

    fn period(&self) -> Option<String> {
        let period = &self.audit.period;
        let day = |time| figures::clock(time, &self.render_settings.zone, "%-d %b %Y");
        Some(format!("From {} to {}", day(period.first_call_at?), day(period.last_call_at?)))
    }

    fn cards(&self) -> Vec<Card> {
        let audit = self.audit;
        let totals = &audit.period.totals;
        let turns = totals.usage.turns;
        let per_turn = totals.cost_usd.map(|cost| usd(cost.times(1.0 / turns.max(1) as f64)));
        let mut cards = vec![
            Card {
                name: "Cost at list prices",
                value: figures::total(totals.cost_usd, totals.lower_bound),
                detail: format!("{} a turn.", per_turn.as_deref().unwrap_or(UNKNOWN)),
            },
            Card {
                name: "Sessions",
                value: grouped(audit.period.sessions as u64),
                detail: format!(
                    "{} in {}.",
                    counted(turns, "turn"),
                    counted(self.overview.projects.len() as u64, "project")
                ),
            },
        ];
        if !audit.findings.is_empty() {
            let share = audit.combined_saving_usd.share_of(totals.cost_usd.unwrap_or_default());
            cards.push(Card {
                name: "Could have been saved",
                value: format!("~{}", rough_usd(audit.combined_saving_usd)),
                detail: format!(
                    "{} of the cost, by {}{}.",
                    percent(share),
                    counted(audit.findings.len() as u64, "change"),
                    range(audit.combined_low_usd, audit.combined_high_usd)
                ),
            });
        }
        cards
    }

    fn why_incomplete(&self) -> String {
        let sessions = self.overview.sessions.iter().filter(|row| row.totals.lower_bound).count();
        if sessions == 0 {
            return "A log could not be read.".to_owned();
        }
        format!(
            "In {}, the log does not show or price all that was billed, such as a subagent's turns \
             or a compaction's request. `ctxrot stats SESSION` gives the reason for each.",
            counted(sessions as u64, "session")
        )
    }

    fn add_caveats(&self, page: &mut Markup<'_>) {
        let period = &self.audit.period;
        let mut caveats = Vec::new();
        if period.totals.lower_bound && period.totals.cost_usd.is_some() {
            caveats.push(format!("The cost is a lower bound (≥). {}", self.why_incomplete()));
        }
        if !period.unpriced_models.is_empty() {
            let models = period.unpriced_models.join(", ");
            caveats.push(format!("Left out, for lack of a price: {models}."));
        }
        if let Some(deleted) = &self.audit.deleted_logs {
            let day = figures::clock(deleted.before, &self.render_settings.zone, "%-d %b %Y");
            caveats.push(format!(
                "Sessions of {} from before {day} may be missing, since it deletes logs after {}.",
                deleted.agent,
                counted(deleted.days, "day")
            ));
        }
        for caveat in caveats {
            page.paragraph("class=caveat", &caveat);
        }
    }
}
