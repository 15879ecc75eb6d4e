//! The seven sections of a report.

pub const TITLES: [&str; 7] = [
    "Session Overview",
    "Context Growth",
    "Efficiency Trends",
    "Repetition Analysis",
    "Tool Impact",
    "Rot Diagnosis",
    "Recommendations",
];

/// The titles that no heading of `report` has. A bold or numbered line counts as a heading.
pub fn missing(report: &str) -> Vec<&'static str> {
    let is_heading = |line: &&str| {
        line.starts_with(|first: char| first == '#' || first.is_ascii_digit())
            || line.starts_with("**")
    };
    let headings: Vec<_> =
        report.lines().map(str::trim_start).filter(is_heading).map(str::to_lowercase).collect();
    let is_missing = |title: &&str| {
        let singular = title.trim_end_matches('s').to_lowercase();
        !headings.iter().any(|heading| heading.contains(&singular))
    };
    TITLES.into_iter().filter(is_missing).collect()
}

pub fn has_most(text: &str) -> bool {
    missing(text).len() * 2 < TITLES.len()
}
