//! `ctxrot report`

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use crate::cli::app::App;
use crate::cli::destination::Destination;
use crate::cli::exit::Exit;
use crate::cli::html_page::write_page;
use crate::cli::reading;
use crate::cli::session_args::SessionArgs;
use crate::metric::call_rows::main_call_scores;
use crate::metric::detail::session_detail;
use crate::metric::explain::items::rows_by_cost;
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::report::simulation;
use crate::model::redact::{Redactor, masked};
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::render::html::session::charts::ChartSeries;
use crate::render::html::session::page::document;
use crate::render::html::session::tables::MOST_ITEMS;
use crate::render::html::settings::HtmlSettings;
use crate::report::detail::{CallScores, SessionDetail};
use crate::report::explain::ItemRow;
use crate::session::call_texts::CallTexts;
use crate::session::keep::HistoryWithText;

#[derive(Args)]
#[command(after_help = "Example:
  ctxrot report f82fa48e --redact -o report.html")]
pub struct ReportArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// Write to this file [default: report.html on a terminal, else standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// Include text as labels: the title, how prompts open, and commands
    #[arg(long)]
    content: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,
}

impl ReportArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let location = app.locate(&self.session)?;
        let mut path = self.output.clone();
        if path.is_none() && std::io::stdout().is_terminal() {
            path = Some("report.html".into());
        }
        let inputs = std::iter::once(location.path.as_path());
        let destination = Destination::open(path.as_deref(), self.force, inputs)?;
        let settings = app.read_settings()?.redacting(self.redact).for_scoring();
        let mut reader = reading::read_session(&location, settings)?;
        let calls = score_and_drop_calls(&mut reader)?;
        let read = reader.session()?;
        write_page(destination, self.redact, |redactor| self.page(app, &read, &calls, redactor))
    }

    fn page(
        &self,
        app: &App,
        read: &ReadSession<'_, HistoryWithText>,
        calls: &[CallScores],
        redactor: Option<&mut Redactor>,
    ) -> serde_json::Result<String> {
        let ReadSession { profile, log, .. } = read;
        let history = &read.history.history;
        let settings = app.report_settings();
        // The replay takes the most memory, so it goes before the detail is made.
        let policies =
            simulation(profile, history, &read.stats(&settings), ContextPolicy::default()).ranking;
        let mut detail = session_detail(profile, history, log, &settings, Some(MOST_ITEMS));
        if self.redact {
            mask_what_is_cut(&mut detail);
        }
        let mut items = rows_by_cost(profile, history, log.fold).map(|mut item| {
            if self.redact {
                mask_item(&mut item);
            }
            item
        });
        let series = ChartSeries { calls, items: &mut items };
        let settings = HtmlSettings { with_content: self.content };
        document(&detail, series, &policies, &settings, &app.render_settings(), redactor)
    }
}

/// The page needs no more of the calls than their scores, so their memory is given back.
fn score_and_drop_calls(reader: &mut Reader<HistoryWithText>) -> anyhow::Result<Vec<CallScores>> {
    let scores = main_call_scores(&reader.session()?.calls());
    reader.settings.fold.keep.check()?;
    for history in reader.histories_mut() {
        history.texts = CallTexts::default();
    }
    Ok(scores)
}

/// Masks the names and paths that the page shortens. The reader has masked the labels.
fn mask_what_is_cut(detail: &mut SessionDetail) {
    // The headline shows a project by its last name, which for a home folder is the user's.
    let session = &mut detail.stats.session;
    session.cwd = session.cwd.as_deref().map(masked);
    for miss in &mut detail.stats.cache.misses {
        miss.tool = miss.tool.as_deref().map(|tool| masked(tool).into());
    }
    for phase in &mut detail.by_size.phases {
        phase.name = masked(&phase.name);
    }
    for item in &mut detail.by_cost.items {
        mask_item(item);
    }
}

fn mask_item(item: &mut ItemRow) {
    item.label = masked(&item.label);
    item.file = item.file.as_deref().map(masked);
    for part in &mut item.parts {
        part.name = masked(&part.name).into();
    }
}
