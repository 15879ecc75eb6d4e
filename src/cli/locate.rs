//! The way from what the user named, or left out, to a session.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::app::App;
use super::session_args::SessionArgs;
use super::{output, reading};
use crate::input::store::location::{ListedLog, Location, STDIN, file_holding, uncompressed_name};
use crate::model::paths;
use crate::read::catalog::Catalog;
use crate::read::follow::active::{ActiveSearch, last_worked_in};
use crate::read::follow::follower::{Follower, TICK};
use crate::read::lookup::{self, ProjectFolders};
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::read::stores::sessions_in_database;
use crate::render::headline::short_id;
use crate::render::text::quoted;
use crate::session::keep::Keep;

/// Claude Code sets this for the commands that its agent runs.
const AGENT_SESSION_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";
const NEWEST_OF_ALL: &str = "the newest session of all, as this project has none";

impl App {
    /// The arguments that name this session in a suggested command. One that was named by its path
    /// may lie where no search would find its id.
    pub fn arguments_naming(&self, args: &SessionArgs, id: &str) -> String {
        let mut words = Vec::new();
        if let Some(path) = &args.name
            && (file_holding(path).exists() || path == Path::new(STDIN))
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

    /// The whole path of a project's folder, which may be gone, or lie on another system.
    pub fn project_folder(&self, folder: &Path) -> PathBuf {
        // On Windows, `Path::canonicalize` adds a prefix that no agent writes.
        if let Ok(real) = dunce::canonicalize(folder) {
            return real;
        }
        if paths::is_absolute(&folder.to_string_lossy()) {
            return folder.to_owned();
        }
        self.env.cwd.join(folder).components().collect()
    }

    pub fn locate(&self, args: &SessionArgs) -> anyhow::Result<Location> {
        let (name, session) = match (&args.name, &args.session) {
            (Some(name), session) => (name.clone(), session.clone()),
            (None, Some(id)) => (PathBuf::from(id), None),
            (None, None) => return self.locate_default(),
        };
        let text = name.to_string_lossy();
        let is_file_name = args.name.is_some() && has_log_extension(&text);
        let looks_like_path = text == STDIN || text.contains(['/', '\\']) || is_file_name;
        if looks_like_path || name.exists() {
            return Ok(in_file(name, session));
        }
        lookup::by_id(&self.catalog()?, &text)
    }

    /// The session whose agent is running this command, if it is in `catalog`.
    pub fn agents_own_session<'a>(&self, catalog: &'a Catalog) -> Option<&'a ListedLog> {
        lookup::named_after(catalog, self.env.var(AGENT_SESSION_VARIABLE)?)
    }

    /// The same, with a word to the user about what was found.
    fn announce_own_session(&self, catalog: &Catalog) -> Option<Location> {
        let id = self.env.var(AGENT_SESSION_VARIABLE)?;
        let Some(log) = self.agents_own_session(catalog) else {
            output::warn(&format!(
                "{AGENT_SESSION_VARIABLE} is {id}, but no session has this id in {}",
                catalog.places()
            ));
            return None;
        };
        Some(announce(log, &format!("the session in {AGENT_SESSION_VARIABLE}")))
    }

    fn locate_default(&self) -> anyhow::Result<Location> {
        let catalog = self.catalog()?;
        if let Some(own) = self.announce_own_session(&catalog) {
            return Ok(own);
        }
        let in_project = lookup::newest_in_project(&catalog.logs, &self.env.cwd, usize::MAX);
        let Some(log) = in_project.or_else(|| lookup::newest(&catalog)) else {
            warn_of_unreadable(&catalog);
            bail!(
                "no sessions found in {}. Name a transcript, or a folder with --dir",
                catalog.places()
            );
        };
        let which = match in_project {
            Some(_) => "this project's newest session",
            None => NEWEST_OF_ALL,
        };
        Ok(announce(log, which))
    }

    /// Finds the session that `args` name, and reads it to its end.
    pub fn read_named<H: Keep>(&self, args: &SessionArgs) -> anyhow::Result<Reader<H>> {
        let location = self.locate(args)?;
        reading::read_session(&location, self.read_settings()?)
    }

    /// Starts to follow a session. If none was named, it is whichever is being worked in.
    pub fn follow<H: Keep>(
        &self,
        args: &SessionArgs,
        settings: ReadSettings,
    ) -> anyhow::Result<Follower<H>> {
        let places = self.search_places();
        if args.is_given() {
            return Follower::start(self.locate(args)?, settings, places, None);
        }
        let catalog = self.catalog()?;
        if let Some(own) = self.announce_own_session(&catalog) {
            return Follower::start(own, settings, places, None);
        }
        let catalog = self.wait_for_a_session(catalog)?;
        let settings = settings.following();
        let project = ProjectFolders::around(&self.env.cwd);
        let (log, which) = match last_worked_in(&catalog.logs, &project, &settings) {
            Some(log) => (log, "the session that was last worked in"),
            None => (lookup::newest(&catalog).context("the session's log is gone")?, NEWEST_OF_ALL),
        };
        let active = ActiveSearch::new(&catalog, project, log);
        Follower::start(announce(log, which), settings, places, Some(active))
    }

    /// Searches again until `catalog` holds a session.
    fn wait_for_a_session(&self, mut catalog: Catalog) -> anyhow::Result<Catalog> {
        if lookup::newest(&catalog).is_none() {
            warn_of_unreadable(&catalog);
            output::note(&format!("waiting for a session in {}", catalog.places()));
        }
        while lookup::newest(&catalog).is_none() {
            std::thread::sleep(TICK);
            catalog = Catalog::search(&self.search_places())?;
        }
        Ok(catalog)
    }
}

/// The log at `path`. Of a database with no session named, that is its newest session.
fn in_file(path: PathBuf, session: Option<String>) -> Location {
    if session.is_none()
        && let Some(newest) = sessions_in_database(&path).first()
    {
        return announce(newest, "the database's newest session (pick another with -s)");
    }
    Location { path, session }
}

/// Tells the user `which` session was chosen for them.
fn announce(log: &ListedLog, which: &str) -> Location {
    output::note(&format!("using {which}: {}", log.path().display()));
    log.location.clone()
}

/// Says why a catalog that has logs has no session.
fn warn_of_unreadable(catalog: &Catalog) {
    if let Some(error) = lookup::first_unreadable(catalog.logs.iter()) {
        output::warn(&error.to_string());
    }
}

/// An id may have a dot in it too, so only these endings make a name a file's.
fn has_log_extension(name: &str) -> bool {
    [".json", ".jsonl", ".ndjson"].iter().any(|ending| uncompressed_name(name).ends_with(ending))
}
