//! How much two texts have in common, by the Python ctxrot's arithmetic.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::model::id::Digest;

/// A Jaccard score over this is repetition.
pub const THRESHOLD: f64 = 0.4;
/// The insert/delete distance takes quadratic time, so it compares this many characters.
const SEQUENCE_CHARS: usize = 100_000;

/// `text` without DSPy's `[[ ## field ## ]]` markers, and with single spaces between its words.
pub fn clean(text: &str) -> String {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&r"\[\[ ## [\p{L}\p{N}_]+ ## \]\]".replace(' ', r"[\s\x1c-\x1f]*"))
            .expect("a fixed pattern")
    });
    let text = if text.contains("[[") { MARKER.replace_all(text, "") } else { text.into() };
    let is_space = |letter: char| letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter);
    text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` without the XML tags that newer DSPy puts around fields.
pub fn without_tags(text: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</?[A-Za-z_][A-Za-z0-9_]*>").expect("a fixed pattern"));
    if text.contains("</") { TAG.replace_all(text, " ").into() } else { text.into() }
}

/// The hashes of a cleaned text's word triples, in order.
pub fn triples(cleaned: &str) -> Vec<u64> {
    let words: Vec<_> = cleaned.to_lowercase().split(' ').map(Digest::of).collect();
    words.windows(3).map(|words| words[0].and_number(words[1].0).and_number(words[2].0).0).collect()
}

/// The set of a text's word triples.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wording(Vec<u64>);

impl Wording {
    pub fn of(cleaned: &str) -> Self {
        let mut triples = triples(cleaned);
        triples.sort_unstable();
        triples.dedup();
        Self(triples)
    }

    /// In ascending order.
    pub fn triples(&self) -> &[u64] {
        &self.0
    }

    pub fn jaccard(&self, other: &Self) -> f64 {
        let (mut own, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(own), other.0.get(theirs)) {
            shared += usize::from(a == b);
            own += usize::from(a <= b);
            theirs += usize::from(a >= b);
        }
        self.jaccard_given(other, shared)
    }

    pub fn jaccard_given(&self, other: &Self, shared: usize) -> f64 {
        if shared == 0 {
            0.0
        } else {
            shared as f64 / (self.0.len() + other.0.len() - shared) as f64
        }
    }
}

pub fn sequence_similarity(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|text| text.chars().take(SEQUENCE_CHARS).collect::<Vec<_>>());
    // Python scales to 100 and back, which can move the last bit.
    rapidfuzz::fuzz::ratio(a.iter().copied(), b.iter().copied()) * 100.0 / 100.0
}

/// Rounds as Python's `round` does, which multiplying and rounding does not.
pub fn round(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_leave_no_space_and_whitespace_collapses() {
        assert_eq!(
            clean(" a[[ ## größe_1 ## ]]b \x1c\n[[##x##]] c [[ ## two words ## ]]"),
            "ab c [[ ## two words ## ]]"
        );
        assert_eq!(clean(&without_tags("<next_thought>\n1 < 2</next_thought>")), "1 < 2");
    }

    #[test]
    fn scores_follow_their_definitions() {
        assert_eq!(Wording::of("A b c d e").jaccard(&Wording::of("a b c d x y")), 0.4);
        assert_eq!(Wording::of("a b").jaccard(&Wording::of("a b")), 0.0);
        assert_eq!(sequence_similarity("añbc", "añxy"), 0.5);
        assert_eq!(sequence_similarity("", ""), 1.0);
        assert_eq!(round(0.0625, 3), 0.062);
    }
}
