//! The list of formats, and the ways to find one.

use std::path::Path;
use std::sync::LazyLock;

use super::common::tool_names::{ToolNames, ToolTables};
use super::controls::HostControls;
use super::definition::Format;
use super::host_settings::HostQuery;
use super::{
    atif, claude, codex, copilot, gemini, log, mini_swe, native, opencode, opentraces, pi, qwen,
    windlass,
};
use crate::json::Json;
use crate::model::controls::OutputCap;
use crate::sys::env::Env;

/// Every format. Detection takes the first that recognises a record.
pub const FORMATS: &[&Format] = &[
    &log::FORMAT,
    &native::FORMAT,
    &opentraces::FORMAT,
    &windlass::FORMAT,
    &opencode::FORMAT,
    &atif::FORMAT,
    &mini_swe::FORMAT,
    &codex::FORMAT,
    &qwen::FORMAT,
    &claude::FORMAT,
    &claude::STREAM_FORMAT,
    &pi::FORMAT,
    &gemini::FORMAT,
    &copilot::FORMAT,
];

static ALL_TOOL_NAMES: LazyLock<Vec<&ToolNames>> =
    LazyLock::new(|| FORMATS.iter().map(|format| &format.tools).collect());

/// The format that `--input-format` and reports call `name`.
pub fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().copied().find(|format| format.name == name)
}

/// Whether the format called `name` [is secondary](Format::is_secondary).
pub fn is_secondary(name: &str) -> bool {
    named(name).is_some_and(|format| format.is_secondary)
}

/// Whether a log in the format called `name` is a whole run, and so shows whether its work ended.
pub fn writes_trajectories(name: &str) -> bool {
    name == atif::FORMAT.name || name == mini_swe::FORMAT.name
}

/// The settings of the host that writes `format`. `None` for a format without a host.
pub fn controls(format: &str, query: &HostQuery<'_>) -> Option<Box<dyn HostControls>> {
    let read = named(format)?.controls?;
    Some(read(query))
}

/// The cap on results that the host of `format` has if nothing is set.
pub fn default_output_cap(format: &str, query: &HostQuery<'_>) -> Option<OutputCap> {
    // With no environment, folder or project, no settings file is found.
    let unset = HostQuery { env: &Env::default(), log: Path::new("/"), project: None, ..*query };
    controls(format, &unset)?.output_cap()
}

/// The format that wrote `record`.
pub fn detect(record: Json<'_>) -> Option<&'static Format> {
    FORMATS.iter().copied().find(|format| format.decoder.recognises(record))
}

/// The tool names that an event builder needs for a log in `format`.
pub fn tool_tables(format: &'static Format) -> ToolTables {
    ToolTables { own: &format.tools, all: &ALL_TOOL_NAMES }
}
