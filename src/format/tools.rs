//! What a tool call does and to what, from the names that agents give their tools and arguments.

use super::shell;
use crate::format::fields::Fields;
use crate::json::{Json, fingerprint_of_members};
use crate::model::event::{ToolAction, ToolCall};
use crate::model::id::Digest;

const LABEL_BYTES: usize = 160;

/// A shell command's script. An argument list ends with it, as in `["bash", "-lc", "ls"]`.
pub fn script(command: Json<'_>) -> Option<&str> {
    command.nonempty().or_else(|| command.elements().last()?.nonempty())
}

pub fn describe(tool: &str, input: Json<'_>) -> ToolCall {
    // The Python ctxrot puts a tool's arguments under `kwargs`.
    let input = Some(input.get("kwargs")).filter(|kwargs| kwargs.is_object()).unwrap_or(input);
    let (mut path, mut command, mut subject) = (None, Json::default(), None);
    let (mut workdir, mut offset, mut limit, mut last_line) = (None, None, None, None);
    for (key, value) in input.members() {
        match key {
            "file_path" | "path" | "notebook_path" | "absolute_path" | "dir_path" => {
                path = value.nonempty().or(path);
            }
            "command" | "cmd" => command = value,
            "workdir" | "cwd" | "directory" | "working_directory" => workdir = value.nonempty(),
            "offset" | "start_line" => offset = value.count(),
            "limit" => limit = value.count(),
            "end_line" => last_line = value.count(),
            _ => {
                const SUBJECTS: [&str; 6] =
                    ["pattern", "url", "query", "skill", "subject", "description"];
                let rank = SUBJECTS.iter().position(|subject| *subject == key);
                let ranked = rank.and_then(|rank| Some((rank, value.nonempty()?)));
                subject = subject.into_iter().chain(ranked).min();
            }
        }
    }
    let first_line = offset.unwrap_or(1).max(1);
    let limit = limit.or(last_line.map(|last| (last + 1).saturating_sub(first_line)));
    let action = match action_of(tool) {
        ToolAction::Read { .. } => ToolAction::Read {
            first_line: first_line as u32,
            limit: limit.map(|limit| limit as u32),
        },
        action => action,
    };
    // A model words its `description` afresh for the same call.
    let essential = input.members().filter(|(key, _)| *key != "description");
    let input_hash =
        if input.is_object() { Digest(fingerprint_of_members(essential)) } else { input.digest() };
    let mut call = ToolCall { tool: tool.into(), action, input_hash, ..ToolCall::default() };

    let script = script(command);
    let subject = subject.map(|(_, subject)| subject);
    if let Some(script) = script.filter(|_| is_shell(tool)) {
        shell::describe(script, &mut call);
        call.workdir = workdir.or(path).map(Into::into);
    } else {
        call.paths.extend(path.or(subject.filter(|_| tool == "Glob")).map(Into::into));
    }
    let on_file = matches!(action, ToolAction::Read { .. } | ToolAction::Write | ToolAction::Edit);
    let target = if on_file { path } else { script.or(subject).or(path) };
    call.target_hash = target.map_or(input_hash, Digest::of);
    let any_text =
        || input.members().filter_map(|(key, value)| Some((key, value.nonempty()?))).min();
    call.target = shorten(target.or_else(|| Some(any_text()?.1)).unwrap_or_default());
    call
}

fn action_of(tool: &str) -> ToolAction {
    match tool {
        "Read" | "NotebookRead" | "read" | "read_file" => {
            ToolAction::Read { first_line: 1, limit: None }
        }
        "Write" | "write" | "write_file" => ToolAction::Write,
        "Edit" | "MultiEdit" | "NotebookEdit" | "edit" | "replace" | "apply_patch" => {
            ToolAction::Edit
        }
        "Task" | "Agent" | "Workflow" | "spawn_agent" => ToolAction::Spawn,
        "TaskOutput" | "BashOutput" | "AgentOutputTool" | "Monitor" | "TaskList" | "TaskGet"
        | "Sleep" | "ScheduleWakeup" | "wait" | "wait_agent" | "list_agents" | "write_stdin" => {
            ToolAction::Poll
        }
        // A browser acknowledges these in the same words, whatever they did.
        _ if ["press_key", "wait_for", "scroll"].iter().any(|end| tool.ends_with(end)) => {
            ToolAction::Poll
        }
        _ => ToolAction::Other,
    }
}

fn is_shell(tool: &str) -> bool {
    matches!(
        tool,
        "Bash"
            | "PowerShell"
            | "bash"
            | "shell"
            | "local_shell"
            | "shell_command"
            | "exec_command"
            | "run_shell_command"
    )
}

/// The start of `text` on one line, short enough for a label.
pub fn shorten(text: &str) -> Box<str> {
    let text = text.trim();
    let start = &text[..text.floor_char_boundary(LABEL_BYTES)];
    if start.len() == text.len() && !start.contains('\n') {
        return start.into();
    }
    let mut label = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if start.len() < text.len() {
        label.push('…');
    }
    label.into()
}
