//! The reports on one session that the dashboard and the HTML page draw.

use super::Circumstances;
use super::analysis::Analysis;
use super::explain::{Explanation, Grouping, Order, Question};
use super::stats::Stats;
use crate::error::Error;
use crate::metric::calls::Call;
use crate::metric::profile::Profile;
use crate::metric::strata::{self, Stratum};
use crate::model::overlap::THRESHOLD;
use crate::model::units::{Map, Name, Tokens, Usd};
use crate::read::Reader;

pub struct Portrait {
    pub stats: Stats,
    pub strata: Vec<Stratum>,
    /// All items in context by size, and all items ever by cost. Both are grouped by tool.
    pub by_size: Explanation,
    pub by_cost: Explanation,
    /// Empty unless the reader kept its text.
    pub calls: Vec<CallRow>,
}

/// One model call, on any thread.
#[derive(Clone, Debug)]
pub struct CallRow {
    pub seq: u64,
    pub line: u64,
    pub agent: Option<Name>,
    /// An index into the same list.
    pub parent: Option<usize>,
    pub call_type: Option<Name>,
    pub iteration: Option<u64>,
    pub model: Name,
    pub failed: bool,
    pub context: Tokens,
    pub growth: Option<i64>,
    pub output: Tokens,
    pub cache_share: f64,
    pub cost: Option<Usd>,
    pub tools: Vec<Name>,
    pub efficiency: f64,
    pub repetition: Option<f64>,
}

/// The text of one call, under headings.
pub type Content = Vec<(String, String)>;

impl Portrait {
    /// `reader` must have kept its history.
    pub fn of(reader: &Reader, circumstances: &Circumstances) -> Result<Self, Error> {
        let (profile, stats) = (reader.profile()?, Stats::of(reader, circumstances)?);
        let explain = |order| {
            Explanation::of(
                profile,
                &reader.options.rules,
                &stats,
                Question { top: 0, at: None, by: Some(Grouping::Tool), order },
            )
        };
        Ok(Self {
            strata: strata::strata(
                profile.history(),
                &profile.history().lives(&profile.session.context),
            ),
            by_size: explain(Order::Tokens),
            by_cost: explain(Order::Cost),
            calls: if reader.options.keeps_text() {
                call_rows(profile, &stats)
            } else {
                Vec::new()
            },
            stats,
        })
    }
}

fn call_rows(profile: &Profile, stats: &Stats) -> Vec<CallRow> {
    let calls = profile.calls();
    let analysis = Analysis::of(profile, &calls, &stats.session, THRESHOLD);
    let repetition: Map<_, _> =
        analysis.repetition.iter().flatten().map(|row| (row.seq, row.ngram_jaccard)).collect();
    let mut contexts = Map::default();
    let row = |(call, efficiency): (&Call<'_>, &super::analysis::Efficiency)| {
        let (entry, usage) = (call.entry, call.usage());
        let context = call.turn.map(|turn| turn.context).unwrap_or_default();
        let before =
            (!context.is_zero()).then(|| contexts.insert(entry.agent.clone(), context)).flatten();
        CallRow {
            seq: call.seq,
            line: entry.line,
            agent: entry.agent.clone(),
            parent: call.parent,
            call_type: entry.detail.call_type.clone(),
            iteration: entry.detail.iteration,
            model: entry.model.clone(),
            failed: entry.detail.error.is_some(),
            context,
            growth: before.map(|before| context.since(before)),
            output: usage.output,
            cache_share: usage.cache_read.share_of(usage.prompt()),
            cost: call.cost(),
            tools: entry.tools.iter().map(|tool| tool.name.clone()).collect(),
            efficiency: efficiency.efficiency_ratio,
            repetition: repetition.get(&call.seq).copied(),
        }
    };
    calls.list.iter().zip(&analysis.efficiency).map(row).collect()
}

/// `profile` must have kept its text.
pub fn content(profile: &Profile, index: usize) -> Content {
    let calls = profile.calls();
    let Some(call) = calls.list.get(index) else { return Content::new() };
    let (entry, mut parts) = (call.entry, Content::new());
    let mut add = |heading: String, text: Option<&str>| {
        parts.extend(text.filter(|text| !text.is_empty()).map(|text| (heading, text.to_owned())))
    };
    match calls.prompt(call) {
        Some(messages) => {
            for message in messages {
                let text = message["content"]
                    .as_str()
                    .map_or_else(|| message["content"].to_string(), Into::into);
                add(
                    format!("Prompt: {}", message["role"].as_str().unwrap_or("message")),
                    Some(&text),
                );
            }
        }
        None => entry.messages.iter().for_each(|message| {
            add(format!("New {}", message.source.name()), message.text.as_deref())
        }),
    }
    add("Thinking".into(), entry.thinking.as_deref());
    add("Reply".into(), entry.reply.as_deref());
    add("Error".into(), entry.detail.error.as_deref());
    for tool in &entry.tools {
        add(format!("{} input", tool.name), tool.input.as_deref());
        if let Some(result) = &tool.result {
            let text = result
                .text
                .as_deref()
                .filter(|text| !text.is_empty())
                .or(result.outcome.error.as_deref());
            add(
                format!("{} {}", tool.name, if result.outcome.failed { "error" } else { "output" }),
                text,
            );
        }
    }
    parts
}
