//! Where Claude Code keeps sessions and their subagents.
//!
//! ```text
//! ~/.claude/projects/PROJECT/
//!     SESSION.jsonl
//!     SESSION/subagents/agent-ID.jsonl
//!     SESSION/subagents/agent-ID.meta.json
//!     agent-ID.jsonl      (a subagent of any session in the folder)
//! ```

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::cowork;
use crate::format::layout::{FileLayout, SubagentFile};
use crate::input::store::location::{may_have_name, uncompressed_name};
use crate::json::{Json, Parser};
use crate::model::paths;
use crate::sys::env::Env;

/// Claude Code's own folders under the home folder, unless `CLAUDE_CONFIG_DIR` lists others.
const DEFAULT_ROOTS: [&str; 2] = [".claude", ".config/claude"];
const PROJECTS_FOLDER: &str = "projects";
const SUBAGENTS_FOLDER: &str = "subagents";
const SUBAGENT_PREFIX: &str = "agent-";
/// The record that a workflow keeps among its subagents' files.
const WORKFLOW_JOURNAL: &str = "journal";
/// A project's folder name is cut to this length, and then ends with `-` and a hash.
const LONGEST_PROJECT_NAME: usize = 200;

/// How many of a path's last names are searched for [`SUBAGENTS_FOLDER`].
const SUBAGENTS_FOLDER_DEPTH: usize = 5;

pub struct ClaudeLayout;

impl FileLayout for ClaudeLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        host_log_folders(env).into_iter().chain(cowork::places(env)).collect()
    }

    fn is_filed_under(&self, path: &Path, project: &str) -> bool {
        parent_name(path).is_some_and(|folder| is_named_after(folder, project))
    }

    fn repeats_a_session(&self, path: &Path) -> bool {
        cowork::is_stream_beside_transcript(path)
    }

    fn is_subagent_file(&self, path: &Path) -> bool {
        subagent_id(path).is_some()
    }

    /// Anyone may call a folder `subagents`, so it counts only inside a session's folder.
    fn is_internal_file(&self, path: &Path) -> bool {
        if !may_have_name(path, SUBAGENTS_FOLDER) {
            return false;
        }
        let mut nearest = path.ancestors().take(SUBAGENTS_FOLDER_DEPTH);
        let Some(subagents) = nearest.find(|folder| folder.ends_with(SUBAGENTS_FOLDER)) else {
            return false;
        };
        let stem = transcript_stem(path).unwrap_or_default();
        let is_in_session = || subagents.parent().is_some_and(is_session_folder);
        stem == WORKFLOW_JOURNAL || (!is_session_id(stem) && is_in_session())
    }

    fn subagent_files(&self, path: &Path) -> Vec<SubagentFile> {
        let Some(session) = transcript_stem(path) else { return Vec::new() };
        let folder = path.with_file_name(session).join(SUBAGENTS_FOLDER);
        let entries = WalkDir::new(folder).into_iter().filter_map(Result::ok);
        entries.filter_map(|entry| as_subagent_file(entry.into_path())).collect()
    }

    fn shared_subagent_files(&self, folder: &Path) -> Vec<SubagentFile> {
        let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
        let mut files = Vec::new();
        for entry in entries.filter_map(Result::ok) {
            // Most entries are sessions, and testing the name first saves making their paths.
            if entry.file_name().as_encoded_bytes().starts_with(SUBAGENT_PREFIX.as_bytes())
                && let Some(file) = as_subagent_file(entry.path())
            {
                files.push(file);
            }
        }
        files
    }

    fn subagent_label(&self, path: &Path) -> Option<String> {
        let stem = transcript_stem(path)?;
        let metadata = fs::read(path.with_file_name(format!("{stem}.meta.json"))).ok()?;
        Parser::default().parse(&metadata, label_in).ok()?
    }
}

/// The folders of logs in Claude Code's own folders, each beside its settings.
pub fn host_log_folders(env: &Env) -> Vec<PathBuf> {
    roots(env).into_iter().map(projects_folder).collect()
}

fn roots(env: &Env) -> Vec<PathBuf> {
    let Some(list) = env.var("CLAUDE_CONFIG_DIR") else {
        return DEFAULT_ROOTS.into_iter().filter_map(|root| env.in_home(root)).collect();
    };
    let roots = list.split(',').map(str::trim).filter(|root| !root.is_empty());
    roots.map(|root| env.expand_home(root)).collect()
}

/// A user may name the projects folder itself as a root.
fn projects_folder(root: PathBuf) -> PathBuf {
    if root.ends_with(PROJECTS_FOLDER) { root } else { root.join(PROJECTS_FOLDER) }
}

/// A project's folder is named after its path, with `-` for each UTF-16 unit that is no ASCII
/// letter or digit. Case is ignored, as it is on Windows.
fn is_named_after(folder: &str, project: &str) -> bool {
    let project = paths::without_long_path_prefix(project);
    let trimmed = project.trim_end_matches(['/', '\\']);
    let is_root = trimmed.is_empty() || trimmed.ends_with(':');
    let project = if is_root { project } else { trimmed };
    let expected = project.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase(),
        _ => b'-',
    });
    let found = folder.bytes().map(|byte| byte.to_ascii_lowercase());
    if folder.len() > LONGEST_PROJECT_NAME {
        return found.take(LONGEST_PROJECT_NAME).eq(expected.take(LONGEST_PROJECT_NAME));
    }
    found.eq(expected)
}

fn is_session_id(name: &str) -> bool {
    uuid::Uuid::try_parse(name).is_ok()
}

/// Whether `folder` is named after a session, whose transcript may be gone.
fn is_session_folder(folder: &Path) -> bool {
    let Some(name) = folder.file_name().and_then(|name| name.to_str()) else { return false };
    is_session_id(name) || folder.with_file_name(format!("{name}.jsonl")).is_file()
}

fn parent_name(path: &Path) -> Option<&str> {
    path.parent()?.file_name()?.to_str()
}

/// A transcript's file name, without `.jsonl` or a compression suffix.
fn transcript_stem(path: &Path) -> Option<&str> {
    uncompressed_name(path.file_name()?.to_str()?).strip_suffix(".jsonl")
}

fn subagent_id(path: &Path) -> Option<&str> {
    transcript_stem(path)?.strip_prefix(SUBAGENT_PREFIX)
}

fn as_subagent_file(path: PathBuf) -> Option<SubagentFile> {
    let agent = subagent_id(&path)?.into();
    Some(SubagentFile { path, agent })
}

fn label_in(metadata: Json<'_>) -> Option<String> {
    let label = metadata.get("description").or(metadata.get("agentType"));
    label.nonempty().map(str::to_owned)
}
