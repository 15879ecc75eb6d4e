//! `ctxrot schema`

use clap::{Args, ValueEnum};
use schemars::generate::SchemaSettings;

use super::{Outcome, output};
use crate::report;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot schema stats")]
pub struct Command {
    /// Whose JSON to describe
    subject: Subject,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    #[value(alias = "watch")]
    Stats,
    Explain,
    Simulate,
    Analyze,
    #[cfg(feature = "deep-analyze")]
    DeepAnalyze,
    Check,
    Sessions,
    Usage,
    Continuity,
    Clean,
    Savings,
    Tail,
    Statusline,
    /// One line of `export -f ctxrot`
    Export,
    /// One line of `export -f turns`
    Turns,
    /// One line of ctxrot's own log format
    Log,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let schema = match self.subject {
            Subject::Stats => generator.into_root_schema_for::<report::stats::Stats>(),
            Subject::Explain => generator.into_root_schema_for::<report::explain::Explanation>(),
            Subject::Simulate => generator.into_root_schema_for::<report::simulation::Simulation>(),
            Subject::Check => generator.into_root_schema_for::<report::check::Check>(),
            Subject::Sessions => generator.into_root_schema_for::<report::sessions::SessionList>(),
            Subject::Usage => generator.into_root_schema_for::<report::usage::UsageReport>(),
            Subject::Continuity => {
                generator.into_root_schema_for::<report::continuity::Continuity>()
            }
            Subject::Clean => generator.into_root_schema_for::<report::clean::CleanPlan>(),
            Subject::Savings => generator.into_root_schema_for::<report::savings::SavingsReport>(),
            Subject::Export => generator.into_root_schema_for::<report::export::NativeExport<'_>>(),
            Subject::Turns => generator.into_root_schema_for::<report::export::FlatTurn<'_>>(),
            Subject::Log => crate::format::log::schema(),
            Subject::Analyze => generator.into_root_schema_for::<report::analysis::Analysis>(),
            #[cfg(feature = "deep-analyze")]
            Subject::DeepAnalyze => {
                generator.into_root_schema_for::<report::deep_analysis::DeepAnalysis>()
            }
            Subject::Tail => generator.into_root_schema_for::<report::turns::TurnRow>(),
            Subject::Statusline => generator.into_root_schema_for::<report::status::Status>(),
        };
        output::print_json(&schema)?;
        Ok(Outcome::Done)
    }
}
