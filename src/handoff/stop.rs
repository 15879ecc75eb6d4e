//! Where the agent stopped: what it last said, and what happened after that.

use super::draft::{Draft, Entry};
use super::earlier::EarlierNote;
use super::failure::described;
use super::layout::{Need, Section};
use super::quoting::{Quoter, WHOLE};
use crate::format::running::running_id;
use crate::format::user_words::parts_of_prompt;
use crate::session::work_log::{LoggedCall, WorkEntry, WorkKind};

/// The lengths to which a reply is cut, in characters.
const LAST_REPLY: [(Need, usize); 4] =
    [(Need::State, 300), (Need::Guidance, 1200), (Need::Detail, 3000), (Need::Rest, WHOLE)];
const LAST_REPORT: [(Need, usize); 2] = [(Need::Guidance, 700), (Need::Detail, 2000)];
/// A shorter reply only announces the next step.
const REPORT_BYTES: usize = 500;
const LAST_CALLS: usize = 4;

/// `has_completed` is set if the log says that the run reached its end.
pub fn add_stop(
    entries: &[&WorkEntry],
    has_completed: bool,
    earlier: &EarlierNote,
    quoter: Quoter,
    draft: &mut Draft,
) {
    let is_reply =
        |entry: &&WorkEntry| matches!(entry.kind, WorkKind::Reply) && !entry.text.trim().is_empty();
    let last_reply = entries.iter().rposition(is_reply);
    let mut add_quote = |label: String, text: &str, lengths: &[(Need, usize)]| {
        let forms = lengths
            .iter()
            .map(|(need, most)| (*need, format!("{label}:\n{}\n", quoter.data(text, *most))));
        draft.push(Entry::new(Section::Stop, 0, forms.collect()));
    };
    if let Some(index) = last_reply {
        let reply = entries[index];
        if reply.text.len() < REPORT_BYTES
            && let Some(report) = entries[..index]
                .iter()
                .rfind(|entry| is_reply(entry) && entry.text.len() >= REPORT_BYTES)
        {
            add_quote(
                format!("Its last longer message, at line {}", report.line),
                &report.text,
                &LAST_REPORT,
            );
        }
        add_quote(format!("Its last message, at line {}", reply.line), &reply.text, &LAST_REPLY);
    } else if let Some(quote) = earlier.quotes(Section::Stop).pop() {
        add_quote("Its last message in an earlier session".to_owned(), &quote.text, &LAST_REPLY);
    }

    let after = &entries[last_reply.map_or(0, |index| index + 1)..];
    let calls: Vec<(u64, &LoggedCall)> =
        after.iter().filter_map(|entry| Some((entry.line, entry.call()?))).collect();
    for (index, (line, logged)) in
        calls.iter().enumerate().skip(calls.len().saturating_sub(LAST_CALLS))
    {
        let age = calls.len() - 1 - index;
        let text = format!(
            "- Then, at line {line}: {}{}",
            described(&logged.call, quoter),
            ending(logged)
        );
        draft.add(Section::Stop, if age == 0 { Need::State } else { Need::Guidance }, age, text);
    }
    if let Some(state) = after.iter().rev().find_map(|entry| last_state(entry, has_completed)) {
        draft.add(Section::Stop, Need::State, 0, state);
    }
}

fn ending(logged: &LoggedCall) -> &'static str {
    match &logged.result {
        None => ", with no result yet",
        Some(result) if result.is_own_error => ", which failed",
        Some(result) if result.failed => ", which was refused or stopped",
        Some(result) if running_id(&result.text).is_some() => ", which was still running",
        Some(_) => ", which ended",
    }
}

/// What to say if the log ends with `entry`, or `None` if that says nothing of the work.
fn last_state(entry: &WorkEntry, has_completed: bool) -> Option<String> {
    match &entry.kind {
        WorkKind::Prompt if !parts_of_prompt(&entry.text).words.is_empty() => {
            Some(format!("The request at line {} has had no reply.", entry.line))
        }
        WorkKind::Notice(kind) if kind == "interruption" => {
            Some("The user interrupted it there.".to_owned())
        }
        WorkKind::Call(_) if has_completed => Some("That ended the run.".to_owned()),
        WorkKind::Call(_) => Some("It was in the middle of its work.".to_owned()),
        _ => None,
    }
}
