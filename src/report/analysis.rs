//! Repetition and efficiency, call by call. The keys that the Python ctxrot has keep its values.

use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::stats::SessionInfo;
use crate::metric::calls::{Call, Calls};
use crate::metric::profile::Profile;
use crate::metric::repetition::{self, Scores};
use crate::model::event::{ReplyStyle, TerminalState};
use crate::model::overlap::{self, round};
use crate::model::units::{Name, Time, Tokens};

/// The output of `ctxrot analyze --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Analysis {
    pub schema_version: SchemaVersion,
    pub has_content: bool,
    /// A row for each call whose text was captured. Null if none was.
    pub repetition: Option<Vec<Repetition>>,
    /// A row for each call.
    pub efficiency: Vec<Efficiency>,
    pub summary: Summary,
    pub session: AnalysedSession,
    pub threshold: f64,
    /// What the onset repeats of the row before.
    pub evidence: Option<Echo>,
    /// Rows that repeat an earlier one, and not the one before.
    pub cycles: Vec<Echo>,
    /// False if the search for some `cumulative_max` ran out of budget, making it a lower bound.
    pub cumulative_max_exact: bool,
    #[serde(skip)]
    pub is_coding_agent: bool,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Repetition {
    pub seq: u64,
    /// Word triples shared with the row before, over all of the two rows' triples.
    pub ngram_jaccard: f64,
    pub sequence_similarity: f64,
    /// The best `ngram_jaccard` against any earlier row.
    pub cumulative_max: f64,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Efficiency {
    pub seq: u64,
    /// Cached tokens included.
    pub prompt_tokens: Tokens,
    pub completion_tokens: Tokens,
    /// Completion over prompt tokens, or 0 for a call that was not measured.
    pub efficiency_ratio: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    pub repetition_detected: bool,
    /// The `seq` of the first row whose `ngram_jaccard` is over the threshold.
    pub onset_iteration: Option<u64>,
    pub max_repetition: f64,
    pub terminal_state: Option<TerminalState>,
    /// Absent with fewer than two calls, as in the Python ctxrot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_efficiency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_efficiency: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AnalysedSession {
    pub id: String,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub model: Option<Name>,
    /// The agent's or outermost module's name, in lower case.
    pub mode: Option<Name>,
    pub terminal_state: Option<TerminalState>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Echo {
    pub seq: u64,
    pub line: u64,
    pub repeats_seq: u64,
    /// How many rows back that is.
    pub period: usize,
    pub ngram_jaccard: f64,
    pub passage: String,
}

/// The cleaned text that a call is scored on, if it is scored.
pub fn scored_text(call: &Call<'_>, prose: ReplyStyle) -> Option<String> {
    let entry = call.entry;
    let reply = entry.reply.as_deref().unwrap_or_default();
    // DSPy's text ReAct writes its call into its reply, where it is already counted.
    let says_its_calls = prose == ReplyStyle::Recorded
        && ["next_tool_args", "## tool_calls ##", "<tool_calls>"]
            .iter()
            .any(|field| reply.contains(field));
    let with_tools = |reply: &str| {
        let unsaid = entry.tools.iter().filter(|_| !says_its_calls);
        std::iter::once(reply)
            .chain(unsaid.filter_map(|tool| tool.input.as_deref()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let text = match prose {
        _ if entry.detail.is_unscored => return None,
        ReplyStyle::Exported => reply.to_owned(),
        ReplyStyle::Remarks if entry.detail.prompt.is_some() => reply.to_owned(),
        _ if entry.agent.is_some() => return None,
        ReplyStyle::Recorded => with_tools(&overlap::without_tags(reply)),
        _ if entry.reply.is_none() && entry.tools.iter().all(|tool| tool.input.is_none()) => {
            return None;
        }
        _ => with_tools(reply),
    };
    Some(overlap::clean(&text))
}

impl Analysis {
    pub fn of(profile: &Profile, calls: &Calls<'_>, info: &SessionInfo, threshold: f64) -> Self {
        let (scored, texts): (Vec<_>, Vec<_>) = calls
            .list
            .iter()
            .filter_map(|call| Some((call, scored_text(call, calls.prose)?)))
            .unzip();
        let scores = repetition::scores(&texts);
        let row = |(call, scores): (&&Call<'_>, &Scores)| Repetition {
            seq: call.seq,
            ngram_jaccard: round(scores.jaccard, 3),
            sequence_similarity: round(scores.similarity, 3),
            cumulative_max: round(scores.best.jaccard, 3),
        };
        let rows: Vec<_> = scored.iter().zip(&scores).map(row).collect();
        let echo = |at: usize, earlier: usize, ngram_jaccard: f64| Echo {
            seq: rows[at].seq,
            line: scored[at].entry.line,
            repeats_seq: rows[earlier].seq,
            period: at - earlier,
            ngram_jaccard,
            passage: repetition::repeated_passage(&texts[at], &texts[earlier]),
        };
        let onset = rows.iter().position(|row| row.ngram_jaccard > threshold);
        let skipping = (0..rows.len()).filter(|&at| {
            rows[at].cumulative_max > threshold && rows[at].ngram_jaccard <= threshold
        });
        let efficiency: Vec<_> = calls.list.iter().map(Efficiency::of).collect();
        let ratio = |row: Option<&Efficiency>| {
            row.filter(|_| efficiency.len() > 1).map(|row| row.efficiency_ratio)
        };
        let facts = &profile.session.facts;
        Self {
            schema_version: SchemaVersion::default(),
            has_content: !rows.is_empty(),
            summary: Summary {
                repetition_detected: onset.is_some(),
                onset_iteration: onset.map(|at| rows[at].seq),
                max_repetition: rows.iter().map(|row| row.ngram_jaccard).fold(0.0, f64::max),
                terminal_state: info.terminal_state,
                initial_efficiency: ratio(efficiency.first()),
                final_efficiency: ratio(efficiency.last()),
            },
            session: AnalysedSession {
                id: info.id.clone(),
                started_at: info.started_at.map(Time::python_style),
                ended_at: info.ended_at.map(Time::python_style),
                model: if calls.prose == ReplyStyle::Exported {
                    Some(facts.model.clone()).filter(|model| !model.is_empty())
                } else {
                    info.model.clone()
                },
                mode: facts.program.as_ref().map(Name::to_lowercase),
                terminal_state: info.terminal_state,
            },
            threshold,
            is_coding_agent: calls.prose == ReplyStyle::Remarks,
            evidence: onset.map(|at| echo(at, at - 1, rows[at].ngram_jaccard)),
            cycles: skipping
                .map(|at| echo(at, scores[at].best.index, rows[at].cumulative_max))
                .collect(),
            cumulative_max_exact: scores.iter().all(|scores| !scores.best.is_lower_bound),
            efficiency,
            repetition: (!rows.is_empty()).then_some(rows),
        }
    }
}

impl Efficiency {
    fn of(call: &Call<'_>) -> Self {
        let usage = call.usage();
        let efficiency_ratio = round(usage.output.share_of(usage.prompt()), 4);
        Self {
            seq: call.seq,
            prompt_tokens: usage.prompt(),
            completion_tokens: usage.output,
            efficiency_ratio,
        }
    }
}
