//! The flags that choose among many sessions.

use clap::Args;

use super::app::App;
use super::period::PeriodArgs;
use crate::across::filter::{ProjectFilter, SessionFilter};
use crate::format::FORMATS;

#[derive(Args, Clone, Default)]
pub struct FilterArgs {
    /// Only this project: a folder, or a part of its path
    #[arg(long, value_name = "PROJECT")]
    project: Option<String>,

    /// Only this agent's sessions, such as claude, codex, gemini or pi
    #[arg(long, value_name = "AGENT", value_parser = agent)]
    agent: Option<String>,

    #[command(flatten)]
    pub period: PeriodArgs,
}

impl FilterArgs {
    pub fn is_given(&self) -> bool {
        self.project.is_some() || self.agent.is_some() || self.period.is_given()
    }

    pub fn session_filter(&self, app: &App) -> SessionFilter {
        let project = self.project.as_ref().map(|text| ProjectFilter::parse(text, &app.env.cwd));
        SessionFilter { agent: self.agent.clone(), project }
    }
}

fn agent(text: &str) -> Result<String, String> {
    let start = text.to_lowercase();
    let names: Vec<&str> = FORMATS.iter().map(|format| format.name).collect();
    if start.is_empty() || !names.iter().any(|name| name.starts_with(&start)) {
        return Err(format!("expected the start of one of {}", names.join(", ")));
    }
    Ok(start)
}
