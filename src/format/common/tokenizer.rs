//! Exact token counts in OpenAI's vocabularies.

use crate::model::units::Tokens;

/// Text is counted in chunks of at most this size, because tiktoken is quadratic in the length of
/// an unbroken run, and can panic on a very long one.
const CHUNK_BYTES: usize = 2048;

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
            let (chunk, rest) = text.split_at(first_chunk_length(text));
            tokens += vocabulary.count_ordinary(chunk) as u64;
            text = rest;
        }
        Tokens(tokens)
    }
}

/// A chunk ends before a space if it can, so that no word is split.
fn first_chunk_length(text: &str) -> usize {
    let longest = text.floor_char_boundary(CHUNK_BYTES);
    if longest == text.len() {
        return longest;
    }
    match text[..longest].rfind(' ') {
        Some(space) if space > 0 => space,
        _ => longest,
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
