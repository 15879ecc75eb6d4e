//! Why a line was flagged, in words.

use super::{findings, words};
use crate::metric::loops::what_repeated;
use crate::model::figures::{self, counted, estimated_cost, tokens};
use crate::model::units::Usd;
use crate::report::explain::{CompactionEffect, Jump};
use crate::report::health::NoiseKind;
use crate::report::show::Flag;

pub fn sentence(flag: &Flag) -> String {
    match flag {
        Flag::Noise { line, kind, after_turn, because_of_line, cost_usd } => {
            noise(*line, *kind, *because_of_line) + &wasted(*after_turn, *cost_usd)
        }
        Flag::RepeatedRead { line, earlier_line } => {
            format!("Repeated read: line {line} has again what line {earlier_line} had read.")
        }
        Flag::ReadAfterCompaction { line, compaction_line } => format!(
            "Read again: line {line} fetches what the compaction at line {compaction_line} dropped."
        ),
        Flag::LargeItem { line, rank, item_count } => {
            let items = counted(*item_count as u64, "item");
            format!("Large: line {line} is no. {rank} by cost, of the session's {items}.")
        }
        Flag::Error { line } => format!("Error: the result at line {line} is a failure."),
        Flag::Loop(found) => format!(
            "Loop: {}, in lines {} to {}. Those turns cost {}.",
            what_repeated(found),
            found.line,
            found.last_line,
            figures::cost(found.cost_usd)
        ),
        Flag::Tangent(tangent) => format!(
            "Outside the project: {} to {}, in lines {} to {}.",
            counted(tangent.calls, "call"),
            tangent.target,
            tangent.first_line,
            tangent.last_line
        ),
        Flag::Repetition { line, earlier_line, ngram_jaccard } => {
            let earlier =
                earlier_line.map_or("an earlier turn".to_owned(), |at| format!("line {at}"));
            format!(
                "Repetition: the wording of line {line} overlaps {ngram_jaccard:.2} with {earlier}."
            )
        }
        Flag::CacheMiss(miss) => format!(
            "Cache miss ({}): {} tokens were paid for in full, {} extra.",
            findings::miss_cause(miss),
            tokens(miss.tokens),
            figures::cost(miss.cost_usd)
        ),
        Flag::Jump(found) => jump(found),
        Flag::CostlyTurn { turn, rank } => format!("Costly: turn {turn} is no. {rank} by cost."),
        Flag::Compaction(effect) => compaction(effect),
        Flag::Fall(fall) => format!(
            "Fall: the context went from {} to {}, and the log marks no compaction.",
            tokens(fall.before_tokens),
            tokens(fall.after_tokens)
        ),
    }
}

fn noise(line: u64, kind: NoiseKind, because_of_line: Option<u64>) -> String {
    let later = because_of_line.map_or("later".to_owned(), |cause| format!("at line {cause}"));
    match kind {
        NoiseKind::StaleReads => {
            format!("Stale read: the file of line {line} was read again or replaced {later}.")
        }
        NoiseKind::FailedRetries => format!("Failed retry: line {line} was tried again {later}."),
        NoiseKind::LargeOutputs => format!("Large output: line {line} stayed after it grew old."),
        NoiseKind::Images => format!("Image: line {line} stayed after it grew old."),
        NoiseKind::Tangents => format!("Tangent: line {line} is about work outside the project."),
        NoiseKind::Progress | NoiseKind::Snapshots | NoiseKind::Sidechains => {
            format!("Noise: line {line} was never sent.")
        }
    }
}

fn wasted(after_turn: u64, cost: Option<Usd>) -> String {
    if cost.is_none() {
        return String::new();
    }
    format!(" Carrying it after turn {after_turn} cost {}.", estimated_cost(cost))
}

fn jump(jump: &Jump) -> String {
    let growth = figures::change(jump.growth_tokens);
    let mut sentences =
        format!("Jump: turn {} is among those that grew most ({growth}).", jump.turn);
    if let Some(cause) = &jump.cause {
        let size = words::estimated_tokens(cause.tokens);
        sentences += &format!(" The largest new item is at line {} ({size}).", cause.line);
    }
    sentences
}

fn compaction(effect: &CompactionEffect) -> String {
    let marker = &effect.compaction;
    let trigger =
        marker.trigger.as_ref().map(|trigger| format!(" ({trigger})")).unwrap_or_default();
    let before = words::tokens_or_unknown(marker.before_tokens);
    let after = words::tokens_or_unknown(marker.after_tokens);
    let mut sentences = format!("Compaction{trigger}: the context went from {before} to {after}.");
    if let Some(largest) = effect.dropped.first() {
        let source = words::source(largest.source).to_lowercase();
        let size = words::estimated_tokens(largest.tokens);
        sentences += &format!(" The largest part that left was {source} ({size}).");
    }
    let mut lines: Vec<String> = effect.reread.iter().map(|read| read.line.to_string()).collect();
    lines.dedup();
    if !lines.is_empty() {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        sentences += &format!(" Files were read again at {noun} {}.", lines.join(", "));
    }
    sentences
}
