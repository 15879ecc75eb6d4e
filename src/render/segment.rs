//! The status line's segment, for each host.

use unicode_width::UnicodeWidthStr;

use super::page::Tone;
use super::{findings, text, words};
use crate::metric::advice::Action;
use crate::model::figures;
use crate::pricing::model_id;
use crate::report::status::Status;

const DEFAULT: &str = "{grade} {percent} {turns_left} {cost} {advice} {cache} {limits}";
const FIELDS: [&str; 13] = [
    "grade",
    "percent",
    "context",
    "window",
    "turns_left",
    "cost",
    "rate",
    "model",
    "entropy",
    "drift",
    "advice",
    "cache",
    "limits",
];

/// Words with `{field}` in them. A word whose field is unknown is left out.
#[derive(Clone, Debug)]
pub struct Template(String);

impl Default for Template {
    fn default() -> Self {
        Self(DEFAULT.to_owned())
    }
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, String> {
        match placeholders(text).find(|name| !FIELDS.contains(name)) {
            Some(name) => {
                Err(format!("no field `{{{name}}}`; the fields are {}", FIELDS.join(", ")))
            }
            None => Ok(Self(text.to_owned())),
        }
    }

    /// The words that fit in `width` columns.
    pub fn fill(&self, status: &Status, width: usize) -> Vec<(String, Tone)> {
        let filled = self.0.split_whitespace().filter_map(|word| {
            let (mut text, mut tone) = (String::new(), Tone::Plain);
            let mut rest = word;
            for name in placeholders(word) {
                let (before, after) = rest.split_once(&format!("{{{name}}}"))?;
                let (value, own_tone) = field(name, status)?;
                text.extend([before, &value]);
                (rest, tone) = (after, own_tone);
            }
            Some((text::clip(&(text + rest), width), tone))
        });
        let partial = status.partial.then(|| ("partial…".to_owned(), Tone::Faint));
        let mut used = 0;
        let fits = |(word, _): &(String, Tone)| {
            used += word.width() + 1;
            used <= width.saturating_add(1)
        };
        partial.into_iter().chain(filled).take_while(fits).collect()
    }
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn field(name: &str, status: &Status) -> Option<(String, Tone)> {
    let about = if status.provisional { "~" } else { "" };
    let text = match name {
        "grade" => format!("{:?}", status.grade?),
        "percent" => format!("{about}{:.0}%", status.context_percent?),
        "context" => format!("{about}{}", figures::tokens(status.context_tokens?)),
        "window" => figures::tokens(status.window_tokens?),
        "turns_left" => format!("~{}", figures::counted(status.turns_left?, "turn")),
        "cost" => {
            figures::total(Some(status.cost_usd?), status.lower_bound)
                + if status.cost_alert_reached { "!" } else { "" }
        }
        "rate" => format!("{}/h", figures::usd(status.cost_per_hour_usd?)),
        "model" => model_id::display(status.model.as_ref()?),
        "entropy" => format!("{:.0}", status.entropy?),
        "drift" => figures::percent(status.drift_ratio?),
        "advice" => words::name_of(status.advice.filter(|action| *action != Action::Continue)?)
            .to_uppercase(),
        "cache" => {
            let (left, cost) =
                findings::expiry(status.cache_expires_in_seconds, status.cache_expiry_cost_usd)?;
            format!("cache {} ~{}", figures::duration(left), figures::usd(cost))
        }
        _ => {
            let limits = status.rate_limits.iter().map(|(name, used)| format!("{name} {used:.0}%"));
            limits.reduce(|all, limit| all + " " + &limit)?
        }
    };
    let tone = match (name, status.turns_left) {
        ("grade", _) => words::tone_of(status.grade),
        ("turns_left", Some(0..10)) => Tone::Bad,
        ("turns_left", Some(10..30)) => Tone::Warn,
        ("advice" | "cache", _) => Tone::Warn,
        ("cost", _) if status.cost_alert_reached => Tone::Bad,
        _ => Tone::Plain,
    };
    Some((text, tone))
}

pub fn joined(words: &[(String, Tone)], style: impl Fn(&str, Tone) -> String) -> String {
    words.iter().map(|(word, tone)| style(word, *tone)).collect::<Vec<_>>().join(" ")
}

pub fn tmux_style(word: &str, tone: Tone) -> String {
    let word = word.replace('#', "##");
    let colour = match tone {
        Tone::Good => "green",
        Tone::Warn => "yellow",
        Tone::Bad => "red",
        _ => return word,
    };
    format!("#[fg={colour}]{word}#[fg=default]")
}

/// One assignment for each JSON field, and one for the segment. What is unknown is empty.
pub fn assignments(status: &Status, segment: &str) -> String {
    let mut fields = serde_json::to_value(status).unwrap_or_default();
    fields["segment"] = segment.into();
    let assign = |(name, value): (&String, &serde_json::Value)| {
        let value = value.as_str().map_or_else(
            || if value.is_null() { String::new() } else { value.to_string() },
            text::plain,
        );
        format!("CTXROT_{}='{}'\n", name.to_uppercase(), value.replace('\'', r"'\''"))
    };
    fields.as_object().into_iter().flatten().map(assign).collect()
}
