//! The flags that choose among many sessions.

use std::path::Path;

use clap::Args;

use super::app::App;
use super::period::PeriodArgs;
use crate::format::FORMATS;
use crate::model::paths;

#[derive(Args, Clone, Default)]
pub struct Filters {
    /// Only this project: a folder, or a part of its path
    #[arg(long, value_name = "PROJECT")]
    pub project: Option<String>,

    /// Only this agent's sessions, such as claude, codex, gemini or pi
    #[arg(long, value_name = "AGENT", value_parser = agent)]
    agent: Option<String>,

    #[command(flatten)]
    pub period: PeriodArgs,
}

fn agent(text: &str) -> Result<String, String> {
    let text = &text.to_lowercase();
    let names: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    let is_known = !text.is_empty() && names.iter().any(|name| name.starts_with(text));
    is_known
        .then(|| text.to_owned())
        .ok_or(format!("expected the start of one of {}", names.join(", ")))
}

impl Filters {
    pub fn admits(&self, format: &str, project: Option<&str>, app: &App) -> bool {
        let in_project = |wanted: &String| {
            project.is_some_and(|project| is_project(project, wanted, &app.env.cwd))
        };
        self.agent.as_ref().is_none_or(|agent| format.starts_with(agent))
            && self.project.as_ref().is_none_or(in_project)
    }
}

/// A path names a folder and everything under it. Any other text is searched for.
pub fn is_project(project: &str, wanted: &str, cwd: &Path) -> bool {
    if paths::is_absolute(wanted) || wanted.starts_with('.') {
        return paths::below(
            &paths::resolve(&cwd.to_string_lossy(), wanted),
            &paths::resolve(project, "."),
        )
        .is_some();
    }
    project.to_lowercase().contains(&wanted.to_lowercase())
}
