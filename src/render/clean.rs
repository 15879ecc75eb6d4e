//! The screens of `clean` and `savings`.

use super::page::{Page, Tone};
use super::{View, stats, words};
use crate::clean::ledger::Savings;
use crate::clean::plan::{KindRow, Plan};
use crate::model::figures::{UNKNOWN, bytes, counted, estimated_cost, grouped, tokens};
use crate::model::units::Tokens;

fn about(count: Tokens) -> String {
    if count.is_zero() { "0".to_owned() } else { format!("~{}", tokens(count)) }
}

pub fn plan(plan: &Plan, turns: u64, view: &View) -> String {
    let (mut page, totals) = (Page::default(), &plan.projection);
    page.paragraph(Tone::Strong, &stats::headline(&plan.session, turns, view));
    page.blank();
    let row = |row: &KindRow| {
        vec![words::name_of(row.kind), grouped(row.count), about(row.tokens), bytes(row.bytes)]
    };
    let total = vec![
        "total".to_owned(),
        String::new(),
        about(totals.tokens_removed),
        bytes(totals.bytes_removed),
    ];
    page.table(
        &["What goes", ">count", ">from context", ">from disk"],
        plan.kinds.iter().map(row).chain([total]),
    );
    page.blank();
    if totals.tokens_removed.is_zero() {
        page.paragraph(
            Tone::Plain,
            "Nothing would leave the context, so a copy saves disk and no tokens.",
        );
    } else {
        let turns = |turns: Option<u64>| {
            turns.map_or(UNKNOWN.to_owned(), |turns| format!("~{}", counted(turns, "turn")))
        };
        page.field(
            "Gains",
            Tone::Plain,
            &format!("{} more before the host compacts", turns(plan.turns_gained)),
        );
        page.field(
            "Avoids",
            Tone::Plain,
            &format!(
                "{}, if the session runs for its {} left",
                estimated_cost(totals.avoided_cost_usd),
                turns(plan.turns_left)
            ),
        );
        page.field(
            "Costs",
            Tone::Plain,
            &match plan.break_even_turns {
                Some(0) => "nothing to rewrite the cache, which is not warm".to_owned(),
                even => format!(
                    "{} once, to rewrite the cache; breaks even in {}",
                    estimated_cost(totals.rewrite_cost_usd),
                    turns(even)
                ),
            },
        );
        if totals.rewrite_cost_usd > totals.avoided_cost_usd {
            page.field(
                "",
                Tone::Warn,
                "That is more than it avoids. Wait until the cache is cold.",
            );
        }
    }
    page.blank();
    match &plan.copy {
        Some(copy) => {
            page.verbatim(Tone::Plain, &format!("Wrote {}", copy.path));
            page.verbatim(Tone::Strong, &copy.resume_command);
        }
        None => page.paragraph(
            Tone::Faint,
            "This is only the plan. --write makes the copy; the original is never touched.",
        ),
    }
    page.finish()
}

pub fn savings(savings: &Savings) -> String {
    let (mut page, totals) = (Page::default(), &savings.totals);
    if savings.cleans == 0 {
        page.paragraph(
            Tone::Plain,
            "No cleans have been written yet. `ctxrot clean --write` adds one.",
        );
        return page.finish();
    }
    page.paragraph(
        Tone::Strong,
        &format!("Projected savings of {}", counted(savings.cleans as u64, "clean")),
    );
    page.field(
        "Removed",
        Tone::Plain,
        &format!(
            "{} tokens of context, {} of disk",
            about(totals.tokens_removed),
            bytes(totals.bytes_removed)
        ),
    );
    page.field(
        "Avoided",
        Tone::Plain,
        &format!(
            "{} tokens, {}",
            about(totals.avoided_tokens.unwrap_or_default()),
            estimated_cost(totals.avoided_cost_usd)
        ),
    );
    page.field(
        "Net",
        Tone::Plain,
        &format!(
            "{}, after {} to rewrite caches",
            estimated_cost(Some(savings.net_saving_usd)),
            estimated_cost(totals.rewrite_cost_usd)
        ),
    );
    page.paragraph(
        Tone::Faint,
        "These are projections: they assume that each copy was resumed and ran until it compacted.",
    );
    page.finish()
}
