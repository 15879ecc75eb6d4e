//! The process's surroundings, captured once and passed in, so that tests can supply their own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use jiff::tz::TimeZone;

const ZONE_LINK: &str = "/etc/localtime";

#[derive(Clone, Debug, Default)]
pub struct Env {
    pub vars: BTreeMap<OsString, OsString>,
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// ctxrot's own folders.
    pub config_dir: Option<PathBuf>,
    pub cache_dir: Option<PathBuf>,
    pub data_dir: Option<PathBuf>,
}

impl Env {
    pub fn of_process() -> Self {
        let base = etcetera::choose_base_strategy().ok();
        let mut env = Self {
            vars: std::env::vars_os().collect(),
            cwd: std::env::current_dir().unwrap_or_default(),
            home: base.as_ref().map(|base| base.home_dir().to_owned()),
            config_dir: base.as_ref().map(|base| base.config_dir().join("ctxrot")),
            cache_dir: base.as_ref().map(|base| base.cache_dir().join("ctxrot")),
            data_dir: base.as_ref().map(|base| base.data_dir().join("ctxrot")),
        };
        env.cache_dir = env.path("CTXROT_CACHE_DIR").or(env.cache_dir);
        env.data_dir = env.path("CTXROT_DATA_DIR").or(env.data_dir);
        env
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.raw(name)?.to_str()
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.raw(name).map(PathBuf::from)
    }

    pub fn in_home(&self, relative: &str) -> Option<PathBuf> {
        // Joined name by name, the path has the system's own separators.
        self.home.as_ref().map(|home| home.join(relative).components().collect())
    }

    /// `path` with the home folder in place of a leading `~`.
    pub fn expand_home(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match (&self.home, path.strip_prefix("~")) {
            (Some(home), Ok(below_home)) => home.join(below_home),
            _ => path.to_owned(),
        }
    }

    pub fn zone(&self) -> TimeZone {
        // Even an empty `TZ` counts: it means UTC.
        let is_overridden = self.vars.contains_key(std::ffi::OsStr::new("TZ"));
        let linked = if is_overridden { None } else { linked_zone(Path::new(ZONE_LINK)) };
        linked.unwrap_or_else(TimeZone::system)
    }

    fn raw(&self, name: &str) -> Option<&OsString> {
        self.vars.get(std::ffi::OsStr::new(name)).filter(|value| !value.is_empty())
    }
}

/// A shortcut: `TimeZone::system` first lists the whole zone database, which slows a short run.
/// `benches/shortcuts.py` measures the gain.
fn linked_zone(link: &Path) -> Option<TimeZone> {
    let target = link.read_link().ok()?;
    let (_, name) = target.to_str()?.rsplit_once("zoneinfo/")?;
    TimeZone::tzif(name, &std::fs::read(link).ok()?).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_linked_zone_has_the_name_and_the_offset_of_its_target() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("zoneinfo/Far/East");
        let link = folder.path().join("link");
        std::fs::create_dir_all(target.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        assert!(linked_zone(&link).is_none());

        // TZif version 1, with no transitions and one offset.
        let counts = [0u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
        let offset = (9 * 3600i32).to_be_bytes();
        let file = [&b"TZif"[..], &[0; 16], &counts, &offset, b"\0\0FET\0"].concat();
        std::fs::write(&target, file).unwrap();
        let zone = linked_zone(&link).unwrap();
        assert_eq!(zone.iana_name(), Some("Far/East"));
        assert_eq!(zone.to_offset(jiff::Timestamp::UNIX_EPOCH), jiff::tz::offset(9));
    }
}
