//! Lays out the page of one session.

use std::collections::BTreeSet;

use super::charts::{ChartData, ChartSeries};
use super::summary;
use super::tables::SessionTables;
use crate::model::figures::{counted, grouped, total};
use crate::model::redact::Redactor;
use crate::render::headline::headline;
use crate::render::html::glossary;
use crate::render::html::markup::Markup;
use crate::render::html::settings::HtmlSettings;
use crate::render::html::table::HtmlTable;
use crate::render::settings::RenderSettings;
use crate::render::{findings, simulation};
use crate::report::detail::SessionDetail;
use crate::report::simulation::{Availability, PolicyRanking};

const SCRIPT: &str =
    concat!(include_str!("../assets/flame.js"), include_str!("../assets/session.js"));

struct Layout<'a> {
    detail: &'a SessionDetail,
    tables: &'a SessionTables,
    charted: BTreeSet<u64>,
}

pub fn document(
    detail: &SessionDetail,
    series: ChartSeries<'_>,
    policies: &PolicyRanking,
    settings: &HtmlSettings,
    render_settings: &RenderSettings,
    redactor: Option<&mut Redactor>,
) -> serde_json::Result<String> {
    let stats = &detail.stats;
    let tables = SessionTables::of(detail, policies, settings);
    let data = ChartData::of(detail, series, &tables.turns_to_chart(), settings, render_settings);
    let layout = Layout { detail, tables: &tables, charted: data.charted_turns() };

    let mut page = Markup::new(redactor);
    let title = if settings.with_content { stats.session.title.as_deref() } else { None };
    page.header(&headline(&stats.session, stats.usage.turns, render_settings), title);
    summary::add(&mut page, stats);
    layout.add_context(&mut page);
    layout.add_money(&mut page);
    layout.add_findings(&mut page);
    add_curves(&mut page);
    layout.add_choices(&mut page, policies);
    glossary::add(&mut page, &glossary::OF_SESSION);
    page.finish(&data, SCRIPT)
}

impl Layout<'_> {
    fn add_table(&self, page: &mut Markup<'_>, id: &str, heading: &str, table: &HtmlTable) {
        page.section(id, heading, |page| table.write_with_links(page, &self.charted));
    }

    fn add_context(&self, page: &mut Markup<'_>) {
        page.section("context", "Context, turn by turn", |page| {
            page.remark(&self.what_is_charted());
            page.raw(include_str!("../assets/turn.html"));
        });
        page.pair(|page| {
            self.add_table(page, "jumps", "Biggest jumps", &self.tables.jumps);
            if !self.tables.costliest_turns.rows.is_empty() {
                self.add_table(page, "turns", "Costliest turns", &self.tables.costliest_turns);
            }
        });
    }

    fn what_is_charted(&self) -> String {
        let own = self.detail.context_by_turn.len() as u64;
        let mut words = format!("The main thread has {}.", counted(own, "turn"));
        let others = self.detail.stats.usage.turns.saturating_sub(own);
        if others > 0 {
            words += &format!(" Subagents, which have contexts of their own, took {others} more");
            if let Some(cost) = self.detail.by_cost.cost.subagents_usd
                && !cost.is_zero()
            {
                let is_partial = self.detail.stats.cost.subagents().any(|agent| agent.partial);
                words += &format!(" for {}", total(Some(cost), is_partial));
            }
            words += ". Those are not in this chart.";
        }
        if (self.charted.len() as u64) < own {
            let drawn = grouped(self.charted.len() as u64);
            words +=
                &format!(" The chart draws {drawn}: the peaks, and every turn with a finding.");
        }
        words
    }

    fn add_money(&self, page: &mut Markup<'_>) {
        let is_priced = self.detail.stats.cost.total_usd.is_some();
        let heading = if is_priced { "Where the money went" } else { "Where the tokens went" };
        page.section("money", heading, |page| page.raw(include_str!("../assets/flame.html")));
        page.section("items", "Costliest items", |page| {
            self.tables.items.write_with_links(page, &self.charted);
            let all = self.detail.by_cost.item_count;
            if all > self.tables.items.rows.len() {
                let all = grouped(all as u64);
                page.remark(&format!("`ctxrot explain --sort cost --top 0` lists all {all}."));
            }
        });
        let has_subagents = !self.tables.subagents.rows.is_empty();
        page.section("phases", "Phases", |page| {
            self.tables.phases.write_with_links(page, &self.charted);
            if has_subagents {
                page.remark("A phase's turns and cost include the subagents that ran meanwhile.");
            }
            if is_priced && self.detail.stats.cost.lower_bound {
                page.remark("These costs lack what the total lacks. Shares are of what is known.");
            }
        });
        if has_subagents {
            self.add_table(page, "subagents", "Subagents", &self.tables.subagents);
        }
    }

    fn add_findings(&self, page: &mut Markup<'_>) {
        page.pair(|page| {
            self.add_table(page, "misses", "Cache misses", &self.tables.misses);
            self.add_table(page, "loops", "Loops", &self.tables.loops);
        });
        page.pair(|page| {
            self.add_table(page, "compactions", "Compactions", &self.tables.compactions);
            page.section("noise", "Dead weight in the last context", |page| {
                self.tables.noise.write_with_links(page, &self.charted);
                if !self.tables.noise.rows.is_empty() {
                    page.remark("The turn is that in which the largest of its kind was added.");
                }
            });
        });
    }

    fn add_choices(&self, page: &mut Markup<'_>, policies: &PolicyRanking) {
        if let Some(assumptions) = findings::assumptions(&self.detail.stats.advice) {
            page.section("options", "What to do next", |page| {
                self.tables.options.write(page);
                page.remark(&assumptions);
            });
        }
        page.section("policies", "What other context policies would have cost", |page| {
            page.element("p", &simulation::verdict(policies));
            self.tables.policies.write(page);
            let mut key =
                "A negative saving costs more. The agent's behaviour is held fixed.".to_owned();
            let has = |wanted| policies.policies.iter().any(|row| row.availability == wanted);
            if has(Availability::NeedsOwnAgent) {
                key += " * This agent has no setting for it.";
            }
            if has(Availability::Bound) {
                key += " A bound is no advice: it would mean clearing before every prompt.";
            }
            page.remark(&key);
        });
    }
}

fn add_curves(page: &mut Markup<'_>) {
    page.raw("<div class='scripted curves'>");
    page.section("spent", "Cost so far", |page| {
        page.remark("The main thread's cost, added up.");
        page.chart("cost");
    });
    page.section("repeats", "Repetition", |page| {
        page.remark("The share of its wording that each reply has from the one before.");
        page.chart("repetition");
    });
    page.section("yield", "Efficiency", |page| {
        page.remark("Tokens written for each token of context.");
        page.chart("efficiency");
    });
    page.raw("</div>");
}
