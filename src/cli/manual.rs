//! `ctxrot completions` and `ctxrot man`: the command line's description of itself.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Outcome, output};

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot completions bash > ~/.local/share/bash-completion/completions/ctxrot
  ctxrot completions fish > ~/.config/fish/completions/ctxrot.fish")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "ctxrot", &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(Outcome::Done)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot man | man -l -
  ctxrot man stats > ~/.local/share/man/man1/ctxrot-stats.1")]
pub struct Page {
    /// The command to describe [default: ctxrot itself]
    command: Option<String>,
}

impl Page {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut root = Cli::command();
        root.build();
        let described = match &self.command {
            Some(name) => root.find_subcommand(name).cloned().ok_or_else(|| {
                anyhow::anyhow!("`{name}` is no command. `ctxrot --help` lists them.")
            })?,
            None => root,
        };
        let mut page = Vec::new();
        Man::new(described).render(&mut page)?;
        output::print(&String::from_utf8(page)?)?;
        Ok(Outcome::Done)
    }
}
