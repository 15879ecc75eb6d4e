//! `ctxrot savings`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::app::App;
use super::{Outcome, output};
use crate::clean::ledger;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot savings --json")]
pub struct Command {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn ledger_path(app: &App) -> anyhow::Result<PathBuf> {
    app.env
        .data_dir
        .as_deref()
        .map(ledger::path)
        .context("there is no home folder. Set CTXROT_DATA_DIR")
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let savings = ledger::read(&ledger_path(app)?)?;
        savings.warnings.iter().for_each(|warning| output::warn(warning));
        output::show(self.json, &savings, || render::clean::savings(&savings))?;
        Ok(Outcome::Done)
    }
}
