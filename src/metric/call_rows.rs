//! The figures and the text of each model call, for the dashboard and the HTML page.

use super::analysis::{efficiency, overlaps_with_previous};
use super::model_calls::ModelCalls;
use crate::model::collections::Map;
use crate::model::thread::Thread;
use crate::model::units::Tokens;
use crate::report::detail::{CallRow, CallScores, CallSections};

pub fn call_rows(calls: &ModelCalls<'_>) -> Vec<CallRow> {
    let repetition = overlaps_with_previous(calls);
    let mut last_contexts = Map::<&Thread, Tokens>::default();
    let mut rows = Vec::with_capacity(calls.list.len());
    for call in &calls.list {
        let header = call.header;
        let usage = call.usage();
        let context = call.turn.map(|turn| turn.context).unwrap_or_default();
        let mut growth = None;
        if !context.is_zero() {
            let before = last_contexts.insert(&header.thread, context);
            growth = before.map(|before| context.since(before));
        }
        rows.push(CallRow {
            seq: call.seq,
            line: header.line,
            usage_line: call.turn.map_or(header.line, |turn| turn.line),
            turn: call.turn.map_or(0, |turn| turn.number),
            thread: header.thread.clone(),
            parent: call.parent,
            call_type: header.detail().call_type.clone(),
            iteration: header.detail().iteration,
            model: header.model.clone(),
            failed: header.detail().error.is_some(),
            context,
            growth,
            output: usage.output,
            cache_share: usage.cache_read.share_of(usage.prompt()),
            cost: call.cost(),
            tools: header.text().tools.iter().map(|tool| tool.name.clone()).collect(),
            efficiency: efficiency(call).efficiency_ratio,
            repetition: repetition.get(&call.seq).copied(),
        });
    }
    rows
}

pub fn main_call_scores(calls: &ModelCalls<'_>) -> Vec<CallScores> {
    let repetition = overlaps_with_previous(calls);
    let mut scores = Vec::with_capacity(calls.list.len());
    for call in calls.list.iter().filter(|call| call.header.thread.is_main()) {
        let is_measured = call.turn.is_some_and(|turn| !turn.context.is_zero());
        scores.push(CallScores {
            seq: call.seq,
            turn: call.turn.map_or(0, |turn| turn.number),
            efficiency: is_measured.then(|| efficiency(call).efficiency_ratio),
            repetition: repetition.get(&call.seq).copied(),
        });
    }
    scores
}

/// What the call at `index` was sent and what it wrote. Empty texts are left out.
pub fn call_sections(calls: &ModelCalls<'_>, index: usize) -> CallSections {
    let mut sections = CallSections::new();
    let Some(call) = calls.list.get(index) else { return sections };
    let text = call.header.text();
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
    add_section(&mut sections, "Error", call.header.detail().error.as_deref());
    for tool in &text.tools {
        add_section(&mut sections, &format!("{} input", tool.name), tool.input.as_deref());
        let Some(result) = &tool.result else { continue };
        let kind = if result.failed { "error" } else { "output" };
        let output = result.text.as_deref().filter(|text| !text.is_empty());
        let output = output.or(result.error.as_deref());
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
