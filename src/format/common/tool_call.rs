//! What a tool call does and to what, from the kind of its tool and the names of its arguments.

use std::borrow::Cow;

use super::fields::Fields;
use super::label;
use super::shell::command::{announces_script, is_shell};
use super::shell::effects::{self, Script};
use super::tool_names::ToolKind;
use crate::json::{Json, fingerprint_of_members};
use crate::model::content::{ToolAction, ToolCall};
use crate::model::id::Digest;

/// The arguments that can say what a call is about, the best first.
const SUBJECT_KEYS: [&str; 6] = ["pattern", "url", "query", "skill", "subject", "description"];

/// The arguments that mean the same to the tools of every agent.
#[derive(Default)]
struct KnownArguments<'a> {
    path: Option<&'a str>,
    command: Json<'a>,
    workdir: Option<&'a str>,
    first_line: Option<u64>,
    last_line: Option<u64>,
    line_limit: Option<u64>,
    subject: Option<RankedSubject<'a>>,
}

/// The value of one of [`SUBJECT_KEYS`]. The least is the best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct RankedSubject<'a> {
    rank: usize,
    text: &'a str,
}

impl<'a> KnownArguments<'a> {
    fn of(input: Json<'a>) -> Self {
        let mut known = Self::default();
        for (key, value) in input.members() {
            match key {
                "file_path" | "filePath" | "path" | "notebook_path" | "absolute_path"
                | "dir_path" => {
                    known.path = value.nonempty().or(known.path);
                }
                "command" | "cmd" => known.command = value,
                "workdir" | "cwd" | "directory" | "working_directory" => {
                    known.workdir = value.nonempty();
                }
                "offset" | "start_line" => known.first_line = value.count(),
                "end_line" => known.last_line = value.count(),
                "limit" => known.line_limit = value.count(),
                _ => known.consider_as_subject(key, value),
            }
        }
        known
    }

    fn consider_as_subject(&mut self, key: &str, value: Json<'a>) {
        let Some(rank) = SUBJECT_KEYS.iter().position(|subject| *subject == key) else { return };
        let Some(text) = value.nonempty() else { return };
        let candidate = RankedSubject { rank, text };
        if self.subject.is_none_or(|best| candidate < best) {
            self.subject = Some(candidate);
        }
    }

    fn action(&self, kind: Option<ToolKind>) -> ToolAction {
        match kind {
            Some(ToolKind::Read) => self.read_action(),
            Some(ToolKind::Write) => ToolAction::Write,
            Some(ToolKind::Edit) => ToolAction::Edit,
            Some(ToolKind::Spawn) => ToolAction::Spawn,
            Some(ToolKind::Poll) => ToolAction::Poll,
            Some(ToolKind::Shell | ToolKind::Glob) | None => ToolAction::Other,
        }
    }

    fn read_action(&self) -> ToolAction {
        let first_line = self.first_line.unwrap_or(1).max(1);
        let up_to_last_line = self.last_line.map(|last| (last + 1).saturating_sub(first_line));
        let limit = self.line_limit.or(up_to_last_line);
        ToolAction::Read { first_line: first_line as u32, limit: limit.map(|limit| limit as u32) }
    }
}

/// Describes a call of `tool` with the arguments `input`. The call's id is left unset.
pub(super) fn describe(tool: &str, kind: Option<ToolKind>, input: Json<'_>) -> ToolCall {
    // The Python ctxrot puts a tool's arguments under `kwargs`.
    let kwargs = input.get("kwargs");
    let input = if kwargs.is_object() { kwargs } else { input };

    let arguments = KnownArguments::of(input);
    let path = arguments.path;
    let script = script_of(arguments.command);
    let script = script.as_deref();
    let subject = arguments.subject.map(|subject| subject.text);
    let mut call = ToolCall {
        tool: tool.into(),
        action: arguments.action(kind),
        input_hash: hash_of_input(input),
        ..ToolCall::default()
    };

    if kind == Some(ToolKind::Shell)
        && let Some(script) = script
    {
        effects::describe(&[Script { text: script, directory: None }], &mut call);
        call.workdir = arguments.workdir.or(path).map(Into::into);
        call.target_hash = Digest::of(script);
        return call;
    }
    if let Some(path) = path {
        call.paths.push(path.into());
    } else if kind == Some(ToolKind::Glob)
        && let Some(pattern) = subject
    {
        call.paths.push(pattern.into());
    }

    let is_on_file = matches!(kind, Some(ToolKind::Read | ToolKind::Write | ToolKind::Edit));
    let target = if is_on_file { path } else { script.or(subject).or(path) };
    if let Some(target) = target {
        call.target_hash = Digest::of(target);
        call.target = label::shorten(target);
    } else {
        call.target_hash = call.input_hash;
        call.target = label::shorten(first_text_by_key(input));
    }
    call
}

/// A shell command's script. It may be given as words: `["bash", "-lc", "ls"]` or `["ls", "-l"]`.
pub fn script_of(command: Json<'_>) -> Option<Cow<'_, str>> {
    if let Some(script) = command.nonempty() {
        return Some(script.into());
    }
    let words: Vec<&str> = command.elements().filter_map(|word| word.nonempty()).collect();
    match words[..] {
        [] => None,
        [script] => Some(script.into()),
        [_, .., flag, script] if announces_script(flag) && is_shell(words[0]) => {
            Some(script.into())
        }
        _ => Some(words.into_iter().map(quoted).collect::<Vec<_>>().join(" ").into()),
    }
}

fn quoted(word: &str) -> String {
    let is_plain =
        !word.contains(|letter: char| letter.is_whitespace() || ";|&<>()#".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{word}'") }
}

fn hash_of_input(input: Json<'_>) -> Digest {
    if !input.is_object() {
        return input.digest();
    }
    // A model words its `description` afresh for the same call.
    let essential = input.members().filter(|(key, _)| *key != "description");
    Digest(fingerprint_of_members(essential))
}

/// The text argument whose key sorts first, or an empty string if no argument is text.
fn first_text_by_key(input: Json<'_>) -> &str {
    let texts = input.members().filter_map(|(key, value)| Some((key, value.nonempty()?)));
    texts.min().map_or("", |(_key, text)| text)
}
