//! Colours and tables. Only the terminal's own named colours are used, on its own background, so
//! that light and dark themes both work.

use ratatui::Frame;
use ratatui::layout::{Alignment, Constraint, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Row, Table};

use super::state::Cursor;
use crate::metric::strata::LAYERS;
use crate::render::page::Tone;
use crate::render::text;

pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

impl Palette {
    fn colour(self, colour: Color) -> Style {
        if self.has_colour { Style::new().fg(colour) } else { Style::new() }
    }

    pub fn tone(self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => STRONG,
            Tone::Faint => FAINT,
            Tone::Good => self.colour(Color::Green),
            Tone::Warn => self.colour(Color::Yellow),
            Tone::Bad => self.colour(Color::Red),
        }
    }

    /// Each layer has a pattern of its own as well as a colour.
    pub fn layer(self, layer: usize) -> Span<'static> {
        const LOOKS: [(&str, Color); LAYERS.len()] = [
            ("░", Color::Reset),
            ("▚", Color::Magenta),
            ("▓", Color::Green),
            ("▒", Color::Yellow),
            ("█", Color::Blue),
            ("·", Color::Red),
        ];
        Span::styled(LOOKS[layer].0, self.colour(LOOKS[layer].1))
    }
}

/// A title, with a leading `>` to align right, and a width; 0 takes what is left.
pub type Heading<'a> = (&'a str, u16);

/// Draws the visible part of a list of `length` rows, asking `row` for those alone.
pub fn table(
    frame: &mut Frame<'_>,
    area: Rect,
    headings: &[Heading<'_>],
    (length, cursor): (usize, Option<&mut Cursor>),
    row: impl Fn(usize) -> (Vec<String>, Style),
) {
    let (mut unmoved, has_cursor) = (Cursor::default(), cursor.is_some());
    let cursor = cursor.unwrap_or(&mut unmoved);
    let window = cursor.window(length, usize::from(area.height).saturating_sub(1));
    let fixed: u16 = headings.iter().map(|(_, width)| width + 1).sum();
    let width_of =
        |width: u16| if width == 0 { (area.width + 1).saturating_sub(fixed) } else { width };
    let cells = |cells: Vec<String>| {
        let cell = |(cell, (title, width)): (String, &Heading<'_>)| {
            Line::from(text::clip(&cell, width_of(*width).into()))
                .alignment(if title.starts_with('>') { Alignment::Right } else { Alignment::Left })
        };
        Row::new(cells.into_iter().zip(headings).map(cell))
    };
    let rows = window.map(|index| {
        let (texts, style) = row(index);
        cells(texts).style(if has_cursor && index == cursor.at { SELECTED } else { style })
    });
    let header =
        cells(headings.iter().map(|(title, _)| title.trim_start_matches('>').to_owned()).collect())
            .style(STRONG);
    frame.render_widget(
        Table::new(rows, headings.iter().map(|(_, width)| Constraint::Length(width_of(*width))))
            .header(header),
        area,
    );
}
