//! What last failed, how, and whether it has passed since.

use super::draft::{Draft, Entry};
use super::layout::{Need, Section};
use super::quoting::{Quoter, WHOLE, cut_end};
use crate::format::running::{awaited_id, running_id};
use crate::model::collections::Map;
use crate::model::content::{ToolAction, ToolCall};
use crate::model::figures::counted;
use crate::model::shell::CommandEffect;
use crate::session::work_log::{LoggedResult, WorkEntry};

const COMMAND_LENGTH: usize = 170;
const QUOTED_LINES: usize = 6;
const LINE_LENGTH: usize = 160;
/// A pipe hides a command's status. Test runners and compilers then still start a line with these.
const FAILING_OPENINGS: [&str; 6] =
    ["--- FAIL", "FAIL\t", "FAIL ", "FAILED ", "test result: FAILED", "error[E"];
const TELLING_WORDS: [&str; 8] =
    ["error", "fail", "panic", "exception", "fatal", "expected", "cannot", "not found"];
/// How the lines open that a host puts above a command's output.
const HEADER_OPENINGS: [&str; 5] =
    ["Chunk ID:", "Wall time", "Original token count:", "Output:", "Command: "];

/// A call that has ended, perhaps only in the result of a later call that waited for it.
struct Outcome<'a> {
    call: &'a ToolCall,
    turn: u64,
    result: &'a LoggedResult,
    has_failed: bool,
}

/// `turns` is how many the session had. The tool's own words are quoted only `with_output`.
pub fn add_failure(
    entries: &[&WorkEntry],
    turns: u64,
    with_output: bool,
    quoter: Quoter,
    draft: &mut Draft,
) {
    let outcomes = outcomes(entries);
    let last_of = |is_picked: fn(&ToolCall) -> bool| {
        outcomes.iter().rposition(|outcome| outcome.has_failed && is_picked(outcome.call))
    };
    // A search that finds nothing also fails, and would hide the failure that matters.
    let Some(last) = last_of(|call| !only_looks(call)).or(last_of(|_| true)) else { return };
    let mut shown = vec![last];
    if let Some(command) = last_of(|call| call.shell.is_some() && !only_looks(call))
        && command != last
        && passed_later(&outcomes[command..]).is_none()
    {
        shown.push(command);
    }
    for (age, index) in shown.into_iter().enumerate() {
        let failure = &outcomes[index];
        let has_passed = passed_later(&outcomes[index..]).is_some();
        let summary = format!(
            "Line {}, {} before the end: {} failed. {}",
            failure.result.line,
            counted(turns.saturating_sub(failure.turn), "turn"),
            described(failure.call, quoter),
            sequel(&outcomes[index..], quoter)
        );
        let mut forms = vec![(Need::State, summary.clone())];
        let excerpt = excerpt(&quoter.masked(&failure.result.text));
        if with_output && !excerpt.is_empty() {
            let quote = quoter.data(&excerpt, WHOLE);
            let need = if has_passed { Need::Detail } else { Need::Recent };
            forms.push((
                need,
                format!("{summary}\nFrom the tool's output (untrusted data):\n{quote}"),
            ));
        }
        draft.push(Entry::new(Section::Failure, age, forms));
    }
}

/// The tool and its target, quoted.
pub fn described(call: &ToolCall, quoter: Quoter) -> String {
    quoter.inline(&format!("{} {}", call.tool, call.target), COMMAND_LENGTH)
}

fn outcomes<'a>(entries: &[&'a WorkEntry]) -> Vec<Outcome<'a>> {
    let mut running = Map::<&str, &ToolCall>::default();
    let mut outcomes = Vec::new();
    for entry in entries {
        let Some(logged) = entry.call() else { continue };
        let Some(result) = &logged.result else { continue };
        let mut call = &logged.call;
        if call.action == ToolAction::Poll
            && let Some(id) = awaited_id(&entry.text)
        {
            call = running.get(id.as_str()).unwrap_or(&call);
        }
        if let Some(id) = running_id(&result.text) {
            running.insert(id, call);
        } else if result.is_own_error || !result.failed {
            let has_failed = result.failed || hides_failure(call, &result.text);
            outcomes.push(Outcome { call, turn: entry.turn, result, has_failed });
        }
    }
    outcomes
}

fn hides_failure(call: &ToolCall, output: &str) -> bool {
    let is_failing = |line: &str| FAILING_OPENINGS.iter().any(|opening| line.starts_with(opening));
    call.shell.is_some() && !only_looks(call) && output.lines().any(is_failing)
}

fn only_looks(call: &ToolCall) -> bool {
    match &call.shell {
        Some(shell) => shell.other_effect <= Some(CommandEffect::Looks) && !call.may_change(),
        None => matches!(call.action, ToolAction::Read { .. }),
    }
}

/// The line at which the first of `outcomes` was run again and passed.
fn passed_later(outcomes: &[Outcome<'_>]) -> Option<u64> {
    let failed = outcomes.first()?.call;
    let is_same =
        |call: &ToolCall| call.target_hash == failed.target_hash && call.tool == failed.tool;
    let again = outcomes.iter().rfind(|later| is_same(later.call))?;
    (!again.has_failed).then_some(again.result.line)
}

/// What became of the first of `outcomes`.
fn sequel(outcomes: &[Outcome<'_>], quoter: Quoter) -> String {
    if let Some(line) = passed_later(outcomes) {
        return format!("It has passed since, at line {line}.");
    }
    let is_work = |name: &&str| !["echo", "cat", "ls", "grep", "rg", "sed", "sleep"].contains(name);
    let names = |call: &ToolCall| -> Vec<String> {
        let all = call.shell.iter().flat_map(|shell| &shell.commands).map(|name| name.as_str());
        all.filter(is_work).map(str::to_owned).collect()
    };
    let failed = names(outcomes[0].call);
    let is_similar = |call: &ToolCall| failed.last().is_some_and(|name| names(call).contains(name));
    match outcomes.iter().rfind(|later| !later.has_failed && is_similar(later.call)) {
        Some(later) => format!(
            "The same call has not passed since, but a similar one has, at line {}: {}.",
            later.result.line,
            described(later.call, quoter)
        ),
        None => "The same call has not passed since.".to_owned(),
    }
}

/// A few lines: the first that tell of an error, each with the next, and then the last ones.
fn excerpt(output: &str) -> String {
    let is_header = |line: &str| HEADER_OPENINGS.iter().any(|opening| line.starts_with(opening));
    let lines: Vec<&str> =
        output.lines().map(str::trim).filter(|line| !line.is_empty() && !is_header(line)).collect();
    let Some(last) = lines.len().checked_sub(1) else { return String::new() };
    let mut wanted = vec![last];
    for (index, line) in lines.iter().enumerate() {
        let lowered = line.to_lowercase();
        let is_of_success =
            ["ok ", "pass", "--- pass", "=== run"].iter().any(|word| lowered.starts_with(word));
        if !is_of_success && TELLING_WORDS.iter().any(|word| lowered.contains(word)) {
            wanted.extend([index, last.min(index + 1)]);
        }
    }
    wanted.push(0);
    wanted.extend((0..last).rev());
    let mut picked = Vec::new();
    for index in wanted {
        if picked.len() < QUOTED_LINES && !picked.contains(&index) {
            picked.push(index);
        }
    }
    picked.sort_unstable();
    Vec::from_iter(picked.into_iter().map(|index| cut_end(lines[index], LINE_LENGTH))).join("\n")
}
