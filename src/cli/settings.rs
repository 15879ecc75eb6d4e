//! The settings that every command takes. `config.rs` says where their values come from, and
//! `settings_used.rs` which commands each one affects.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice};
use jiff::tz::TimeZone;

use super::moment::Moment;
use super::values;
use crate::format::{FORMATS, Tokenizer};
use crate::model::method::Method;
use crate::model::units::{Tokens, Usd};
use crate::render::segment::Template;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Settings (also CTXROT_* variables, and keys in config.toml)")]
pub struct UserSettings {
    /// Search this folder for sessions, in place of the agents' own (repeatable)
    #[arg(short, long, global = true, value_name = "DIR")]
    pub dir: Vec<PathBuf>,

    /// Search the sessions that were recorded with this db_path, and any database of the Python ctxrot there
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    pub db: Option<PathBuf>,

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

    /// `compact_at` is from the command line. As a stored setting it says what the host does.
    #[arg(skip)]
    pub is_compact_at_a_flag: bool,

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

    /// Let the hook hold, once, a prompt that would rewrite a large, cold context
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    pub hold_cold_prompt: Option<bool>,

    /// Let the hook tell the model when its context is this full, such as 50,75
    #[arg(long, global = true, value_name = "PERCENT", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    pub tell_context_at: Vec<u8>,

    /// The status line's fields, such as "{grade} {percent} {cost}"
    #[arg(long, global = true, value_name = "TEXT", value_parser = Template::parse)]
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
