//! `ctxrot export`: hands each chosen session to the writer of one format.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::cli::app::App;
use crate::cli::destination::Destination;
use crate::cli::exit::Exit;
use crate::cli::export_selection::{ExportSelection, SelectionArgs};
use crate::cli::output;
use crate::export::conversation::ContentPolicy;
use crate::export::csv::CsvWriter;
use crate::export::native::NativeWriter;
use crate::export::opentraces::OpenTracesWriter;
use crate::export::output::{ExportOutput, ExportSink};
use crate::export::turns::TurnsWriter;
use crate::export::writer::ExportWriter;
use crate::model::figures::counted;
use crate::model::redact::Redactor;

const RAW_CONTENT_WARNING: &str = "this export holds raw prompts, replies and tool output, \
    which may include secrets. See --redact and --no-content";

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot export --redact -o session.jsonl
  ctxrot export --since 7d --only-errored -f ctxrot
  ctxrot export --all -f csv -o turns.csv")]
pub struct ExportArgs {
    #[command(flatten)]
    sessions: SelectionArgs,

    #[arg(short, long, default_value = "opentraces")]
    format: ExportFormat,

    /// Write to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// Leave out prompts, replies, and tools' inputs and outputs
    #[arg(long)]
    no_content: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    /// A TraceRecord 0.3.0 on each line
    Opentraces,
    /// A session on each line, in the Python ctxrot's field names
    #[value(alias = "ctxrot-export")]
    Ctxrot,
    /// A row for each turn, with no content
    Csv,
    /// The same rows as JSON lines
    Turns,
}

impl ExportArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let content_policy = self.content_policy();
        let settings = app.report_settings();
        match self.format {
            ExportFormat::Opentraces => {
                self.export(OpenTracesWriter { content_policy, settings }, app)?;
            }
            ExportFormat::Ctxrot => self.export(NativeWriter { content_policy, settings }, app)?,
            ExportFormat::Csv => self.export(CsvWriter::default(), app)?,
            ExportFormat::Turns => self.export(TurnsWriter::default(), app)?,
        }
        Ok(Exit::Success)
    }

    fn content_policy(&self) -> ContentPolicy {
        if self.no_content {
            ContentPolicy::Omit
        } else if self.redact {
            ContentPolicy::Redact
        } else {
            ContentPolicy::Include
        }
    }

    fn export(&self, mut writer: impl ExportWriter, app: &App) -> anyhow::Result<()> {
        let selection = ExportSelection::new(&self.sessions, app)?;
        let locations = selection.locations()?;
        let inputs = locations.iter().map(|location| location.path.as_path());
        let destination = Destination::open(self.output.as_deref(), self.force, inputs)?;
        let mut sink = WarningSink { destination, has_warned_of_content: false };
        if let Some(header) = writer.header() {
            sink.write(&header)?;
        }
        let settings = app.read_settings()?.sharing_folders().redacting(self.redact);
        let mut out =
            ExportOutput { sink: &mut sink, redactor: self.redact.then(Redactor::default) };
        let mut sessions_written = 0;
        selection.read(&locations, &settings, |read| {
            // The first check is of what was stored, and the second of what was read back.
            read.log.fold.keep.check()?;
            writer.write(read, &mut out)?;
            read.log.fold.keep.check()?;
            sessions_written += 1;
            Ok(())
        })?;
        let redactor = out.redactor;
        sink.destination.finish()?;
        report_outcome(sessions_written, redactor, self.output.as_deref());
        Ok(())
    }
}

/// Writes to the destination, and warns once of raw content.
struct WarningSink {
    destination: Destination,
    has_warned_of_content: bool,
}

impl ExportSink for WarningSink {
    fn write(&mut self, text: &str) -> anyhow::Result<()> {
        self.destination.write(text)
    }

    fn expect_raw_content(&mut self) {
        if !self.has_warned_of_content {
            output::warn(RAW_CONTENT_WARNING);
            self.has_warned_of_content = true;
        }
    }
}

/// `path` is the file that was asked for, if any.
fn report_outcome(sessions_written: u64, redactor: Option<Redactor>, path: Option<&Path>) {
    if let Some(redactor) = redactor {
        output::note(&redactor.summary());
    }
    if sessions_written == 0 {
        output::warn("no session matches");
    } else if let Some(path) = path {
        let sessions = counted(sessions_written, "session");
        output::note(&format!("wrote {sessions} to {}", path.display()));
    }
}
