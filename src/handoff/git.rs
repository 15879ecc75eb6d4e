//! The branch and the commits, as the log shows them. No repository is looked at.

use super::draft::Draft;
use super::earlier::EarlierNote;
use super::files::script_in;
use super::layout::{Need, Section};
use super::quoting::Quoter;
use crate::format::running::{awaited_id, running_id};
use crate::session::work_log::{LoggedCall, LoggedResult, WorkEntry, WorkKind};

const LATEST_COMMITS: usize = 5;
const LENGTH: usize = 110;
const SHORTEST_HASH: usize = 7;
const SWITCHES: [&str; 2] = ["Switched to a new branch '", "Switched to branch '"];

pub fn add_git(entries: &[&WorkEntry], earlier: &EarlierNote, quoter: Quoter, draft: &mut Draft) {
    let mut branch = None;
    let mut commits: Vec<String> =
        earlier.items(Section::Commits).map(|(_, commit)| commit.to_owned()).collect();
    commits.reverse();
    for (index, entry) in entries.iter().enumerate() {
        if let WorkKind::Branch(name) = &entry.kind {
            branch = Some(name.as_str());
        }
        let Some(logged) = entry.call() else { continue };
        if is_elsewhere(logged) {
            continue;
        }
        if runs(logged, "git checkout") || runs(logged, "git switch") {
            branch = logged.result_text().lines().rev().find_map(switched_to).or(branch);
        }
        if !runs(logged, "git commit") {
            continue;
        }
        let results = results_of(logged, &entries[index + 1..]);
        let count_before = commits.len();
        for (on_branch, commit) in
            results.iter().flat_map(|result| result.text.lines()).filter_map(reported_commit)
        {
            branch = Some(on_branch);
            commits.push(commit);
        }
        if commits.len() == count_before
            && let Some(last) = results.last()
            && !last.failed
            && running_id(&last.text).is_none()
        {
            commits.extend(quiet_commit(&script_in(&entry.text), &last.text));
        }
    }
    if let Some(branch) = branch {
        draft.add(
            Section::Place,
            Need::State,
            0,
            format!("- Branch: {}", quoter.inline(branch, LENGTH)),
        );
    }
    for (age, commit) in commits.iter().rev().enumerate() {
        let need = match age {
            0 => Need::Recent,
            1..LATEST_COMMITS => Need::Background,
            _ => Need::Rest,
        };
        draft.add(Section::Commits, need, age, format!("- {}", quoter.inline(commit, LENGTH)));
    }
}

/// Whether the call works in a repository that the agent made in a scratch folder, to try something.
fn is_elsewhere(logged: &LoggedCall) -> bool {
    let is_scratch = |path: &str| path.starts_with("/tmp/") || path.starts_with("/private/tmp/");
    let goes_to_scratch = logged.call.paths.first().is_some_and(|path| is_scratch(path));
    goes_to_scratch
        && runs(logged, "git init")
        && !logged.directory.as_deref().is_some_and(is_scratch)
}

/// The call's result and, if it went on running, those of the `later` calls that waited for it.
fn results_of<'a>(logged: &'a LoggedCall, later: &[&'a WorkEntry]) -> Vec<&'a LoggedResult> {
    let mut results = Vec::from_iter(&logged.result);
    for entry in later {
        let Some(id) = results.last().and_then(|result| running_id(&result.text)) else { break };
        if let Some(waiting) = entry.call()
            && awaited_id(&entry.text).as_deref() == Some(id)
        {
            results.extend(&waiting.result);
        }
    }
    results
}

fn runs(logged: &LoggedCall, command: &str) -> bool {
    logged.call.shell.iter().flat_map(|shell| &shell.commands).any(|name| name == command)
}

fn switched_to(line: &str) -> Option<&str> {
    SWITCHES.iter().find_map(|opening| line.strip_prefix(opening))?.strip_suffix('\'')
}

/// The branch, and the hash with the subject, from a line such as `[main 1a2b3c4] Fix the total`.
fn reported_commit(line: &str) -> Option<(&str, String)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = place.rsplit_once(' ')?;
    is_hash(hash).then(|| (branch.trim_end_matches(" (root-commit)"), format!("{hash} {subject}")))
}

fn is_hash(word: &str) -> bool {
    word.len() >= SHORTEST_HASH && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A commit that git did not report: by a log in the `output`, or else by its message in `script`.
fn quiet_commit(script: &str, output: &str) -> Option<String> {
    let (_, arguments) = script.split_once(" commit ")?;
    let (first_line, later_lines) = arguments.split_once('\n').unwrap_or((arguments, ""));
    let subject = if first_line.contains("<<") {
        later_lines.lines().next()?
    } else {
        let (_, message) = first_line.split_once("m ")?;
        let quote = message.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        message[1..].split(quote).next()?
    };
    let is_its_line =
        |line: &&str| line.ends_with(subject) && line.split(' ').next().is_some_and(is_hash);
    match output.lines().find(is_its_line) {
        Some(line) => Some(line.to_owned()),
        None if output.contains("nothing to commit") => None,
        None => Some(format!("(no hash in the log) {subject}")),
    }
}
