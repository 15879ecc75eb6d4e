//! Where Cowork, in Claude's desktop app, keeps its sessions.
//!
//! ```text
//! APP_DATA/Claude/local-agent-mode-sessions/ACCOUNT/ORGANISATION/
//!     local_ID/
//!         .claude/projects/   (as Claude Code's own)
//!         audit.jsonl         (the same session as a stream)
//!         outputs/            (the user's files, which are not searched)
//!     agent/local_ID/         (the same)
//! ```

use std::fs;
use std::path::{Path, PathBuf};

use crate::input::store::location::may_have_name;
use crate::model::collections::Set;
use crate::sys::env::Env;

/// Where macOS, Linux and Windows keep an app's data, under the home folder.
const APP_DATA_FOLDERS: [&str; 4] =
    ["Library/Application Support", ".config", "AppData/Roaming", "AppData/Local"];
const APP_DATA_VARIABLES: [&str; 3] = ["XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"];
/// The app's data, under `AppData/Local`, when Windows has installed it as a package.
const PACKAGE_DATA: &str = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming";
/// The second is the app as set up for another provider's API.
const APP_NAMES: [&str; 2] = ["Claude", "Claude-3p"];
const SESSIONS_FOLDER: &str = "local-agent-mode-sessions";
const PROJECTS_FOLDER: &str = ".claude/projects";
const AUDIT_LOG: &str = "audit.jsonl";

/// The folder of transcripts, and the stream, of every session.
pub fn places(env: &Env) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for root in roots(env) {
        for organisation in entries(&root).flat_map(|account| entries(&account)) {
            for session in entries(&organisation).chain(entries(&organisation.join("agent"))) {
                let logs = [session.join(PROJECTS_FOLDER), session.join(AUDIT_LOG)];
                places.extend(logs.into_iter().filter(|place| place.exists()));
            }
        }
    }
    places
}

/// Whether `log` may be in one of the [`places`], which take many looks at the disk to find.
pub fn may_hold(log: &Path) -> bool {
    std::path::absolute(log).is_ok_and(|log| may_have_name(&log, SESSIONS_FOLDER))
}

/// Whether `path` is the stream of a session whose transcript is there too.
pub fn is_stream_beside_transcript(path: &Path) -> bool {
    if !path.ends_with(AUDIT_LOG) {
        return false;
    }
    let projects = entries(&path.with_file_name(PROJECTS_FOLDER));
    let mut files = projects.flat_map(|project| entries(&project));
    files.any(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
}

/// The folders of sessions that exist, each once.
fn roots(env: &Env) -> Vec<PathBuf> {
    let in_home = APP_DATA_FOLDERS.into_iter().filter_map(|folder| env.in_home(folder));
    let moved = APP_DATA_VARIABLES.into_iter().filter_map(|name| env.path(name));
    let mut roots = Vec::new();
    let mut seen = Set::default();
    for app_data in in_home.chain(moved).flat_map(|folder| [folder.join(PACKAGE_DATA), folder]) {
        for name in APP_NAMES {
            let root = app_data.join(name).join(SESSIONS_FOLDER);
            if !root.is_dir() {
                continue;
            }
            let is_new = seen.insert(root.canonicalize().unwrap_or_else(|_| root.clone()));
            if is_new {
                roots.push(root);
            }
        }
    }
    roots
}

/// Nothing for a file, or for a folder that cannot be read.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
