//! Repetition and efficiency, call by call, by the Python ctxrot's arithmetic.
//!
//! The *onset* is the first call whose overlap with the call before is over the threshold. A
//! *cycle* is a call that is over it against some earlier call, and not against the one before.

use std::borrow::Cow;

use rayon::prelude::*;

use super::model_calls::{ModelCall, ModelCalls};
use super::repetition::{self, Scores};
use crate::model::collections::{Map, Name};
use crate::model::dialect::ReplyStyle;
use crate::model::overlap::{self, round};
use crate::model::time::Time;
use crate::report::analysis::{
    AnalysedSession, Analysis, AnalysisSummary, Efficiency, RepeatedCall, Repetition,
};
use crate::report::schema_version::SchemaVersion;
use crate::report::stats::SessionInfo;
use crate::session::call_text::CallHeader;
use crate::session::state::Session;

/// What DSPy's text ReAct writes into a reply that spells out its own tool call.
const SPELLED_OUT_CALLS: [&str; 3] = ["next_tool_args", "## tool_calls ##", "<tool_calls>"];

/// Whether a call is scored on its reply alone, without its tools' inputs.
fn is_scored_on_reply(call: &CallHeader, style: ReplyStyle) -> bool {
    let has_whole_prompt = call.detail().prompt.is_some();
    style == ReplyStyle::Exported || style == ReplyStyle::Remarks && has_whole_prompt
}

fn is_scored(call: &CallHeader, style: ReplyStyle) -> bool {
    if call.detail().is_unscored {
        return false;
    }
    is_scored_on_reply(call, style)
        || call.thread.is_main() && (call.has_output || style == ReplyStyle::Recorded)
}

/// The cleaned text that a call is scored on, if it is scored. The reply and each input go through
/// `filter` while they still have their tags and line breaks.
pub fn filtered_scored_text(
    call: &CallHeader,
    style: ReplyStyle,
    filter: &dyn Fn(&str) -> Cow<'_, str>,
) -> Option<String> {
    if !is_scored(call, style) {
        return None;
    }
    let text = call.text();
    let mut reply = filter(text.reply.as_deref().unwrap_or_default());
    if is_scored_on_reply(call, style) {
        return Some(overlap::clean(&reply));
    }
    let mut inputs: Vec<Cow<'_, str>> =
        text.tools.iter().filter_map(|tool| tool.input.as_deref()).map(filter).collect();
    if style == ReplyStyle::Recorded {
        if SPELLED_OUT_CALLS.iter().any(|field| reply.contains(field)) {
            inputs.clear();
        }
        reply = overlap::without_tags(&reply).into();
    }
    inputs.insert(0, reply);
    Some(overlap::clean(&inputs.join(" ")))
}

/// The calls that are scored.
struct ScoredCalls<'a> {
    list: Vec<&'a ModelCall<'a>>,
    style: ReplyStyle,
}

impl<'a> ScoredCalls<'a> {
    fn of(calls: &'a ModelCalls<'a>) -> Self {
        let style = calls.reply_style;
        let list = calls.list.iter().filter(|call| is_scored(call.header, style)).collect();
        Self { list, style }
    }

    fn text(&self, index: usize) -> String {
        filtered_scored_text(self.list[index].header, self.style, &|text| text.into())
            .unwrap_or_default()
    }

    fn rows(&self, scores: &[Scores]) -> Vec<Repetition> {
        let mut rows = Vec::with_capacity(scores.len());
        for (call, scores) in self.list.iter().zip(scores) {
            rows.push(Repetition {
                seq: call.seq,
                ngram_jaccard: round(scores.jaccard, 3),
                sequence_similarity: round(scores.similarity, 3),
                cumulative_max: round(scores.best.jaccard, 3),
            });
        }
        rows
    }

    fn onset(&self, rows: &[Repetition], threshold: f64) -> Option<RepeatedCall> {
        let index = rows.iter().position(|row| row.ngram_jaccard > threshold)?;
        Some(self.repeated(index, index - 1, rows[index].ngram_jaccard))
    }

    fn cycles(&self, rows: &[Repetition], scores: &[Scores], threshold: f64) -> Vec<RepeatedCall> {
        let is_cycle =
            |row: &Repetition| row.cumulative_max > threshold && row.ngram_jaccard <= threshold;
        let indexes: Vec<usize> = (0..rows.len()).filter(|&index| is_cycle(&rows[index])).collect();
        let cycle = |&index: &usize| {
            self.repeated(index, scores[index].best.index, rows[index].cumulative_max)
        };
        indexes.par_iter().map(cycle).collect()
    }

    fn repeated(&self, index: usize, earlier: usize, ngram_jaccard: f64) -> RepeatedCall {
        RepeatedCall {
            seq: self.list[index].seq,
            line: self.list[index].header.line,
            repeats_seq: self.list[earlier].seq,
            period: index - earlier,
            ngram_jaccard,
            passage: repetition::repeated_passage(&self.text(index), &self.text(earlier)),
        }
    }
}

/// By its `seq`, the `ngram_jaccard` of each call that is scored. This is the cheapest part of an
/// [`analysis`].
pub fn overlaps_with_previous(calls: &ModelCalls<'_>) -> Map<u64, f64> {
    let scored = ScoredCalls::of(calls);
    let overlaps = repetition::jaccards(scored.list.len(), &|index| scored.text(index));
    scored.list.iter().zip(overlaps).map(|(call, jaccard)| (call.seq, round(jaccard, 3))).collect()
}

/// Leaves the warnings out.
pub fn analysis(
    session: &Session,
    calls: &ModelCalls<'_>,
    info: &SessionInfo,
    threshold: f64,
) -> Analysis {
    let scored = ScoredCalls::of(calls);
    let scores = repetition::scores(scored.list.len(), &|index| scored.text(index), calls.spill);
    let rows = scored.rows(&scores);
    let onset = scored.onset(&rows, threshold);
    let efficiency: Vec<Efficiency> = calls.list.iter().map(efficiency).collect();
    let mut summary = AnalysisSummary {
        repetition_detected: onset.is_some(),
        onset_iteration: onset.as_ref().map(|onset| onset.seq),
        max_repetition: rows.iter().map(|row| row.ngram_jaccard).fold(0.0, f64::max),
        terminal_state: info.terminal_state,
        initial_efficiency: None,
        final_efficiency: None,
    };
    if let [first, .., last] = &efficiency[..] {
        summary.initial_efficiency = Some(first.efficiency_ratio);
        summary.final_efficiency = Some(last.efficiency_ratio);
    }
    let has_content = !rows.is_empty();
    Analysis {
        schema_version: SchemaVersion::default(),
        has_content,
        summary,
        session: analysed_session(session, info),
        threshold,
        is_coding_agent: calls.reply_style == ReplyStyle::Remarks,
        evidence: onset,
        cycles: scored.cycles(&rows, &scores, threshold),
        cumulative_max_exact: scores.iter().all(|scores| !scores.best.is_lower_bound),
        efficiency,
        repetition: has_content.then_some(rows),
        warnings: Vec::new(),
    }
}

fn analysed_session(session: &Session, info: &SessionInfo) -> AnalysedSession {
    let facts = &session.facts;
    // The Python ctxrot reports the model that its export names, and not the costliest.
    let model = if session.dialect.reply_style == ReplyStyle::Exported {
        Some(facts.model.clone()).filter(|model| !model.is_empty())
    } else {
        info.model.clone()
    };
    AnalysedSession {
        id: info.id.clone(),
        started_at: info.started_at.map(Time::python_style),
        ended_at: info.ended_at.map(Time::python_style),
        model,
        mode: facts.program.as_ref().map(Name::to_lowercase),
        terminal_state: info.terminal_state,
    }
}

/// `output tokens / prompt tokens`
pub fn efficiency(call: &ModelCall<'_>) -> Efficiency {
    let usage = call.usage();
    Efficiency {
        seq: call.seq,
        prompt_tokens: usage.prompt(),
        completion_tokens: usage.output,
        efficiency_ratio: round(usage.output.share_of(usage.prompt()), 4),
    }
}
