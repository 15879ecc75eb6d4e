//! The bars of cost by day, week or month.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::figures::{PeriodSpending, TrendBar};
use crate::model::figures;
use crate::render::dashboard::style::{FAINT, Palette};
use crate::render::words;
use crate::report::usage::Breakdown;

const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const WIDEST_BAR: usize = 5;

/// The last row of `area` is the caption. Of more bars than there are columns, the latest are drawn.
pub fn draw(buffer: &mut Buffer, area: Rect, spending: &PeriodSpending, palette: Palette) {
    let width = usize::from(area.width);
    let bars = &spending.trend[spending.trend.len().saturating_sub(width)..];
    let Some(peak) = bars.iter().max_by_key(|bar| bar.cost) else { return };
    let pitch = (width / bars.len()).min(WIDEST_BAR);
    let bar_width = if pitch > 2 { pitch - 1 } else { pitch };
    let height = area.height - 1;
    for (index, bar) in bars.iter().enumerate() {
        let x = area.x + (index * pitch) as u16;
        let base = area.y + height - 1;
        let Some(cost) = bar.cost else {
            buffer.set_string(x, base, "?", FAINT);
            continue;
        };
        if cost.is_zero() {
            buffer.set_string(x, base, ".", FAINT);
            continue;
        }
        let share = cost.share_of(peak.cost.unwrap_or_default());
        let eighths = (share * f64::from(height) * 8.0).ceil() as usize;
        for row in 0..height {
            let filled = eighths.saturating_sub(usize::from(row) * 8).min(8);
            buffer.set_string(x, base - row, EIGHTHS[filled].repeat(bar_width), palette.trend());
        }
    }
    let caption = caption(bars, peak, spending.usage.by);
    buffer.set_stringn(area.x, area.y + height, caption, width, FAINT);
}

/// Such as `Cost by week, 5 Jan to 20 Jul; most $210.40 (2 Feb)`.
fn caption(bars: &[TrendBar], peak: &TrendBar, by: Breakdown) -> String {
    let pattern = if by == Breakdown::Month { "%b %Y" } else { "%-d %b" };
    let date = |bar: &TrendBar| bar.first_day.strftime(pattern).to_string();
    format!(
        "Cost by {}, {} to {}; most {} ({})",
        words::name_of(by),
        date(&bars[0]),
        date(&bars[bars.len() - 1]),
        figures::total(peak.cost, peak.is_lower_bound),
        date(peak)
    )
}
