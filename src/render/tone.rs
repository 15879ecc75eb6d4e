//! Emphasis, and its terminal colours.

use owo_colors::{OwoColorize, Style};

/// Emphasis. A tone never carries meaning alone, since colour may be off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
}

impl Tone {
    /// Wraps `text` in this tone's escape sequences.
    pub fn paint(self, text: &str) -> String {
        let style = match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => Style::new().green(),
            Self::Warn => Style::new().yellow(),
            Self::Bad => Style::new().red(),
        };
        text.style(style).to_string()
    }
}

/// Text that is not painted yet, with the tone to show it in.
pub struct TonedText {
    pub text: String,
    pub tone: Tone,
}
