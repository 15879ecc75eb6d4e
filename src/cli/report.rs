//! `ctxrot report`

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use super::app::{App, SessionArgs};
use super::destination::Destination;
use super::{Outcome, output};
use crate::export::redact::Redactor;
use crate::metric::simulation::Policy;
use crate::render::html;
use crate::render::html::data::HtmlData;
use crate::render::html::settings::HtmlSettings;
use crate::report::portrait::Portrait;
use crate::report::simulation::Simulation;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot report f82fa48e --redact -o report.html")]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,

    /// Write to this file [default: report.html on a terminal, else standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// Include text as labels: the title, how prompts open, and commands
    #[arg(long)]
    content: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let target = app.locate(&self.session)?;
        let path =
            self.output.or_else(|| std::io::stdout().is_terminal().then(|| "report.html".into()));
        let mut to =
            Destination::open(path.as_deref(), self.force, std::iter::once(&*target.path))?;
        let reader = app.read(&target, app.options()?.with_text())?;
        let (profile, mut portrait) =
            (reader.profile()?, Portrait::of(&reader, &app.circumstances())?);
        let mut redactor = self.redact.then(Redactor::default);
        // The headline shows a project by its last name, which for a home folder is the user's.
        redactor
            .iter_mut()
            .zip(&mut portrait.stats.session.cwd)
            .for_each(|(redactor, cwd)| redactor.text(cwd));
        let policies = Simulation::of(profile, &portrait.stats, Policy::default());
        let choices = HtmlSettings {
            with_content: self.content,
            has_named_phases: profile.session.facts.phase.is_some(),
        };
        let data = HtmlData::of(&portrait, &policies, &choices, &app.view(&self.session, ""));
        let mut data = serde_json::to_value(data)?;
        redactor.iter_mut().for_each(|redactor| redactor.value(&mut data));
        to.write(html::page::document(&data))?;
        to.finish()?;
        redactor.iter().for_each(|redactor| output::note(&redactor.summary()));
        path.iter().for_each(|path| output::note(&format!("wrote {}", path.display())));
        Ok(Outcome::Done)
    }
}
