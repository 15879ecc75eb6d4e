//! The command line: one file per command, arguments in and a report out.

mod app;
mod output;
mod schema;
mod settings;
mod stats;
mod values;

use std::io;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::app::App;
use self::settings::Settings;
use crate::env::Env;

/// A profiler for an LLM agent's context window: what it cost, what fills it, whether it is
/// rotting, and what to do now.
#[derive(Parser)]
#[command(name = "ctxrot", version, max_term_width = 80)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// How is this session doing, and what should I do?
    #[command(visible_alias = "summary")]
    Stats(stats::Command),
    /// Print the JSON Schema of a command's output
    Schema(schema::Command),
}

enum Outcome {
    Done,
}

pub fn main() -> ExitCode {
    crate::input::mapped::exit_on_truncation();
    match run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run() -> anyhow::Result<Outcome> {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches)?;
    let env = Env::of_process();
    let app = App { settings: Settings::load(&matches, &env)?, env };
    match app.settings.color {
        Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorChoice::Auto) | None => {}
    }
    match cli.command {
        Command::Stats(command) => command.run(&app),
        Command::Schema(command) => command.run(),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
