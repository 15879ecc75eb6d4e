//! What each compaction dropped, and what the agent then had to read again.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::items::relative;
use crate::metric::ledger::Ledger;
use crate::metric::profile::Profile;
use crate::model::units::{Map, Set, Tokens};
use crate::report::stats::CompactionReport;
use crate::session::item::{Exit, Item, Source};

const SOON_TURNS: u64 = 20;

#[derive(Debug, Serialize, JsonSchema)]
pub struct CompactionStory {
    #[serde(flatten)]
    pub compaction: CompactionReport,
    /// Largest first, without `startup`, which comes back.
    pub dropped: Vec<Dropped>,
    /// Files that were dropped, and read again within 20 turns.
    pub reread: Vec<Reread>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dropped {
    pub source: Source,
    pub tokens: Tokens,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reread {
    pub file: String,
    pub line: u64,
    pub tokens: Tokens,
}

pub fn stories(
    profile: &Profile,
    ledger: &Ledger<'_>,
    compactions: &[CompactionReport],
) -> Vec<CompactionStory> {
    let file_of = |item: &Item| profile.history().label(item)?.file.as_deref();
    let (mut dropped_after, mut reads) = (Map::<u64, Vec<&Item>>::default(), Vec::new());
    for life in &ledger.lives {
        if life.item.leaving == Some(Exit::Compacted) && life.item.source != Source::Startup {
            dropped_after.entry(life.last_turn).or_default().push(life.item);
        }
        if life.item.source == Source::ToolResult
            && life.item.tool.is_some_and(|tool| tool.lines.is_some())
        {
            reads.push(life.item);
        }
    }
    let story = |(compaction, epoch): (&CompactionReport, &crate::session::Epoch)| {
        let items = dropped_after.remove(&epoch.turns_before).unwrap_or_default();
        let mut by_source = BTreeMap::<Source, Tokens>::new();
        items.iter().for_each(|item| *by_source.entry(item.source).or_default() += item.tokens);
        let mut dropped: Vec<_> =
            by_source.into_iter().map(|(source, tokens)| Dropped { source, tokens }).collect();
        dropped.retain(|part| !part.tokens.is_zero());
        dropped.sort_by_key(|part| std::cmp::Reverse(part.tokens));

        let mut files: Set<_> = items.into_iter().filter_map(file_of).collect();
        let after = &reads[reads.partition_point(|read| read.turn <= epoch.turns_before)..];
        let soon = after.iter().take_while(|read| read.turn <= epoch.turns_before + SOON_TURNS);
        let reread = soon.filter_map(|read| {
            let file = files.take(file_of(read)?)?;
            Some(Reread {
                file: relative(file, profile).to_owned(),
                line: read.line,
                tokens: read.tokens,
            })
        });
        CompactionStory { compaction: compaction.clone(), dropped, reread: reread.collect() }
    };
    compactions.iter().zip(&profile.session.epochs[1..]).map(story).collect()
}
