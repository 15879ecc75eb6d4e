//! The lines of `check`. They are never wrapped, so that a CI log can be searched.

use super::page::{Page, Tone};
use super::stats::short_id;
use crate::model::figures::counted;
use crate::report::check::Check;

pub fn lines(check: &Check) -> String {
    let mut page = Page::default();
    for verdict in &check.sessions {
        let findings = verdict.breaches.iter().map(|finding| (Tone::Bad, "FAIL", finding));
        for (tone, mark, finding) in
            findings.chain(verdict.unchecked.iter().map(|finding| (Tone::Warn, "note", finding)))
        {
            let line = finding.line.map_or(String::new(), |line| format!(":{line}"));
            page.verbatim(
                tone,
                &format!("{mark} {}{line}: --{}: {}", verdict.path, finding.limit, finding.message),
            );
        }
        if verdict.breaches.is_empty() {
            page.verbatim(
                Tone::Good,
                &format!("ok   {} ({})", verdict.path, short_id(&verdict.id)),
            );
        }
    }
    let breaches = check.sessions.iter().map(|verdict| verdict.breaches.len() as u64).sum();
    page.paragraph(
        Tone::Strong,
        &format!(
            "{} in {}.",
            counted(breaches, "breach"),
            counted(check.sessions.len() as u64, "session")
        ),
    );
    page.finish()
}
