//! The tables on a session's page.

use std::collections::BTreeSet;

use crate::metric::loops::what_repeated;
use crate::model::figures::{self, change, estimated_cost, grouped, percent, tokens, usd};
use crate::pricing::model_id;
use crate::render::column::TableColumn;
use crate::render::html::settings::HtmlSettings;
use crate::render::html::table::{HtmlRow, HtmlTable};
use crate::render::html::words::{item_description, miss_cause};
use crate::render::{explain, findings, simulation, words};
use crate::report::advice::Advice;
use crate::report::cache::Miss;
use crate::report::cost::CostReport;
use crate::report::detail::SessionDetail;
use crate::report::explain::{CostlyTurn, ItemRow, Jump, PhaseRow};
use crate::report::loops::Loop;
use crate::report::simulation::PolicyRanking;

/// A session has an item or several for each turn, so only this table is cut short.
pub const MOST_ITEMS: usize = 100;

pub struct SessionTables {
    pub jumps: HtmlTable,
    pub costliest_turns: HtmlTable,
    pub items: HtmlTable,
    pub phases: HtmlTable,
    pub subagents: HtmlTable,
    pub misses: HtmlTable,
    pub loops: HtmlTable,
    pub compactions: HtmlTable,
    pub noise: HtmlTable,
    pub options: HtmlTable,
    pub policies: HtmlTable,
}

impl SessionTables {
    pub fn of(detail: &SessionDetail, policies: &PolicyRanking, settings: &HtmlSettings) -> Self {
        let stats = &detail.stats;
        let explanation = &detail.by_cost;
        Self {
            jumps: jumps(&explanation.jumps, settings),
            costliest_turns: costliest_turns(&explanation.costliest_turns),
            items: items(&explanation.items, settings),
            phases: phases(&detail.by_size.phases, settings),
            subagents: subagents(&stats.cost, settings),
            misses: misses(&stats.cache.misses),
            loops: loops(&stats.loops, settings),
            compactions: compactions(detail),
            noise: noise(detail),
            options: options(&stats.advice),
            policies: policy_table(policies),
        }
    }

    /// Every turn with a finding, and the first of each phase that is shown when the page opens.
    pub fn turns_to_chart(&self) -> BTreeSet<u64> {
        let findings = [&self.jumps, &self.misses, &self.loops, &self.compactions, &self.noise];
        let mut turns = BTreeSet::new();
        for table in findings.into_iter().chain([&self.costliest_turns, &self.items]) {
            turns.extend(table.turns());
        }
        for index in self.phases.unfolded() {
            turns.extend(self.phases.rows[index].turn);
        }
        turns
    }
}

fn row_at(turn: u64, cells: Vec<String>) -> HtmlRow {
    HtmlRow { turn: Some(turn), cells, ..HtmlRow::default() }
}

fn jumps(jumps: &[Jump], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::by_turn(vec![
        TableColumn::right("mark"),
        TableColumn::right("growth"),
        TableColumn::shrinking("largest item"),
    ]);
    for (index, jump) in jumps.iter().enumerate() {
        let mut cause = String::new();
        if let Some(item) = &jump.cause {
            let size = words::estimated_tokens(item.tokens);
            cause = format!("{} ({size})", item_description(item, settings));
        }
        let cells = vec![(index + 1).to_string(), change(jump.growth_tokens), cause];
        table.rows.push(row_at(jump.turn, cells));
    }
    table
}

fn costliest_turns(turns: &[CostlyTurn]) -> HtmlTable {
    let columns = ["cost", "context", "output", "cache"].map(TableColumn::right);
    let mut table = HtmlTable::by_turn(columns.into());
    for turn in turns {
        let cache = if turn.cache_miss.is_some() { "missed" } else { "" };
        let cells = vec![
            usd(turn.cost_usd),
            tokens(turn.context_tokens),
            tokens(turn.output_tokens),
            cache.to_owned(),
        ];
        table.rows.push(row_at(turn.turn, cells));
    }
    table
}

fn items(items_by_cost: &[ItemRow], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::by_turn(vec![
        TableColumn::shrinking("item"),
        TableColumn::right("cost"),
        TableColumn::right("tokens"),
        TableColumn::right("turns carried"),
        TableColumn::right("line"),
        TableColumn::left("state"),
    ])
    .with_bars_in("cost");
    for item in items_by_cost.iter().take(MOST_ITEMS) {
        let cells = vec![
            item_description(item, settings),
            estimated_cost(item.cost_usd),
            words::estimated_tokens(item.tokens),
            grouped(item.turns_carried),
            item.line.to_string(),
            words::item_remark(item).to_owned(),
        ];
        let bar = item.cost_usd.unwrap_or_default().dollars();
        table.rows.push(HtmlRow { bar, cost: item.cost_usd, ..row_at(item.first_turn, cells) });
    }
    table
}

fn phases(phases: &[PhaseRow], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::by_turn(cost_first(explain::phase_columns())).with_bars_in("cost");
    for phase in phases {
        let name = if settings.with_content || phase.is_named {
            phase.name.clone()
        } else {
            format!("From line {}", phase.line)
        };
        let row = row_at(phase.first_turn, cost_first(explain::phase_cells(phase, &name)));
        let bar = phase.share.unwrap_or_default();
        table.rows.push(HtmlRow { bar, cost: phase.cost_usd, ..row });
    }
    table
}

/// Moves a phase's cost and share to just after its name, where a phone shows them.
fn cost_first<T>(mut cells: Vec<T>) -> Vec<T> {
    let before_inherited = cells.len() - 1;
    cells[1..before_inherited].rotate_right(2);
    cells
}

fn subagents(cost: &CostReport, settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::new(vec![
        TableColumn::shrinking("subagent"),
        TableColumn::left("model"),
        TableColumn::right("turns"),
        TableColumn::right("cost"),
    ]);
    for agent in cost.subagents() {
        let name = match &agent.label {
            Some(label) if settings.with_content => label.clone(),
            _ => figures::json_name(&agent.agent),
        };
        let cells = vec![
            name,
            agent.model.as_deref().map(model_id::display).unwrap_or_default(),
            grouped(agent.usage.turns),
            figures::total(agent.cost_usd, agent.partial),
        ];
        table.rows.push(HtmlRow { cells, cost: agent.cost_usd, ..HtmlRow::default() });
    }
    table
}

fn misses(misses: &[Miss]) -> HtmlTable {
    let mut table = HtmlTable::by_turn(vec![
        TableColumn::right("tokens"),
        TableColumn::right("extra cost"),
        TableColumn::shrinking("cause"),
    ]);
    for miss in misses {
        let cells = vec![tokens(miss.tokens), figures::cost(miss.cost_usd), miss_cause(miss)];
        table.rows.push(HtmlRow { cost: miss.cost_usd, ..row_at(miss.turn, cells) });
    }
    table
}

fn loops(loops: &[Loop], settings: &HtmlSettings) -> HtmlTable {
    let columns = vec![TableColumn::right("cost"), TableColumn::shrinking("what repeated")];
    let mut table = HtmlTable::by_turn(columns);
    for found in loops {
        let mut repeated = what_repeated(found);
        if settings.with_content && !found.target.is_empty() {
            repeated += &format!(" ({})", found.target);
        }
        let cells = vec![figures::cost(found.cost_usd), repeated];
        table.rows.push(HtmlRow { cost: found.cost_usd, ..row_at(found.turn, cells) });
    }
    table
}

/// Each goes by the first turn after it or, if none followed, by the last.
fn compactions(detail: &SessionDetail) -> HtmlTable {
    let columns = ["line", "before", "after", "trigger"].map(TableColumn::right);
    let mut table = HtmlTable::by_turn(columns.into());
    for compaction in &detail.stats.compactions {
        let turn = detail.turn_from_line(compaction.line).or(detail.context_by_turn.last());
        let cells = vec![
            compaction.line.to_string(),
            words::tokens_or_unknown(compaction.before_tokens),
            words::tokens_or_unknown(compaction.after_tokens),
            compaction.trigger.as_ref().map(words::name_of).unwrap_or_default(),
        ];
        table.rows.push(HtmlRow { turn: turn.map(|turn| turn.turn), cells, ..HtmlRow::default() });
    }
    table
}

fn noise(detail: &SessionDetail) -> HtmlTable {
    let mut table = HtmlTable::by_turn(vec![
        TableColumn::left("kind"),
        TableColumn::right("items"),
        TableColumn::right("tokens"),
        TableColumn::right("of context"),
    ])
    .with_bars_in("of context");
    let context_size = detail.stats.context.tokens.unwrap_or_default();
    for noise in &detail.stats.signal.noise {
        let share = noise.tokens.share_of(context_size);
        let cells = vec![
            words::name_of(noise.kind),
            grouped(noise.count),
            words::estimated_tokens(noise.tokens),
            percent(share),
        ];
        let largest = detail.by_size.items.iter().find(|item| item.noise == Some(noise.kind));
        let turn = largest.map(|item| item.first_turn);
        table.rows.push(HtmlRow { turn, cells, bar: share, cost: None });
    }
    table
}

fn options(advice: &Advice) -> HtmlTable {
    let mut table = HtmlTable::new(findings::option_columns(advice));
    for mut cells in findings::option_rows(advice) {
        if let Some(advised) = cells[0].strip_prefix("> ") {
            cells[0] = format!("{advised} (advised)");
        }
        table.rows.push(HtmlRow { cells, ..HtmlRow::default() });
    }
    table
}

fn policy_table(report: &PolicyRanking) -> HtmlTable {
    let mut table = HtmlTable::new(simulation::policy_columns()).with_bars_in("net saving");
    for policy in simulation::in_groups(report) {
        let cells = simulation::policy_cells(policy, report);
        let bar = policy.net_saving_usd.unwrap_or_default().dollars();
        table.rows.push(HtmlRow { cells, bar, ..HtmlRow::default() });
    }
    table
}
