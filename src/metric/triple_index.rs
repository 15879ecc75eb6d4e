//! Finds, for each of a series of texts, the earlier one that is most like it.
//!
//! Comparing every pair would take quadratic time. So an index gives the earlier texts that hold
//! each word triple, and a text is compared only with those that share a triple with it.
//!
//! Most triples are in one text, and matter only by their number. To leave those out of the index,
//! all triples first go to a spill, in buckets that are then sorted one at a time.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::collections::Map;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::model::overlap::{self, Wording};
use crate::sys::spill::{Spill, SpilledList};

/// The index entries that may be visited in all, and at least for each text. Texts that share
/// most of their triples would otherwise still take quadratic time.
const VISITS: usize = 30_000_000;
const VISITS_EACH: usize = 15_000;
/// Past that budget, this many of the likeliest earlier texts are compared in full.
const FINALISTS: usize = 4;
/// A triple's bucket is this many of its hash's first bits, so the buckets are in ascending order.
const BUCKET_BITS: u32 = 4;

/// The earlier text that is most like this one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BestMatch {
    pub jaccard: f64,
    pub index: usize,
    /// The budget ran out, so a better match may have been missed.
    pub is_lower_bound: bool,
}

/// A triple, and the index of a text that holds it.
type Occurrence = (Digest, u32);

/// The texts so far.
pub struct TripleIndexBuilder {
    texts: Vec<IndexedText>,
    /// By the hash of a wording, the latest text that has it.
    latest_copies: Map<Digest, usize>,
    buckets: Vec<SpilledList<Vec<Occurrence>>>,
}

struct IndexedText {
    triple_count: usize,
    /// The latest earlier text with the same wording. Such a copy is not in the index.
    copy_of: Option<usize>,
    /// For each triple that another text has too, the places in `holders` of the earlier texts that
    /// do. A range's start stands for its triple, and the starts ascend.
    earlier_holders: Vec<Range<u32>>,
}

pub struct TripleIndex {
    texts: Vec<IndexedText>,
    /// For one triple after another, the indexes of the texts that hold it, in ascending order.
    holders: Vec<u32>,
    /// How many entries one search may visit.
    budget: usize,
}

impl TripleIndexBuilder {
    pub fn new(text_count: usize, spill: &Arc<Spill>) -> Self {
        Self {
            texts: Vec::with_capacity(text_count),
            latest_copies: Map::default(),
            buckets: (0..1 << BUCKET_BITS).map(|_| SpilledList::new(spill)).collect(),
        }
    }

    /// Adds the next texts. It is fastest with many at a time.
    pub fn add<'a>(&mut self, wordings: impl Iterator<Item = &'a Wording>) {
        let mut additions = vec![Vec::new(); self.buckets.len()];
        for wording in wordings {
            let text = self.texts.len();
            let triples = wording.triples();
            let mut copy_of = None;
            if !triples.is_empty() {
                let hash = triples.iter().copied().fold(Digest::default(), Digest::and_number);
                copy_of = self.latest_copies.insert(hash, text);
            }
            if copy_of.is_none() {
                for &triple in triples {
                    let bucket = (triple >> (u64::BITS - BUCKET_BITS)) as usize;
                    additions[bucket].push((Digest(triple), text as u32));
                }
            }
            let triple_count = triples.len();
            self.texts.push(IndexedText { triple_count, copy_of, earlier_holders: Vec::new() });
        }
        for (bucket, addition) in self.buckets.iter_mut().zip(&additions) {
            bucket.push(addition);
        }
    }

    pub fn build(self) -> TripleIndex {
        let Self { mut texts, buckets, .. } = self;
        let mut holders = Vec::new();
        for bucket in buckets {
            let mut occurrences: Vec<Occurrence> = bucket.iter().flatten().collect();
            occurrences.sort_unstable();
            for same in occurrences.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
                let start = holders.len() as u32;
                for &(_, text) in same {
                    texts[text as usize].earlier_holders.push(start..holders.len() as u32);
                    holders.push(text);
                }
            }
        }
        let budget = (VISITS / texts.len().max(1)).max(VISITS_EACH);
        TripleIndex { texts, holders, budget }
    }
}

impl TripleIndex {
    /// One for each text. `against_previous` has each text's Jaccard score against the one before.
    pub fn best_matches(&self, against_previous: &[f64]) -> Vec<BestMatch> {
        let count = self.texts.len();
        let best_match =
            |shared: &mut Vec<u32>, text| self.best_match(text, against_previous[text], shared);
        (0..count).into_par_iter().map_init(|| vec![0; count], best_match).collect()
    }

    /// Of equally good matches, gives the latest. `shared` is all zeros, before and after.
    fn best_match(&self, text: usize, against_previous: f64, shared: &mut [u32]) -> BestMatch {
        let own = &self.texts[text];
        if let Some(index) = own.copy_of {
            return BestMatch { jaccard: 1.0, index, is_lower_bound: false };
        }
        let (others, is_lower_bound) = self.count_shared_triples(own, shared);
        let mut candidates = Vec::with_capacity(others.len());
        for index in others {
            let jaccard = own.jaccard_given(&self.texts[index], shared[index] as usize);
            shared[index] = 0;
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
            for candidate in &mut candidates {
                candidate.jaccard = own.jaccard(&self.texts[candidate.index]);
            }
            let index = text - 1;
            candidates.push(BestMatch { jaccard: against_previous, index, is_lower_bound });
        }
        let by_score = |a: &BestMatch, b: &BestMatch| {
            a.jaccard.total_cmp(&b.jaccard).then(a.index.cmp(&b.index))
        };
        candidates.into_iter().max_by(by_score).unwrap_or_default()
    }

    /// Counts in `shared` the triples that each earlier text shares with `own`. Returns the texts
    /// that share any, and whether the budget ran out.
    fn count_shared_triples(&self, own: &IndexedText, shared: &mut [u32]) -> (Vec<usize>, bool) {
        let mut lists: Vec<&[u32]> = Vec::with_capacity(own.earlier_holders.len());
        for places in &own.earlier_holders {
            lists.push(&self.holders[places.start as usize..places.end as usize]);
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
                if shared[other as usize] == 0 {
                    others.push(other as usize);
                }
                shared[other as usize] += 1;
            }
        }
        (others, is_over_budget)
    }
}

impl IndexedText {
    fn jaccard(&self, other: &Self) -> f64 {
        let shared =
            overlap::count_shared(&self.earlier_holders, &other.earlier_holders, |range| {
                range.start
            });
        self.jaccard_given(other, shared)
    }

    fn jaccard_given(&self, other: &Self, shared: usize) -> f64 {
        overlap::jaccard(self.triple_count, other.triple_count, shared)
    }
}
