//! How much each of a series of texts repeats the one before, and any before.

use rayon::prelude::*;

use crate::model::overlap::{self, Wording};
use crate::model::units::Map;

/// The index entries that may be visited in all, and at least for each text. Texts that share
/// most of their triples would otherwise take quadratic time.
const VISITS: usize = 30_000_000;
const VISITS_EACH: usize = 15_000;
/// Past that budget, this many of the likeliest earlier texts are compared in full.
const FINALISTS: usize = 4;
const PASSAGE_WORDS: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    pub jaccard: f64,
    pub similarity: f64,
    pub best: Match,
}

/// The earlier text that is most like this one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Match {
    pub jaccard: f64,
    pub index: usize,
    /// The budget ran out, so a better match may have been missed.
    pub is_lower_bound: bool,
}

/// `texts` are cleaned.
pub fn scores(texts: &[String]) -> Vec<Scores> {
    let wordings: Vec<_> = texts.par_iter().map(|text| Wording::of(text)).collect();
    let against_previous = |at: usize| match at.checked_sub(1) {
        Some(before) => (
            wordings[at].jaccard(&wordings[before]),
            overlap::sequence_similarity(&texts[before], &texts[at]),
        ),
        None => (0.0, 0.0),
    };
    let (best, adjacent): (_, Vec<_>) = rayon::join(
        || best_matches(&wordings),
        || (0..texts.len()).into_par_iter().map(against_previous).collect(),
    );
    adjacent
        .into_iter()
        .zip(best)
        .map(|((jaccard, similarity), best)| Scores { jaccard, similarity, best })
        .collect()
}

/// The texts that have a triple. Most triples are in one.
enum Holders {
    One([u32; 1]),
    Many(u32),
}

fn best_matches(wordings: &[Wording]) -> Vec<Match> {
    let budget = (VISITS / wordings.len().max(1)).max(VISITS_EACH);
    let (mut index, mut lists) = (Map::<u64, Holders>::default(), Vec::<Vec<u32>>::new());
    index.reserve(wordings.iter().map(|wording| wording.triples().len()).sum::<usize>() / 2);
    let (mut latest_copy, mut shared) = (Map::default(), vec![0; wordings.len()]);
    let mut matches = Vec::with_capacity(wordings.len());
    for (at, wording) in wordings.iter().enumerate() {
        if let Some(index) =
            latest_copy.insert(wording, at).filter(|_| !wording.triples().is_empty())
        {
            matches.push(Match { jaccard: 1.0, index, is_lower_bound: false });
            continue;
        }
        let mut holders: Vec<&[u32]> = wording
            .triples()
            .iter()
            .filter_map(|triple| index.get(triple))
            .map(|holders| match holders {
                Holders::One(one) => &one[..],
                Holders::Many(list) => &lists[*list as usize][..],
            })
            .collect();
        let is_lower_bound = holders.iter().map(|list| list.len()).sum::<usize>() > budget;
        if is_lower_bound {
            // Rare triples say most about which text is nearest.
            holders.sort_by_key(|list| list.len());
        }
        let (mut candidates, mut left) = (Vec::new(), budget);
        for list in holders {
            let latest = &list[list.len().saturating_sub(left)..];
            left -= latest.len();
            for &other in latest {
                if shared[other as usize] == 0 {
                    candidates.push(other as usize);
                }
                shared[other as usize] += 1;
            }
        }
        let score = |other: usize| {
            (wording.jaccard_given(&wordings[other], std::mem::take(&mut shared[other])), other)
        };
        let mut scored: Vec<_> = candidates.into_iter().map(score).collect();
        if is_lower_bound && scored.len() > FINALISTS {
            scored.select_nth_unstable_by(FINALISTS, |a, b| b.0.total_cmp(&a.0));
            scored.truncate(FINALISTS);
        }
        if is_lower_bound {
            scored.push((0.0, at - 1));
            scored
                .iter_mut()
                .for_each(|(jaccard, other)| *jaccard = wording.jaccard(&wordings[*other]));
        }
        let (jaccard, other) = scored
            .into_iter()
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            .unwrap_or_default();
        matches.push(Match { jaccard, index: other, is_lower_bound });
        for triple in wording.triples() {
            index
                .entry(*triple)
                .and_modify(|holders| holders.add(at as u32, &mut lists))
                .or_insert(Holders::One([at as u32]));
        }
    }
    matches
}

impl Holders {
    fn add(&mut self, text: u32, lists: &mut Vec<Vec<u32>>) {
        match *self {
            Self::One([first]) => {
                *self = Self::Many(lists.len() as u32);
                lists.push(vec![first, text]);
            }
            Self::Many(list) => lists[list as usize].push(text),
        }
    }
}

/// The longest run of `text` all of whose word triples are in `earlier`. Both are cleaned.
pub fn repeated_passage(text: &str, earlier: &str) -> String {
    let (earlier, mut run, mut longest) = (Wording::of(earlier), 0, (0, 0));
    for (at, triple) in overlap::triples(text).iter().enumerate() {
        run = if earlier.triples().binary_search(triple).is_ok() { run + 1 } else { 0 };
        longest = if run > longest.0 { (run, at + 1 - run) } else { longest };
    }
    let (words, start) = (longest.0 + 2, longest.1);
    let passage =
        text.split(' ').skip(start).take(words.min(PASSAGE_WORDS)).collect::<Vec<_>>().join(" ");
    if words > PASSAGE_WORDS { passage + " …" } else { passage }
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
