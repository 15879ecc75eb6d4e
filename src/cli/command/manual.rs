//! `ctxrot completions` and `ctxrot man`: the command line's description of itself.

use clap::Args;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::exit::Exit;
use crate::cli::output;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot completions bash > ~/.local/share/bash-completion/completions/ctxrot
  ctxrot completions fish > ~/.config/fish/completions/ctxrot.fish")]
pub struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self, mut root: clap::Command) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "ctxrot", &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(Exit::Success)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot man | man -l -
  ctxrot man stats > ~/.local/share/man/man1/ctxrot-stats.1")]
pub struct ManArgs {
    /// The command to describe [default: ctxrot itself]
    command: Option<String>,
}

impl ManArgs {
    pub fn run(self, mut root: clap::Command) -> anyhow::Result<Exit> {
        root.build();
        let described = match &self.command {
            Some(name) => match root.find_subcommand(name) {
                Some(command) => command.clone(),
                None => anyhow::bail!("`{name}` is no command. `ctxrot --help` lists them."),
            },
            None => root,
        };
        let mut page = Vec::new();
        Man::new(described).render(&mut page)?;
        output::print(&String::from_utf8(page)?)?;
        Ok(Exit::Success)
    }
}
