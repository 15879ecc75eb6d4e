//! Exact token counts in OpenAI's vocabularies.

use crate::model::units::Tokens;

/// tiktoken is quadratic in the length of an unbroken run, and can panic on a very long one.
const PIECE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Tokenizer {
    O200k,
    Cl100k,
}

impl Tokenizer {
    /// The first call loads the vocabulary, which takes a fifth of a second.
    pub fn count(self, mut text: &str) -> Tokens {
        let vocabulary = match self {
            Self::O200k => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100k => tiktoken_rs::cl100k_base_singleton(),
        };
        let mut tokens = 0;
        while !text.is_empty() {
            let most = text.floor_char_boundary(PIECE);
            let at_word = text[..most].rfind(' ').filter(|&space| space > 0 && most < text.len());
            let (piece, rest) = text.split_at(at_word.unwrap_or(most));
            tokens += vocabulary.count_ordinary(piece) as u64;
            text = rest;
        }
        Tokens(tokens)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_at_words_keeps_the_count() {
        assert_eq!(Tokenizer::Cl100k.count(&" hello".repeat(1000)), Tokens(1000));
    }
}
