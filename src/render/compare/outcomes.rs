//! What the screen of `compare` says of graded runs.

use crate::model::figures::{self, counted};
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::render::words::tally;
use crate::report::evaluation::{Evaluation, GradedRuns, PassRate};

/// Such as `9 runs of 3 tasks: 5 passed, 4 failed; 1 ended in mid-work`.
pub fn summary(runs: &GradedRuns) -> String {
    let outcomes = [
        (runs.passed, "passed"),
        (runs.failed, "failed"),
        (runs.errored, "errored"),
        (runs.ungraded, "not graded"),
    ];
    let all: usize = outcomes.iter().map(|(count, _)| count).sum();
    let marks =
        tally(&[(runs.unfinished, "ended in mid-work"), (runs.without_log, "logged no turn")]);
    let separator = if marks.is_empty() { "" } else { "; " };
    let tasks = counted(runs.tasks as u64, "task");
    format!("{} of {tasks}: {}{separator}{marks}", counted(all as u64, "run"), tally(&outcomes))
}

/// The sentence that sums up the pass rate, if that has an interval.
pub fn of_pass_rate(rate: &PassRate) -> Option<String> {
    let interval = format!("{} to {} points", points(rate.low?), points(rate.high?));
    if !rate.is_clear {
        return Some(format!("No clear change in the pass rate: anything from {interval} fits."));
    }
    let direction = if rate.difference < 0.0 { "lower" } else { "higher" };
    Some(format!(
        "The pass rate is {direction} in B: {} points ({interval}).",
        points(rate.difference)
    ))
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
