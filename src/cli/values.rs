//! Parsers for the values of flags and settings. An error says what was expected.

use std::ops::RangeInclusive;

use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use crate::model::units::{Tokens, Usd};

pub fn tokens(text: &str) -> Result<Tokens, &'static str> {
    Tokens::parse(text).ok_or("expected a number of tokens, such as 150000, 200k or 1M")
}

pub fn positive_tokens(text: &str) -> Result<Tokens, &'static str> {
    let count = tokens(text)?;
    if count.is_zero() {
        return Err("expected more than 0 tokens");
    }
    Ok(count)
}

pub fn dollars(text: &str) -> Result<Usd, &'static str> {
    let amount = number_in(text.trim().trim_start_matches('$'), 0.0..=1e9);
    amount.map(Usd::from_dollars).ok_or("expected an amount in dollars, such as 5 or 0.50")
}

pub fn percentage(text: &str) -> Result<f64, &'static str> {
    number_in(text.trim_end_matches('%'), 0.0..=100.0).ok_or("expected a number from 0 to 100")
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    number_in(text, 0.0..=1.0).ok_or("expected a number from 0 to 1")
}

fn number_in(text: &str, range: RangeInclusive<f64>) -> Option<f64> {
    text.parse().ok().filter(|number| range.contains(number))
}

/// A day's English name, or three or more of its first letters.
pub fn weekday(text: &str) -> Result<Weekday, &'static str> {
    for day in Weekday::Monday.cycle_forward().take(7) {
        let name = format!("{day:?}").to_lowercase();
        if text.len() >= 3 && name.starts_with(&text.to_lowercase()) {
            return Ok(day);
        }
    }
    Err("expected a day, such as monday")
}

pub fn zone(text: &str) -> Result<TimeZone, &'static str> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    parsed.ok().ok_or("expected a time zone, such as UTC, Europe/Berlin or +05:30")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_out_of_range_are_refused() {
        assert_eq!(dollars("$0.50"), Ok(Usd::from_dollars(0.5)));
        assert!(dollars("inf").is_err());
        assert!(percentage("101%").is_err());
        assert!(positive_tokens("0").is_err());
    }
}
