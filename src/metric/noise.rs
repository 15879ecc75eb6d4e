//! Which items no longer help the model, and the grade that follows.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drift::Drift;
use super::{Step, rounded};
use crate::model::event::{LogOnly, ToolAction};
use crate::model::id::Digest;
use crate::model::units::{Map, Set, Tokens};
use crate::session::context::Context;
use crate::session::item::{Item, Source};
use crate::session::model::Sizer;
use crate::session::{Change, Rules, Session};

const LARGE_BYTES: u32 = 4096;
/// An output is old after this many turns, and a retry comes within as many.
const RECENT_TURNS: u64 = 5;
/// A read is compared with this many later reads of its file, which keeps the work linear.
const LATER_READS: usize = 256;
const LINES_LISTED: usize = 10;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum NoiseKind {
    StaleReads,
    FailedRetries,
    LargeOutputs,
    Images,
    Tangents,
    /// This and the next two are noise only to the classic method.
    Progress,
    Snapshots,
    Sidechains,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[value(rename_all = "UPPER")]
pub enum Grade {
    A,
    B,
    C,
    D,
    F,
}

impl Grade {
    fn of(percent: f64) -> Self {
        let floors = [(90.0, Self::A), (75.0, Self::B), (60.0, Self::C), (40.0, Self::D)];
        floors.into_iter().find(|(floor, _)| percent > *floor).map_or(Self::F, |(_, grade)| grade)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Signal {
    pub grade: Option<Grade>,
    /// The part of the context that is not noise.
    pub percent: Option<f64>,
    pub noise_tokens: Option<Tokens>,
    /// Largest first. Each token is in at most one kind.
    pub noise: Vec<Noise>,
    /// Bytes that take up disk, and never context.
    pub log_only: Vec<LogOnlyBytes>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Noise {
    pub kind: NoiseKind,
    pub tokens: Tokens,
    pub count: u64,
    /// The lines of the ten largest items.
    pub lines: Vec<u64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LogOnlyBytes {
    pub kind: LogOnly,
    pub bytes: u64,
}

/// The items that have left the context, kept only for a method that counts the whole log.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Departed(Vec<Item>);

impl Departed {
    pub fn observe(&mut self, step: &Step<'_>) {
        if let Change::Left(departure) = step.change
            && step.rules.method.policy().noise_in_whole_log
            && (departure.item.record_bytes > 0 || departure.item.source == Source::Image)
        {
            self.0.push(departure.item.clone());
        }
    }
}

/// The noise kind of each of `items`, which are oldest first, after `turns` turns.
pub fn classify(items: &[&Item], turns: u64, drift: &Drift) -> Vec<Option<NoiseKind>> {
    classify_since(items, turns, drift).into_iter().map(|noise| Some(noise?.0)).collect()
}

/// [`classify`], with the turn after which each item was noise.
pub fn classify_since(items: &[&Item], turns: u64, drift: &Drift) -> Vec<Option<(NoiseKind, u64)>> {
    let failed: Set<Digest> = items
        .iter()
        .filter_map(|item| item.tool)
        .filter(|tool| tool.failed)
        .map(|tool| tool.call)
        .collect();
    let retried = retried_calls(items, &failed);
    let mut later_reads = Map::<Digest, Vec<((u32, u32), u64)>>::default();
    let mut rewritten = Map::<Digest, u64>::default();
    let mut kinds = vec![None; items.len()];
    for (item, kind) in items.iter().zip(&mut kinds).rev() {
        let tool = item.tool.unwrap_or_default();
        let old = Some(item.turn + RECENT_TURNS).filter(|since| turns > *since);
        let mut stale = None;
        if let (Source::ToolResult, Some(lines)) = (item.source, tool.lines) {
            let later = later_reads.entry(tool.target).or_default();
            let again =
                later.iter().rev().take(LATER_READS).find(|(again, _)| covers_half(*again, lines));
            stale = again
                .map(|(_, turn)| turn)
                .into_iter()
                .chain(rewritten.get(&tool.target))
                .min()
                .copied();
            later.push((lines, item.turn));
        } else if tool.action == ToolAction::Write
            && item.source == Source::ToolCall
            && !failed.contains(&tool.call)
        {
            rewritten.insert(tool.target, item.turn);
        }
        let is_wanted_whole = matches!(tool.action, ToolAction::Read { .. } | ToolAction::Spawn);
        let is_large =
            item.source == Source::ToolResult && item.bytes >= LARGE_BYTES && !is_wanted_whole;
        let rules = [
            (NoiseKind::StaleReads, stale),
            (NoiseKind::FailedRetries, item.tool.and_then(|tool| retried.get(&tool.call).copied())),
            (NoiseKind::LargeOutputs, old.filter(|_| is_large)),
            (NoiseKind::Images, old.filter(|_| item.source == Source::Image)),
            (NoiseKind::Tangents, drift.is_on_tangent(item).then_some(item.turn)),
        ];
        *kind = rules.into_iter().find_map(|(kind, since)| Some((kind, since?)));
    }
    kinds
}

fn covers_half(later: (u32, u32), earlier: (u32, u32)) -> bool {
    let length = |first: u32, last: u32| i64::from(last) - i64::from(first) + 1;
    2 * length(later.0.max(earlier.0), later.1.min(earlier.1)) >= length(earlier.0, earlier.1)
}

/// Each failed call that was tried again, and the turn of that try.
fn retried_calls(items: &[&Item], failed: &Set<Digest>) -> Map<Digest, u64> {
    let mut next_try = Map::default();
    let calls = items.iter().rev().filter(|item| item.source == Source::ToolCall);
    let retried = calls.filter_map(|item| {
        let tool = item.tool?;
        let next: u64 = next_try.insert((&item.name, tool.target), item.turn)?;
        (failed.contains(&tool.call) && next.saturating_sub(item.turn) <= RECENT_TURNS)
            .then_some((tool.call, next))
    });
    retried.collect()
}

pub fn signal(
    session: &Session,
    context: &Context,
    departed: &Departed,
    drift: &Drift,
    rules: &Rules,
) -> Signal {
    let whole_log = rules.method.policy().noise_in_whole_log;
    let mut items: Vec<&Item> = departed.0.iter().chain(context.all()).collect();
    if whole_log {
        items.sort_by_key(|item| item.serial);
    }
    let size = |item: &Item| match item.source {
        _ if !whole_log => item.tokens,
        Source::Image => Sizer::Flat.image(None, item.bytes.into()),
        _ => Tokens(u64::from(item.record_bytes) / 4),
    };
    let mut by_kind = BTreeMap::<NoiseKind, Vec<(Tokens, &Item)>>::new();
    for (item, kind) in items.iter().zip(classify(&items, session.turns(), drift)) {
        if let Some(kind) = kind.filter(|_| !size(item).is_zero()) {
            by_kind.entry(kind).or_default().push((size(item), item));
        }
    }
    let mut noise: Vec<_> =
        by_kind.into_iter().map(|(kind, items)| summarise(kind, items)).collect();
    let unsent = [
        (LogOnly::Progress, NoiseKind::Progress),
        (LogOnly::Snapshots, NoiseKind::Snapshots),
        (LogOnly::Sidechains, NoiseKind::Sidechains),
    ];
    for (log_only, kind) in unsent.into_iter().filter(|_| whole_log) {
        let (bytes, count) =
            (session.log_only[log_only as usize], session.log_only_records[log_only as usize]);
        noise.extend((count > 0).then_some(Noise {
            kind,
            tokens: Tokens(bytes / 4),
            count,
            lines: Vec::new(),
        }));
    }
    noise.sort_by_key(|noise| std::cmp::Reverse(noise.tokens));

    let noise_tokens: Tokens = noise.iter().map(|noise| noise.tokens).sum();
    let is_known = !context.tokens.is_zero() && context.has_content;
    let percent =
        is_known.then(|| rounded(100.0 * (context.tokens - noise_tokens).share_of(context.tokens)));
    let log_only = LogOnly::ALL.into_iter().zip(session.log_only).filter(|(_, bytes)| *bytes > 0);
    Signal {
        grade: percent.map(Grade::of),
        percent,
        noise_tokens: is_known.then_some(noise_tokens),
        noise,
        log_only: log_only.map(|(kind, bytes)| LogOnlyBytes { kind, bytes }).collect(),
    }
}

fn summarise(kind: NoiseKind, mut items: Vec<(Tokens, &Item)>) -> Noise {
    items.sort_by_key(|(tokens, _)| std::cmp::Reverse(*tokens));
    // A call and its result are one finding.
    let identity = |item: &Item| {
        item.tool
            .filter(|_| item.source != Source::Image)
            .map_or(Digest(item.serial), |tool| tool.call)
    };
    let mut findings = Set::default();
    let mut lines: Vec<_> = items
        .iter()
        .filter(|(_, item)| findings.insert(identity(item)))
        .map(|(_, item)| item.line)
        .collect();
    lines.truncate(LINES_LISTED);
    Noise {
        kind,
        tokens: items.iter().map(|(tokens, _)| *tokens).sum(),
        count: findings.len() as u64,
        lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grade_needs_more_than_its_floor() {
        let grades = [90.1, 90.0, 75.0, 60.0, 40.1, 40.0].map(Grade::of);
        assert_eq!(grades, [Grade::A, Grade::B, Grade::C, Grade::D, Grade::D, Grade::F]);
    }
}
