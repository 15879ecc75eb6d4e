//! Parsers for the values of flags and settings.

use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use crate::model::units::{Tokens, Usd};

pub fn tokens(text: &str) -> Result<Tokens, String> {
    Tokens::parse(text).ok_or("expected a number of tokens, such as 150000, 200k or 1M".into())
}

pub fn positive_tokens(text: &str) -> Result<Tokens, String> {
    Some(tokens(text)?).filter(|count| !count.is_zero()).ok_or("expected more than 0 tokens".into())
}

pub fn dollars(text: &str) -> Result<Usd, String> {
    let amount = text
        .trim()
        .trim_start_matches('$')
        .parse()
        .ok()
        .filter(|amount| (0.0..=1e9).contains(amount));
    amount.map(Usd::from_dollars).ok_or("expected an amount in dollars, such as 5 or 0.50".into())
}

pub fn percentage(text: &str) -> Result<f64, String> {
    let percent =
        text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or("expected a number from 0 to 100".into())
}

pub fn fraction(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|fraction| (0.0..=1.0).contains(fraction))
        .ok_or("expected a number from 0 to 1".into())
}

pub fn weekday(text: &str) -> Result<Weekday, String> {
    let is_named = |day: &Weekday| {
        text.len() >= 3 && format!("{day:?}").to_lowercase().starts_with(&text.to_lowercase())
    };
    Weekday::Monday
        .cycle_forward()
        .take(7)
        .find(is_named)
        .ok_or("expected a day, such as monday".into())
}

pub fn zone(text: &str) -> Result<TimeZone, String> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    parsed.map_err(|_| "expected a time zone, such as UTC, Europe/Berlin or +05:30".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn token_counts_take_suffixes() {
        assert_eq!(
            ["200k", "1.5M", "12_000"].map(|text| tokens(text).unwrap().0),
            [200_000, 1_500_000, 12_000]
        );
        assert!(tokens("-1").is_err() && tokens("nan").is_err() && dollars("inf").is_err());
    }
}
