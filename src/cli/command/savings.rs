//! `ctxrot savings`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use crate::clean::savings_log;
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot savings --json")]
pub struct SavingsArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SavingsArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let savings = savings_log::read(&savings_log_path(app)?)?;
        output::warn_of_each(&savings.warnings);
        output::show(self.json, &savings, || render::clean::savings(&savings))?;
        Ok(Exit::Success)
    }
}

pub fn savings_log_path(app: &App) -> anyhow::Result<PathBuf> {
    let data_dir = app.env.data_dir.as_deref();
    let data_dir = data_dir.context("there is no home folder. Set CTXROT_DATA_DIR")?;
    Ok(savings_log::path(data_dir))
}
