//! The calls with which agents keep a plan or a to-do list.

use serde_json::Value;

use super::todo_table::{self, RowEdit};

/// Each tool that replaces the whole list, with the arguments for the list and for a step's text.
const LIST_TOOLS: [(&str, &str, &str); 5] = [
    ("todowrite", "todos", "content"),
    ("todo_write", "todos", "content"),
    ("TodoWrite", "todos", "content"),
    ("update_plan", "plan", "step"),
    ("write_todos", "todos", "description"),
];
/// How a script of Codex's calls `update_plan`.
const PLAN_IN_SCRIPT: &str = "tools.update_plan(";

#[derive(Clone, Debug)]
pub struct Todo {
    /// Empty where the tool gives steps no ids.
    pub id: String,
    pub text: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TodoStatus {
    Pending,
    InProgress,
    Done,
    Dropped,
}

pub enum PlanChange {
    List(Vec<Todo>),
    Add(Todo),
    Update {
        id: String,
        text: Option<String>,
        status: Option<TodoStatus>,
    },
    /// Changes to a list that is kept as a table.
    Rows(Vec<RowEdit>),
    /// A plan in prose, which is put to the user. A newer client leaves its text in a file.
    Proposal(Option<String>),
}

/// What a call of `tool` does to the plan, if it succeeds.
pub fn plan_change(tool: &str, input: &str, result: &str) -> Option<PlanChange> {
    if tool == "exec" {
        return list_in_script(input).map(PlanChange::List);
    }
    let arguments = || serde_json::from_str::<Value>(input).ok();
    if let Some((_, list, text)) = LIST_TOOLS.iter().find(|(name, ..)| *name == tool) {
        let arguments = arguments()?;
        let steps = arguments[list].as_array()?.iter();
        let todos =
            steps.filter_map(|step| Some(todo(step[text].as_str()?, step["status"].as_str())));
        return Some(PlanChange::List(todos.collect()));
    }
    match tool {
        "TaskCreate" => {
            let id = result.strip_prefix("Task #").and_then(|rest| rest.split(' ').next());
            let created = todo(arguments()?["subject"].as_str()?, None);
            Some(PlanChange::Add(Todo { id: id.unwrap_or_default().to_owned(), ..created }))
        }
        "TaskUpdate" => {
            let arguments = arguments()?;
            Some(PlanChange::Update {
                id: arguments["taskId"].to_string().trim_matches('"').to_owned(),
                text: arguments["subject"].as_str().map(str::to_owned),
                status: arguments["status"].as_str().map(status_named),
            })
        }
        "TaskList" => {
            let listed: Vec<Todo> = result.lines().filter_map(listed_task).collect();
            (!listed.is_empty()).then_some(PlanChange::List(listed))
        }
        "exit_plan_mode" => {
            Some(PlanChange::Proposal(Some(arguments()?["plan"].as_str()?.to_owned())))
        }
        "sql" => {
            let arguments = arguments()?;
            let is_own = matches!(arguments["database"].as_str(), None | Some("session"));
            let edits = todo_table::edits(arguments["query"].as_str()?);
            (is_own && !edits.is_empty()).then_some(PlanChange::Rows(edits))
        }
        "ExitPlanMode" => {
            let approved =
                result.split_once("## Approved Plan").and_then(|(_, rest)| rest.split_once('\n'));
            let approved = approved.map(|(_, plan)| plan.to_owned());
            Some(PlanChange::Proposal(
                approved.or(arguments()?["plan"].as_str().map(str::to_owned)),
            ))
        }
        _ => None,
    }
}

/// Makes `edit` in `list`.
pub fn edit_rows(list: &mut Vec<Todo>, edit: RowEdit) {
    match edit {
        RowEdit::Insert { id, title, status, replaces } => {
            let row = Todo { id, ..todo(&title, status.as_deref()) };
            match list.iter_mut().find(|known| known.id == row.id) {
                Some(known) if replaces => *known = row,
                Some(_) => {}
                None => list.push(row),
            }
        }
        RowEdit::Update { ids, title, status } => {
            for row in list.iter_mut().filter(|row| ids.include(&row.id)) {
                row.status = status.as_deref().map_or(row.status, status_named);
                if let Some(title) = &title {
                    row.text.clone_from(title);
                }
            }
        }
        RowEdit::Delete(ids) => list.retain(|row| !ids.include(&row.id)),
        RowEdit::Unknown => list.clear(),
    }
}

fn todo(text: &str, status: Option<&str>) -> Todo {
    Todo {
        id: String::new(),
        text: text.to_owned(),
        status: status_named(status.unwrap_or_default()),
    }
}

fn status_named(name: &str) -> TodoStatus {
    match name {
        "in_progress" => TodoStatus::InProgress,
        "completed" | "done" => TodoStatus::Done,
        "cancelled" | "deleted" => TodoStatus::Dropped,
        _ => TodoStatus::Pending,
    }
}

/// From a line such as `#2 [pending] Test the total`.
fn listed_task(line: &str) -> Option<Todo> {
    let (id, rest) = line.strip_prefix('#')?.split_once(" [")?;
    let (status, text) = rest.split_once("] ")?;
    Some(Todo { id: id.to_owned(), ..todo(text, Some(status)) })
}

fn list_in_script(script: &str) -> Option<Vec<Todo>> {
    let (_, mut rest) = script.rsplit_once(PLAN_IN_SCRIPT)?;
    let mut todos = Vec::new();
    while let Some((text, after_text)) = next_string(rest, "step")
        && let Some((status, after_status)) = next_string(after_text, "status")
    {
        todos.push(todo(&text, Some(&status)));
        rest = after_status;
    }
    (!todos.is_empty()).then_some(todos)
}

/// The next string that is the value of `key` in `script`, and what follows it.
fn next_string<'a>(script: &'a str, key: &str) -> Option<(String, &'a str)> {
    script.match_indices(key).find_map(|(offset, _)| {
        let value = script[offset + key.len()..].trim_start_matches('"').strip_prefix(':')?;
        let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
        let text = strings.next()?.ok()?;
        Some((text, &value[strings.byte_offset()..]))
    })
}
