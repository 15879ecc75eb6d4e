//! The Cache and Loops fields.

use std::cmp::Reverse;

use crate::model::order::Order;
use crate::render::findings;
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::report::loops::Loop;
use crate::report::stats::Stats;

const MISSES_SHOWN: usize = 3;
const LOOPS_SHOWN: usize = 3;

pub fn add_fields(page: &mut TextPage, stats: &Stats) {
    page.field("Cache", Tone::Plain, &findings::cache_summary(&stats.cache));
    let mut misses: Vec<_> = stats.cache.misses.iter().collect();
    misses.order_by_key(|miss| Reverse((miss.cost_usd, miss.tokens)));
    for miss in misses.into_iter().take(MISSES_SHOWN) {
        page.continue_field(Tone::Plain, &findings::miss(miss));
    }
    page.list_field("Loops", latest_loops(&stats.loops));
}

fn latest_loops(loops: &[Loop]) -> Vec<String> {
    if loops.is_empty() {
        return vec!["none".to_owned()];
    }
    let mut lines: Vec<_> =
        loops.iter().rev().take(LOOPS_SHOWN).map(findings::found_loop).collect();
    if loops.len() > LOOPS_SHOWN {
        lines.push(format!("and {} earlier", loops.len() - LOOPS_SHOWN));
    }
    lines
}
