//! The list of commands, and the call that runs the chosen one.

use clap::{CommandFactory, Parser, Subcommand};

use super::app::App;
#[cfg(feature = "deep-analyze")]
use super::command::deep_analyze::DeepAnalyzeArgs;
use super::exit::Exit;
use super::settings::UserSettings;
use crate::cli::command::analyze::AnalyzeArgs;
use crate::cli::command::audit::AuditArgs;
use crate::cli::command::check::CheckArgs;
use crate::cli::command::clean::CleanArgs;
use crate::cli::command::compare::CompareArgs;
use crate::cli::command::continuity::ContinuityArgs;
use crate::cli::command::dashboard::DashboardArgs;
use crate::cli::command::explain::ExplainArgs;
use crate::cli::command::export::ExportArgs;
use crate::cli::command::handoff::HandoffArgs;
use crate::cli::command::hook::HookArgs;
use crate::cli::command::manual::{CompletionsArgs, ManArgs};
use crate::cli::command::report::ReportArgs;
use crate::cli::command::reset::ResetArgs;
use crate::cli::command::savings::SavingsArgs;
use crate::cli::command::schema::SchemaArgs;
use crate::cli::command::sessions::SessionsArgs;
use crate::cli::command::show::ShowArgs;
use crate::cli::command::simulate::SimulateArgs;
use crate::cli::command::stats::StatsArgs;
use crate::cli::command::statusline::StatuslineArgs;
use crate::cli::command::tail::TailArgs;
use crate::cli::command::usage::UsageArgs;
use crate::cli::command::watch::WatchArgs;

/// A profiler for an LLM agent's context window: what it cost, what fills it, whether it is
/// rotting, and what to do now.
#[derive(Parser)]
#[command(name = "ctxrot", bin_name = "ctxrot", version, max_term_width = 80)]
#[command(after_help = "Examples:
  ctxrot stats                  the newest session of this project
  ctxrot audit                  what to change, and what that saves
  ctxrot watch                  a live panel beside a running agent
  ctxrot usage --since 30d      what the last month cost")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    settings: UserSettings,
}

// A new command also needs a group in `help.rs`, and a list in `settings_used.rs`.
// Deferred, so that a run builds the flags of its own command only.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// How is this session doing, and what should I do?
    #[command(visible_alias = "summary")]
    Stats(StatsArgs),
    /// Which changes would lower my bill most?
    Audit(AuditArgs),
    /// What fills the context, and what has each piece cost?
    Explain(ExplainArgs),
    /// What is on this line of a transcript, and why was it flagged?
    Show(ShowArgs),
    /// What would another context policy have cost?
    Simulate(SimulateArgs),
    /// Is the agent repeating itself?
    Analyze(AnalyzeArgs),
    /// Have a model explore a session and write a report on its rot
    #[cfg(feature = "deep-analyze")]
    DeepAnalyze(DeepAnalyzeArgs),
    /// Are these sessions within my limits? For CI
    Check(CheckArgs),
    /// Keep a live panel on a running session
    Watch(WatchArgs),
    /// Print a line for each turn as it happens
    Tail(TailArgs),
    /// Print one short segment for a status line or prompt
    Statusline(StatuslineArgs),
    /// Warn inside the agent, when it is run as a hook
    Hook(HookArgs),
    /// Which session is burning money, or rotting?
    Sessions(SessionsArgs),
    /// What did sessions cost, by day, project, tool, file or skill?
    Usage(UsageArgs),
    /// What changed between two sessions, folders or periods?
    Compare(CompareArgs),
    /// What does this project have to be told again in every session?
    Continuity(ContinuityArgs),
    /// Browse all sessions in the terminal (also plain `ctxrot`)
    Dashboard(DashboardArgs),
    /// Write a session as one HTML page to share
    Report(ReportArgs),
    /// Write a note from which a fresh session can carry on
    Handoff(HandoffArgs),
    /// Make a slimmer, resumable copy of a Claude Code session
    Clean(CleanArgs),
    /// Total what cleans were projected to save
    Savings(SavingsArgs),
    /// Write sessions in a portable format
    Export(ExportArgs),
    /// Delete the recorder's logs, the cache or the rate-limit readings
    Reset(ResetArgs),
    /// Print the JSON Schema of a command's output
    Schema(SchemaArgs),
    /// Print a shell's completion script
    Completions(CompletionsArgs),
    /// Print a manual page
    Man(ManArgs),
}

impl Command {
    /// `app` is an error if the settings are wrong, which matters only to a command that uses them.
    pub fn run(self, app: anyhow::Result<App>) -> anyhow::Result<Exit> {
        match self {
            Self::Stats(args) => args.run(&app?),
            Self::Audit(args) => args.run(&app?),
            Self::Explain(args) => args.run(&app?),
            Self::Show(args) => args.run(&app?),
            Self::Simulate(args) => args.run(&app?),
            Self::Analyze(args) => args.run(&app?),
            #[cfg(feature = "deep-analyze")]
            Self::DeepAnalyze(args) => args.run(&app?),
            Self::Check(args) => args.run(&app?),
            Self::Watch(args) => args.run(&app?),
            Self::Tail(args) => args.run(&app?),
            Self::Sessions(args) => args.run(&app?),
            Self::Usage(args) => args.run(&app?),
            Self::Compare(args) => args.run(&app?),
            Self::Continuity(args) => args.run(&app?),
            Self::Dashboard(args) => args.run(&app?),
            Self::Report(args) => args.run(&app?),
            Self::Handoff(args) => args.run(&app?),
            Self::Clean(args) => args.run(&app?),
            Self::Savings(args) => args.run(&app?),
            Self::Export(args) => args.run(&app?),
            Self::Reset(args) => args.run(&app?),
            Self::Statusline(args) => Ok(args.run(app)),
            Self::Hook(args) => Ok(args.run(app)),
            Self::Schema(args) => args.run(),
            Self::Completions(args) => args.run(Cli::command()),
            Self::Man(args) => args.run(Cli::command()),
        }
    }
}
