//! The process's surroundings, captured once and passed in, so that tests can supply their own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use etcetera::BaseStrategy;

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
        self.home.as_ref().map(|home| home.join(relative))
    }

    fn raw(&self, name: &str) -> Option<&OsString> {
        self.vars.get(std::ffi::OsStr::new(name)).filter(|value| !value.is_empty())
    }
}
