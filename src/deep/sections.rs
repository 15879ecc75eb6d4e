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

/// The titles that no heading of `report` has, in the singular or the plural.
pub fn missing(report: &str) -> Vec<&'static str> {
    let lines = report.lines().map(str::trim_start);
    let headings: Vec<_> = lines.filter(|line| is_heading(line)).map(str::to_lowercase).collect();

    let mut missing = Vec::new();
    for title in TITLES {
        let singular = title.trim_end_matches('s').to_lowercase();
        if !headings.iter().any(|heading| heading.contains(&singular)) {
            missing.push(title);
        }
    }
    missing
}

/// Whether `text` has more than half of the sections, and so is meant as the report.
pub fn has_most(text: &str) -> bool {
    missing(text).len() * 2 < TITLES.len()
}

/// A bold or numbered line counts as a heading.
fn is_heading(line: &str) -> bool {
    let is_numbered = line.starts_with(|first: char| first.is_ascii_digit());
    line.starts_with('#') || line.starts_with("**") || is_numbered
}
