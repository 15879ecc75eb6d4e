//! The models of a session: their prices, and how they turn text and images into tokens.

use serde::{Deserialize, Serialize};

use crate::model::event::Size;
use crate::model::units::{Map, Name, Tokens};
use crate::pricing::{ModelPrice, Prices, model_id};

const BASE64_PER_TOKEN: u64 = 750;
const PATCH_PIXELS: u32 = 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModelIndex(u32);

#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub name: Name,
    pub price: Option<ModelPrice>,
    pub sizer: Sizer,
    /// Earlier thinking leaves its context at each human prompt.
    pub drops_thinking: bool,
    pub is_claude: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Models {
    list: Vec<Model>,
    by_name: Map<Name, ModelIndex>,
}

impl Models {
    pub fn intern(&mut self, name: &str, prices: &Prices) -> ModelIndex {
        if let Some(index) = self.by_name.get(name) {
            return *index;
        }
        let index = ModelIndex(self.list.len() as u32);
        self.list.push(Model::new(name, prices));
        self.by_name.insert(name.into(), index);
        index
    }
}

impl std::ops::Index<ModelIndex> for Models {
    type Output = Model;

    fn index(&self, index: ModelIndex) -> &Model {
        &self.list[index.0 as usize]
    }
}

impl Model {
    fn new(name: &str, prices: &Prices) -> Self {
        let plain = model_id::canonical(name);
        let claude = model_id::claude(&plain);
        let sizer = match claude {
            Some((_, version)) if version >= (4, 7) => Sizer::NewerClaude,
            Some(_) => Sizer::OlderClaude,
            None if plain.starts_with("gemini") => Sizer::Gemini,
            None => Sizer::OpenAi,
        };
        let drops_thinking = match claude {
            Some(("opus", version)) => version < (4, 5),
            Some((_, version)) => version < (4, 6),
            None => false,
        };
        Self {
            name: name.into(),
            price: prices.find(name),
            sizer,
            drops_thinking,
            is_claude: claude.is_some(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sizer {
    OlderClaude,
    NewerClaude,
    OpenAi,
    Gemini,
    Flat,
}

impl Sizer {
    pub fn text(self, size: Size) -> Tokens {
        let (bytes_per_token, per_block) = match self {
            Self::OlderClaude => (3.03, 31),
            Self::NewerClaude => (2.22, 12),
            Self::OpenAi => (3.65, 16),
            Self::Gemini => (2.2, 0),
            Self::Flat => return size.tokens.unwrap_or(Tokens(size.bytes / 4)),
        };
        size.tokens.unwrap_or(Tokens(size.bytes).times(1.0 / bytes_per_token)) + Tokens(per_block)
    }

    pub fn image(self, pixels: Option<(u32, u32)>, base64_length: u64) -> Tokens {
        match (self, pixels) {
            (Self::Flat, _) | (_, None) => Tokens(base64_length / BASE64_PER_TOKEN),
            (Self::NewerClaude, Some(pixels)) => patches(pixels, 2576, 4784),
            (_, Some(pixels)) => patches(pixels, 1568, 1568),
        }
    }
}

/// The patches of the largest version of an image that fits both limits.
fn patches((width, height): (u32, u32), max_edge: u32, max_patches: u64) -> Tokens {
    let (long, short) = (width.max(height), width.min(height));
    let at_edge = |edge: u32| {
        let other = (f64::from(edge) * f64::from(short) / f64::from(long)).round().max(1.0) as u32;
        u64::from(edge.div_ceil(PATCH_PIXELS)) * u64::from(other.div_ceil(PATCH_PIXELS))
    };
    Tokens(
        (1..=long.min(max_edge))
            .rev()
            .map(at_edge)
            .find(|&count| count <= max_patches)
            .unwrap_or(1),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_match_anthropics_published_sizes() {
        for (pixels, older, newer) in [
            ((200, 200), 64, 64),
            ((1000, 1000), 1296, 1296),
            ((1920, 1080), 1560, 2691),
            ((3840, 2160), 1560, 4784),
        ] {
            assert_eq!(Sizer::OlderClaude.image(Some(pixels), 0), Tokens(older));
            assert_eq!(Sizer::NewerClaude.image(Some(pixels), 0), Tokens(newer));
        }
        assert_eq!(Sizer::NewerClaude.image(None, 75_000), Tokens(100));
        assert_eq!(Sizer::Flat.image(Some((200, 200)), 75_000), Tokens(100));
    }

    #[test]
    fn text_is_sized_by_model_generation() {
        let tokens = |model, bytes| {
            Model::new(model, &Prices::default()).sizer.text(Size { bytes, tokens: None })
        };
        assert_eq!(tokens("claude-opus-4-6", 3030), Tokens(1031));
        assert_eq!(tokens("claude-opus-4-7", 2220), Tokens(1012));
        assert_eq!(tokens("claude-fable-5", 2220), Tokens(1012));
    }
}
