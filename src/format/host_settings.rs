//! Reads a host's own settings files, for the sessions that they can have governed. The files are
//! never written, and only the keys that bear on compaction, cost and the keeping of logs are
//! taken from them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::model::host::{ChosenPoint, CompactionPoint};
use crate::model::time::{Time, seconds_between};
use crate::sys::env::Env;

/// A larger file is no settings file.
const MOST_BYTES: u64 = 4 << 20;
/// How many of a log's last path names are searched for its host's folder of logs.
const LOG_FOLDER_DEPTH: usize = 5;
/// A session is taken to be open for this long after its last record.
const OPEN_FOR_SECONDS: f64 = 600.0;

/// What a host's rules may depend on.
pub struct HostQuery<'a> {
    pub env: &'a Env,
    pub log: &'a Path,
    /// The folder in which the session began.
    pub project: Option<&'a str>,
    /// The model of the last turn, as the log spells it.
    pub model: &'a str,
    pub provider: &'a str,
    pub client_version: &'a str,
    pub has_logged_window: bool,
    pub last_record: Option<Time>,
    pub now: Option<Time>,
    /// The host itself has started ctxrot, so `env` is the session's own.
    pub is_running: bool,
    /// The settings are read as they are now, even if they changed after the log was written.
    pub ignores_file_dates: bool,
}

/// The settings files that apply to a session.
#[derive(Default)]
pub struct HostSettings {
    /// From the weakest to the strongest.
    files: Vec<SettingsFile>,
    /// Where the user's own settings go. The file need not exist.
    user_file: Option<PathBuf>,
    /// The latest change to a file from which a value was taken.
    changed: Option<Time>,
    pub warnings: Vec<String>,
}

struct SettingsFile {
    path: PathBuf,
    content: Value,
    changed: Option<Time>,
}

/// Where a host keeps its settings.
pub struct SettingsPlaces<'a> {
    /// Where the environment has the host keep its logs. The first is in the host's own folder.
    pub own_logs: Vec<PathBuf>,
    /// The names of the folders, in any host's folder, that hold its logs.
    pub log_folders: &'a [&'a str],
    /// The files in the host's own folder. The last is the one for the user's settings.
    pub user_files: &'a [&'a str],
    /// The files in the project's folder, from the weakest to the strongest.
    pub project_files: &'a [&'a str],
}

impl HostSettings {
    /// A log that lies in a host's folder has that folder's settings. Only if that is the user's
    /// own is the session's project taken to be on this machine.
    pub fn read(places: &SettingsPlaces<'_>, query: &HostQuery<'_>) -> Self {
        let log = std::path::absolute(query.log).unwrap_or_default();
        let holds_log = |folder: &PathBuf| {
            std::path::absolute(folder).is_ok_and(|folder| log.starts_with(folder))
        };
        let is_own = query.is_running || places.own_logs.iter().any(holds_log);

        let is_log_folder =
            |folder: &&Path| places.log_folders.iter().any(|name| folder.ends_with(name));
        let mut log_folders =
            Vec::from_iter(log.ancestors().take(LOG_FOLDER_DEPTH).find(is_log_folder));
        // Advice on logs that were copied from elsewhere is for the user's own host.
        if is_own || query.ignores_file_dates {
            log_folders.extend(places.own_logs.first().map(PathBuf::as_path));
        }
        let has_settings =
            |folder: &&Path| places.user_files.iter().any(|name| folder.join(name).exists());
        let mut settings = Self::default();
        let with_settings =
            log_folders.iter().filter_map(|folder| folder.parent()).find(has_settings);
        let own_folder = places.own_logs.first().and_then(|folder| folder.parent());
        let holding_log = places.own_logs.iter().find(|folder| holds_log(folder));
        let host_folder =
            with_settings.or(holding_log.and_then(|logs| logs.parent())).or(own_folder);
        if let (Some(folder), Some(name)) = (host_folder, places.user_files.last()) {
            settings.user_file = Some(folder.join(name));
        }
        if let Some(folder) = with_settings {
            for name in places.user_files {
                settings.add_file(&folder.join(name), query);
            }
        }
        if is_own && let Some(project) = query.project {
            for name in places.project_files {
                settings.add_file(&Path::new(project).join(name), query);
            }
        }
        settings
    }

    /// For a host that keeps its settings apart from its logs. `files` go from the weakest to the
    /// strongest, and are read as they are now.
    pub fn of_files(files: &[PathBuf], user_file: Option<PathBuf>, query: &HostQuery<'_>) -> Self {
        let mut settings = Self { user_file, ..Self::default() };
        for path in files {
            settings.add_file(path, &HostQuery { ignores_file_dates: true, ..*query });
        }
        settings
    }

    fn add_file(&mut self, path: &Path, query: &HostQuery<'_>) {
        let Ok(metadata) = path.metadata() else { return };
        let changed = metadata.modified().ok().and_then(Time::from_system);
        if !metadata.is_file() || !can_have_governed(changed, query) {
            return;
        }
        let parsed = if metadata.len() > MOST_BYTES {
            Err("it is over 4 MiB".to_owned())
        } else {
            parse(path)
        };
        match parsed {
            Ok(content) => {
                self.files.push(SettingsFile { path: path.to_owned(), content, changed });
            }
            Err(cause) => self.warnings.push(format!(
                "{}: could not read the agent's compaction settings: {cause}",
                path.display()
            )),
        }
    }

    /// What `read` finds in the strongest file in which it finds anything.
    pub fn find<T>(&mut self, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        for file in self.files.iter().rev() {
            if let Some(found) = read(&file.content) {
                self.changed = self.changed.max(file.changed);
                return Some(found);
            }
        }
        None
    }

    /// The content of each file, from the strongest to the weakest.
    pub fn contents(&self) -> impl Iterator<Item = &Value> {
        self.files.iter().rev().map(|file| &file.content)
    }

    /// As [`Self::find`], for a value whose date does not matter.
    pub fn get<'a, T>(&'a self, read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        self.contents().find_map(read)
    }

    pub fn user_file(&self) -> Option<&Path> {
        self.user_file.as_deref()
    }

    /// The file in which a new value takes effect: the strongest that `has_setting`, or else the
    /// user's own.
    pub fn file_for(&self, has_setting: impl Fn(&Value) -> bool) -> Option<&Path> {
        let strongest = self.files.iter().rev().find(|file| has_setting(&file.content));
        strongest.map(|file| file.path.as_path()).or(self.user_file())
    }

    /// `point` as the user's choice, unless it is the `default` anyway.
    pub fn chosen(&self, point: CompactionPoint, default: CompactionPoint) -> Option<ChosenPoint> {
        (point != default).then_some(ChosenPoint { point, since: self.changed })
    }
}

/// Settings that changed after a log was last written did not govern it, unless it is still open.
fn can_have_governed(changed: Option<Time>, query: &HostQuery<'_>) -> bool {
    if query.ignores_file_dates {
        return true;
    }
    let log_changed = query.log.metadata().and_then(|metadata| metadata.modified());
    let idle = seconds_between(query.last_record, query.now);
    let is_open = idle.is_some_and(|idle| idle < OPEN_FOR_SECONDS) && changed <= query.now;
    query.is_running || is_open || changed <= log_changed.ok().and_then(Time::from_system)
}

/// One file's settings, or `None` if it cannot be read.
pub fn read_file(path: &Path) -> Option<Value> {
    let metadata = path.metadata().ok()?;
    if metadata.is_file() && metadata.len() <= MOST_BYTES { parse(path).ok() } else { None }
}

/// The error names a line and never quotes it, since these files hold keys.
fn parse(path: &Path) -> Result<Value, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    if path.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            format!("line {} is not valid TOML", memchr::memchr_iter(b'\n', before).count() + 1)
        });
    }
    // Some hosts allow lines of comment.
    let uncommented = |line| if str::trim_start(line).starts_with("//") { "" } else { line };
    let lines: Vec<&str> = text.lines().map(uncommented).collect();
    serde_json::from_str(&lines.join("\n"))
        .map_err(|error| format!("line {} is not valid JSON", error.line()))
}
