//! What every command starts from: the user's settings, turned into those of each stage.

use std::sync::Arc;
use std::time::SystemTime;

use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use super::settings::UserSettings;
use crate::across::calendar::Calendar;
use crate::format;
use crate::input::strategy::{Strategy, WORTH_MAPPING};
use crate::metric::settings::ReportSettings;
use crate::model::paths;
use crate::model::time::Time;
use crate::pricing::table::Prices;
use crate::read::catalog::SearchPlaces;
use crate::read::settings::ReadSettings;
use crate::render::settings::RenderSettings;
use crate::session::settings::FoldSettings;
use crate::sys::env::Env;

#[derive(Clone)]
pub struct App {
    pub settings: UserSettings,
    pub env: Arc<Env>,
}

impl App {
    pub fn now(&self) -> Option<Time> {
        match self.settings.now {
            Some(moment) => moment.start(&self.zone(), self.clock()),
            None => self.clock(),
        }
    }

    /// The system's time, whatever `--now` says.
    pub fn clock(&self) -> Option<Time> {
        Time::from_system(SystemTime::now())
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
            ..FoldSettings::default()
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

    pub fn render_settings(&self) -> RenderSettings {
        RenderSettings { zone: self.zone() }
    }
}
