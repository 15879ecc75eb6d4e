//! What the screen of `compare` says of graded runs.

use crate::model::figures::{self, counted};
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::report::evaluation::{Evaluation, GradedRuns, PassRate};

/// Such as `9 tasks: 5 passed, 4 failed; 1 ended in mid-work`.
pub fn summary(runs: &GradedRuns) -> String {
    let listed = |counts: &[(usize, &str)]| {
        let present = counts.iter().filter(|(count, _)| *count > 0);
        present.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
    };
    let outcomes = listed(&[
        (runs.passed, "passed"),
        (runs.failed, "failed"),
        (runs.errored, "errored"),
        (runs.ungraded, "not graded"),
    ]);
    let marks =
        listed(&[(runs.unfinished, "ended in mid-work"), (runs.without_log, "left no log")]);
    let separator = if marks.is_empty() { "" } else { "; " };
    format!("{}: {outcomes}{separator}{marks}", counted(runs.tasks as u64, "task"))
}

/// The cells of the pass rate, in the table of measures.
pub fn pass_rate_row(rate: &PassRate) -> Vec<String> {
    let interval = rate.low.zip(rate.high);
    let verdict = match rate.is_clear {
        true if rate.difference < 0.0 => "lower",
        true => "higher",
        false => "no clear change",
    };
    vec![
        "pass rate".to_owned(),
        figures::percent(rate.a),
        figures::percent(rate.b),
        format!("{} pt", points(rate.difference)),
        interval
            .map(|(low, high)| format!("{} to {} pt", points(low), points(high)))
            .unwrap_or_default(),
        verdict.to_owned(),
    ]
}

fn points(difference: f64) -> String {
    let points = (100.0 * difference).round();
    if points == 0.0 { "0".to_owned() } else { format!("{points:+}") }
}

pub fn add_pairing(page: &mut TextPage, evaluation: &Evaluation) {
    let shared = counted(evaluation.shared_tasks as u64, "task");
    let sentence = if evaluation.paired {
        format!("The table is of the {shared} that both sides ran, each compared with itself.")
    } else {
        format!("The sides share {shared}, too few to pair, so the table is of all their runs.")
    };
    page.paragraph(Tone::Plain, &sentence);
}
