//! The command line: one file per command, arguments in and a report out.

mod analyze;
mod app;
mod check;
mod clean;
mod continuity;
mod dashboard;
#[cfg(feature = "deep-analyze")]
mod deep_analyze;
mod destination;
mod explain;
mod export;
mod filters;
mod manual;
mod output;
mod period;
mod report;
mod reset;
mod savings;
mod schema;
mod sessions;
mod settings;
mod simulate;
mod stats;
mod statusline;
mod survey;
mod tail;
mod terminal;
mod usage;
mod values;
mod watch;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::app::App;
use self::settings::Settings;
use crate::sys::env::Env;

/// A profiler for an LLM agent's context window: what it cost, what fills it, whether it is
/// rotting, and what to do now.
#[derive(Parser)]
#[command(name = "ctxrot", version, max_term_width = 80)]
#[command(after_help = "Examples:
  ctxrot stats                  the newest session of this project
  ctxrot watch                  a live panel beside a running agent
  ctxrot usage --since 30d      what the last month cost")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    settings: Settings,
}

// Deferred, so that a run builds the flags of its own command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// How is this session doing, and what should I do?
    #[command(visible_alias = "summary")]
    Stats(stats::Command),
    /// What fills the context, and what has each piece cost?
    Explain(explain::Command),
    /// What would another context policy have cost?
    Simulate(simulate::Command),
    /// Is the agent repeating itself?
    Analyze(analyze::Command),
    /// Have a model explore a session and write a report on its rot
    #[cfg(feature = "deep-analyze")]
    DeepAnalyze(deep_analyze::DeepAnalyzeArgs),
    /// Are these sessions within my limits? For CI and hooks
    Check(check::Command),
    /// Keep a live panel on a running session
    Watch(watch::Command),
    /// Print a line for each turn as it happens
    Tail(tail::Command),
    /// Print one short segment for a status line or prompt
    Statusline(statusline::Command),
    /// Which session is burning money, or rotting?
    Sessions(sessions::Command),
    /// What did all sessions cost, by day, project or model?
    Usage(usage::Command),
    /// What does this project have to be told again in every session?
    Continuity(continuity::Command),
    /// Browse all sessions in the terminal (also plain `ctxrot`)
    Dashboard(dashboard::Command),
    /// Write a session as one HTML page to share
    Report(report::Command),
    /// Make a slimmer, resumable copy of a Claude Code session
    Clean(clean::CleanArgs),
    /// Total what cleans were projected to save
    Savings(savings::SavingsArgs),
    /// Write sessions in a portable format
    Export(export::ExportArgs),
    /// Delete the recorder's logs, or clear the cache
    Reset(reset::Command),
    /// Print the JSON Schema of a command's output
    Schema(schema::Command),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print a manual page
    Man(manual::Page),
}

enum Outcome {
    Done,
    LimitCrossed,
    /// The command has printed its own errors.
    Failed,
}

pub fn main() -> ExitCode {
    crate::input::mapped::exit_on_truncation();
    let matches = match Cli::command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) => return refuse(&error),
    };
    match run(&matches) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::LimitCrossed) => ExitCode::from(1),
        Ok(Outcome::Failed) => ExitCode::from(2),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(matches: &ArgMatches) -> anyhow::Result<Outcome> {
    let env = Env::of_process();
    let app = Settings::load(matches, &env).map(|settings| App { settings, env });
    match app.as_ref().ok().and_then(|app| app.settings.color) {
        Some(ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorChoice::Auto) | None => {}
    }
    let command = match matches.subcommand() {
        Some(_) => Command::from_arg_matches(matches)?,
        None if io::stdout().is_terminal() => Command::Dashboard(dashboard::Command::default()),
        None => {
            output::print(&Cli::command().render_help().ansi().to_string())?;
            return Ok(Outcome::Done);
        }
    };
    match command {
        Command::Stats(command) => command.run(&app?),
        Command::Explain(command) => command.run(&app?),
        Command::Simulate(command) => command.run(&app?),
        Command::Check(command) => command.run(&app?),
        Command::Watch(command) => command.run(&app?),
        Command::Tail(command) => command.run(&app?),
        Command::Statusline(command) => Ok(command.run(app)),
        Command::Sessions(command) => command.run(&app?),
        Command::Usage(command) => command.run(&app?),
        Command::Continuity(command) => command.run(&app?),
        Command::Clean(command) => command.run(&app?),
        Command::Savings(command) => command.run(&app?),
        Command::Dashboard(command) => command.run(&app?),
        Command::Report(command) => command.run(&app?),
        Command::Export(command) => command.run(&app?),
        Command::Analyze(command) => command.run(&app?),
        #[cfg(feature = "deep-analyze")]
        Command::DeepAnalyze(command) => command.run(&app?),
        Command::Reset(command) => command.run(&app?),
        Command::Schema(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }
}

/// A host blanks its status line on any other exit status than 0, so even bad flags get that.
fn refuse(error: &clap::Error) -> ExitCode {
    let lenient = Cli::command().ignore_errors(true).try_get_matches();
    let is_statusline =
        lenient.is_ok_and(|matches| matches.subcommand_name() == Some("statusline"));
    let _ = error.print();
    ExitCode::from(if is_statusline { 0 } else { error.exit_code() as u8 })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
