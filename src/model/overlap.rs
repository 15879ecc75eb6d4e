//! How much two texts have in common, by the Python ctxrot's arithmetic.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::id::Digest;

/// A Jaccard score over this is repetition.
pub const THRESHOLD: f64 = 0.4;
/// The insert/delete distance takes quadratic time, so it compares this many characters.
const SEQUENCE_CHARS: usize = 100_000;

/// DSPy's `[[ ## field ## ]]`, with any white space between its parts.
static FIELD_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let space = r"[\s\x1c-\x1f]*";
    let name = r"[\p{L}\p{N}_]+";
    let pattern = format!(r"\[\[{space}##{space}{name}{space}##{space}\]\]");
    Regex::new(&pattern).expect("a fixed pattern")
});

static XML_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?[A-Za-z_][A-Za-z0-9_]*>").expect("a fixed pattern"));

/// `text` without DSPy's `[[ ## field ## ]]` markers, and with single spaces between its words.
pub fn clean(text: &str) -> String {
    let unmarked =
        if text.contains("[[") { FIELD_MARKER.replace_all(text, "") } else { Cow::Borrowed(text) };
    let words: Vec<&str> =
        unmarked.split(is_python_space).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Python also counts ASCII's four separator characters as white space.
fn is_python_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

/// `text` without the XML tags that newer DSPy puts around fields.
pub fn without_tags(text: &str) -> String {
    if text.contains("</") { XML_TAG.replace_all(text, " ").into_owned() } else { text.to_owned() }
}

/// The hash of each three words in a row of a cleaned text, in order. Case is ignored.
pub fn triples(cleaned: &str) -> Vec<u64> {
    let words: Vec<Digest> = cleaned.to_lowercase().split(' ').map(Digest::of).collect();
    words.windows(3).map(|triple| hash_of_triple(triple[0], triple[1], triple[2])).collect()
}

fn hash_of_triple(first: Digest, second: Digest, third: Digest) -> u64 {
    first.and_number(second.0).and_number(third.0).0
}

/// The set of a text's word triples.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wording(Vec<u64>);

impl Wording {
    pub fn of(cleaned: &str) -> Self {
        Self::of_triples(triples(cleaned))
    }

    pub fn of_triples(mut triples: Vec<u64>) -> Self {
        triples.sort_unstable();
        triples.dedup();
        Self(triples)
    }

    /// The triples' hashes, in ascending order.
    pub fn triples(&self) -> &[u64] {
        &self.0
    }

    pub fn jaccard(&self, other: &Self) -> f64 {
        jaccard(self.0.len(), other.0.len(), count_shared(&self.0, &other.0, |&triple| triple))
    }
}

/// The Jaccard score of two sets of these sizes: `|A ∩ B| / |A ∪ B|`, or 0 if they share nothing.
pub fn jaccard(size_of_a: usize, size_of_b: usize, shared: usize) -> f64 {
    if shared == 0 {
        return 0.0;
    }
    let union = size_of_a + size_of_b - shared;
    shared as f64 / union as f64
}

/// How many keys are in both lists, each of which ascends by its `key`.
///
/// Which key is the smaller cannot be predicted, so the three tests stand apart, in a form that
/// compiles to no branch.
pub fn count_shared<T, K: Ord>(a: &[T], b: &[T], key: impl Fn(&T) -> K) -> usize {
    let mut index_in_a = 0;
    let mut index_in_b = 0;
    let mut shared = 0;
    while let (Some(of_a), Some(of_b)) = (a.get(index_in_a).map(&key), b.get(index_in_b).map(&key))
    {
        if of_a == of_b {
            shared += 1;
        }
        if of_a <= of_b {
            index_in_a += 1;
        }
        if of_a >= of_b {
            index_in_b += 1;
        }
    }
    shared
}

/// `1 - distance / (length of a + length of b)`, where the distance is the fewest characters to
/// insert and delete to turn one text into the other. Two empty texts score 1.
pub fn sequence_similarity(a: &str, b: &str) -> f64 {
    let a: Vec<char> = a.chars().take(SEQUENCE_CHARS).collect();
    let b: Vec<char> = b.chars().take(SEQUENCE_CHARS).collect();
    let ratio = rapidfuzz::fuzz::ratio(a.iter().copied(), b.iter().copied());
    // Python scales to 100 and back, which can move the last bit.
    ratio * 100.0 / 100.0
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
