//! How a model turns text and images into tokens.

use serde::{Deserialize, Serialize};

use crate::model::content::Size;
use crate::model::units::Tokens;

/// An image of unknown size costs a token for this many base64 characters.
const BASE64_PER_TOKEN: u64 = 750;
/// The side of the square of pixels that costs one token.
const PATCH_PIXELS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sizing {
    /// Fitted to the growth that real logs measured.
    Fitted {
        bytes_per_token: f64,
        /// What the framing of each block of text adds.
        per_block: Tokens,
        images: ImageLimits,
    },
    /// Four bytes a token, whatever the model.
    Flat,
}

/// A larger image is scaled down until it is within both limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageLimits {
    pub max_edge: u32,
    pub max_patches: u64,
}

impl Sizing {
    /// `bytes / bytes_per_token + per_block`. A tokenizer's count takes the place of the quotient.
    pub fn text(self, size: Size) -> Tokens {
        match self {
            Self::Fitted { bytes_per_token, per_block, .. } => {
                let estimate = Tokens(size.bytes).times(1.0 / bytes_per_token);
                size.tokens.unwrap_or(estimate) + per_block
            }
            Self::Flat => size.tokens.unwrap_or(Tokens(size.bytes / 4)),
        }
    }

    pub fn image(self, pixels: Option<(u32, u32)>, base64_length: u64) -> Tokens {
        match (self, pixels) {
            (Self::Fitted { images, .. }, Some((width, height))) => images.patches(width, height),
            _ => Tokens(base64_length / BASE64_PER_TOKEN),
        }
    }
}

impl ImageLimits {
    /// `⌈width / 28⌉ × ⌈height / 28⌉`, for the largest version of the image that fits the limits.
    fn patches(self, width: u32, height: u32) -> Tokens {
        let long = width.max(height);
        let short = width.min(height);
        for long_edge in (1..=long.min(self.max_edge)).rev() {
            let scaled = f64::from(long_edge) * f64::from(short) / f64::from(long);
            let short_edge = scaled.round().max(1.0) as u32;
            let patches = u64::from(long_edge.div_ceil(PATCH_PIXELS))
                * u64::from(short_edge.div_ceil(PATCH_PIXELS));
            if patches <= self.max_patches {
                return Tokens(patches);
            }
        }
        Tokens(1)
    }
}
