//! Settings: from flags, then `CTXROT_*` variables, then the config file.
//!
//! Variables and config keys are turned into flags, so all three go through one parser.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::builder::PossibleValuesParser;
use clap::{ArgMatches, Args, ColorChoice, FromArgMatches};
use jiff::tz::TimeZone;

use super::period::Moment;
use super::values;
use crate::format::{FORMATS, Tokenizer};
use crate::model::units::{Tokens, Usd};
use crate::render::segment::Template;
use crate::session::method::Method;
use crate::sys::env::Env;

const CONFIG_VERSION: i64 = 1;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Settings (also CTXROT_* variables, and keys in config.toml)")]
pub struct Settings {
    /// Search this folder for sessions, in place of the agents' own (repeatable)
    #[arg(short, long, global = true, value_name = "DIR")]
    pub dir: Vec<PathBuf>,

    /// Read this format, whatever the content looks like
    #[arg(long, global = true, value_name = "FORMAT")]
    #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|format| format.name)))]
    pub input_format: Option<String>,

    /// How health is computed [default: measured]
    #[arg(long, global = true)]
    pub method: Option<Method>,

    /// Size text with this OpenAI vocabulary, in place of an estimate
    #[arg(long, global = true)]
    pub tokenizer: Option<Tokenizer>,

    /// Prices and windows that override the built-in ones, as TOML or LiteLLM's JSON
    #[arg(long, global = true, value_name = "FILE")]
    pub prices: Option<PathBuf>,

    /// The context window, such as 200k or 1M
    #[arg(long, global = true, value_name = "TOKENS", value_parser = values::positive_tokens)]
    pub window: Option<Tokens>,

    /// The context size at which the host compacts
    #[arg(long, global = true, value_name = "TOKENS", value_parser = values::positive_tokens)]
    pub compact_at: Option<Tokens>,

    /// Warn when a session's cost reaches this many dollars; 0 is off
    #[arg(long, global = true, value_name = "USD", value_parser = values::dollars)]
    pub cost_alert: Option<Usd>,

    /// Dollars to spend in a week, over all sessions; 0 is off
    #[arg(long, global = true, value_name = "USD", value_parser = values::dollars)]
    pub weekly_budget: Option<Usd>,

    /// The day on which a week begins [default: monday]
    #[arg(long, global = true, value_name = "DAY", value_parser = values::weekday)]
    pub week_start: Option<jiff::civil::Weekday>,

    /// Price the advice over this many turns [default: 50]
    #[arg(long, global = true, value_name = "TURNS", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    pub horizon: Option<u64>,

    /// Count this folder as in scope too (repeatable)
    #[arg(long, global = true, value_name = "DIR")]
    pub scope: Vec<String>,

    /// The status line's fields, such as "{grade} {percent} {cost}"
    #[arg(long, global = true, value_name = "TEXT", value_parser = Template::parse, hide_short_help = true)]
    pub template: Option<Template>,

    /// Show and group times in this zone, such as Europe/Berlin [default: the system's]
    #[arg(long, global = true, value_name = "ZONE", value_parser = values::zone)]
    pub timezone: Option<TimeZone>,

    /// Take this as the present time, for a report that can be reproduced
    #[arg(long, global = true, value_name = "WHEN", value_parser = Moment::parse, hide_short_help = true)]
    pub now: Option<Moment>,

    /// When to use colour [default: auto]
    #[arg(long, global = true, value_name = "WHEN")]
    pub color: Option<ColorChoice>,

    /// Read files in place of mapping them
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub no_mmap: Option<bool>,

    /// Decode on this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub threads: Option<u8>,
}

impl Settings {
    pub fn load(flags: &ArgMatches, env: &Env) -> anyhow::Result<Self> {
        let mut settings = Self::default();
        let named = env.path("CTXROT_CONFIG");
        if let Some(path) =
            named.clone().or(env.config_dir.as_ref().map(|dir| dir.join("config.toml")))
        {
            match std::fs::read_to_string(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound && named.is_none() => {
                    Ok(())
                }
                text => text
                    .map_err(Into::into)
                    .and_then(|text| settings.apply_config(&text, &path, env)),
            }
            .with_context(|| path.display().to_string())?;
        }
        for name in env.vars.keys().filter_map(|name| name.to_str()) {
            let Some(key) =
                name.strip_prefix("CTXROT_").map(|key| key.to_lowercase().replace('_', "-"))
            else {
                continue;
            };
            if let Some(value) = env.var(name).filter(|_| keys().contains(&key)) {
                let values = match &*key {
                    "dir" | "scope" => std::env::split_paths(value)
                        .map(|path| path.display().to_string())
                        .collect(),
                    _ => vec![value.to_owned()],
                };
                settings.set(&key, &values).context(name.to_owned())?;
            }
        }
        settings.update_from_arg_matches(flags)?;
        Ok(settings)
    }

    fn apply_config(&mut self, text: &str, path: &Path, env: &Env) -> anyhow::Result<()> {
        let (table, keys): (toml::Table, _) =
            (text.trim_start_matches('\u{feff}').parse()?, keys());
        for (key, value) in table {
            if key == "version" {
                match value.as_integer() {
                    Some(1..=CONFIG_VERSION) => continue,
                    _ => bail!(
                        "version {value} is not known; this ctxrot reads version {CONFIG_VERSION}"
                    ),
                }
            }
            let flag = key.replace('_', "-");
            if !keys.contains(&flag) {
                bail!("unknown key `{key}`. The keys are {}", keys.join(", "));
            }
            let spelled = |value: &toml::Value| match (value.as_str(), &*flag) {
                (Some(file), "dir" | "prices") => {
                    let in_home = file.strip_prefix("~/").and_then(|file| env.in_home(file));
                    in_home.unwrap_or(path.with_file_name("").join(file)).display().to_string()
                }
                (Some(text), _) => text.to_owned(),
                (None, _) => value.to_string(),
            };
            let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            self.set(&flag, &values.iter().map(spelled).collect::<Vec<_>>())
                .with_context(|| format!("`{key}`"))?;
        }
        Ok(())
    }

    fn set(&mut self, key: &str, values: &[String]) -> anyhow::Result<()> {
        let matches =
            parser().try_get_matches_from(values.iter().map(|value| format!("--{key}={value}")));
        let matches = matches.map_err(|error| {
            let message = error.to_string();
            let lines =
                message.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
            anyhow!("{}", lines.map(str::trim).collect::<Vec<_>>().join(" "))
        })?;
        Ok(self.update_from_arg_matches(&matches)?)
    }
}

fn parser() -> clap::Command {
    Settings::augment_args(clap::Command::new("ctxrot").no_binary_name(true))
}

fn keys() -> Vec<String> {
    parser().get_arguments().filter_map(|argument| argument.get_long()).map(str::to_owned).collect()
}
