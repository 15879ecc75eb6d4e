//! The dashboard's colours. Only the terminal's own named colours are used, on its own background,
//! so that light and dark themes both work.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::render::tone::Tone;
use crate::report::detail::LAYERS;

pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);

/// Each layer of the chart has a pattern as well as a colour, since colour may be off.
const LAYER_FILLS: [(&str, Color); LAYERS.len()] = [
    ("░", Color::Reset),
    ("▚", Color::Magenta),
    ("▓", Color::Green),
    ("▒", Color::Yellow),
    ("█", Color::Blue),
    ("·", Color::Red),
];

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

impl Palette {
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

    /// One cell of the chart, filled as the layer with this index in [`LAYERS`].
    pub fn layer_cell(self, layer: usize) -> Span<'static> {
        let (pattern, colour) = LAYER_FILLS[layer];
        Span::styled(pattern, self.colour(colour))
    }

    pub fn trend(self) -> Style {
        self.colour(Color::Blue)
    }

    fn colour(self, colour: Color) -> Style {
        if self.has_colour { Style::new().fg(colour) } else { Style::new() }
    }
}
