//! What every command starts from: the user's settings, turned into those of each stage, and the
//! way from a name to a session.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::bail;
use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use super::progress::with_progress;
use super::session_args::SessionArgs;
use super::settings::UserSettings;
use super::{output, reading};
use crate::across::budget::{Allowance, Week};
use crate::across::calendar::Calendar;
use crate::across::spending::{Spending, SpendingQuery};
use crate::format;
use crate::input::store::location::{Location, STDIN};
use crate::input::strategy::{Strategy, WORTH_MAPPING};
use crate::metric::settings::ReportSettings;
use crate::model::paths;
use crate::model::time::Time;
use crate::pricing::table::Prices;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::follow::follower::Follower;
use crate::read::lookup;
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::render::headline::short_id;
use crate::render::settings::RenderSettings;
use crate::render::text::quoted;
use crate::session::keep::Keep;
use crate::session::settings::FoldSettings;
use crate::sys::env::Env;

#[derive(Clone)]
pub struct App {
    pub settings: UserSettings,
    pub env: Arc<Env>,
}

impl App {
    pub fn now(&self) -> Option<Time> {
        let clock = Time::from_system(SystemTime::now());
        match self.settings.now {
            Some(moment) => moment.start(&self.zone(), clock),
            None => clock,
        }
    }

    pub fn zone(&self) -> TimeZone {
        self.settings.timezone.clone().unwrap_or_else(|| self.env.zone())
    }

    pub fn calendar(&self) -> Calendar {
        Calendar {
            zone: self.zone(),
            week_start: self.settings.week_start.unwrap_or(Weekday::Monday),
        }
    }

    pub fn search_places(&self) -> SearchPlaces {
        SearchPlaces { dirs: self.settings.dir.clone(), env: Arc::clone(&self.env) }
    }

    pub fn read_settings(&self) -> anyhow::Result<ReadSettings> {
        let settings = &self.settings;
        let may_map = settings.no_mmap != Some(true);
        let strategy = Strategy {
            maps_from: may_map.then_some(WORTH_MAPPING),
            threads: settings.threads.map_or(0, usize::from),
            ..Strategy::default()
        };
        Ok(ReadSettings {
            strategy,
            fold: self.fold_settings()?,
            format: settings.input_format.as_deref().and_then(format::named),
            tokenizer: settings.tokenizer,
            env: Arc::clone(&self.env),
            ..ReadSettings::default()
        })
    }

    fn fold_settings(&self) -> anyhow::Result<FoldSettings> {
        let prices = match &self.settings.prices {
            Some(path) => Prices::with_file(path)?,
            None => Prices::default(),
        };
        let mut scope = Vec::new();
        for root in &self.settings.scope {
            // An absolute path may be one of the machine that wrote the log, `~` included.
            if paths::is_absolute(root) {
                scope.push(root.clone());
            } else {
                scope.push(paths::resolve(&self.env.cwd.to_string_lossy(), root).into_owned());
            }
        }
        Ok(FoldSettings {
            method: self.settings.method.unwrap_or_default(),
            prices: Arc::new(prices),
            scope,
        })
    }

    pub fn report_settings(&self) -> ReportSettings {
        ReportSettings {
            now: self.now(),
            window: self.settings.window,
            compact_at: self.settings.compact_at,
            horizon: self.settings.horizon,
            cost_alert: self.settings.cost_alert.unwrap_or_default(),
            ..ReportSettings::default()
        }
    }

    /// For a screen about the session `id`, which `args` named.
    pub fn render_settings(&self, args: &SessionArgs, id: &str) -> RenderSettings {
        RenderSettings { zone: self.zone(), handle: self.handle(args, id) }
    }

    /// The arguments that name this session in a suggested command. One that was named by its path
    /// may lie where no search would find its id.
    fn handle(&self, args: &SessionArgs, id: &str) -> String {
        let mut words = Vec::new();
        if let Some(path) = &args.name
            && (path.exists() || path == Path::new(STDIN))
        {
            words.push(quoted(&path.to_string_lossy()));
            if let Some(session) = &args.session {
                words.push(format!("-s {}", quoted(session)));
            }
        } else {
            words.push(quoted(short_id(id)));
            for dir in &self.settings.dir {
                words.push(format!("-d {}", quoted(&dir.to_string_lossy())));
            }
        }
        words.join(" ")
    }

    /// Lists the logs, and warns of each folder that could not be searched.
    pub fn catalog(&self) -> anyhow::Result<Catalog> {
        let catalog = Catalog::search(&self.search_places())?;
        output::warn_of_each(&catalog.problems);
        Ok(catalog)
    }

    pub fn locate(&self, args: &SessionArgs) -> anyhow::Result<Location> {
        let (name, session) = match (&args.name, &args.session) {
            (Some(name), session) => (name.clone(), session.clone()),
            (None, Some(id)) => (PathBuf::from(id), None),
            (None, None) => return self.locate_newest(),
        };
        let text = name.to_string_lossy();
        let looks_like_path = text == STDIN || text.contains(['/', '\\']) || text.contains(".json");
        if looks_like_path || name.exists() {
            return Ok(Location { path: name, session });
        }
        lookup::by_id(&self.catalog()?, &text)
    }

    fn locate_newest(&self) -> anyhow::Result<Location> {
        let catalog = self.catalog()?;
        let in_project = lookup::newest_in_project(&catalog.logs, &self.env.cwd, usize::MAX);
        let Some(log) = in_project.or_else(|| lookup::newest(&catalog)) else {
            bail!(
                "no sessions found in {}. Name a transcript, or a folder with --dir",
                catalog.places()
            );
        };
        let which = match in_project {
            Some(_) => "this project's newest session",
            None => "the newest session of all, as this project has none",
        };
        output::note(&format!("using {which}: {}", log.path().display()));
        Ok(log.location.clone())
    }

    /// Finds the session that `args` name, and reads it to its end.
    pub fn read_named<H: Keep>(&self, args: &SessionArgs) -> anyhow::Result<Reader<H>> {
        let location = self.locate(args)?;
        reading::read_session(&location, self.read_settings()?)
    }

    /// Starts to follow a session. If none was named, it moves on to the project's next.
    pub fn follow<H: Keep>(
        &self,
        args: &SessionArgs,
        settings: ReadSettings,
    ) -> anyhow::Result<Follower<H>> {
        let moves_on = !args.is_given();
        Follower::start(self.locate(args)?, settings, self.search_places(), moves_on)
    }

    /// Reads many sessions' spending, with a progress bar, and prints the warnings.
    pub fn read_spending(
        &self,
        catalog: &Catalog,
        query: SpendingQuery,
    ) -> anyhow::Result<Spending> {
        let spending = with_progress(self.read_settings()?, |settings| {
            Spending::read(catalog, settings.clone(), query)
        });
        output::warn_of_each(&spending.warnings);
        Ok(spending)
    }

    /// `None` without a weekly budget.
    pub fn allowance(&self) -> Option<Allowance> {
        let dollars = self.settings.weekly_budget.filter(|budget| !budget.is_zero())?;
        Some(Allowance { dollars, started: self.calendar().start_of_week(self.now()?)? })
    }

    /// What has been spent this week, in the sessions at `paths` too. Reads nothing, and gives
    /// `None`, without a weekly budget.
    pub fn read_week<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> anyhow::Result<Option<Week>> {
        let Some(allowance) = self.allowance() else { return Ok(None) };
        let mut catalog = self.catalog()?;
        for path in paths {
            catalog.include(path);
        }
        let query = SpendingQuery { since: Some(allowance.started), with_waste: false };
        Ok(Some(Week::of(allowance, &self.read_spending(&catalog, query)?)))
    }
}
