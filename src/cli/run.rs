//! From the process's arguments to its exit status.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, ColorChoice, CommandFactory, FromArgMatches, Subcommand};

use super::app::App;
use super::config::load_settings;
use super::dispatch::{Cli, Command};
use super::exit::Exit;
use super::settings::UserSettings;
use super::{help, output};
use crate::cli::command::dashboard::DashboardArgs;
use crate::input::mapped::exit_on_truncation;
use crate::sys::env::Env;

pub fn main() -> ExitCode {
    exit_on_truncation();
    let matches = match parse_arguments() {
        Ok(matches) => matches,
        Err(error) => return print_usage_error(&error),
    };
    let exit = match run(&matches) {
        Ok(exit) => exit,
        Err(error) if is_closed_pipe(&error) => Exit::Success,
        Err(error) => {
            output::error(&format!("{error:#}"));
            Exit::Failure
        }
    };
    exit.into()
}

/// Before it parses, clap copies every setting into every command, which a status line would feel.
/// So the first try knows only the commands that the arguments name. Errors come from the whole parser.
fn parse_arguments() -> Result<ArgMatches, clap::Error> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let root = clap::Command::new("ctxrot").version(env!("CARGO_PKG_VERSION"));
    let mut parser = UserSettings::augment_args(root);
    for command in Command::augment_subcommands(clap::Command::default()).get_subcommands() {
        if arguments.iter().any(|argument| argument == command.get_name()) {
            parser = parser.subcommand(command.clone());
        }
    }
    match parser.try_get_matches() {
        Err(error) if error.kind() != ErrorKind::DisplayVersion => Cli::command().try_get_matches(),
        parsed => parsed,
    }
}

fn run(matches: &ArgMatches) -> anyhow::Result<Exit> {
    let env = Arc::new(Env::of_process());
    let app = load_settings(matches, &env).map(|settings| App { settings, env });
    match app.as_ref().ok().and_then(|app| app.settings.color) {
        Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorChoice::Auto) | None => {}
    }
    if matches.subcommand().is_some() {
        return Command::from_arg_matches(matches)?.run(app);
    }
    if io::stdout().is_terminal() {
        return Command::Dashboard(DashboardArgs::default()).run(app);
    }
    output::print(&help::overview())?;
    Ok(Exit::Success)
}

/// On any other exit status than 0 a host blanks its status line, or blocks what a hook was run for.
/// So there even bad flags get that. Help and the version come this way too.
fn print_usage_error(error: &clap::Error) -> ExitCode {
    let help = help::requested(error);
    let error = help.as_ref().unwrap_or(error);
    // With the stream closed, there is nowhere left to report to.
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let lenient = Cli::command().ignore_errors(true).try_get_matches();
    if lenient.is_ok_and(|matches| matches!(matches.subcommand_name(), Some("statusline" | "hook")))
    {
        return ExitCode::SUCCESS;
    }
    ExitCode::from(error.exit_code() as u8)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    /// Windows has three codes for a closed pipe, and Rust knows the other two.
    const PIPE_NOT_CONNECTED: i32 = 233;

    let Some(error) = error.downcast_ref::<io::Error>() else { return false };
    error.kind() == io::ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED))
}
