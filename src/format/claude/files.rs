//! Where Claude Code keeps sessions and their subagents.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::format::Companion;
use crate::json::Parser;
use crate::sys::env::Env;

pub fn homes(env: &Env) -> Vec<PathBuf> {
    let roots: Vec<PathBuf> = match env.var("CLAUDE_CONFIG_DIR") {
        Some(list) => {
            list.split(',').map(str::trim).filter(|root| !root.is_empty()).map(Into::into).collect()
        }
        None => {
            [".claude", ".config/claude"].into_iter().filter_map(|root| env.in_home(root)).collect()
        }
    };
    let projects =
        |root: PathBuf| if root.ends_with("projects") { root } else { root.join("projects") };
    roots.into_iter().map(projects).collect()
}

/// A project's folder is its path, with every other character than a letter or digit as `-`.
pub fn is_filed_under(path: &Path, project: &str) -> bool {
    let folder = path.parent().and_then(Path::file_name).and_then(|folder| folder.to_str());
    let spelled =
        project.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' });
    folder.is_some_and(|folder| folder.chars().eq(spelled))
}

pub fn is_companion(path: &Path) -> bool {
    agent_of(path).is_some()
}

pub fn companions(path: &Path) -> Vec<Companion> {
    let Some(stem) = stem_of(path) else { return Vec::new() };
    let files = WalkDir::new(path.with_file_name(stem).join("subagents")).into_iter().flatten();
    files.filter_map(|entry| companion(entry.into_path())).collect()
}

pub fn shared_companions(folder: &Path) -> Vec<Companion> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let agents = files.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"agent-"));
    agents.filter_map(|entry| companion(entry.path())).collect()
}

fn companion(path: PathBuf) -> Option<Companion> {
    Some(Companion { agent: agent_of(&path)?.into(), path })
}

pub fn label(path: &Path) -> Option<String> {
    let meta = std::fs::read(path.with_file_name(format!("{}.meta.json", stem_of(path)?))).ok()?;
    let label = Parser::default().parse(&meta, |meta| {
        meta.get("description").or(meta.get("agentType")).nonempty().map(str::to_owned)
    });
    label.ok()?
}

/// A transcript's file name, without `.jsonl` or a compression suffix.
fn stem_of(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.trim_end_matches(".gz").trim_end_matches(".zst").strip_suffix(".jsonl")
}

fn agent_of(path: &Path) -> Option<&str> {
    stem_of(path)?.strip_prefix("agent-")
}
