//! The status line's segment: a template filled with a session's figures, for each host.

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::tone::{Tone, TonedText};
use super::{findings, text, words};
use crate::model::figures;
use crate::pricing::model_id;
use crate::report::advice::Action;
use crate::report::status::Status;

const DEFAULT_TEMPLATE: &str =
    "{grade} {percent} {until_compact} {turns_left} {cost} {advice} {cache} {limits} {budget}";
const FIELDS: [&str; 16] = [
    "grade",
    "percent",
    "context",
    "window",
    "usable",
    "until_compact",
    "turns_left",
    "cost",
    "rate",
    "model",
    "entropy",
    "drift",
    "advice",
    "cache",
    "limits",
    "budget",
];
const UNTIL_COMPACT_SHOWN_FROM: f64 = 10.0;
/// A share of the weekly budget.
const BUDGET_WARN_ABOVE: f64 = 0.8;
const TURNS_LEFT_BAD_BELOW: u64 = 10;
const TURNS_LEFT_WARN_BELOW: u64 = 30;

/// Words with `{field}` in them. A word is left out when one of its fields has no value.
#[derive(Clone, Debug)]
pub struct Template(String);

impl Default for Template {
    fn default() -> Self {
        Self(DEFAULT_TEMPLATE.to_owned())
    }
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, String> {
        for name in field_names(text) {
            if !FIELDS.contains(&name) {
                return Err(format!("no field `{{{name}}}`; the fields are {}", FIELDS.join(", ")));
            }
        }
        Ok(Self(text.to_owned()))
    }

    pub fn shows_budget(&self) -> bool {
        field_names(&self.0).any(|name| name == "budget")
    }

    /// The filled words, up to the first that does not fit in `width` columns.
    pub fn fill(&self, status: &Status, width: usize) -> Vec<TonedText> {
        let mut words = Vec::new();
        if status.partial {
            words.push(TonedText { text: "partial…".to_owned(), tone: Tone::Faint });
        }
        for pattern in self.0.split_whitespace() {
            if let Some(word) = fill_word(pattern, status, width) {
                words.push(word);
            }
        }
        words.truncate(count_fitting(&words, width));
        words
    }
}

/// The names between braces in `text`.
fn field_names(text: &str) -> impl Iterator<Item = &str> {
    let after_opening_braces = text.split('{').skip(1);
    after_opening_braces.filter_map(|rest| rest.split_once('}')).map(|(name, _)| name)
}

/// One word of a template, in the tone of its last field. `None` if a field has no value.
fn fill_word(pattern: &str, status: &Status, width: usize) -> Option<TonedText> {
    let mut filled = String::new();
    let mut tone = Tone::Plain;
    let mut rest = pattern;
    for name in field_names(pattern) {
        let (before, after) = rest.split_once(&format!("{{{name}}}"))?;
        filled += before;
        filled += &field_value(name, status)?;
        tone = field_tone(name, status);
        rest = after;
    }
    filled += rest;
    Some(TonedText { text: text::clip(&filled, width), tone })
}

/// How many of the first `words` fit in `width` columns, with a space between each two.
fn count_fitting(words: &[TonedText], width: usize) -> usize {
    let mut start = 0;
    for (index, word) in words.iter().enumerate() {
        let end = start + word.text.width();
        if end > width {
            return index;
        }
        start = end + 1;
    }
    words.len()
}

fn field_value(name: &str, status: &Status) -> Option<String> {
    let mark = words::estimate_mark(status.provisional);
    match name {
        "grade" => status.grade.map(|grade| format!("{grade:?}")),
        "percent" => status.usable_percent.map(|percent| format!("{mark}{percent:.0}%")),
        "context" => status.context_tokens.map(|size| format!("{mark}{}", figures::tokens(size))),
        "window" => status.window_tokens.map(figures::tokens),
        "usable" => status.usable_window_tokens.map(figures::tokens),
        "until_compact" => until_compact_value(status),
        "turns_left" => {
            status.turns_left.map(|left| format!("~{}", figures::counted(left, "turn")))
        }
        "cost" => cost_value(status),
        "rate" => status.cost_per_hour_usd.map(|rate| format!("{}/h", figures::usd(rate))),
        "model" => status.model.as_deref().map(model_id::display),
        "entropy" => status.entropy.map(|score| format!("{score:.0}")),
        "drift" => status.drift_ratio.map(figures::percent),
        "advice" => advice_value(status),
        "cache" => cache_value(status),
        "limits" => rate_limits_value(status),
        "budget" => budget_value(status),
        _ => None,
    }
}

/// Only a compaction that is near is worth the room.
fn until_compact_value(status: &Status) -> Option<String> {
    let left = status.until_compact_percent.filter(|left| *left <= UNTIL_COMPACT_SHOWN_FROM)?;
    let compacts = status.compact_at < status.window_tokens;
    compacts.then(|| format!("({left:.0}% until compact)"))
}

fn cost_value(status: &Status) -> Option<String> {
    let cost = status.cost_usd?;
    let mut value = figures::total(Some(cost), status.lower_bound);
    if status.cost_alert_reached {
        value.push('!');
    }
    Some(value)
}

fn advice_value(status: &Status) -> Option<String> {
    match status.advice? {
        Action::Continue => None,
        action => Some(words::name_of(action).to_uppercase()),
    }
}

fn cache_value(status: &Status) -> Option<String> {
    let cost = status.cache_expiry_cost_usd?;
    if !findings::is_worth_a_warning(cost) {
        return None;
    }
    let state = match status.cache_expires_in_seconds {
        Some(seconds_left) => figures::duration(seconds_left),
        None if status.cache_cold => "cold".to_owned(),
        None => return None,
    };
    Some(format!("cache {state} ~{}", figures::usd(cost)))
}

fn rate_limits_value(status: &Status) -> Option<String> {
    if status.rate_limits.is_empty() {
        return None;
    }
    let limits: Vec<_> =
        status.rate_limits.iter().map(|(name, used)| format!("{name} {used:.0}%")).collect();
    Some(limits.join(" "))
}

fn budget_value(status: &Status) -> Option<String> {
    let spent = figures::total(Some(status.week_spent_usd?), status.week_lower_bound);
    Some(format!("week {spent}/{}", figures::usd(status.weekly_budget_usd?)))
}

fn budget_tone(status: &Status) -> Tone {
    match status.week_spent_usd.zip(status.weekly_budget_usd) {
        Some((spent, budget)) if spent >= budget => Tone::Bad,
        Some((spent, budget)) if spent.share_of(budget) > BUDGET_WARN_ABOVE => Tone::Warn,
        _ => Tone::Plain,
    }
}

fn field_tone(name: &str, status: &Status) -> Tone {
    match name {
        "grade" => words::grade_tone(status.grade),
        "turns_left" => status.turns_left.map_or(Tone::Plain, turns_left_tone),
        "advice" | "cache" | "until_compact" => Tone::Warn,
        "budget" => budget_tone(status),
        "cost" if status.cost_alert_reached => Tone::Bad,
        _ => Tone::Plain,
    }
}

fn turns_left_tone(turns_left: u64) -> Tone {
    if turns_left < TURNS_LEFT_BAD_BELOW {
        Tone::Bad
    } else if turns_left < TURNS_LEFT_WARN_BELOW {
        Tone::Warn
    } else {
        Tone::Plain
    }
}

/// Joins `words` with spaces, once `style` has put each in the host's own markup.
pub fn joined(words: &[TonedText], style: impl Fn(&str, Tone) -> String) -> String {
    let styled: Vec<_> = words.iter().map(|word| style(&word.text, word.tone)).collect();
    styled.join(" ")
}

pub fn tmux_style(word: &str, tone: Tone) -> String {
    // tmux reads a single `#` as the start of a format.
    let word = word.replace('#', "##");
    let colour = match tone {
        Tone::Good => "green",
        Tone::Warn => "yellow",
        Tone::Bad => "red",
        Tone::Plain | Tone::Strong | Tone::Faint => return word,
    };
    format!("#[fg={colour}]{word}#[fg=default]")
}

/// A shell assignment for each JSON field, and one for the segment. What is unknown is empty.
pub fn assignments(status: &Status, segment: &str) -> String {
    let mut lines = String::new();
    if let Ok(Value::Object(fields)) = serde_json::to_value(status) {
        for (name, value) in &fields {
            lines += &assignment(name, value);
        }
    }
    lines + &assignment("segment", &Value::from(segment))
}

fn assignment(name: &str, value: &Value) -> String {
    let value = match value {
        Value::Null => String::new(),
        Value::String(string) => text::plain(string),
        other => other.to_string(),
    };
    format!("CTXROT_{}={}\n", name.to_uppercase(), text::always_quoted(&value))
}
