//! `ctxrot hook`

use std::io::IsTerminal;

use clap::Args;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::hook::event::HookEvent;
use crate::cli::hook::init::HookHost;
use crate::cli::hook::respond::respond;
use crate::cli::{host_input, output};

#[derive(Args)]
#[command(after_help = "The agent runs this, and gives it an event on standard input. It is silent
unless it has something worth saying, and always exits with status 0.

Example:
  ctxrot hook --init claude     print the settings for Claude Code")]
pub struct HookArgs {
    /// Print the snippet to paste into this host's settings
    #[arg(long, value_name = "HOST")]
    init: Option<HookHost>,

    /// Say on standard error what went wrong, in place of staying silent
    #[arg(long)]
    verbose: bool,
}

impl HookArgs {
    /// Never fails: a host takes status 2 as an order to block, and shows any other as an error.
    pub fn run(self, app: anyhow::Result<App>) -> Exit {
        let is_verbose = self.verbose;
        std::panic::set_hook(Box::new(move |panic| {
            if is_verbose {
                output::error(&panic.to_string());
            }
            std::process::exit(0);
        }));
        let answered = match self.init {
            Some(host) => Ok(host.snippet()),
            None => answer(app),
        };
        match answered {
            // With standard output closed, there is nobody to answer.
            Ok(text) => drop(output::print_raw(&text)),
            Err(error) if self.verbose => output::error(&format!("{error:#}")),
            Err(_) => {}
        }
        Exit::Success
    }
}

/// The input is read even if the settings are wrong, so that the host can finish writing it.
fn answer(app: anyhow::Result<App>) -> anyhow::Result<String> {
    if std::io::stdin().is_terminal() {
        output::note("an agent runs this command. `ctxrot hook --init claude` prints its settings");
    }
    let event = host_input::value_of_stdin().as_ref().and_then(HookEvent::of);
    let app = app?;
    let Some(event) = event else { return Ok(String::new()) };
    Ok(respond(&event, &app)?.text(&event))
}
