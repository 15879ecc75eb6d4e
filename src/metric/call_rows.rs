//! The figures and the text of each model call, for the dashboard and the HTML page.

use super::analysis::analysis;
use super::model_calls::ModelCalls;
use crate::model::collections::Map;
use crate::model::overlap::THRESHOLD;
use crate::model::thread::Thread;
use crate::model::units::Tokens;
use crate::report::detail::{CallRow, CallSections};
use crate::report::stats::SessionInfo;
use crate::session::state::Session;

pub fn call_rows(session: &Session, calls: &ModelCalls<'_>, info: &SessionInfo) -> Vec<CallRow> {
    let analysis = analysis(session, calls, info, THRESHOLD);
    let repetition: Map<u64, f64> =
        analysis.repetition.iter().flatten().map(|row| (row.seq, row.ngram_jaccard)).collect();
    let mut last_contexts = Map::<&Thread, Tokens>::default();
    let mut rows = Vec::new();
    for (call, efficiency) in calls.list.iter().zip(&analysis.efficiency) {
        let text = call.text;
        let usage = call.usage();
        let context = call.turn.map(|turn| turn.context).unwrap_or_default();
        let mut growth = None;
        if !context.is_zero() {
            let before = last_contexts.insert(&text.thread, context);
            growth = before.map(|before| context.since(before));
        }
        rows.push(CallRow {
            seq: call.seq,
            line: text.line,
            usage_line: call.turn.map_or(text.line, |turn| turn.line),
            turn: call.turn.map_or(0, |turn| turn.number),
            thread: text.thread.clone(),
            parent: call.parent,
            call_type: text.detail.call_type.clone(),
            iteration: text.detail.iteration,
            model: text.model.clone(),
            failed: text.detail.error.is_some(),
            context,
            growth,
            output: usage.output,
            cache_share: usage.cache_read.share_of(usage.prompt()),
            cost: call.cost(),
            tools: text.tools.iter().map(|tool| tool.name.clone()).collect(),
            efficiency: efficiency.efficiency_ratio,
            repetition: repetition.get(&call.seq).copied(),
        });
    }
    rows
}

/// What the call at `index` was sent and what it wrote. Empty texts are left out.
pub fn call_sections(calls: &ModelCalls<'_>, index: usize) -> CallSections {
    let mut sections = CallSections::new();
    let Some(call) = calls.list.get(index) else { return sections };
    let text = call.text;
    if let Some(messages) = calls.prompt(call) {
        for message in messages {
            let heading = format!("Prompt: {}", message["role"].as_str().unwrap_or("message"));
            let content = &message["content"];
            let content = content.as_str().map_or_else(|| content.to_string(), str::to_owned);
            add_section(&mut sections, &heading, Some(&content));
        }
    } else {
        for message in &text.messages {
            let heading = format!("New {}", message.source.name());
            add_section(&mut sections, &heading, message.text.as_deref());
        }
    }
    add_section(&mut sections, "Thinking", text.thinking.as_deref());
    add_section(&mut sections, "Reply", text.reply.as_deref());
    add_section(&mut sections, "Error", text.detail.error.as_deref());
    for tool in &text.tools {
        add_section(&mut sections, &format!("{} input", tool.name), tool.input.as_deref());
        let Some(result) = &tool.result else { continue };
        let kind = if result.details.failed { "error" } else { "output" };
        let output = result.text.as_deref().filter(|text| !text.is_empty());
        let output = output.or(result.details.error.as_deref());
        add_section(&mut sections, &format!("{} {kind}", tool.name), output);
    }
    sections
}

fn add_section(sections: &mut CallSections, heading: &str, text: Option<&str>) {
    if let Some(text) = text
        && !text.is_empty()
    {
        sections.push((heading.to_owned(), text.to_owned()));
    }
}
