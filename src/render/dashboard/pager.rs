//! Draws a text screen of another command, with its tones, in a part of the window that scrolls.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::style::Palette;
use crate::render::text;
use crate::render::tone::{Tone, TonedText};

const ESCAPE: char = '\x1b';
const TONES: [Tone; 5] = [Tone::Strong, Tone::Faint, Tone::Good, Tone::Warn, Tone::Bad];

pub struct Pager {
    lines: Vec<Vec<TonedText>>,
    /// How many lines are above the screen. Drawing brings back one that is past the end.
    scroll: usize,
}

impl Pager {
    /// `painted` has no escape sequences but those of [`Tone::paint`].
    pub fn new(painted: &str) -> Self {
        let samples = TONES.map(|tone| (tone.paint(""), tone));
        Self { lines: painted.lines().map(|line| toned_parts(line, &samples)).collect(), scroll: 0 }
    }

    pub fn scroll_by(&mut self, lines: isize) {
        self.scroll = self.scroll.saturating_add_signed(lines);
    }

    /// How many rows all of the text takes.
    pub fn height(&self, width: u16, palette: Palette) -> usize {
        self.lines.iter().map(|line| screen_rows(line, width, palette).len()).sum()
    }

    /// Returns whether there is more below.
    pub fn draw(&mut self, frame: &mut Frame<'_>, area: Rect, palette: Palette) -> bool {
        let height = usize::from(area.height);
        let last_scroll = self.first_line_of_last_page(area, palette);
        self.scroll = self.scroll.min(last_scroll);
        let below = self.lines[self.scroll..].iter();
        let rows = below.flat_map(|line| screen_rows(line, area.width, palette)).take(height);
        frame.render_widget(Paragraph::new(rows.collect::<Vec<_>>()), area);
        self.scroll < last_scroll
    }

    fn first_line_of_last_page(&self, area: Rect, palette: Palette) -> usize {
        let mut rows = 0;
        for (index, line) in self.lines.iter().enumerate().rev() {
            rows += screen_rows(line, area.width, palette).len();
            if rows > usize::from(area.height) {
                return (index + 1).min(self.lines.len() - 1);
            }
        }
        0
    }
}

/// `samples` have each tone's painting of no text, which starts with the tone's sequence.
fn toned_parts(line: &str, samples: &[(String, Tone)]) -> Vec<TonedText> {
    let mut pieces = line.split(ESCAPE);
    let unpainted = pieces.next().unwrap_or_default();
    let mut parts = vec![TonedText { text: unpainted.to_owned(), tone: Tone::Plain }];
    for piece in pieces {
        let Some((code, words)) = piece.split_once('m') else { continue };
        let sequence = format!("{ESCAPE}{code}m");
        let sample = samples.iter().find(|(sample, _)| sample.starts_with(&sequence));
        let tone = sample.map_or(Tone::Plain, |(_, tone)| *tone);
        parts.push(TonedText { text: words.to_owned(), tone });
    }
    parts
}

/// A line that is wider than the window is broken, and loses its tones.
fn screen_rows(parts: &[TonedText], width: u16, palette: Palette) -> Vec<Line<'static>> {
    let span = |part: &TonedText| Span::styled(part.text.clone(), palette.tone(part.tone));
    let line: Line<'static> = parts.iter().map(span).collect();
    if line.width() <= usize::from(width) {
        return vec![line];
    }
    let whole = line.to_string();
    text::rows(&whole, usize::from(width)).map(|row| Line::from(row.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tone_is_read_back() {
        for tone in TONES {
            let pager = Pager::new(&format!("a {} c", tone.paint("my [1m")));
            let parts: Vec<_> =
                pager.lines[0].iter().map(|part| (&*part.text, part.tone)).collect();
            assert_eq!(parts, [("a ", Tone::Plain), ("my [1m", tone), (" c", Tone::Plain)]);
        }
    }
}
