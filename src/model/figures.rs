//! How each unit is written, in one place.

use jiff::tz::TimeZone;

use crate::model::units::{Time, Tokens, Usd};

pub const UNKNOWN: &str = "unknown";

/// A variant's name in JSON.
pub fn json_name(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).unwrap_or_default().as_str().unwrap_or(UNKNOWN).to_owned()
}

/// Such as `950`, `4.2k`, `518k` and `1.2M`.
pub fn tokens(tokens: Tokens) -> String {
    let count = tokens.0 as f64;
    let scaled = |value: f64, suffix: &str| {
        let digits = format!("{value:.*}", usize::from(value < 9.95));
        format!("{}{suffix}", digits.trim_end_matches(".0"))
    };
    match tokens.0 {
        0..1000 => tokens.0.to_string(),
        1000..999_500 => scaled(count / 1e3, "k"),
        999_500..999_500_000 => scaled(count / 1e6, "M"),
        _ => scaled(count / 1e9, "B"),
    }
}

/// Such as `1,766`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Cents, or more digits for an amount that would otherwise read as nothing.
pub fn usd(amount: Usd) -> String {
    let (sign, dollars) = (if amount < Usd::ZERO { "-" } else { "" }, amount.dollars().abs());
    match dollars {
        0.0 | 0.00995.. => {
            let cents = (dollars * 100.0).round() as u64;
            format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
        }
        0.00005.. => format!("{sign}${dollars:.4}"),
        _ => "<$0.0001".to_owned(),
    }
}

pub fn cost(amount: Option<Usd>) -> String {
    amount.map_or(UNKNOWN.to_owned(), usd)
}

pub fn estimated_cost(amount: Option<Usd>) -> String {
    amount.map_or(UNKNOWN.to_owned(), |amount| {
        format!("~{}", usd(amount)).replace("~<", "<").replace("~-", "-~")
    })
}

/// A total, marked if it is a lower bound.
pub fn total(amount: Option<Usd>, is_lower_bound: bool) -> String {
    let mark = if is_lower_bound && amount.is_some() { "≥" } else { "" };
    format!("{mark}{}", cost(amount))
}

pub fn percent(ratio: f64) -> String {
    if ratio > 0.0 && ratio < 0.005 { "<1%".to_owned() } else { format!("{:.0}%", 100.0 * ratio) }
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Such as `45s`, `12m` and `1h09`.
pub fn duration(seconds: f64) -> String {
    match seconds.max(0.0).round() as u64 {
        seconds @ 0..100 => format!("{seconds}s"),
        seconds @ 100..3600 => format!("{}m", seconds / 60),
        seconds @ 3600..172_800 => format!("{}h{:02}", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// A bar of `width` cells, filled to `ratio`.
pub fn gauge(ratio: f64, width: usize) -> String {
    let filled = (ratio.clamp(0.0, 1.0) * width as f64).round() as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// A bar of up to `width` cells, in eighths.
pub fn bar(ratio: f64, width: usize) -> String {
    let eighths = (ratio.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Such as `+1.2k` and `-40k`.
pub fn change(tokens_added: i64) -> String {
    format!(
        "{}{}",
        if tokens_added < 0 { '-' } else { '+' },
        tokens(Tokens(tokens_added.unsigned_abs()))
    )
}

/// Such as `1 turn` and `318 turns`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if noun.ends_with("ss") || noun.ends_with("ch") { "es" } else { "s" };
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { ending })
}

pub fn clock(time: Time, zone: &TimeZone, pattern: &str) -> String {
    time.timestamp().to_zoned_datetime(zone.clone()).strftime(pattern).to_string()
}

/// Such as `17 Jun 06:24-16:47`, or the two dates of a longer span.
pub fn span(start: Time, end: Time, zone: &TimeZone) -> String {
    if clock(start, zone, "%F") == clock(end, zone, "%F") {
        format!("{}-{}", clock(start, zone, "%-d %b %H:%M"), clock(end, zone, "%H:%M"))
    } else {
        format!("{}-{}", clock(start, zone, "%-d %b"), clock(end, zone, "%-d %b"))
    }
}

/// At most `width` bars, each the peak of the values that it covers.
pub fn sparkline(values: &[Tokens], width: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let peak = values.iter().copied().max().unwrap_or_default();
    let width = width.min(values.len());
    let bar = |column: usize| {
        let covered = &values[column * values.len() / width..(column + 1) * values.len() / width];
        let height = covered.iter().copied().max().unwrap_or_default().share_of(peak);
        BARS[(height * 7.0).round() as usize]
    };
    (0..width).map(bar).collect()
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
