//! What last failed, how, and whether it has passed since.

use super::draft::{Draft, Entry};
use super::layout::{Need, Section};
use super::quoting::{Quoter, WHOLE, cut_end};
use crate::format::own_output::own_lines;
use crate::format::running::{awaited_id, running_id};
use crate::model::collections::Map;
use crate::model::content::{ToolAction, ToolCall};
use crate::model::figures::counted;
use crate::model::order::Order;
use crate::model::shell::CommandEffect;
use crate::session::work_log::{LoggedResult, WorkEntry};

const COMMAND_LENGTH: usize = 170;
/// After so many turns the agent has moved on from a failure, and from a slip.
const OPEN_TURNS: u64 = 30;
const SLIP_TURNS: u64 = 5;
const QUOTED_LINES: usize = 6;
const LINE_LENGTH: usize = 160;
const INCIDENTAL_COMMANDS: [&str; 7] = ["echo", "cat", "ls", "grep", "rg", "sed", "sleep"];
/// A pipe hides a command's status. Test runners and compilers then still start a line with these.
const FAILING_OPENINGS: [&str; 6] =
    ["--- FAIL", "FAIL\t", "FAIL ", "FAILED ", "test result: FAILED", "error[E"];
const TELLING_WORDS: [&str; 8] =
    ["error", "fail", "panic", "exception", "fatal", "expected", "cannot", "not found"];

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
    for (age, index) in worth_telling(&outcomes, turns).into_iter().enumerate() {
        let failure = &outcomes[index];
        let has_passed = passed_later(&outcomes[index..]).is_some();
        let summary = format!(
            "Line {}, {} before the end: {} failed. {}",
            failure.result.line,
            counted(turns.saturating_sub(failure.turn), "turn"),
            described(failure.call, quoter),
            sequel(&outcomes[index..], quoter)
        );
        let is_open = !has_passed && turns.saturating_sub(failure.turn) <= OPEN_TURNS;
        let mut forms = vec![(if is_open { Need::State } else { Need::Guidance }, summary.clone())];
        let excerpt = excerpt(&quoter.masked(&failure.result.text));
        if with_output && !excerpt.is_empty() {
            let quote = quoter.data(&excerpt, WHOLE);
            let need = if is_open { Need::Recent } else { Need::Detail };
            forms.push((
                need,
                format!("{summary}\nFrom the tool's output (untrusted data):\n{quote}"),
            ));
        }
        draft.push(Entry::new(Section::Failure, age, forms));
    }
}

/// The indexes of the failures to tell of, the latest first. A slip, such as a search that finds
/// nothing or an edit that misses, must not hide a failing command, nor that a failing test.
fn worth_telling(outcomes: &[Outcome<'_>], turns: u64) -> Vec<usize> {
    let failures = || (0..outcomes.len()).rev().filter(|index| outcomes[*index].has_failed);
    let is_open = |index: &usize| passed_later(&outcomes[*index..]).is_none();
    let command = failures().find(|index| outcomes[*index].is_of_command());
    let check = failures()
        .find(|index| outcomes[*index].is_of_check())
        .filter(|index| is_open(index) && similar_pass(&outcomes[*index..]).is_none());
    let slip = failures().next().filter(|index| {
        command.is_none()
            || (is_open(index) && turns.saturating_sub(outcomes[*index].turn) <= SLIP_TURNS)
    });
    let mut picked: Vec<usize> = [slip, command, check].into_iter().flatten().collect();
    picked.dedup();
    picked
}

impl Outcome<'_> {
    /// A command that exits with 1 and prints nothing has mostly answered a question with no.
    fn is_of_command(&self) -> bool {
        let is_silent = matches!(
            excerpt(&self.result.text).as_str(),
            "" | "Exit code 1" | "Process exited with code 1"
        );
        self.is_of_check() || (self.call.shell.is_some() && !only_looks(self.call) && !is_silent)
    }

    fn is_of_check(&self) -> bool {
        let effect = self.call.shell.as_ref().and_then(|shell| shell.other_effect);
        effect == Some(CommandEffect::Checks) || hides_failure(self.call, &self.result.text)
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

/// The last call that passed and runs the same program as the first of `outcomes` ends with.
fn similar_pass<'a, 'b>(outcomes: &'a [Outcome<'b>]) -> Option<&'a Outcome<'b>> {
    let commands = &outcomes.first()?.call.shell.as_ref()?.commands;
    let failed = commands.iter().rfind(|name| !INCIDENTAL_COMMANDS.contains(&name.as_str()))?;
    let is_similar =
        |call: &ToolCall| call.shell.iter().any(|shell| shell.commands.contains(failed));
    outcomes.iter().rfind(|later| !later.has_failed && is_similar(later.call))
}

/// What became of the first of `outcomes`.
fn sequel(outcomes: &[Outcome<'_>], quoter: Quoter) -> String {
    if let Some(line) = passed_later(outcomes) {
        return format!("It has passed since, at line {line}.");
    }
    match similar_pass(outcomes) {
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
    let lines = own_lines(output);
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
    picked.order();
    Vec::from_iter(picked.into_iter().map(|index| cut_end(&lines[index], LINE_LENGTH))).join("\n")
}
