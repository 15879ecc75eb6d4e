//! The saving against the point of compaction, as columns.

use crate::model::figures::{grouped, rough_usd, tokens};
use crate::model::units::{Tokens, Usd};
use crate::render::page::{TextPage, WIDTH};
use crate::render::tone::Tone;
use crate::report::audit::{Audit, SweepPoint};

const LABEL_WIDTH: usize = 12;
const BARS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const BAR_WIDTH: usize = 4;

/// The point that is recommended for the host that the sweep is of.
pub fn recommended_point(report: &Audit) -> Option<Tokens> {
    let of_host =
        report.findings.iter().filter(|found| Some(found.fix.host) == report.compaction_sweep_host);
    of_host.filter_map(|found| found.compact_at).next()
}

/// Adds nothing unless a point is recommended. That one is in brackets.
pub fn add(page: &mut TextPage, report: &Audit) {
    let Some(chosen) = recommended_point(report) else { return };
    let points = &report.compaction_sweep;
    let best = points.iter().map(|point| point.saving_usd).max().unwrap_or_default();
    let column = |point: &SweepPoint| {
        let size = tokens(point.compact_at);
        [
            if point.compact_at == chosen { format!("[{size}]") } else { size },
            bar(point.saving_usd, best),
            rough_usd(point.saving_usd),
            rough_usd(point.low_usd),
            grouped(point.compactions.max(0).unsigned_abs()),
        ]
    };
    let mut rows = ["Compact at", "", "saves", "low end", "compactions"]
        .map(|label| format!("{label:LABEL_WIDTH$}"));
    let mut width_left = WIDTH - LABEL_WIDTH;
    for cells in points.iter().map(column) {
        let width = 2 + cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        if width > width_left {
            break;
        }
        width_left -= width;
        for (row, cell) in rows.iter_mut().zip(cells) {
            *row += &format!("{cell:>width$}");
        }
    }
    for (index, row) in rows.iter().enumerate() {
        page.verbatim(if index == 0 { Tone::Strong } else { Tone::Plain }, row.trim_end());
    }
}

/// Empty for a point that saves nothing.
fn bar(saving: Usd, best: Usd) -> String {
    if saving <= Usd::ZERO {
        return String::new();
    }
    let height = saving.share_of(best) * (BARS.len() - 1) as f64;
    BARS[height.round() as usize].repeat(BAR_WIDTH)
}
