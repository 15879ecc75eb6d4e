use super::*;

/// What the model is told of each of `scripts`.
fn outputs(scripts: &[&str]) -> Vec<String> {
    let answers: Vec<_> =
        scripts.iter().map(|code| Answer::script(code)).chain([report()]).collect();
    let result = json_of(&Server::start(&answers), &[]);
    assert_eq!(result["report"], REPORT);
    let steps = result["trajectory"].as_array().unwrap();
    steps.iter().map(|step| step["output"].as_str().unwrap().to_owned()).collect()
}

const STOPPED: &str = "Error: the script was stopped after 5s";
const RESTARTED: &str = "The sandbox was restarted, and your variables are gone.";

#[test]
fn the_functions_give_the_sessions_own_values() {
    assert_eq!(
        outputs(&[
            "compute_all_repetition_scores().map(row => row.ngram_jaccard)",
            "compute_repetition_score('a b c d e', 'a b c d x y').ngram_jaccard",
            "print(compute_repetition_score(2, 3), compute_repetition_score(3).cumulative_max)",
            "print(session.calls[1].prompt_tokens, session.tools, session.stats.usage.turns)",
            "get_completion_text(9)",
            "get_tool_output(0)",
        ]),
        [
            "[0,0,1]",
            "0.4",
            r#"{"ngram_jaccard":1,"sequence_similarity":1} 1"#,
            r#"600 [{"id":1,"seq":1,"name":"search","output_bytes":22,"failed":false}] 3"#,
            "Error: Error: get_completion_text: no call has the seq 9. See session.calls",
            "Error: Error: get_tool_output: no tool call has the id 0. See session.tools",
        ]
    );
}

#[test]
fn globals_persist_and_can_be_declared_again() {
    assert_eq!(
        outputs(&["const n = 20", "const n = await Promise.resolve(n + 1)", "n * 2", "'😀'[0]"]),
        ["(no output)", "(no output)", "42", "\u{fffd}"]
    );
}

#[test]
fn there_are_no_files_network_or_modules() {
    let outputs = outputs(&[
        "['require', 'fetch', 'process', 'std', 'os', 'XMLHttpRequest', 'host'].filter(name => name in globalThis)",
        "await import('./log.jsonl')",
    ]);
    assert_eq!(outputs[0], "[]");
    assert_says(&outputs[1], "could not load module");
}

#[test]
fn an_endless_loop_is_stopped_and_cannot_catch_that() {
    assert_eq!(
        outputs(&["var kept = 7; print('in'); for (;;) try { for (;;); } catch {}", "kept"]),
        [&format!("in\n{STOPPED}"), "7"]
    );
}

#[test]
fn a_runaway_regex_is_stopped() {
    assert_eq!(outputs(&["/(a+)+$/.test('a'.repeat(99) + '!')", "1"]), [STOPPED, "1"]);
}

#[test]
fn endless_promises_are_stopped() {
    let outputs = outputs(&["(function again() { Promise.resolve().then(again) })()", "1"]);
    assert_says(&outputs[0], STOPPED);
    assert_eq!(outputs[1], "1");
}

#[test]
fn a_built_in_that_ignores_interrupts_is_left_behind() {
    assert_eq!(
        outputs(&["'a'.repeat(2e7).indexOf('a'.repeat(1e7) + 'b')", "1"]),
        [&format!("{STOPPED}\n{RESTARTED}"), "1"]
    );
}

#[test]
fn memory_stack_and_output_are_capped() {
    let outputs = outputs(&[
        "var hoard = []; for (;;) hoard.push(new ArrayBuffer(1e7))",
        "typeof hoard",
        "(function down() { down() })()",
        "print('é'.repeat(5000))",
    ]);
    assert_eq!(
        outputs[0],
        format!("Error: the script ran out of its 128.0 MB of memory\n{RESTARTED}")
    );
    assert_eq!(outputs[1], "undefined");
    assert_eq!(outputs[2], "Error: RangeError: Maximum call stack size exceeded");
    assert_eq!(outputs[3], "é".repeat(4000) + "\n[2,001 more bytes were cut. Print less.]");
}

#[test]
fn a_heap_full_of_small_objects_is_survived() {
    let fill = "var big = new ArrayBuffer(125e6), list; for (;;) list = { list, name: [1, 2] }";
    let outputs = outputs(&[fill, "1"]);
    assert_says(&outputs[0], "ran out of its 128.0 MB of memory");
    assert_eq!(outputs[1], "1");
}

#[test]
fn a_script_that_ignores_refusals_is_stopped() {
    let server =
        Server::start(&[Answer::script("for (;;) try { llm_query('?') } catch {}"), report()]);
    let result = json_of(&server, &["--max-calls", "0"]);
    assert_has(&result, json!({"stop_reason": "max_calls", "report": REPORT, "usage.turns": 2}));
    assert_says(result["trajectory"][0]["output"].as_str().unwrap(), STOPPED);
}
