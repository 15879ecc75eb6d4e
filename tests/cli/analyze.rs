use serde_json::json;

use crate::formats::{STORIES, story};
use crate::support::{Home, assert_has, run, sample};

const A: &str = "I will search the archive for the keeper";
const B: &str = "Now open record twelve and read it";

fn log_of(replies: &[Option<&str>]) -> String {
    let call = |(number, reply): (u64, &Option<&str>)| {
        let usage = json!({"input_tokens": 300 * number, "output_tokens": 20});
        format!(
            "{}\n",
            json!({"ctxrot": 1, "type": "model_call", "session": "s", "model": "gpt-4o", "usage": usage, "completion": reply})
        )
    };
    (1..).zip(replies).map(call).collect()
}

#[test]
fn the_onset_has_its_passage_and_raises_a_loop_in_stats() {
    let home = Home::new();
    let again = format!("<next_thought>\nOnce more, {A}\n</next_thought>");
    let path = home.write("log.jsonl", log_of(&[Some(B), Some(A), Some(&again)]));
    assert_has(
        &home.json(&["analyze", &path]),
        json!({
            "repetition.2.ngram_jaccard": 0.75, "summary.onset_iteration": 3, "evidence.passage": A, "cycles": [],
            "summary.initial_efficiency": 0.0667, "summary.final_efficiency": 0.0222,
        }),
    );
    assert_has(
        &home.json(&["analyze", &path, "--threshold", "0.75"]),
        json!({"summary.repetition_detected": false}),
    );
    assert_has(
        &home.json(&["stats", &path]),
        json!({"loops.0.kind": "same_text", "loops.0.line": 2, "advice.action": "intervene"}),
    );
    insta::assert_snapshot!(home.text(&["analyze", &path]));
}

#[test]
fn a_cycle_skips_iterations() {
    let home = Home::new();
    let report = home.json(&[
        "analyze",
        &home.write("log.jsonl", log_of(&[A, B, "Something else again", A].map(Some))),
    ]);
    assert_has(
        &report,
        json!({
            "summary.repetition_detected": false, "repetition.3.cumulative_max": 1.0,
            "cycles": [{"seq": 4, "line": 4, "repeats_seq": 1, "period": 3, "ngram_jaccard": 1.0, "passage": A}],
        }),
    );
}

#[test]
fn without_content_it_gives_efficiency_and_says_how_to_capture() {
    let home = Home::new();
    let path = home.write("log.jsonl", log_of(&[None, None]));
    assert_has(
        &home.json(&["analyze", &path]),
        json!({"has_content": false, "repetition": null, "efficiency.length": 2}),
    );
    assert!(home.text(&["analyze", &path]).contains("store_content=True"));
}

#[test]
fn every_format_has_a_row_for_each_call() {
    for name in STORIES {
        let report = Home::new().json(&["analyze", &sample(&format!("formats/{name}"))]);
        assert_has(
            &report,
            json!({"efficiency.length": 7, "repetition.length": 7, "efficiency.6.prompt_tokens": 16_000}),
        );
    }
}

#[test]
fn reset_asks_and_deletes_only_ctxrots_own_files() {
    let home = Home::new();
    let paths = [
        home.write(".ctxrot/run.jsonl", story("ctxrot.jsonl")),
        home.write(".cache/ctxrot/checkpoints/a.checkpoint", "x"),
        home.write(".ctxrot/codex.jsonl", story("codex.jsonl")),
        home.write(".ctxrot/export.jsonl", story("ctxrot-export.jsonl")),
        home.write(".cache/ctxrot/checkpoints/notes.txt", "x"),
    ];
    let left = || {
        paths.iter().map(|path| u8::from(std::path::Path::new(path).exists())).collect::<Vec<_>>()
    };
    assert_eq!((home.run(&["reset"]).status, run(home.command(&["reset"]), "n\n").status), (2, 0));
    assert_eq!(left(), [1, 1, 1, 1, 1]);
    home.text(&["reset", "--cache"]);
    assert_eq!(left(), [1, 0, 1, 1, 1]);
    run(home.command(&["reset"]), "y\n");
    assert_eq!(left(), [0, 0, 1, 1, 1]);
}
