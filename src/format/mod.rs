//! One module per transcript format: each detects its records and decodes them into events.
//! Nothing here knows metrics or prices.

mod builder;
mod chat;
pub mod claude;
mod codex;
mod fields;
mod gemini;
mod image;
pub mod log;
pub mod native;
pub mod opentraces;
mod pi;
mod results;
mod shell;
#[cfg(test)]
mod tests;
mod tokenizer;
mod tools;
mod windlass;

use std::path::{Path, PathBuf};

pub use self::builder::{Detail, EventBuilder, RecordWarning};
pub use self::tokenizer::Tokenizer;
use crate::json::{Json, Marks};
use crate::model::event::Dialect;
use crate::model::units::Name;
use crate::sys::env::Env;

/// Every format. Detection takes the first that recognises a record.
pub const FORMATS: &[&dyn Format] = &[
    &log::Log,
    &native::Native,
    &opentraces::OpenTraces,
    &windlass::Windlass,
    &codex::Codex,
    &claude::ClaudeCode,
    &claude::stream::Stream,
    &pi::Pi,
    &gemini::Gemini,
];

pub trait Format: Sync {
    /// Its name in `--input-format` and in reports.
    fn name(&self) -> &'static str;

    fn dialect(&self) -> Dialect;

    /// Whether `record` could only have come from this format.
    fn recognises(&self, record: Json<'_>) -> bool;

    /// Decodes one record, with no memory of any other.
    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder);

    /// Words of which a record must hold one to give, at [`Detail::Billing`], any other event
    /// than its session, place and folder, or a title or total.
    fn billing_marks(&self) -> Option<&'static Marks> {
        None
    }

    /// Whether its files are copies that `export` writes, and so may be replaced.
    fn is_export(&self) -> bool {
        false
    }

    /// The folders in which the agent keeps its sessions.
    fn homes(&self, _env: &Env) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the place of the file `path` shows that its session began in `project`.
    fn is_filed_under(&self, _path: &Path, _project: &str) -> bool {
        false
    }

    /// The session's folder, where a file near `path` says and the log does not.
    fn project_beside(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Whether a file found in a search belongs to another file's session.
    fn is_companion(&self, _path: &Path) -> bool {
        false
    }

    /// Whether a file found in a search is the agent's own, and no transcript.
    fn is_clutter(&self, _path: &Path) -> bool {
        false
    }

    /// The files that hold the subagents of the session in `path`.
    fn companions(&self, _path: &Path) -> Vec<Companion> {
        Vec::new()
    }

    /// Subagents' files that lie among the sessions in `folder`. Their session ids tell whose.
    fn shared_companions(&self, _folder: &Path) -> Vec<Companion> {
        Vec::new()
    }

    /// What a companion's subagent was asked to do, where a file beside it says.
    fn companion_label(&self, _path: &Path) -> Option<String> {
        None
    }
}

#[derive(Clone)]
pub struct Companion {
    pub path: PathBuf,
    pub agent: Name,
}

pub fn named(name: &str) -> Option<&'static dyn Format> {
    FORMATS.iter().copied().find(|format| format.name() == name)
}

pub fn detect(record: Json<'_>) -> Option<&'static dyn Format> {
    FORMATS.iter().copied().find(|format| format.recognises(record))
}
