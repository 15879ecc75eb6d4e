//! How each unit is written, in one place.

use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::Value;

use super::time::Time;
use super::units::{Tokens, Usd};

pub const UNKNOWN: &str = "unknown";

/// The least amount that rounds to a cent at four decimals, in dollars.
const LEAST_IN_CENTS: f64 = 0.00995;
/// The least amount that does not round to nothing at four decimals, in dollars.
const LEAST_SHOWN: f64 = 0.00005;

// In seconds.
const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// A variant's name in JSON.
pub fn json_name(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(name)) => name,
        _ => UNKNOWN.to_owned(),
    }
}

/// Such as `950`, `4.2k`, `518k` and `1.2M`.
pub fn tokens(tokens: Tokens) -> String {
    let count = tokens.0;
    // A unit ends where rounding would make it read 1000.
    match count {
        0..1000 => count.to_string(),
        1000..999_500 => abbreviated(count as f64 / 1e3, "k"),
        999_500..999_500_000 => abbreviated(count as f64 / 1e6, "M"),
        _ => abbreviated(count as f64 / 1e9, "B"),
    }
}

/// `value` with one decimal if it rounds to under 10 and is not whole, and else with none.
fn abbreviated(value: f64, suffix: &str) -> String {
    let digits = if value < 9.95 { format!("{value:.1}") } else { format!("{value:.0}") };
    format!("{}{suffix}", digits.trim_end_matches(".0"))
}

/// Such as `+1.2k` and `-40k`.
pub fn change(tokens_added: i64) -> String {
    let sign = if tokens_added < 0 { '-' } else { '+' };
    let size = tokens(Tokens(tokens_added.unsigned_abs()));
    format!("{sign}{size}")
}

/// Such as `1,766`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        let digits_left = digits.len() - index;
        if index > 0 && digits_left.is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Such as `1 turn` and `318 turns`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 {
        ""
    } else if noun.ends_with("ss") || noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// Cents, or more digits for an amount that would otherwise read as nothing.
pub fn usd(amount: Usd) -> String {
    let sign = if amount < Usd::ZERO { "-" } else { "" };
    let dollars = amount.dollars().abs();
    if dollars == 0.0 || dollars >= LEAST_IN_CENTS {
        let cents = (dollars * 100.0).round() as u64;
        format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
    } else if dollars >= LEAST_SHOWN {
        format!("{sign}${dollars:.4}")
    } else {
        "<$0.0001".to_owned()
    }
}

/// An estimate, in whole dollars from $10 on, such as `$290` and `$4.20`.
pub fn rough_usd(amount: Usd) -> String {
    let dollars = amount.dollars().abs();
    if dollars < 9.995 {
        return usd(amount);
    }
    let sign = if amount < Usd::ZERO { "-" } else { "" };
    format!("{sign}${}", grouped(dollars.round() as u64))
}

/// An amount that may be unknown.
pub fn cost(amount: Option<Usd>) -> String {
    match amount {
        Some(amount) => usd(amount),
        None => UNKNOWN.to_owned(),
    }
}

/// Such as `~$1.20` and `-~$0.35`. `<$0.0001` needs no mark.
pub fn estimated_cost(amount: Option<Usd>) -> String {
    let Some(amount) = amount else { return UNKNOWN.to_owned() };
    let exact = usd(amount);
    if exact.starts_with('<') {
        exact
    } else if let Some(unsigned) = exact.strip_prefix('-') {
        format!("-~{unsigned}")
    } else {
        format!("~{exact}")
    }
}

/// A total, marked if it is a lower bound.
pub fn total(amount: Option<Usd>, is_lower_bound: bool) -> String {
    let mark = if is_lower_bound && amount.is_some() { "≥" } else { "" };
    format!("{mark}{}", cost(amount))
}

/// Such as `42%`, and `<1%` for a ratio that would otherwise read as nothing.
pub fn percent(ratio: f64) -> String {
    let rounds_to_nothing = ratio > 0.0 && ratio < 0.005;
    if rounds_to_nothing { "<1%".to_owned() } else { format!("{:.0}%", 100.0 * ratio) }
}

/// Such as `950 B`, `42 kB` and `1.2 MB`.
pub fn bytes(bytes: u64) -> String {
    // A unit ends where rounding would make it read 1000.
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Such as `45s`, `12m`, `1h09` and `3d`.
pub fn duration(seconds: f64) -> String {
    let seconds = seconds.max(0.0).round() as u64;
    if seconds < 100 {
        format!("{seconds}s")
    } else if seconds < HOUR {
        format!("{}m", seconds / MINUTE)
    } else if seconds < 2 * DAY {
        format!("{}h{:02}", seconds / HOUR, seconds % HOUR / MINUTE)
    } else {
        format!("{}d", seconds / DAY)
    }
}

/// `time` as it reads in `zone`, by a `strftime` pattern.
pub fn clock(time: Time, zone: &TimeZone, pattern: &str) -> String {
    time.timestamp().to_zoned_datetime(zone.clone()).strftime(pattern).to_string()
}

/// Such as `17 Jun 06:24-16:47`, or the two dates of a longer span.
pub fn span(start: Time, end: Time, zone: &TimeZone) -> String {
    let is_one_day = clock(start, zone, "%F") == clock(end, zone, "%F");
    if is_one_day {
        format!("{}-{}", clock(start, zone, "%-d %b %H:%M"), clock(end, zone, "%H:%M"))
    } else {
        format!("{}-{}", clock(start, zone, "%-d %b"), clock(end, zone, "%-d %b"))
    }
}

/// A bar of `width` cells, filled to `ratio`.
pub fn gauge(ratio: f64, width: usize) -> String {
    let filled = (ratio.clamp(0.0, 1.0) * width as f64).round() as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// A bar of up to `width` cells, in eighths.
pub fn bar(ratio: f64, width: usize) -> String {
    const PARTIAL_CELLS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (ratio.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + PARTIAL_CELLS[eighths % 8]
}

/// At most `width` bars, each the peak of the values that it covers.
pub fn sparkline(values: &[Tokens], width: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let tallest_bar = (BARS.len() - 1) as f64;
    let peak = peak_of(values);
    let columns = width.min(values.len());
    let mut line = String::new();
    for column in 0..columns {
        let start = column * values.len() / columns;
        let end = (column + 1) * values.len() / columns;
        let height = peak_of(&values[start..end]).share_of(peak);
        line.push(BARS[(height * tallest_bar).round() as usize]);
    }
    line
}

fn peak_of(values: &[Tokens]) -> Tokens {
    values.iter().copied().max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_round_at_their_edges() {
        let written =
            [999, 1000, 4250, 9960, 999_499, 999_500, 1_240_000].map(|count| tokens(Tokens(count)));
        assert_eq!(written, ["999", "1k", "4.2k", "10k", "999k", "1M", "1.2M"]);
        let written = [0.0, 0.0004, 1234.567, -2.5].map(|dollars| usd(Usd::from_dollars(dollars)));
        assert_eq!(written, ["$0.00", "$0.0004", "$1,234.57", "-$2.50"]);
    }
}
