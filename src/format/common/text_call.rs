//! Tool calls whose input is free text: Codex's patches, and the scripts that wrap its commands.

use super::builder::EventBuilder;
use super::label;
use super::shell::effects::{self, Script};
use crate::model::content::{ToolAction, ToolCall};
use crate::model::id::Digest;
use crate::model::redact;

/// The tool whose input is a script that calls other tools.
pub const SCRIPT_TOOL: &str = "exec";
/// How such a script calls `write_stdin`, which waits for a running command.
const POLL_IN_SCRIPT: &str = "tools.write_stdin(";

const PATCH_START: &str = "*** Begin Patch";
const PATCH_HEADER_START: &str = "*** ";
const PATCH_FILE_HEADERS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];
const MAX_PATH_BYTES: usize = 1024;

/// How many places in a script that spell a key are looked at.
const MAX_KEY_MATCHES: usize = 64;

/// Describes a call of `tool` with `text`, redacted if `builder` asks for that.
pub fn describe_for(tool: &str, text: &str, builder: &EventBuilder) -> ToolCall {
    let mut call = describe_text_call(tool, text);
    if builder.redacts {
        call.target = describe_text_call(tool, &redact::masked(text)).target;
        redact::mask_pieces(text, &mut call.paths);
    }
    call
}

/// Describes a call whose input is free text, such as a patch or a script.
fn describe_text_call(tool: &str, text: &str) -> ToolCall {
    let hash = Digest::of(text);
    let mut call =
        ToolCall { tool: tool.into(), input_hash: hash, target_hash: hash, ..ToolCall::default() };

    call.target = label::shorten(text);
    if tool == SCRIPT_TOOL {
        describe_commands(text, &mut call);
    }
    describe_if_patch(text, &mut call);
    call
}

/// Adds to `call` what the shell commands in a script do.
fn describe_commands(text: &str, call: &mut ToolCall) {
    let mut commands = quoted_values(text, "cmd");
    if commands.is_empty() {
        commands = quoted_values(text, "command");
    }
    // Text that calls no function is itself a shell command.
    if commands.is_empty() && !text.contains('(') {
        commands.push(text.to_owned());
    }
    let workdirs = quoted_values(text, "workdir");
    let each_has_its_own =
        workdirs.len() == commands.len() && workdirs.iter().any(|other| *other != workdirs[0]);
    let mut scripts = Vec::new();
    for (index, text) in commands.iter().enumerate() {
        let directory = each_has_its_own.then(|| workdirs[index].as_str());
        scripts.push(Script { text, directory });
    }
    if !scripts.is_empty() {
        effects::describe(&scripts, call);
        if !each_has_its_own {
            call.workdir = workdirs.last().map(|workdir| workdir.as_str().into());
        }
    }
    if let [only_command] = commands.as_slice() {
        call.target_hash = Digest::of(only_command);
    } else if text.contains(POLL_IN_SCRIPT) {
        call.action = ToolAction::Poll;
    }
}

/// Makes `call` an edit, if `text` holds a patch that names a file.
pub fn describe_if_patch(text: &str, call: &mut ToolCall) {
    let patched = patched_files(text, &call.tool);
    let files: Vec<Box<str>> = patched.into_iter().map(|(_, file)| file.into()).collect();
    if let Some(first_file) = files.first() {
        call.action = ToolAction::Edit;
        call.target = label::shorten(first_file);
        call.paths = files;
    }
}

/// Each file that a patch in `text` changes, with the offset of its header.
pub fn patched_files<'a>(text: &'a str, tool: &str) -> Vec<(usize, &'a str)> {
    let mut files = Vec::new();
    if !text.contains(PATCH_START) {
        return files;
    }
    for (offset, _) in text.match_indices(PATCH_HEADER_START) {
        if let Some(file) = patched_file(&text[offset..], tool) {
            files.push((offset, file));
        }
    }
    files
}

/// The file that is named by the patch header at the start of `text`.
fn patched_file<'a>(text: &'a str, tool: &str) -> Option<&'a str> {
    let rest = PATCH_FILE_HEADERS.iter().find_map(|header| text.strip_prefix(header))?;
    let mut line = rest[..rest.floor_char_boundary(MAX_PATH_BYTES)].lines().next()?;
    // Inside a script, the patch is a string whose line breaks are escapes.
    if tool == SCRIPT_TOOL
        && let Some((first_line, _)) = line.split_once("\\n")
    {
        line = first_line;
    }
    Some(line.trim())
}

/// The quoted values of `key` in a script's object literals.
fn quoted_values(script: &str, key: &str) -> Vec<String> {
    let matches = script.match_indices(key).take(MAX_KEY_MATCHES);
    matches.filter_map(|(offset, _)| quoted_value(&script[offset + key.len()..])).collect()
}

/// The value in `: "value"`, which follows a key that may itself be quoted.
fn quoted_value(after_key: &str) -> Option<String> {
    let value = after_key.trim_start_matches('"').strip_prefix(':')?.trim_start();
    if let Some(quote) = value.chars().next().filter(|first| matches!(first, '\'' | '`')) {
        return unescaped_up_to(&value[1..], quote);
    }
    if !value.starts_with('"') {
        return None;
    }
    let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
    strings.next()?.ok()
}

/// The text of a JavaScript string, from after its opening `quote`.
pub fn unescaped_up_to(text: &str, quote: char) -> Option<String> {
    let mut value = String::new();
    let mut letters = text.chars();
    loop {
        match letters.next()? {
            letter if letter == quote => return Some(value),
            '\\' => {
                let escaped = letters.next()?;
                value.push(if escaped == 'n' { '\n' } else { escaped });
            }
            letter => value.push(letter),
        }
    }
}
