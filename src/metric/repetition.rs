//! How much each of a series of texts repeats the one before, and any before.
//!
//! Comparing every pair would take quadratic time. So an index gives the earlier texts that hold
//! each word triple, and a text is compared only with those that share a triple with it.

use std::collections::hash_map::Entry;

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

/// `texts` are cleaned.
pub fn scores(texts: &[String]) -> Vec<Scores> {
    let wordings: Vec<Wording> = texts.par_iter().map(|text| Wording::of(text)).collect();
    let against_previous = |index: usize| {
        let Some(previous) = index.checked_sub(1) else { return Scores::default() };
        Scores {
            jaccard: wordings[index].jaccard(&wordings[previous]),
            similarity: overlap::sequence_similarity(&texts[previous], &texts[index]),
            best: BestMatch::default(),
        }
    };
    let (best, mut all): (_, Vec<Scores>) = rayon::join(
        || best_matches(&wordings),
        || (0..texts.len()).into_par_iter().map(against_previous).collect(),
    );
    for (scores, best) in all.iter_mut().zip(best) {
        scores.best = best;
    }
    all
}

fn best_matches(wordings: &[Wording]) -> Vec<BestMatch> {
    let mut index = TripleIndex::new(wordings);
    let mut latest_copies = Map::default();
    let mut matches = Vec::with_capacity(wordings.len());
    for (text, wording) in wordings.iter().enumerate() {
        let earlier_copy = latest_copies.insert(wording, text);
        if let Some(copy) = earlier_copy
            && !wording.triples().is_empty()
        {
            matches.push(BestMatch { jaccard: 1.0, index: copy, is_lower_bound: false });
        } else {
            matches.push(index.best_match(text));
            index.add(text);
        }
    }
    matches
}

/// The texts that have a triple. Most triples are in one text, which needs no list.
enum Holders {
    One([u32; 1]),
    /// An index into the lists.
    Many(u32),
}

struct TripleIndex<'a> {
    wordings: &'a [Wording],
    holders: Map<u64, Holders>,
    lists: Vec<Vec<u32>>,
    /// How many entries one search may visit.
    budget: usize,
    /// For each text, the triples that it shares with the one being matched. Zero between searches.
    shared: Vec<usize>,
}

impl<'a> TripleIndex<'a> {
    fn new(wordings: &'a [Wording]) -> Self {
        let mut holders = Map::default();
        holders.reserve(wordings.iter().map(|wording| wording.triples().len()).sum::<usize>() / 2);
        let budget = (VISITS / wordings.len().max(1)).max(VISITS_EACH);
        Self { wordings, holders, lists: Vec::new(), budget, shared: vec![0; wordings.len()] }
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
    fn best_match(&mut self, text: usize) -> BestMatch {
        let wording = &self.wordings[text];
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
    let words: Vec<&str> =
        text.split(' ').skip(longest.start).take(length.min(PASSAGE_WORDS)).collect();
    if length > PASSAGE_WORDS { words.join(" ") + " …" } else { words.join(" ") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::quick_and_seeded())]

        #[test]
        fn the_index_finds_what_comparing_all_pairs_would(texts in prop::collection::vec("([abc] ){0,12}[abc]", 1..40)) {
            for (at, scores) in scores(&texts).iter().enumerate() {
                let all_pairs = texts[..at].iter().map(|earlier| Wording::of(earlier).jaccard(&Wording::of(&texts[at])));
                prop_assert_eq!(scores.best.jaccard, all_pairs.fold(0.0, f64::max));
            }
        }
    }

    #[test]
    fn the_passage_is_the_longest_shared_run() {
        assert_eq!(
            repeated_passage("x a b c y One two three four z", "a b c - one two three four"),
            "One two three four"
        );
    }
}
