//! The Health, Noise and Tangents fields.

use std::cmp::Reverse;

use crate::model::figures;
use crate::model::order::Order;
use crate::render::page::TextPage;
use crate::render::{summaries, text, words};
use crate::report::drift::Tangent;
use crate::report::health::Noise;
use crate::report::stats::Stats;

const NOISE_LINES_SHOWN: usize = 3;
const TANGENTS_SHOWN: usize = 2;
const TANGENT_TARGET_WIDTH: usize = 28;

pub fn add_fields(page: &mut TextPage, stats: &Stats) {
    page.field("Health", words::grade_tone(stats.signal.grade), &summaries::health(stats));
    page.list_field("Noise", stats.signal.noise.iter().map(describe_noise));
    page.list_field("Tangents", largest_tangents(&stats.drift.tangents));
}

/// Such as `~12k in stale reads (5): lines 10, 42, 77, …`.
fn describe_noise(noise: &Noise) -> String {
    let size = words::estimated_tokens(noise.tokens);
    let finding = format!("{size} in {} ({})", words::name_of(noise.kind), noise.count);
    let lines: Vec<_> = noise.lines.iter().take(NOISE_LINES_SHOWN).map(u64::to_string).collect();
    if lines.is_empty() {
        return finding;
    }
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    let more = if noise.count > lines.len() as u64 { ", …" } else { "" };
    format!("{finding}: {noun} {}{more}", lines.join(", "))
}

/// Describes the largest tangents. The last description ends with how many were left out.
fn largest_tangents(tangents: &[Tangent]) -> Vec<String> {
    let mut by_size: Vec<_> = tangents.iter().collect();
    by_size.order_by_key(|tangent| Reverse(tangent.tokens));
    let mut shown: Vec<_> =
        by_size.into_iter().take(TANGENTS_SHOWN).map(describe_tangent).collect();
    let omitted = tangents.len() - shown.len();
    if omitted > 0
        && let Some(last) = shown.last_mut()
    {
        *last += &format!(" (+{omitted})");
    }
    shown
}

fn describe_tangent(tangent: &Tangent) -> String {
    format!(
        "lines {}-{} in {}: {}, {}",
        tangent.first_line,
        tangent.last_line,
        text::clip_start(&tangent.target, TANGENT_TARGET_WIDTH),
        words::estimated_tokens(tangent.tokens),
        figures::cost(tangent.cost_usd),
    )
}
