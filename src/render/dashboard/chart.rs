//! The chart of context by turn, stacked by source.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::style::{FAINT, Palette, STRONG};
use crate::model::figures::tokens;
use crate::model::units::Tokens;
use crate::render::tone::Tone;
use crate::report::detail::{ContextAtTurn, LAYERS, SessionDetail};

/// The margin for the token scale, left of the plot.
const SCALE_WIDTH: u16 = 6;
/// Under the plot: the marks, the turn numbers, and two lines of legend.
const ROWS_BELOW_PLOT: u16 = 4;
const TURN_NUMBER_WIDTH: u16 = 6;
const LEAST_PLOT_HEIGHT: u16 = 2;
const LAYERS_IN_FIRST_LEGEND_LINE: usize = 4;
/// A limit that is more than this many times the peak is not drawn, as it would flatten the plot.
const MOST_LIMIT_TO_PEAK: f64 = 1.6;

/// `pointed_turn` gets a pointer under its column.
pub fn draw(
    buffer: &mut Buffer,
    area: Rect,
    detail: &SessionDetail,
    pointed_turn: Option<u64>,
    palette: Palette,
) {
    if detail.context_by_turn.is_empty() || area.height < ROWS_BELOW_PLOT + LEAST_PLOT_HEIGHT {
        return;
    }
    let chart = ContextChart::new(area, detail, palette);
    chart.draw_scale(buffer);
    chart.draw_limit(buffer);
    chart.draw_columns(buffer);
    chart.draw_turn_numbers(buffer);
    chart.draw_legend(buffer);
    if let Some(turn) = pointed_turn {
        chart.draw_pointer(buffer, turn);
    }
}

struct ContextChart<'a> {
    detail: &'a SessionDetail,
    context_by_turn: &'a [ContextAtTurn],
    palette: Palette,
    plot: Rect,
    /// The context size at the top of the plot.
    scale_top: Tokens,
    /// The size at which the host compacts, if that is low enough to draw.
    visible_limit: Option<Tokens>,
}

impl<'a> ContextChart<'a> {
    fn new(area: Rect, detail: &'a SessionDetail, palette: Palette) -> Self {
        let plot = Rect {
            x: area.x + SCALE_WIDTH,
            y: area.y,
            width: area.width - SCALE_WIDTH,
            height: area.height - ROWS_BELOW_PLOT,
        };
        let context = &detail.stats.context;
        let peak = context.peak_tokens.unwrap_or_default();
        let visible_limit =
            context.compact_at.filter(|limit| *limit <= peak.times(MOST_LIMIT_TO_PEAK));
        let scale_top = peak.max(visible_limit.unwrap_or_default());
        Self {
            detail,
            context_by_turn: &detail.context_by_turn,
            palette,
            plot,
            scale_top,
            visible_limit,
        }
    }

    /// The screen row at which the plot reaches `size`.
    fn y_of(&self, size: Tokens) -> u16 {
        let rows = (size.share_of(self.scale_top) * f64::from(self.plot.height)).ceil() as u16;
        self.plot.bottom() - rows.clamp(1, self.plot.height)
    }

    fn draw_scale(&self, buffer: &mut Buffer) {
        let x = self.plot.x - SCALE_WIDTH;
        for size in [self.scale_top, self.scale_top.times(0.5)] {
            buffer.set_string(x, self.y_of(size), format!("{:>5}", tokens(size)), FAINT);
        }
    }

    fn draw_limit(&self, buffer: &mut Buffer) {
        if let Some(limit) = self.visible_limit {
            let line = "╌".repeat(usize::from(self.plot.width));
            buffer.set_string(self.plot.x, self.y_of(limit), line, self.palette.tone(Tone::Bad));
        }
    }

    /// Draws in each column the largest of the turns that it covers, and a mark under it.
    fn draw_columns(&self, buffer: &mut Buffer) {
        let mut previous_turn = 0;
        for column in 0..self.plot.width {
            let x = self.plot.x + column;
            let turns = self.turns_in_column(column);
            if let Some(largest) = turns.iter().max_by_key(|turn| turn.tokens) {
                self.draw_bar(buffer, x, largest);
            }
            let last_turn = turns[turns.len() - 1].turn;
            buffer.set_span(x, self.plot.bottom(), &self.mark(previous_turn, last_turn), 1);
            previous_turn = last_turn;
        }
    }

    /// At least one turn. With fewer turns than columns, a turn spans several columns.
    fn turns_in_column(&self, column: u16) -> &'a [ContextAtTurn] {
        let column = usize::from(column);
        let column_count = usize::from(self.plot.width);
        let turn_count = self.context_by_turn.len();
        let start = column * turn_count / column_count;
        let end = (column + 1) * turn_count / column_count;
        &self.context_by_turn[start..end.max(start + 1)]
    }

    /// Fills each cell with the layer that is at the cell's middle.
    fn draw_bar(&self, buffer: &mut Buffer, x: u16, turn: &ContextAtTurn) {
        for row in 0..self.plot.height {
            let middle = (f64::from(row) + 0.5) / f64::from(self.plot.height);
            let mut height = self.scale_top.times(middle);
            if row == 0 {
                // Even a turn of less than half a cell is to be seen.
                height = height.min(turn.tokens.times(0.5));
            }
            if let Some(layer) = layer_at(turn, height) {
                let y = self.plot.bottom() - 1 - row;
                buffer.set_span(x, y, &self.palette.layer_cell(layer), 1);
            }
        }
    }

    /// The mark for what happened after `previous_turn`, up to and including `last_turn`.
    fn mark(&self, previous_turn: u64, last_turn: u64) -> Span<'static> {
        if self.compactions_up_to(last_turn) > self.compactions_up_to(previous_turn) {
            Span::styled("C", STRONG)
        } else if self.misses_up_to(last_turn) > self.misses_up_to(previous_turn) {
            Span::styled("!", self.palette.tone(Tone::Bad).patch(STRONG))
        } else {
            Span::styled("─", FAINT)
        }
    }

    /// Turns count from 1, so turn 0 is the start of the log.
    fn compactions_up_to(&self, turn: u64) -> usize {
        let line = if turn == 0 { 0 } else { self.context_by_turn[turn as usize - 1].line };
        self.detail.stats.compactions.partition_point(|compaction| compaction.line <= line)
    }

    fn misses_up_to(&self, turn: u64) -> usize {
        self.detail.stats.cache.misses.partition_point(|miss| miss.turn <= turn)
    }

    fn draw_turn_numbers(&self, buffer: &mut Buffer) {
        let first = "turn 1";
        let last = self.context_by_turn.len();
        let room = usize::from(self.plot.width) - first.len();
        let numbers = format!("{first}{last:>room$}");
        buffer.set_string(self.plot.x, self.plot.bottom() + 1, numbers, FAINT);
    }

    /// The pointer and its turn replace the first turn's number, or the last's, if they are near it.
    fn draw_pointer(&self, buffer: &mut Buffer, turn: u64) {
        let reaches =
            |column: &u16| self.turns_in_column(*column).iter().any(|other| other.turn >= turn);
        let Some(column) = (0..self.plot.width).find(reaches) else { return };
        let y = self.plot.bottom() + 1;
        let blank = " ".repeat(usize::from(TURN_NUMBER_WIDTH));
        let is_near_end = column + 2 * TURN_NUMBER_WIDTH + 2 >= self.plot.width;
        if column <= TURN_NUMBER_WIDTH {
            buffer.set_string(self.plot.x, y, &blank, FAINT);
        }
        if column + TURN_NUMBER_WIDTH >= self.plot.width {
            buffer.set_string(self.plot.right() - TURN_NUMBER_WIDTH, y, &blank, FAINT);
        }
        let x = self.plot.x + column;
        if is_near_end {
            let number = turn.to_string();
            buffer.set_string(x - number.len() as u16 - 1, y, format!("{number} ▲"), STRONG);
        } else {
            buffer.set_string(x, y, format!("▲ {turn}"), STRONG);
        }
    }

    fn draw_legend(&self, buffer: &mut Buffer) {
        let mut first_line = Line::default();
        let mut second_line = Line::default();
        for (layer, name) in LAYERS.iter().enumerate() {
            let is_in_first = layer < LAYERS_IN_FIRST_LEGEND_LINE;
            let line = if is_in_first { &mut first_line } else { &mut second_line };
            line.push_span(self.palette.layer_cell(layer));
            line.push_span(format!(" {name}  "));
        }
        second_line.push_span("C compaction  ! cache miss");
        let limit = format!("  {}", self.limit_legend());
        let plot = self.plot;
        let width_with_limit = (second_line.width() + limit.chars().count()) as u16;
        let x = if width_with_limit <= plot.width { plot.x } else { plot.x - SCALE_WIDTH };
        let room = plot.right() - x;
        // A limit that was cut short would read as another number.
        if width_with_limit <= room {
            second_line.push_span(limit);
        }
        buffer.set_line(x, plot.bottom() + 2, &first_line, room);
        buffer.set_line(x, plot.bottom() + 3, &second_line, room);
    }

    fn limit_legend(&self) -> String {
        let Some(limit) = self.detail.stats.context.compact_at else { return String::new() };
        let symbol = if self.visible_limit.is_some() { '╌' } else { '↑' };
        format!("{symbol} limit {}", tokens(limit))
    }
}

/// The layer that is `height` tokens up a turn's stack, or `None` above the stack.
fn layer_at(turn: &ContextAtTurn, height: Tokens) -> Option<usize> {
    let mut top = Tokens::ZERO;
    for (layer, &size) in turn.layers.iter().enumerate() {
        top += size;
        if top > height {
            return Some(layer);
        }
    }
    None
}
