//! Gathers the settings: from flags, then `CTXROT_*` variables, then the config file.
//!
//! Variables and config keys are turned into flags, so all three go through one parser.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow, bail};
use clap::{ArgMatches, Args, FromArgMatches};

use super::database::add_places_of_databases;
use super::settings::UserSettings;
use crate::sys::env::Env;

const CONFIG_VERSION: i64 = 1;

pub fn load_settings(flags: &ArgMatches, env: &Env) -> anyhow::Result<UserSettings> {
    let mut settings = UserSettings::default();
    // Each source overrides the one before.
    if let Some(path) = env.path("CTXROT_CONFIG") {
        apply_file(&mut settings, &path, env).with_context(|| path.display().to_string())?;
    } else if let Some(folder) = &env.config_dir {
        let path = folder.join("config.toml");
        let is_absent = path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        if !is_absent {
            apply_file(&mut settings, &path, env).with_context(|| path.display().to_string())?;
        }
    }
    apply_variables(&mut settings, env)?;
    settings.update_from_arg_matches(flags)?;
    settings.is_compact_at_a_flag = flags.contains_id("compact_at");
    if flags.contains_id("dir") || flags.contains_id("scope") {
        add_folders_before_command(&mut settings);
    }
    add_places_of_databases(&mut settings)?;
    Ok(settings)
}

/// Of a repeatable flag that stands on both sides of the command, clap keeps only the later values.
fn add_folders_before_command(settings: &mut UserSettings) {
    let parser = parser().allow_external_subcommands(true);
    let Ok(matches) = parser.try_get_matches_from(std::env::args_os().skip(1)) else { return };
    let Ok(earlier) = UserSettings::from_arg_matches(&matches) else { return };
    prepend_missing(&mut settings.dir, earlier.dir);
    prepend_missing(&mut settings.scope, earlier.scope);
}

fn prepend_missing<T: PartialEq>(values: &mut Vec<T>, mut earlier: Vec<T>) {
    earlier.retain(|value| !values.contains(value));
    values.splice(..0, earlier);
}

/// A `CTXROT_*` variable that is no setting is left alone, since it may be another version's.
fn apply_variables(settings: &mut UserSettings, env: &Env) -> anyhow::Result<()> {
    for name in env.vars.keys().filter_map(|name| name.to_str()) {
        let Some(key) = name.strip_prefix("CTXROT_") else { continue };
        let Some(value) = env.var(name) else { continue };
        let flag = key.to_lowercase().replace('_', "-");
        if !flag_names().contains(&flag) {
            continue;
        }
        let values = match flag.as_str() {
            "dir" | "scope" => {
                std::env::split_paths(value).map(|path| path.display().to_string()).collect()
            }
            _ => vec![value.to_owned()],
        };
        set(settings, &flag, &values).context(name.to_owned())?;
    }
    Ok(())
}

fn apply_file(settings: &mut UserSettings, path: &Path, env: &Env) -> anyhow::Result<()> {
    let table: toml::Table =
        std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').parse()?;
    let flags = flag_names();
    for (key, value) in table {
        if key == "version" {
            if !matches!(value.as_integer(), Some(1..=CONFIG_VERSION)) {
                bail!("version {value} is not known; this ctxrot reads version {CONFIG_VERSION}");
            }
            continue;
        }
        let flag = key.replace('_', "-");
        if !flags.contains(&flag) {
            bail!("unknown key `{key}`. The keys are {}", flags.join(", "));
        }
        let listed = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let mut values = Vec::new();
        for value in listed {
            values.push(match (value.as_str(), flag.as_str()) {
                (Some(file), "dir" | "db" | "prices") => {
                    path_in_config(file, path, env).display().to_string()
                }
                (Some(text), _) => text.to_owned(),
                (None, _) => value.to_string(),
            });
        }
        set(settings, &flag, &values).with_context(|| format!("`{key}`"))?;
    }
    Ok(())
}

/// A path in the config file may start with `~/`, or be relative to the file's own folder.
fn path_in_config(text: &str, config: &Path, env: &Env) -> PathBuf {
    let in_home = text.strip_prefix("~/").and_then(|rest| env.in_home(rest));
    in_home.unwrap_or_else(|| config.with_file_name("").join(text))
}

fn set(settings: &mut UserSettings, flag: &str, values: &[String]) -> anyhow::Result<()> {
    let arguments = values.iter().map(|value| format!("--{flag}={value}"));
    let matches =
        parser().try_get_matches_from(arguments).map_err(|error| without_usage(&error))?;
    settings.update_from_arg_matches(&matches)?;
    Ok(())
}

/// The first paragraph of clap's message, on one line. The rest is about the command line.
fn without_usage(error: &clap::Error) -> anyhow::Error {
    let message = error.to_string();
    let lines = message.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    anyhow!("{}", lines.map(str::trim).collect::<Vec<_>>().join(" "))
}

fn parser() -> clap::Command {
    UserSettings::augment_args(clap::Command::new("ctxrot").no_binary_name(true))
}

fn flag_names() -> Vec<String> {
    parser().get_arguments().filter_map(|argument| argument.get_long()).map(str::to_owned).collect()
}
