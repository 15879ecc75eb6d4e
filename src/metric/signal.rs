//! How much of the context is noise, and the grade that follows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::drift::Drift;
use super::noise;
use super::step::FoldStep;
use crate::model::collections::Set;
use crate::model::content::Size;
use crate::model::event::LogOnly;
use crate::model::id::ToolCallId;
use crate::model::method::MethodRules;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::{Tokens, rounded};
use crate::pricing::sizing::Sizing;
use crate::report::health::{Grade, LogOnlyBytes, Noise, NoiseKind, Signal};
use crate::session::change::Change;
use crate::session::context::Context;
use crate::session::item::{Departure, Item};
use crate::session::state::Session;

const LINES_LISTED: usize = 10;
/// A grade needs more than its percentage of signal. What is left is an F.
const GRADE_FLOORS: [(Grade, f64); 4] =
    [(Grade::A, 90.0), (Grade::B, 75.0), (Grade::C, 60.0), (Grade::D, 40.0)];
/// The records that the classic method counts as noise, though no model is sent them.
const UNSENT_NOISE: [(LogOnly, NoiseKind); 3] = [
    (LogOnly::Progress, NoiseKind::Progress),
    (LogOnly::Snapshots, NoiseKind::Snapshots),
    (LogOnly::Sidechains, NoiseKind::Sidechains),
];

/// The items that have left the context, kept only for a method that counts the whole log.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct DepartedItems(Vec<Item>);

impl DepartedItems {
    pub fn observe(&mut self, step: &FoldStep<'_>) {
        if let Change::Left(Departure { item, .. }) = step.change
            && step.settings.method.rules().noise_in_whole_log
            && (item.record_bytes > 0 || item.source == ItemSource::Image)
        {
            self.0.push(item.clone());
        } else if let Change::Returned(item) = step.change {
            self.0.retain(|departed| departed.serial != item.serial);
        }
    }
}

/// A noisy item, with the size that the method gives it.
struct NoisyItem<'a> {
    item: &'a Item,
    tokens: Tokens,
}

/// `signal = 100 × (context − noise) / context`. It is unknown for a log that shows no content.
pub fn signal(
    session: &Session,
    context: &Context,
    departed: &DepartedItems,
    drift: &Drift,
    method: MethodRules,
) -> Signal {
    let mut items: Vec<&Item> = departed.0.iter().chain(context.all()).collect();
    if method.noise_in_whole_log {
        items.order_by_key(|item| item.serial);
    }
    let mut by_kind = BTreeMap::<NoiseKind, Vec<NoisyItem<'_>>>::new();
    for (item, kind) in items.iter().zip(noise::classify(&items, session.turns(), drift)) {
        let tokens = if method.noise_in_whole_log { size_in_log(item) } else { item.tokens };
        if let Some(kind) = kind
            && !tokens.is_zero()
        {
            by_kind.entry(kind).or_default().push(NoisyItem { item, tokens });
        }
    }
    let mut noise: Vec<Noise> =
        by_kind.into_iter().map(|(kind, items)| sum_up(kind, items)).collect();
    if method.noise_in_whole_log {
        noise.extend(unsent_noise(session));
    }
    noise.order_by_key(|noise| Reverse(noise.tokens));

    let noise_tokens: Tokens = noise.iter().map(|noise| noise.tokens).sum();
    let percent = rounded(100.0 * (context.tokens - noise_tokens).share_of(context.tokens));
    let is_known = !context.tokens.is_zero() && context.has_content;
    Signal {
        grade: is_known.then(|| grade(percent)),
        percent: is_known.then_some(percent),
        noise_tokens: is_known.then_some(noise_tokens),
        noise,
        log_only: log_only_bytes(session),
    }
}

fn grade(percent: f64) -> Grade {
    for (grade, floor) in GRADE_FLOORS {
        if percent > floor {
            return grade;
        }
    }
    Grade::F
}

/// The classic method sizes an item by its record in the log.
fn size_in_log(item: &Item) -> Tokens {
    match item.source {
        ItemSource::Image => Sizing::Flat.image(None, item.bytes.into()),
        _ => Sizing::Flat.text(Size { bytes: item.record_bytes.into(), tokens: None }),
    }
}

fn unsent_noise(session: &Session) -> Vec<Noise> {
    let mut noise = Vec::new();
    for (log_only, kind) in UNSENT_NOISE {
        let total = session.log_only[log_only as usize];
        if total.records > 0 {
            let tokens = Sizing::Flat.text(Size { bytes: total.bytes, tokens: None });
            noise.push(Noise { kind, tokens, count: total.records, lines: Vec::new() });
        }
    }
    noise
}

fn log_only_bytes(session: &Session) -> Vec<LogOnlyBytes> {
    let mut rows = Vec::new();
    for (kind, total) in LogOnly::ALL.into_iter().zip(session.log_only) {
        if total.bytes > 0 {
            rows.push(LogOnlyBytes { kind, bytes: total.bytes });
        }
    }
    rows
}

/// A call and its result are one finding, at the line of the larger. An image is one of its own.
fn sum_up(kind: NoiseKind, mut items: Vec<NoisyItem<'_>>) -> Noise {
    items.order_by_key(|noisy| Reverse(noisy.tokens));
    let mut noise = Noise { kind, tokens: Tokens::ZERO, count: 0, lines: Vec::new() };
    let mut findings = Set::default();
    for NoisyItem { item, tokens } in items {
        noise.tokens += tokens;
        let finding = match item.tool_call() {
            Some(call) if item.source != ItemSource::Image => call,
            _ => ToolCallId::of_item(item.serial),
        };
        let is_new = findings.insert(finding);
        if is_new && noise.lines.len() < LINES_LISTED {
            noise.lines.push(item.line);
        }
    }
    noise.count = findings.len() as u64;
    noise
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grade_needs_more_than_its_floor() {
        let grades = [90.1, 90.0, 75.0, 60.0, 40.1, 40.0].map(grade);
        assert_eq!(grades, [Grade::A, Grade::B, Grade::C, Grade::D, Grade::D, Grade::F]);
    }
}
