//! The latest plan and to-do list.

use serde_json::Value;

use super::draft::{Draft, Entry};
use super::earlier::EarlierNote;
use super::layout::{Need, Section};
use super::quoting::{Quoter, WHOLE};
use crate::format::plans::{PlanChange, Todo, TodoStatus, edit_rows, plan_change};
use crate::format::user_words::parts_of_prompt;
use crate::session::work_log::{WorkEntry, WorkKind};

/// The lengths to which a plan is cut, in characters.
const PLAN_FORMS: [(Need, usize); 4] =
    [(Need::Recent, 500), (Need::Background, 1500), (Need::Detail, 3500), (Need::Rest, WHOLE)];
/// A plan that a session began with is its task.
const OPENING_PLAN: &str = "approved by the user as the task of this session";
const TODO_LENGTH: usize = 200;
/// So many open steps, and so many of the last that were done, say where the work stands.
const NEXT_TODOS: usize = 8;
const LAST_DONE: usize = 3;
const STALE_AFTER_TURNS: u64 = 30;
const MARKS: [(TodoStatus, &str); 3] = [
    (TodoStatus::Pending, "[ ] "),
    (TodoStatus::InProgress, "[ ] In progress: "),
    (TodoStatus::Done, "[x] "),
];

pub fn add_plan(entries: &[&WorkEntry], earlier: &EarlierNote, quoter: Quoter, draft: &mut Draft) {
    let carried = earlier.quotes(Section::Plan).pop();
    let mut plan = carried.map(|quote| ("From an earlier session".to_owned(), quote.text));
    for (index, entry) in entries.iter().enumerate() {
        if matches!(entry.kind, WorkKind::Prompt)
            && let Some(text) = parts_of_prompt(&entry.text).plan
        {
            plan = Some((format!("Line {}, {OPENING_PLAN}", entry.line), text.to_owned()));
        }
        let Some(logged) = entry.call() else { continue };
        if let Some(PlanChange::Proposal(text)) =
            plan_change(&logged.call.tool, &entry.text, logged.result_text())
            && let Some(text) = text.or_else(|| written_plan(&entries[..index]))
        {
            let verdict = match &logged.result {
                Some(result) if !result.failed => "approved by the user",
                Some(_) => "proposed and not approved",
                None => "awaiting the user's approval",
            };
            plan = Some((format!("Line {}, {verdict}", entry.line), text));
        }
    }
    let Some((label, text)) = plan else { return };
    let mut forms =
        PLAN_FORMS.map(|(need, most)| (need, format!("{label}:\n{}", quoter.data(&text, most))));
    if label.ends_with(OPENING_PLAN) {
        forms[0].0 = Need::Task;
        forms[1].0 = Need::Guidance;
    }
    draft.push(Entry::new(Section::Plan, 0, forms.into()));
}

/// What was last written to a file in a folder of plans.
fn written_plan(entries: &[&WorkEntry]) -> Option<String> {
    entries.iter().rev().find_map(|entry| {
        entry.call()?.call.file().filter(|file| file.replace('\\', "/").contains("/plans/"))?;
        let input: Value = serde_json::from_str(&entry.text).ok()?;
        input["content"].as_str().map(str::to_owned)
    })
}

pub fn add_todos(entries: &[&WorkEntry], earlier: &EarlierNote, quoter: Quoter, draft: &mut Draft) {
    let todos = latest_todos(entries).unwrap_or_else(|| carried_todos(earlier));
    if todos.iter().any(|todo| todo.status != TodoStatus::Done)
        && let Some(warning) = staleness(entries)
    {
        draft.add(Section::Todos, Need::State, 0, warning);
    }
    let mut done_later = todos.iter().filter(|todo| todo.status == TodoStatus::Done).count();
    let mut open_before = 0;
    for todo in todos {
        let Some((_, mark)) = MARKS.iter().find(|(status, _)| *status == todo.status) else {
            continue;
        };
        let text = format!("- {mark}{}", quoter.inline(&todo.text, TODO_LENGTH));
        if todo.status == TodoStatus::Done {
            done_later -= 1;
            let need = if done_later < LAST_DONE { Need::Background } else { Need::Rest };
            draft.add(Section::Todos, need, done_later, text);
        } else {
            let is_next = open_before < NEXT_TODOS || todo.status == TodoStatus::InProgress;
            draft.add(
                Section::Todos,
                if is_next { Need::State } else { Need::Guidance },
                open_before,
                text,
            );
            open_before += 1;
        }
    }
}

/// Agents often stop keeping their list, whose open steps may then be done.
fn staleness(entries: &[&WorkEntry]) -> Option<String> {
    let keeps_list = |entry: &&&WorkEntry| {
        let change = entry
            .call()
            .and_then(|logged| plan_change(&logged.call.tool, &entry.text, logged.result_text()));
        change.is_some_and(|change| !matches!(change, PlanChange::Proposal(_)))
    };
    let last_update = entries.iter().rfind(keeps_list).map_or(0, |entry| entry.turn);
    let idle = entries.last()?.turn.saturating_sub(last_update);
    (idle >= STALE_AFTER_TURNS)
        .then(|| format!("The list was not updated in the last {idle} turns, so more may be done."))
}

/// `None` if the session kept no list.
fn latest_todos(entries: &[&WorkEntry]) -> Option<Vec<Todo>> {
    let mut list: Option<Vec<Todo>> = None;
    for entry in entries {
        let Some(logged) = entry.call().filter(|logged| !logged.has_failed()) else { continue };
        match plan_change(&logged.call.tool, &entry.text, logged.result_text()) {
            Some(PlanChange::List(todos)) => list = Some(todos),
            Some(PlanChange::Add(todo)) => list.get_or_insert_default().push(todo),
            Some(PlanChange::Update { id, text, status }) => {
                // A host numbers from 1 again once a list is done.
                if let Some(todo) = list.iter_mut().flatten().rfind(|todo| todo.id == id) {
                    todo.status = status.unwrap_or(todo.status);
                    if let Some(text) = text {
                        todo.text = text;
                    }
                }
            }
            Some(PlanChange::Rows(edits)) => {
                for edit in edits {
                    edit_rows(list.get_or_insert_default(), edit);
                }
            }
            Some(PlanChange::Proposal(_)) | None => {}
        }
    }
    list
}

fn carried_todos(earlier: &EarlierNote) -> Vec<Todo> {
    let mut todos = Vec::new();
    for (label, text) in earlier.items(Section::Todos) {
        if let Some((status, _)) = MARKS.iter().find(|(_, mark)| *mark == label) {
            todos.push(Todo { id: String::new(), text: text.to_owned(), status: *status });
        }
    }
    todos
}
