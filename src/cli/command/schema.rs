//! `ctxrot schema`

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::cli::exit::Exit;
use crate::cli::output;
use crate::format::log;
use crate::report::analysis::Analysis;
use crate::report::audit::Audit;
use crate::report::check::Check;
use crate::report::clean::CleanPlan;
use crate::report::compare::Comparison;
use crate::report::continuity::Continuity;
use crate::report::explain::Explanation;
use crate::report::export::{FlatTurn, NativeExport};
use crate::report::handoff::Handoff;
use crate::report::savings::SavingsReport;
use crate::report::sessions::SessionList;
use crate::report::show::Shown;
use crate::report::simulation::{PeriodSimulation, Simulation};
use crate::report::stats::Stats;
use crate::report::status::Status;
use crate::report::turns::TurnRow;
use crate::report::usage::UsageReport;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot schema stats")]
pub struct SchemaArgs {
    /// Whose JSON to describe
    subject: SchemaSubject,
}

#[derive(Clone, Copy, ValueEnum)]
enum SchemaSubject {
    #[value(alias = "watch")]
    Stats,
    Audit,
    Explain,
    Show,
    Simulate,
    /// `simulate` with a filter, on many sessions
    SimulatePeriod,
    Analyze,
    #[cfg(feature = "deep-analyze")]
    DeepAnalyze,
    Check,
    Sessions,
    Usage,
    Compare,
    Continuity,
    Handoff,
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

impl SchemaArgs {
    pub fn run(self) -> anyhow::Result<Exit> {
        let schema = match self.subject {
            SchemaSubject::Stats => schema_of::<Stats>(),
            SchemaSubject::Audit => schema_of::<Audit>(),
            SchemaSubject::Explain => schema_of::<Explanation>(),
            SchemaSubject::Show => schema_of::<Shown>(),
            SchemaSubject::Simulate => schema_of::<Simulation>(),
            SchemaSubject::SimulatePeriod => schema_of::<PeriodSimulation>(),
            SchemaSubject::Analyze => schema_of::<Analysis>(),
            #[cfg(feature = "deep-analyze")]
            SchemaSubject::DeepAnalyze => schema_of::<crate::report::deep_analysis::DeepAnalysis>(),
            SchemaSubject::Check => schema_of::<Check>(),
            SchemaSubject::Sessions => schema_of::<SessionList>(),
            SchemaSubject::Usage => schema_of::<UsageReport>(),
            SchemaSubject::Compare => schema_of::<Comparison>(),
            SchemaSubject::Continuity => schema_of::<Continuity>(),
            SchemaSubject::Handoff => schema_of::<Handoff>(),
            SchemaSubject::Clean => schema_of::<CleanPlan>(),
            SchemaSubject::Savings => schema_of::<SavingsReport>(),
            SchemaSubject::Tail => schema_of::<TurnRow>(),
            SchemaSubject::Statusline => schema_of::<Status>(),
            SchemaSubject::Export => schema_of::<NativeExport<'_>>(),
            SchemaSubject::Turns => schema_of::<FlatTurn<'_>>(),
            SchemaSubject::Log => log::schema(),
        };
        output::print_json(&schema)?;
        Ok(Exit::Success)
    }
}

fn schema_of<T: JsonSchema>() -> schemars::Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}
