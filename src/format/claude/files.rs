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

use crate::format::layout::{FileLayout, SubagentFile};
use crate::json::{Json, Parser};
use crate::sys::env::Env;

/// Claude Code's own folders under the home folder, unless `CLAUDE_CONFIG_DIR` lists others.
const DEFAULT_ROOTS: [&str; 2] = [".claude", ".config/claude"];
const PROJECTS_FOLDER: &str = "projects";
const SUBAGENTS_FOLDER: &str = "subagents";
const SUBAGENT_PREFIX: &str = "agent-";

/// How many of a path's last names are searched for [`SUBAGENTS_FOLDER`].
const SUBAGENTS_FOLDER_DEPTH: usize = 5;

pub struct ClaudeLayout;

impl FileLayout for ClaudeLayout {
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        roots(env).into_iter().map(projects_folder).collect()
    }

    /// A project's folder is named after its path, with `-` for all but letters and digits.
    fn is_filed_under(&self, path: &Path, project: &str) -> bool {
        let Some(folder) = parent_name(path) else { return false };
        let expected =
            project.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' });
        folder.chars().eq(expected)
    }

    fn is_subagent_file(&self, path: &Path) -> bool {
        subagent_id(path).is_some()
    }

    fn is_internal_file(&self, path: &Path) -> bool {
        let mut nearest = path.ancestors().take(SUBAGENTS_FOLDER_DEPTH);
        nearest.any(|folder| folder.ends_with(SUBAGENTS_FOLDER))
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

fn roots(env: &Env) -> Vec<PathBuf> {
    let Some(list) = env.var("CLAUDE_CONFIG_DIR") else {
        return DEFAULT_ROOTS.into_iter().filter_map(|root| env.in_home(root)).collect();
    };
    list.split(',').map(str::trim).filter(|root| !root.is_empty()).map(PathBuf::from).collect()
}

/// A user may name the projects folder itself as a root.
fn projects_folder(root: PathBuf) -> PathBuf {
    if root.ends_with(PROJECTS_FOLDER) { root } else { root.join(PROJECTS_FOLDER) }
}

fn parent_name(path: &Path) -> Option<&str> {
    path.parent()?.file_name()?.to_str()
}

/// A transcript's file name, without `.jsonl` or a compression suffix.
fn transcript_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.trim_end_matches(".gz").trim_end_matches(".zst").strip_suffix(".jsonl")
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
