//! Context per turn, stacked by source.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::style::{FAINT, Palette, STRONG};
use crate::metric::strata::{LAYERS, Stratum};
use crate::model::figures::tokens;
use crate::model::units::Tokens;
use crate::render::page::Tone;
use crate::report::portrait::Portrait;

const AXIS_WIDTH: u16 = 6;
/// Under the plot: the marks, the turns, and two lines of legend.
const BELOW: u16 = 4;

pub fn draw(buffer: &mut Buffer, area: Rect, portrait: &Portrait, palette: Palette) {
    let (strata, stats) = (&portrait.strata, &portrait.stats);
    if strata.is_empty() || area.height < BELOW + 2 {
        return;
    }
    let plot = Rect {
        x: area.x + AXIS_WIDTH,
        width: area.width - AXIS_WIDTH,
        height: area.height - BELOW,
        ..area
    };
    let peak = stats.context.peak_tokens.unwrap_or_default();
    let trigger = stats.context.compact_at.filter(|trigger| *trigger <= peak.times(1.6));
    let top = peak.max(trigger.unwrap_or_default());
    let row_of = |size: Tokens| {
        plot.bottom()
            - ((size.share_of(top) * f64::from(plot.height)).ceil() as u16).clamp(1, plot.height)
    };
    for size in [top, top.times(0.5)] {
        buffer.set_string(area.x, row_of(size), format!("{:>5}", tokens(size)), FAINT);
    }
    if let Some(trigger) = trigger {
        buffer.set_string(
            plot.x,
            row_of(trigger),
            "╌".repeat(plot.width.into()),
            palette.tone(Tone::Bad),
        );
    }
    let mut last_turn = 0;
    for column in 0..plot.width {
        let start = |column: u16| usize::from(column) * strata.len() / usize::from(plot.width);
        let run = &strata[start(column)..start(column + 1).max(start(column) + 1)];
        let (x, Some(tallest)) = (plot.x + column, run.iter().max_by_key(|stratum| stratum.tokens))
        else {
            continue;
        };
        for row in 0..plot.height {
            let middle = top.times((f64::from(row) + 0.5) / f64::from(plot.height));
            if let Some(layer) = layer_at(
                tallest,
                if row == 0 { middle.min(tallest.tokens.times(0.5)) } else { middle },
            ) {
                buffer.set_span(x, plot.bottom() - 1 - row, &palette.layer(layer), 1);
            }
        }
        let before = std::mem::replace(&mut last_turn, run[run.len() - 1].turn);
        let line_of =
            |turn: u64| turn.checked_sub(1).map_or(0, |index| strata[index as usize].line);
        let compactions_by =
            |turn| stats.compactions.partition_point(|compaction| compaction.line <= line_of(turn));
        let misses_by = |turn| stats.cache.misses.partition_point(|miss| miss.turn <= turn);
        let (mark, style) = match (
            compactions_by(last_turn) > compactions_by(before),
            misses_by(last_turn) > misses_by(before),
        ) {
            (true, _) => ("C", STRONG),
            (false, true) => ("!", palette.tone(Tone::Bad).patch(STRONG)),
            (false, false) => ("─", FAINT),
        };
        buffer.set_string(x, plot.bottom(), mark, style);
    }
    buffer.set_string(
        plot.x,
        plot.bottom() + 1,
        format!("turn 1{:>1$}", strata.len(), usize::from(plot.width) - 6),
        FAINT,
    );
    let trigger_key = match stats.context.compact_at {
        Some(limit) if trigger.is_some() => format!("╌ limit {}", tokens(limit)),
        Some(limit) => format!("↑ limit {}", tokens(limit)),
        None => String::new(),
    };
    let key = |layer: usize| [palette.layer(layer), Span::raw(format!(" {}  ", LAYERS[layer]))];
    let marks = Span::raw(format!("C compaction  ! cache miss  {trigger_key}"));
    let legend = [
        (0..4).flat_map(key).collect::<Line<'_>>(),
        (4..LAYERS.len()).flat_map(key).chain([marks]).collect(),
    ];
    for (y, line) in (plot.bottom() + 2..).zip(&legend) {
        buffer.set_line(plot.x, y, line, plot.width);
    }
}

fn layer_at(stratum: &Stratum, height: Tokens) -> Option<usize> {
    let mut top = Tokens::ZERO;
    stratum.layers.iter().position(|layer| {
        top += *layer;
        top > height
    })
}
