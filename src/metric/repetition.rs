//! How much each of a series of texts repeats the one before, and any before.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::triple_index::{BestMatch, TripleIndexBuilder};
use crate::model::overlap::{self, Wording};
use crate::sys::spill::Spill;

const PASSAGE_WORDS: usize = 60;
/// This many texts are in memory at a time.
const BATCH: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    /// These two are against the text before.
    pub jaccard: f64,
    pub similarity: f64,
    pub best: BestMatch,
}

/// Gives the cleaned text with this index.
type TextAt<'a> = &'a (dyn Fn(usize) -> String + Sync);

struct WordedText {
    text: String,
    wording: Wording,
}

/// Some texts in a row, after the text before them. The very first text has none before it.
struct Batch {
    texts: Vec<WordedText>,
    /// The indexes into `texts` of all but that text before.
    own: Range<usize>,
}

fn batches(count: usize, text_at: TextAt<'_>) -> impl Iterator<Item = Batch> {
    let worded = move |index| {
        let text = text_at(index);
        WordedText { wording: Wording::of(&text), text }
    };
    (0..count).step_by(BATCH).map(move |start| {
        let indexes = start.saturating_sub(1)..count.min(start + BATCH);
        let texts: Vec<_> = indexes.into_par_iter().map(worded).collect();
        Batch { own: start.min(1)..texts.len(), texts }
    })
}

impl Batch {
    fn jaccard(&self, index: usize) -> f64 {
        let Some(previous) = index.checked_sub(1) else { return 0.0 };
        self.texts[index].wording.jaccard(&self.texts[previous].wording)
    }

    fn against_previous(&self, index: usize) -> Scores {
        let Some(previous) = index.checked_sub(1) else { return Scores::default() };
        let similarity =
            overlap::sequence_similarity(&self.texts[previous].text, &self.texts[index].text);
        Scores { jaccard: self.jaccard(index), similarity, best: BestMatch::default() }
    }
}

/// The `jaccard` of [`scores`] alone.
pub fn jaccards(count: usize, text_at: TextAt<'_>) -> Vec<f64> {
    let mut all = Vec::with_capacity(count);
    for batch in batches(count, text_at) {
        all.extend(batch.own.clone().map(|index| batch.jaccard(index)));
    }
    all
}

/// The scores of `count` texts. Their triples pass through `spill`.
pub fn scores(count: usize, text_at: TextAt<'_>, spill: &Arc<Spill>) -> Vec<Scores> {
    let mut index = TripleIndexBuilder::new(count, spill);
    let mut all = Vec::with_capacity(count);
    for batch in batches(count, text_at) {
        index.add(batch.texts[batch.own.clone()].iter().map(|text| &text.wording));
        all.par_extend(batch.own.clone().into_par_iter().map(|own| batch.against_previous(own)));
    }
    let against_previous: Vec<f64> = all.iter().map(|scores| scores.jaccard).collect();
    for (scores, best) in all.iter_mut().zip(index.build().best_matches(&against_previous)) {
        scores.best = best;
    }
    all
}

/// The longest run of `text` all of whose word triples are in `earlier`. Both are cleaned.
pub fn repeated_passage(text: &str, earlier: &str) -> String {
    let earlier = Wording::of(earlier);
    let mut run = 0..0;
    let mut longest = 0..0;
    for (index, triple) in overlap::triples(text).iter().enumerate() {
        run.end = index + 1;
        if earlier.triples().binary_search(triple).is_err() {
            run.start = run.end;
        }
        if run.len() > longest.len() {
            longest = run.clone();
        }
    }
    // A run of n triples is n + 2 words.
    let length = longest.len() + 2;
    let mut words: Vec<&str> =
        text.split(' ').skip(longest.start).take(length.min(PASSAGE_WORDS)).collect();
    if length > PASSAGE_WORDS {
        words.push("…");
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::quick_and_seeded())]

        #[test]
        fn the_index_finds_what_comparing_all_pairs_would(texts in prop::collection::vec("([abc] ){0,12}[abc]", 1..40)) {
            for (at, scores) in scores(texts.len(), &|index| texts[index].clone(), &Arc::default()).iter().enumerate() {
                let all_pairs = texts[..at].iter().map(|earlier| Wording::of(earlier).jaccard(&Wording::of(&texts[at])));
                prop_assert_eq!(scores.best.jaccard, all_pairs.fold(0.0, f64::max));
            }
        }
    }

    #[test]
    fn texts_are_compared_across_batches() {
        let count = 2 * BATCH + 1;
        // Each text shares one of its two triples with the one before, and comes again later.
        let text_at = |index: usize| {
            let first = index % (BATCH + 7);
            format!("{first} {} {} {}", first + 1, first + 2, first + 3)
        };
        let all = scores(count, &text_at, &Arc::default());
        assert_eq!(all.len(), count);
        for index in [1, BATCH - 1, BATCH, BATCH + 1, 2 * BATCH] {
            assert_eq!(all[index].jaccard, 1.0 / 3.0);
            let similarity = overlap::sequence_similarity(&text_at(index - 1), &text_at(index));
            assert_eq!(all[index].similarity, similarity);
        }
        assert_eq!(all[BATCH].best.index, BATCH - 1);
        assert_eq!(all[2 * BATCH].best.index, BATCH - 7);
        assert_eq!(jaccards(count, &text_at), Vec::from_iter(all.iter().map(|each| each.jaccard)));
    }

    #[test]
    fn past_the_budget_the_likeliest_text_is_still_scored_in_full() {
        // With 40 triples in every text, the budget of 15,000 is spent after 375 texts.
        let common = Vec::from_iter((0..42).map(|word| format!("w{word}"))).join(" ");
        let text_at = |index: usize| match index {
            10 | 1999 => format!("{common} rare words {index}"),
            _ => format!("{common} {index} {index}"),
        };
        let best = scores(2000, &text_at, &Arc::default())[1999].best;
        assert_eq!(best, BestMatch { jaccard: 42.0 / 44.0, index: 10, is_lower_bound: true });
    }

    #[test]
    fn the_passage_is_the_longest_shared_run() {
        assert_eq!(
            repeated_passage("x a b c y One two three four z", "a b c - one two three four"),
            "One two three four"
        );
    }
}
