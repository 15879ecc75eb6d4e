//! The lines of `check`. They are never wrapped, so that a CI log can be searched.

use super::headline::short_id;
use super::page::TextPage;
use super::tone::Tone;
use crate::model::figures::counted;
use crate::report::check::{Check, Finding};

pub fn lines(check: &Check) -> String {
    let mut page = TextPage::default();
    let mut breach_count = 0;
    for verdict in &check.sessions {
        let path = &verdict.path;
        for finding in &verdict.breaches {
            page.verbatim(Tone::Bad, &finding_line("FAIL", path, finding));
        }
        for finding in &verdict.unchecked {
            page.verbatim(Tone::Warn, &finding_line("note", path, finding));
        }
        if verdict.breaches.is_empty() {
            page.verbatim(Tone::Good, &format!("ok   {path} ({})", short_id(&verdict.id)));
        }
        breach_count += verdict.breaches.len();
    }
    let breaches = counted(breach_count as u64, "breach");
    let sessions = counted(check.sessions.len() as u64, "session");
    page.paragraph(Tone::Strong, &format!("{breaches} in {sessions}."));
    page.finish()
}

fn finding_line(mark: &str, path: &str, finding: &Finding) -> String {
    let place = match finding.line {
        Some(line) => format!("{path}:{line}"),
        None => path.to_owned(),
    };
    format!("{mark} {place}: --{}: {}", finding.limit, finding.message)
}
