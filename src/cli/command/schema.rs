//! `ctxrot schema`
//!
//! It prints the files in `docs/schema`. Only the test below derives them from the types of the
//! reports, since that takes an eighth of the crate's build.

use clap::{Args, ValueEnum};

use crate::cli::exit::Exit;
use crate::cli::output;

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
        output::print_raw(self.subject.published())?;
        Ok(Exit::Success)
    }
}

impl SchemaSubject {
    fn published(self) -> &'static str {
        match self {
            Self::Stats => include_str!("../../../docs/schema/stats.json"),
            Self::Audit => include_str!("../../../docs/schema/audit.json"),
            Self::Explain => include_str!("../../../docs/schema/explain.json"),
            Self::Show => include_str!("../../../docs/schema/show.json"),
            Self::Simulate => include_str!("../../../docs/schema/simulate.json"),
            Self::SimulatePeriod => include_str!("../../../docs/schema/simulate-period.json"),
            Self::Analyze => include_str!("../../../docs/schema/analyze.json"),
            #[cfg(feature = "deep-analyze")]
            Self::DeepAnalyze => include_str!("../../../docs/schema/deep-analyze.json"),
            Self::Check => include_str!("../../../docs/schema/check.json"),
            Self::Sessions => include_str!("../../../docs/schema/sessions.json"),
            Self::Usage => include_str!("../../../docs/schema/usage.json"),
            Self::Compare => include_str!("../../../docs/schema/compare.json"),
            Self::Continuity => include_str!("../../../docs/schema/continuity.json"),
            Self::Handoff => include_str!("../../../docs/schema/handoff.json"),
            Self::Clean => include_str!("../../../docs/schema/clean.json"),
            Self::Savings => include_str!("../../../docs/schema/savings.json"),
            Self::Tail => include_str!("../../../docs/schema/tail.json"),
            Self::Statusline => include_str!("../../../docs/schema/statusline.json"),
            Self::Export => include_str!("../../../docs/schema/export.json"),
            Self::Turns => include_str!("../../../docs/schema/turns.json"),
            Self::Log => include_str!("../../../docs/schema/log.json"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
    use schemars::JsonSchema;
    use schemars::generate::SchemaSettings;

    fn schema_of<T: JsonSchema>() -> schemars::Schema {
        SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
    }

    fn derived(subject: SchemaSubject) -> schemars::Schema {
        match subject {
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
        }
    }

    #[test]
    fn the_published_schemas_are_those_of_the_types() {
        for &subject in SchemaSubject::value_variants() {
            let derived = serde_json::to_string_pretty(&derived(subject)).unwrap() + "\n";
            let name = subject.to_possible_value().unwrap().get_name().to_owned();
            let path = format!("{}/docs/schema/{name}.json", env!("CARGO_MANIFEST_DIR"));
            if std::env::var_os("UPDATE_SCHEMAS").is_some() {
                std::fs::write(path, derived).unwrap();
            } else {
                let is_current = derived == subject.published();
                assert!(
                    is_current,
                    "{path} is stale. Run: UPDATE_SCHEMAS=1 cargo test --lib schemas"
                );
            }
        }
    }
}
