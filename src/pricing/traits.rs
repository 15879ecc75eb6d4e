//! How models behave, apart from their price: one row for each family, so that a model that is too
//! new to have a price still gets its family's traits.

use serde::{Deserialize, Serialize};

use super::model_id;
use super::sizing::{ImageLimits, Sizing};
use crate::model::units::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelTraits {
    pub sizing: Sizing,
    pub thinking: ThinkingRule,
    pub cache: CacheStyle,
    /// How long a cache entry lives after its last use, unless it was written to live an hour.
    pub cache_seconds: f64,
    /// The window of a model whose price row gives none. A family that has one can also run with
    /// the extended window, and logs do not say which it had.
    pub standard_window: Option<Tokens>,
    /// No model of the family has the extended window. If a session had it, that was for another.
    pub lacks_extended_window: bool,
}

/// How long a model's thinking stays in its context.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ThinkingRule {
    Kept,
    DroppedAtNextPrompt,
    /// Thinking is billed as output, and never sent back.
    NeverSent,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CacheStyle {
    /// Only what the client asked for is cached, and usage shows it as reads and writes.
    Explicit,
    /// The whole prompt is cached, and usage shows no writes.
    Automatic,
}

/// Which plain model names a row is for.
enum Family {
    /// Claude models of one line, or of any, from this version on.
    Claude(Option<&'static str>, (u32, u32)),
    StartingWith(&'static str),
    Containing(&'static str),
}

pub const CLAUDE_STANDARD_WINDOW: Tokens = Tokens(200_000);
pub const CLAUDE_EXTENDED_WINDOW: Tokens = Tokens(1_000_000);

const SMALL_IMAGES: ImageLimits = ImageLimits { max_edge: 1568, max_patches: 1568 };
const LARGE_IMAGES: ImageLimits = ImageLimits { max_edge: 2576, max_patches: 4784 };

/// OpenAI's models, and any that no row is for.
const OTHER: ModelTraits = ModelTraits {
    sizing: Sizing::Fitted { bytes_per_token: 3.65, per_block: Tokens(16), images: SMALL_IMAGES },
    thinking: ThinkingRule::Kept,
    cache: CacheStyle::Automatic,
    cache_seconds: 300.0,
    standard_window: None,
    lacks_extended_window: false,
};

const GEMINI: ModelTraits = ModelTraits {
    sizing: Sizing::Fitted { bytes_per_token: 2.2, per_block: Tokens(0), images: SMALL_IMAGES },
    thinking: ThinkingRule::NeverSent,
    ..OTHER
};

const CLAUDE: ModelTraits = ModelTraits {
    sizing: Sizing::Fitted { bytes_per_token: 3.03, per_block: Tokens(31), images: SMALL_IMAGES },
    thinking: ThinkingRule::DroppedAtNextPrompt,
    cache: CacheStyle::Explicit,
    cache_seconds: 300.0,
    standard_window: Some(CLAUDE_STANDARD_WINDOW),
    lacks_extended_window: false,
};

const CLAUDE_4_6: ModelTraits = ModelTraits { thinking: ThinkingRule::Kept, ..CLAUDE };

const CLAUDE_4_7: ModelTraits = ModelTraits {
    sizing: Sizing::Fitted { bytes_per_token: 2.22, per_block: Tokens(12), images: LARGE_IMAGES },
    ..CLAUDE_4_6
};

/// The first row that matches holds.
const FAMILIES: [(Family, ModelTraits); 9] = [
    (Family::Claude(Some("haiku"), (4, 7)), CLAUDE_4_7.never_extended()),
    (Family::Claude(Some("haiku"), (4, 6)), CLAUDE_4_6.never_extended()),
    (Family::Claude(Some("haiku"), (0, 0)), CLAUDE.never_extended()),
    (Family::Claude(None, (4, 7)), CLAUDE_4_7),
    (Family::Claude(None, (4, 6)), CLAUDE_4_6),
    (Family::Claude(Some("opus"), (4, 5)), CLAUDE_4_6),
    (Family::Claude(None, (0, 0)), CLAUDE),
    (Family::StartingWith("gemini"), GEMINI),
    // A gateway's own name for a Haiku.
    (Family::Containing("haiku"), OTHER.never_extended()),
];

impl ModelTraits {
    pub fn of(model: &str) -> Self {
        let plain = model_id::canonical(model);
        for (family, traits) in FAMILIES {
            if family.includes(&plain) {
                return traits;
            }
        }
        OTHER
    }

    const fn never_extended(self) -> Self {
        Self { lacks_extended_window: true, ..self }
    }
}

impl Family {
    fn includes(&self, plain: &str) -> bool {
        match *self {
            Self::Claude(wanted_line, from_version) => {
                let Some((line, version)) = model_id::claude(plain) else { return false };
                wanted_line.is_none_or(|wanted| wanted == line) && version >= from_version
            }
            Self::StartingWith(start) => plain.starts_with(start),
            Self::Containing(part) => plain.contains(part),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::content::Size;

    #[test]
    fn images_match_anthropics_published_sizes() {
        for (pixels, older, newer) in [
            ((200, 200), 64, 64),
            ((1000, 1000), 1296, 1296),
            ((1920, 1080), 1560, 2691),
            ((3840, 2160), 1560, 4784),
        ] {
            assert_eq!(CLAUDE.sizing.image(Some(pixels), 0), Tokens(older));
            assert_eq!(CLAUDE_4_7.sizing.image(Some(pixels), 0), Tokens(newer));
        }
        assert_eq!(CLAUDE_4_7.sizing.image(None, 75_000), Tokens(100));
        assert_eq!(Sizing::Flat.image(Some((200, 200)), 75_000), Tokens(100));
    }

    #[test]
    fn text_is_sized_by_model_generation() {
        let tokens =
            |model, bytes| ModelTraits::of(model).sizing.text(Size { bytes, tokens: None });
        assert_eq!(tokens("claude-opus-4-6", 3030), Tokens(1031));
        assert_eq!(tokens("claude-opus-4-7", 2220), Tokens(1012));
        assert_eq!(tokens("claude-fable-5", 2220), Tokens(1012));
    }

    #[test]
    fn thinking_is_kept_from_opus_4_5_and_from_4_6_of_other_lines() {
        for (model, thinking) in [
            ("claude-opus-4-1", ThinkingRule::DroppedAtNextPrompt),
            ("claude-opus-4-5-20251101", ThinkingRule::Kept),
            ("claude-sonnet-4-5", ThinkingRule::DroppedAtNextPrompt),
            ("claude-sonnet-4-6", ThinkingRule::Kept),
            ("claude-haiku-4-5", ThinkingRule::DroppedAtNextPrompt),
            ("gemini-3-pro", ThinkingRule::NeverSent),
            ("some-new-model", ThinkingRule::Kept),
        ] {
            assert_eq!(ModelTraits::of(model).thinking, thinking, "{model}");
        }
    }
}
