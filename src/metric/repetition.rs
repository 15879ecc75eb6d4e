//! How much each of a series of texts repeats the one before, and any before.
//!
//! Comparing every pair would take quadratic time. So an index gives the earlier texts that hold
//! each word triple, and a text is compared only with those that share a triple with it.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::collections::Map;
use crate::model::order::Order;
use crate::model::overlap::{self, Wording};

/// The index entries that may be visited in all, and at least for each text. Texts that share
/// most of their triples would otherwise still take quadratic time.
const VISITS: usize = 30_000_000;
const VISITS_EACH: usize = 15_000;
/// Past that budget, this many of the likeliest earlier texts are compared in full.
const FINALISTS: usize = 4;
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

/// The earlier text that is most like this one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BestMatch {
    pub jaccard: f64,
    pub index: usize,
    /// The budget ran out, so a better match may have been missed.
    pub is_lower_bound: bool,
}

/// Gives the cleaned text with this index.
type TextAt<'a> = &'a (dyn Fn(usize) -> String + Sync);

struct WordedText {
    text: String,
    wording: Arc<Wording>,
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
        WordedText { wording: Arc::new(Wording::of(&text)), text }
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

/// The scores of `count` texts.
pub fn scores(count: usize, text_at: TextAt<'_>) -> Vec<Scores> {
    let mut index = TripleIndex::new(count);
    let mut all = Vec::with_capacity(count);
    for batch in batches(count, text_at) {
        let (matches, scores): (_, Vec<Scores>) = rayon::join(
            || index.match_each(&batch.texts[batch.own.clone()]),
            || batch.own.clone().into_par_iter().map(|own| batch.against_previous(own)).collect(),
        );
        all.extend(scores.into_iter().zip(matches).map(|(scores, best)| Scores { best, ..scores }));
    }
    all
}

/// The texts that have a triple. Most triples are in one text, which needs no list.
enum Holders {
    One([u32; 1]),
    /// An index into the lists.
    Many(u32),
}

struct TripleIndex {
    /// Those of the texts so far. Equal ones are shared.
    wordings: Vec<Arc<Wording>>,
    /// The latest text with each wording.
    latest_copies: Map<Arc<Wording>, usize>,
    holders: Map<u64, Holders>,
    lists: Vec<Vec<u32>>,
    /// How many entries one search may visit.
    budget: usize,
    /// For each text, the triples that it shares with the one being matched. Zero between searches.
    shared: Vec<usize>,
}

impl TripleIndex {
    fn new(text_count: usize) -> Self {
        Self {
            wordings: Vec::with_capacity(text_count),
            latest_copies: Map::default(),
            holders: Map::default(),
            lists: Vec::new(),
            budget: (VISITS / text_count.max(1)).max(VISITS_EACH),
            shared: vec![0; text_count],
        }
    }

    /// Matches each of the next texts against those before it, and adds it to them.
    fn match_each(&mut self, texts: &[WordedText]) -> Vec<BestMatch> {
        let mut matches = Vec::with_capacity(texts.len());
        for WordedText { wording, .. } in texts {
            let text = self.wordings.len();
            let earlier_copy = self.latest_copies.insert(Arc::clone(wording), text);
            if let Some(copy) = earlier_copy
                && !wording.triples().is_empty()
            {
                self.wordings.push(Arc::clone(&self.wordings[copy]));
                matches.push(BestMatch { jaccard: 1.0, index: copy, is_lower_bound: false });
            } else {
                self.wordings.push(Arc::clone(wording));
                matches.push(self.best_match(text, wording));
                self.add(text);
            }
        }
        matches
    }

    fn add(&mut self, text: usize) {
        let number = text as u32;
        for &triple in self.wordings[text].triples() {
            match self.holders.entry(triple) {
                Entry::Vacant(entry) => {
                    entry.insert(Holders::One([number]));
                }
                Entry::Occupied(mut entry) => match *entry.get() {
                    Holders::One([first]) => {
                        entry.insert(Holders::Many(self.lists.len() as u32));
                        self.lists.push(vec![first, number]);
                    }
                    Holders::Many(list) => self.lists[list as usize].push(number),
                },
            }
        }
    }

    /// Of equally good matches, gives the latest.
    fn best_match(&mut self, text: usize, wording: &Wording) -> BestMatch {
        let (others, is_lower_bound) = self.count_shared_triples(wording);
        let mut candidates = Vec::with_capacity(others.len());
        for index in others {
            let jaccard = wording.jaccard_given(&self.wordings[index], self.shared[index]);
            self.shared[index] = 0;
            candidates.push(BestMatch { jaccard, index, is_lower_bound });
        }
        if is_lower_bound {
            // The counts are too low, so the likeliest texts and the one before are compared in
            // full.
            if candidates.len() > FINALISTS {
                candidates
                    .select_nth_unstable_by(FINALISTS, |a, b| b.jaccard.total_cmp(&a.jaccard));
                candidates.truncate(FINALISTS);
            }
            candidates.push(BestMatch { jaccard: 0.0, index: text - 1, is_lower_bound });
            for candidate in &mut candidates {
                candidate.jaccard = wording.jaccard(&self.wordings[candidate.index]);
            }
        }
        let by_score = |a: &BestMatch, b: &BestMatch| {
            a.jaccard.total_cmp(&b.jaccard).then(a.index.cmp(&b.index))
        };
        candidates.into_iter().max_by(by_score).unwrap_or_default()
    }

    /// Fills in `shared`. Returns the texts that share a triple, and whether the budget ran out.
    fn count_shared_triples(&mut self, wording: &Wording) -> (Vec<usize>, bool) {
        let mut lists: Vec<&[u32]> = Vec::new();
        for triple in wording.triples() {
            match self.holders.get(triple) {
                Some(Holders::One(one)) => lists.push(one),
                Some(Holders::Many(list)) => lists.push(&self.lists[*list as usize]),
                None => {}
            }
        }
        let is_over_budget = lists.iter().map(|list| list.len()).sum::<usize>() > self.budget;
        if is_over_budget {
            // Rare triples say most about which text is nearest.
            lists.order_by_key(|list| list.len());
        }
        let mut others = Vec::new();
        let mut visits_left = self.budget;
        for list in lists {
            let latest = &list[list.len().saturating_sub(visits_left)..];
            visits_left -= latest.len();
            for &other in latest {
                if self.shared[other as usize] == 0 {
                    others.push(other as usize);
                }
                self.shared[other as usize] += 1;
            }
        }
        (others, is_over_budget)
    }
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
            for (at, scores) in scores(texts.len(), &|index| texts[index].clone()).iter().enumerate() {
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
        let all = scores(count, &text_at);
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
    fn the_passage_is_the_longest_shared_run() {
        assert_eq!(
            repeated_passage("x a b c y One two three four z", "a b c - one two three four"),
            "One two three four"
        );
    }
}
