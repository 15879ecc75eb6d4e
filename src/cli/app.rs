//! What every command starts from: the settings in force, and the way from a name to a session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use clap::Args;
use jiff::tz::TimeZone;

use super::output;
use super::settings::Settings;
use crate::format;
use crate::input::source::{Strategy, WORTH_MAPPING};
use crate::metric::window::Overrides;
use crate::model::paths;
use crate::model::units::Time;
use crate::pricing::Prices;
use crate::read::catalog::{Catalog, Target};
use crate::read::follow::{Follower, Places};
use crate::read::{Options, Reader, STDIN};
use crate::render::headline::short_id;
use crate::render::settings::RenderSettings;
use crate::render::text::quoted;
use crate::report::Circumstances;
use crate::report::input::Input;
use crate::session::Rules;
use crate::sys::env::Env;

#[derive(Args, Clone, Debug, Default)]
pub struct SessionArgs {
    /// A transcript's path, `-` for standard input, or a session's id or the start of one
    /// [default: the newest session of this project, else the newest of all]
    #[arg(value_name = "SESSION")]
    pub name: Option<PathBuf>,

    /// A session's id or the start of one. With a path, picks a session in that file
    #[arg(short, long, value_name = "ID")]
    pub session: Option<String>,
}

impl SessionArgs {
    /// Every pairing of a name and an id. With neither, that is the default session.
    pub fn each(names: &[PathBuf], ids: &[String]) -> Vec<Self> {
        fn or_none<T: Clone>(values: &[T]) -> Vec<Option<T>> {
            if values.is_empty() { vec![None] } else { values.iter().cloned().map(Some).collect() }
        }
        let with_ids = |name: Option<PathBuf>| {
            or_none(ids).into_iter().map(move |session| Self { name: name.clone(), session })
        };
        or_none(names).into_iter().flat_map(with_ids).collect()
    }
}

#[derive(Clone)]
pub struct App {
    pub settings: Settings,
    pub env: Env,
}

impl App {
    pub fn now(&self) -> Option<Time> {
        let clock = Time::from_system(std::time::SystemTime::now());
        self.settings.now.map_or(clock, |moment| moment.resolve(false, &self.zone(), clock))
    }

    pub fn zone(&self) -> TimeZone {
        self.settings.timezone.clone().unwrap_or_else(|| self.env.zone())
    }

    pub fn options(&self) -> anyhow::Result<Options> {
        let settings = &self.settings;
        let prices =
            settings.prices.as_deref().map(Prices::with_file).transpose()?.unwrap_or_default();
        let here = self.env.cwd.to_string_lossy();
        let scope = |root: &String| {
            if paths::is_absolute(root) { root.clone() } else { paths::resolve(&here, root).into() }
        };
        Ok(Options {
            strategy: Strategy {
                maps_from: (settings.no_mmap != Some(true)).then_some(WORTH_MAPPING),
                threads: settings.threads.map_or(0, usize::from),
                ..Strategy::default()
            },
            rules: Rules {
                method: settings.method.unwrap_or_default(),
                prices: Arc::new(prices),
                scope: settings.scope.iter().map(scope).collect(),
            },
            format: settings.input_format.as_deref().and_then(format::named),
            tokenizer: settings.tokenizer,
            ..Options::default()
        })
    }

    pub fn circumstances(&self) -> Circumstances {
        let (settings, env) = (&self.settings, &self.env);
        let percent =
            env.var("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").and_then(|percent| percent.parse().ok());
        let compact_window =
            env.var("CLAUDE_CODE_AUTO_COMPACT_WINDOW").map(super::values::positive_tokens);
        Circumstances {
            now: self.now(),
            horizon: settings.horizon,
            cache_expires_at: None,
            limits: Overrides {
                window: settings.window,
                compact_at: settings.compact_at,
                host_window: None,
                compact_window: compact_window.and_then(Result::ok),
                compact_percent: percent.filter(|percent| (1.0..=100.0).contains(percent)),
            },
            cost_alert: settings.cost_alert.unwrap_or_default(),
        }
    }

    pub fn catalog(&self) -> anyhow::Result<Catalog> {
        let catalog = Catalog::scan(&self.settings.dir, &self.env)?;
        catalog.problems.iter().for_each(|problem| output::warn(problem));
        Ok(catalog)
    }

    pub fn locate(&self, args: &SessionArgs) -> anyhow::Result<Target> {
        let Some(name) = args.name.clone().or(args.session.as_ref().map(PathBuf::from)) else {
            return self.newest();
        };
        let text = name.to_string_lossy();
        let is_path =
            text == STDIN || text.contains(['/', '\\']) || text.contains(".json") || name.exists();
        if is_path {
            return Ok(Target {
                session: args.session.clone().filter(|_| args.name.is_some()),
                path: name,
            });
        }
        self.catalog()?.by_id(&text)
    }

    fn newest(&self) -> anyhow::Result<Target> {
        let catalog = self.catalog()?;
        let (file, which) = match catalog.newest_in_project(&self.env.cwd, usize::MAX) {
            Some(file) => (Some(file), "this project's newest session"),
            None => (catalog.newest(), "the newest session of all, as this project has none"),
        };
        let Some(file) = file else {
            bail!(
                "no sessions found in {}. Name a transcript, or a folder with --dir",
                catalog.places()
            );
        };
        output::note(&format!("using {which}: {}", file.path.display()));
        Ok(Target { path: file.path.clone(), session: None })
    }

    /// [`Self::read_file`], for one session. Says which, if the file has several.
    pub fn read(&self, target: &Target, options: Options) -> anyhow::Result<Reader> {
        let reader = self.read_file(target, options)?;
        if let (None, count @ 2..) = (&target.session, reader.profiles().len()) {
            let id = reader.profile()?.session.facts.id.as_deref().unwrap_or_default();
            output::note(&format!(
                "{} holds {count} sessions; using the latest, {id}. Pick another with -s",
                target.path.display()
            ));
        }
        Ok(reader)
    }

    /// Reads a file to its end, with a progress bar, and prints its warnings.
    pub fn read_file(&self, target: &Target, options: Options) -> anyhow::Result<Reader> {
        let progress =
            output::progress(target.path.metadata().map_or(0, |metadata| metadata.len()));
        let mut reader = Reader::open(
            &target.path,
            Options { session: target.session.clone(), progress, ..options },
        )?;
        reader.options.progress = None;
        Input::of(&reader).warnings.iter().for_each(|warning| output::warn(warning));
        Ok(reader)
    }

    /// Starts to follow a session. If none was named, it moves on to the project's next.
    pub fn follow(&self, args: &SessionArgs, options: Options) -> anyhow::Result<Follower> {
        let places = Places { dirs: self.settings.dir.clone(), env: self.env.clone() };
        let roams = args.name.is_none() && args.session.is_none();
        Follower::start(&self.locate(args)?, options, places, roams)
    }

    /// A session that was named by its path may lie where no search would find its id.
    pub fn view(&self, args: &SessionArgs, id: &str) -> RenderSettings {
        let by_path =
            args.name.as_deref().filter(|name| name.exists() || *name == Path::new(STDIN));
        let dirs =
            self.settings.dir.iter().map(|dir| format!(" -d {}", quoted(&dir.to_string_lossy())));
        let handle = match (by_path, &args.session) {
            (Some(path), Some(id)) => {
                format!("{} -s {}", quoted(&path.to_string_lossy()), quoted(id))
            }
            (Some(path), None) => quoted(&path.to_string_lossy()),
            (None, _) => quoted(short_id(id)) + &dirs.collect::<String>(),
        };
        RenderSettings { zone: self.zone(), handle }
    }
}
