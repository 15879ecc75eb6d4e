//! Puts together what a line or a turn holds, and why it was flagged.

use anyhow::{Context as _, ensure};

use super::excerpt::TextRules;
use super::item_flags::{ItemJudge, is_in_loop};
use super::items::SessionItems;
use super::question::{Position, ShowQuestion};
use super::selection::Selection;
use super::turn_flags::{compaction_flags, repetition_flags, turn_flags};
use super::unsent::{last_line, unsent_line};
use crate::metric::explain::question::Question;
use crate::metric::explain::report::explanation;
use crate::metric::log_info::LogInfo;
use crate::metric::model_calls::ModelCalls;
use crate::metric::profile::Profile;
use crate::metric::turns::{turn_rows, unattributed_rows};
use crate::model::collections::Set;
use crate::model::figures::{counted, grouped};
use crate::report::agent::Agent;
use crate::report::health::NoiseKind;
use crate::report::schema_version::SchemaVersion;
use crate::report::show::{Flag, Shown, ShownItem};
use crate::report::stats::Stats;
use crate::report::turns::TurnRow;
use crate::session::keep::HistoryWithLines;
use crate::session::line_log::{LineLog, Piece};

/// It is an error if the session has no such line or turn.
pub fn shown(
    profile: &Profile,
    kept: &HistoryWithLines,
    log: &LogInfo<'_>,
    stats: Stats,
    question: &ShowQuestion,
) -> anyhow::Result<Shown> {
    let session = &profile.session;
    let history = &kept.with_text.history;
    let mut all_turns: Vec<TurnRow> = turn_rows(profile, history).collect();
    all_turns.extend(unattributed_rows(session));
    let (line, selection) = select(&kept.lines, &all_turns, question)?;
    let pieces = selection.pieces(&kept.lines);
    let asked: Vec<&TurnRow> =
        all_turns.iter().filter(|turn| selection.responses.contains(&turn.id)).collect();

    let session_items = SessionItems::new(session, history);
    let in_whole_log = log.fold.method.rules().noise_in_whole_log;
    let judge = ItemJudge::new(&session_items, &pieces, &profile.drift, in_whole_log);
    let rules = TextRules { is_full: question.is_full, redacts: log.is_for_redaction };
    let mut items = session_items.unlogged_at(line, rules);
    let last_part = kept.lines.records.last().map_or(0, |record| record.part);
    let names_files = last_part > 0 && last_part + 1 == question.files.len();
    for piece in &pieces {
        let file = if names_files { question.files.get(piece.part) } else { None };
        let mut item = session_items.of_piece(piece, file, rules);
        item.row.noise = judge.noise_kind(piece);
        items.push(item);
    }

    let explained = explanation(profile, history, log.fold, &stats, Question::default());
    let mut flags = compaction_flags(explained.compactions, line, &pieces);
    flags.extend(turn_flags(&asked, explained.jumps, &explained.costliest_turns));
    flags.extend(stats.context.falls.into_iter().filter(|fall| fall.line == line).map(Flag::Fall));
    let loops = stats.loops.into_iter();
    flags.extend(loops.filter(|found| is_in_loop(found, &pieces, &kept.lines)).map(Flag::Loop));
    flags.extend(judge.flags(&pieces));
    for tangent in stats.drift.tangents {
        if items.iter().any(|item| is_on_tangent(item, tangent.first_line, tangent.last_line)) {
            flags.push(Flag::Tangent(tangent));
        }
    }
    if !selection.responses.is_empty() {
        let calls = ModelCalls::of(session, &kept.with_text);
        flags.extend(repetition_flags(session, &calls, &stats.session, &asked, line));
    }

    let is_unsent = items.is_empty() && asked.is_empty();
    Ok(Shown {
        schema_version: SchemaVersion::default(),
        session: stats.session,
        line,
        turns: shown_turns(&all_turns, &selection, &pieces),
        items,
        flags,
        unsent: is_unsent.then(|| unsent_line(&kept.lines, &question.files, &all_turns, line)),
        warnings: stats.warnings,
    })
}

/// The line that the question is about, and what it stands for.
fn select(
    log: &LineLog,
    turns: &[TurnRow],
    question: &ShowQuestion,
) -> anyhow::Result<(u64, Selection)> {
    match question.position {
        Position::Line(line) => {
            let last = last_line(log, &question.files);
            let which = if log.is_replayed { "the log that was exported" } else { "the log" };
            ensure!(
                (1..=last).contains(&line),
                "there is no line {line}: {which} has lines 1 to {}",
                grouped(last)
            );
            Ok((line, Selection::of_line(log, line, turns)))
        }
        Position::Turn(number) => {
            let on_main: Vec<&TurnRow> =
                turns.iter().filter(|row| row.agent == Agent::Main).collect();
            let turn = on_main.iter().find(|row| row.turn == number).with_context(|| {
                let count = counted(on_main.len() as u64, "turn");
                format!("there is no turn {number}: the main thread has {count}, counted from 1")
            })?;
            Ok((turn.line, Selection::of_turn(log, turn)))
        }
    }
}

/// Calls between a tangent's first and last may be no part of it, if they name no path.
fn is_on_tangent(item: &ShownItem, first_line: u64, last_line: u64) -> bool {
    let line = item.row.line;
    let is_between = (first_line..=last_line).contains(&line);
    let is_end = item.row.tool.is_some() && (line == first_line || line == last_line);
    is_end || (is_between && item.row.noise == Some(NoiseKind::Tangents))
}

fn shown_turns(all: &[TurnRow], selection: &Selection, pieces: &[&Piece]) -> Vec<TurnRow> {
    let writers: Set<_> = pieces.iter().filter_map(|piece| piece.response).collect();
    let is_shown =
        |turn: &&TurnRow| selection.responses.contains(&turn.id) || writers.contains(&turn.id);
    all.iter().filter(is_shown).cloned().collect()
}
