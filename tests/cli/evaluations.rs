//! Benchmark runs: ATIF and mini-swe-agent trajectories, and their outcomes.

use serde_json::{Value, json};

use crate::support::{Home, Log, assert_adds_up, assert_has, tokens_of};

const MODEL: &str = "claude-opus-4-6";

fn trajectory(id: &str, agent: &str, mut steps: Vec<Value>) -> Value {
    for (index, step) in steps.iter_mut().enumerate() {
        step["step_id"] = json!(index + 1);
    }
    let agent = json!({"name": agent, "version": "1", "model_name": MODEL});
    json!({"schema_version": "ATIF-v1.7", "session_id": id, "agent": agent, "steps": steps})
}

fn user(text: &str) -> Value {
    json!({"source": "user", "message": text})
}

fn reply(prompt: u64) -> Value {
    let metrics = json!({"prompt_tokens": prompt, "completion_tokens": 0});
    json!({"source": "agent", "message": "", "llm_call_count": 1, "metrics": metrics})
}

fn command(prompt: u64, output: &str) -> Value {
    let id = format!("call-{prompt}");
    let call =
        json!({"tool_call_id": id, "function_name": "Bash", "arguments": {"command": "make"}});
    let results = json!([{"source_call_id": id, "content": output}]);
    with(reply(prompt), json!({"tool_calls": [call], "observation": {"results": results}}))
}

fn with(mut object: Value, members: Value) -> Value {
    object.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    object
}

fn write(home: &Home, path: &str, document: &Value) -> String {
    home.write(path, format!("{document:#}"))
}

fn stats_of(document: &Value) -> Value {
    let home = Home::new();
    let path = write(&home, "trajectory.json", document);
    assert_adds_up(&home, &path);
    home.json(&["stats", &path])
}

/// A finished run that cost `tokens` at $5 a million.
fn write_trial(home: &Home, job: &str, task: &str, tokens: u64, reward: f64) {
    let run = trajectory(&format!("{job}-{task}"), "any", vec![user("Go."), reply(tokens)]);
    write(home, &format!("{job}/{task}__x/agent/trajectory.json"), &run);
    let result = json!({"task_name": task, "verifier_result": {"rewards": {"reward": reward}}});
    write(home, &format!("{job}/{task}__x/result.json"), &result);
}

#[test]
fn cached_tokens_count_once_whether_or_not_the_prompt_includes_them() {
    let expected = json!({"turns": 1, "output_tokens": 0, "input_tokens": 100, "cache_read_tokens": 8000, "cache_write_tokens": 900});
    for (agent, prompt, key) in [
        ("claude-code", 9000, "cache_creation_input_tokens"),
        ("openclaw", 8100, "cache_write_tokens"),
        ("openclaw", 100, "cache_write_tokens"),
    ] {
        let metrics = json!({"prompt_tokens": prompt, "cached_tokens": 8000, "extra": {key: 900}});
        let steps = vec![user("Go."), with(reply(0), json!({"metrics": metrics}))];
        assert_has(&stats_of(&trajectory("a", agent, steps)), json!({"usage": expected}));
    }
}

#[test]
fn only_a_step_of_one_call_is_a_turn_and_totals_fill_in_the_rest() {
    let dispatch = json!({"source": "agent", "message": "", "llm_call_count": 0});
    let summed = with(reply(30_000), json!({"llm_call_count": 3}));
    let steps = vec![user("Go."), dispatch, summed, reply(10_000)];
    let totals = json!({"final_metrics": {"total_prompt_tokens": 100_000}});
    assert_has(
        &stats_of(&with(trajectory("a", "any", steps), totals)),
        json!({"usage.turns": 1, "context.tokens": 10_000, "cost.total_usd": 0.5}),
    );
}

#[test]
fn a_result_is_what_the_model_saw_and_its_text_shows_a_failure() {
    let error = "make: the rule for the target named all is missing";
    let copy = "x".repeat(40_000);
    for (agent, output) in [
        ("claude-code", format!("{error}\n\n[stdout]\n{copy}\n\n[error] tool reported failure")),
        (
            "codex",
            format!("[{{'type': 'input_text', 'text': 'Exit code: 2\\nOutput:\\n{error}'}}]"),
        ),
    ] {
        let mut steps = vec![user("Go.")];
        steps.extend([1000, 1100, 1200].map(|prompt| command(prompt, &output)));
        let report = stats_of(&trajectory("a", agent, steps));
        assert_has(&report, json!({"signal.noise.0.kind": "failed_retries"}));
        assert!(tokens_of(&report["context"]["composition"], "tool_result") < 300, "{report}");
    }
}

#[test]
fn claude_codes_steps_have_our_prices_and_the_thinking_that_their_counts_show() {
    let metrics = json!({"prompt_tokens": 100_000, "completion_tokens": 4000, "cost_usd": 9.0});
    let thought = with(
        command(0, "built"),
        json!({"metrics": metrics, "extra": {"stop_reason": "tool_use"}}),
    );
    let report =
        stats_of(&trajectory("a", "claude-code", vec![user("Go."), thought, reply(104_020)]));
    assert_has(&report, json!({"cost.total_usd": 1.1201}));
    assert!(tokens_of(&report["context"]["composition"], "thinking") > 3500, "{report}");
}

#[test]
fn claude_codes_output_is_a_lower_bound_until_a_step_shows_that_it_finished() {
    for (extra, usage, is_lower_bound) in [
        (json!({}), json!({}), true),
        (json!({"stop_reason": "end_turn"}), json!({}), false),
        (json!({}), json!({"speed": "standard"}), false),
    ] {
        let metrics = json!({"prompt_tokens": 1000, "completion_tokens": 2, "extra": usage});
        let step = with(reply(0), json!({"metrics": metrics, "extra": extra}));
        let report = stats_of(&trajectory("a", "claude-code", vec![user("Go."), step]));
        assert_has(&report, json!({"cost.lower_bound": is_lower_bound}));
    }
}

#[test]
fn counts_in_a_step_of_an_unknown_source_make_the_total_a_lower_bound() {
    let steps = vec![user("Go."), reply(1000), with(reply(2000), json!({"source": "critic"}))];
    assert_has(&stats_of(&trajectory("a", "any", steps)), json!({"cost.lower_bound": true}));
}

#[test]
fn an_advisors_call_is_billed_beside_its_step() {
    let iterations = json!([
        {"type": "message", "input_tokens": 40_000},
        {"type": "advisor_message", "input_tokens": 100_000},
        {"type": "message", "input_tokens": 60_000},
    ]);
    let metrics = json!({"prompt_tokens": 100_000, "extra": {"iterations": iterations}});
    let steps = vec![user("Go."), with(reply(0), json!({"metrics": metrics}))];
    assert_has(
        &stats_of(&trajectory("a", "claude-code", steps)),
        json!({"cost.total_usd": 1.0, "context.tokens": 60_000}),
    );
}

#[test]
fn codex_pays_for_no_repeated_count_and_nothing_that_a_fork_copied() {
    let id_made_at = |time: &str| format!("019d7e{time}-0000-7000-8000-000000000000");
    let in_task =
        |time: &str, step: Value| with(step, json!({"extra": {"codex_turn_id": id_made_at(time)}}));
    let developer = json!({"source": "system", "message": "Ask before you write. ".repeat(100)});
    let mut steps = vec![developer, user("Go."), in_task("10", reply(20_000))];
    steps.extend([40_000, 40_000, 60_000].map(|prompt| in_task("30", reply(prompt))));
    // The totals also hold the request for a compaction, which has no step.
    let totals = json!({"final_metrics": {"total_prompt_tokens": 220_000}});
    let report = stats_of(&with(trajectory(&id_made_at("20"), "codex", steps), totals));
    assert_has(&report, json!({"usage.turns": 2, "cost.total_usd": 1.0}));
    assert!(tokens_of(&report["context"]["composition"], "notice") > 400, "{report}");
}

#[test]
fn a_report_of_a_review_by_codex_has_neither_the_counts_nor_the_model_of_the_next_response() {
    let step = |prompt: u64, call: &str, task: &str, model: &str| {
        let extra = json!({"api_call_id": call, "codex_turn_id": task});
        with(reply(prompt), json!({"extra": extra, "model_name": model}))
    };
    let steps = vec![
        step(40_000, "1", "review", "gpt-5"),
        user("Fix it."),
        step(40_000, "1", "fix", "gpt-5"),
        step(60_000, "2", "fix", MODEL),
    ];
    assert_has(
        &stats_of(&trajectory("a", "codex", steps)),
        json!({"usage.turns": 2, "cost.total_usd": 0.5, "cost.lower_bound": true}),
    );
}

#[test]
fn the_last_response_of_a_stopped_codex_is_a_turn_though_it_has_no_step() {
    let extra = json!({"last_token_usage": {"input_tokens": 60_000}});
    let totals = json!({"final_metrics": {"total_prompt_tokens": 100_000, "extra": extra}});
    let run = trajectory("a", "codex", vec![user("Go."), reply(40_000)]);
    assert_has(
        &stats_of(&with(run, totals)),
        json!({"usage.turns": 2, "context.tokens": 60_000, "cost.total_usd": 0.5, "session.terminal_state": null}),
    );
}

#[test]
fn claude_code_has_compacted_only_where_it_left_a_summary() {
    let skill = user("<command-message>review</command-message>");
    let mut steps = vec![skill, user(&"Review it. ".repeat(2000)), reply(20_000)];
    steps.extend([command(20_100, &"line\n".repeat(60_000)), reply(120_000), reply(60_000)]);
    let report = stats_of(&trajectory("a", "claude-code", steps.clone()));
    let composition = &report["context"]["composition"];
    assert!(
        tokens_of(composition, "startup") + tokens_of(composition, "notice") == 20_000,
        "{report}"
    );

    let summary = user(&"So far. ".repeat(500));
    let done = user("<local-command-stdout>Compacted</local-command-stdout>");
    for compaction in [[summary.clone(), done], [command(60_100, "built"), summary]] {
        let all = [&steps[..], &compaction, &[reply(20_000)]].concat();
        let report = stats_of(&trajectory("a", "claude-code", all));
        assert!(tokens_of(&report["context"]["composition"], "summary") > 500, "{report}");
    }
}

#[test]
fn a_note_on_a_finished_run_says_so_and_names_its_file() {
    let home = Home::new();
    let call = json!({"tool_call_id": "c", "function_name": "mark_task_complete", "arguments": {}});
    let steps = vec![user("Go."), with(reply(1000), json!({"tool_calls": [call]}))];
    let path = write(&home, "trajectory.json", &trajectory("a", "terminus-2", steps));
    let note = home.text(&["handoff", &path]);
    let unquoted = note.replace(['"', '\''], "");
    assert!(
        note.contains("That ended the run.") && unquoted.contains("trajectory.json LINE"),
        "{note}"
    );
}

#[test]
fn each_step_has_a_line_that_show_accepts() {
    let home = Home::new();
    let steps = vec![user("Go."), command(1000, "first"), command(2000, "second"), reply(3000)];
    let document = trajectory("a", "any", steps);
    let path = write(&home, "trajectory.json", &document);
    let text = format!("{document:#}");
    let (third, _) = text.lines().enumerate().filter(|(_, line)| *line == "    {").nth(2).unwrap();
    let shown = home.text(&["show", &path, &(third + 1).to_string()]);
    assert!(shown.contains("second") && !shown.contains("first"), "{shown}");
}

#[test]
fn a_run_in_several_files_with_subagents_is_one_session() {
    let home = Home::new();
    let reference = json!({"trajectory_path": "trajectory.summarization-1-summary.json"});
    let marker = json!({
        "source": "system", "message": "Summarised.",
        "observation": {"results": [{"subagent_trajectory_ref": [reference]}]},
        "extra": {"context_management": {"type": "compaction", "boundary": "replace"}},
    });
    let copied = with(reply(100_000), json!({"is_copied_context": true}));
    let first = trajectory("r", "terminus-2", vec![user("Go."), reply(100_000), marker]);
    let summary = trajectory("r-s", "terminus-2", vec![copied.clone(), reply(60_000)]);
    let helper = with(trajectory("r", "any", vec![reply(30_000)]), json!({"trajectory_id": "h"}));
    let second = trajectory("r-cont-1", "terminus-2", vec![copied, user("On."), reply(10_000)]);
    write(&home, "t/agent/trajectory.json", &first);
    write(&home, "t/agent/trajectory.summarization-1-summary.json", &summary);
    let second = with(second, json!({"subagent_trajectories": [helper]}));
    write(&home, "t/agent/trajectory.cont-1.json", &second);

    assert_has(&home.json(&["usage", "-d", "t"]), json!({"totals.cost_usd": 1.0}));
    assert_has(&home.json(&["sessions", "-d", "t"]), json!({"sessions.length": 1}));
    assert_has(
        &home.json(&["stats", "r", "-d", "t"]),
        json!({"cost.total_usd": 1.0, "cost.lower_bound": false, "context.tokens": 10_000}),
    );
}

#[test]
fn a_trial_counts_once_and_has_its_task_and_outcome() {
    let home = Home::new();
    write_trial(&home, "job", "good", 100_000, 1.0);
    write_trial(&home, "job", "half", 200_000, 0.5);
    let native = Log::default().prompt("Go.").reply(100_000).text();
    home.write("job/good__x/agent/sessions/projects/-app/s.jsonl", native);
    home.write("job/good__x/artifacts/answers.jsonl", "{\"answer\": 1}\n");
    let cut = trajectory("cut", "any", vec![user("Go."), command(60_000, "building")]);
    write(&home, "job/slow__x/agent/trajectory.json", &cut);
    home.write("job/slow__x/verifier/reward.txt", "0\n");

    assert_has(
        &home.json(&["sessions", "-d", "job", "--sort", "cost"]),
        json!({
            "sessions.length": 3,
            "sessions.0.task": "half", "sessions.0.outcome": "failed", "sessions.0.reward": 0.5, "sessions.0.unfinished": false,
            "sessions.1.task": "good", "sessions.1.outcome": "passed",
            "sessions.2.task": "slow", "sessions.2.outcome": "failed", "sessions.2.unfinished": true,
        }),
    );
    let table = home.text(&["sessions", "-d", "job"]);
    assert!(table.contains("failed*") && table.contains("1 passed, 2 failed"), "{table}");
    assert_has(
        &home.json(&["usage", "-d", "job", "--by", "outcome"]),
        json!({"rows.0.key": "failed", "rows.0.cost_usd": 1.3, "rows.1.key": "passed", "rows.1.cost_usd": 0.5}),
    );

    let ran = home.run(&["check", "job", "--max-cost", "0.7"]);
    assert!(ran.status == 1 && ran.out.contains("1 breach in 3 sessions"), "{}", ran.out);
    home.write("empty/notes.txt", "");
    assert_eq!(home.run(&["check", "empty", "--max-cost", "1"]).status, 2);
}

#[test]
fn a_result_file_that_cannot_be_read_is_named() {
    let home = Home::new();
    write_trial(&home, "job", "a", 1000, 1.0);
    home.write("job/a__x/result.json", "{\"task_name\": ");
    let list = home.json(&["sessions", "-d", "job"]);
    assert_has(&list, json!({"sessions.0.outcome": null, "warnings.length": 1}));
    assert!(list["warnings"][0].as_str().unwrap().contains("result.json"));
}

#[test]
fn a_trial_without_a_log_is_named_and_may_have_cost_money_if_its_agent_started() {
    for (execution, has_started) in [(json!(null), false), (json!({}), true)] {
        let home = Home::new();
        write_trial(&home, "job", "a", 1000, 1.0);
        let exception = json!({"exception_type": "RuntimeError"});
        let result = json!({"exception_info": exception, "agent_execution": execution});
        write(&home, "job/lost__x/result.json", &result);
        home.write("job/lost__x/trial.log", "");

        let list = home.json(&["sessions", "-d", "job"]);
        assert!(list["warnings"][0].as_str().unwrap().contains("lost__x"), "{list}");
        assert_has(&list, json!({"lower_bound": has_started}));
        assert_has(&home.json(&["usage", "-d", "job"]), json!({"totals.lower_bound": has_started}));
        assert_has(
            &home.json(&["check", "job", "--max-cost", "1"]),
            json!({"passed": true, "settled": !has_started, "warnings.length": 1}),
        );
        assert_has(
            &home.json(&["compare", "job", "job"]),
            json!({"measures.0.a_lower_bound": has_started, "evaluation.a.unfinished": u8::from(has_started)}),
        );
    }
}

#[test]
fn jobs_are_compared_task_by_task() {
    let home = Home::new();
    for number in 1..=10 {
        let task = format!("task-{number}");
        let tokens = 1000 * number * number;
        write_trial(&home, "a", &task, tokens, f64::from(number <= 2));
        write_trial(&home, "b", &task, tokens * (78 + number % 5) / 100, f64::from(number <= 9));
    }
    write_trial(&home, "a", "no-start", 1000, 0.0);
    write_trial(&home, "a", "only-here", 150_000, 1.0);
    let crash =
        json!({"task_name": "no-start", "exception_info": {"exception_type": "RuntimeError"}});
    write(&home, "b/no-start__x/result.json", &crash);
    home.write("b/no-start__x/trial.log", "");

    assert_has(
        &home.json(&["compare", "a", "b"]),
        json!({
            "evaluation.paired": true, "evaluation.shared_tasks": 11,
            "evaluation.b.passed": 9, "evaluation.b.failed": 1, "evaluation.b.errored": 1, "evaluation.b.without_log": 1,
            "evaluation.pass_rate.a": 0.181818, "evaluation.pass_rate.b": 0.818182, "evaluation.pass_rate.is_clear": true,
            "measures.0.name": "cost_per_solved_task_usd", "measures.0.a": 0.965,
            "measures.2.name": "context_per_turn", "measures.2.a": 38_500.0, "measures.2.verdict": "lower",
        }),
    );
    let screen = home.text(&["compare", "a", "b"]);
    for words in ["12 runs of 12 tasks", "The pass rate is higher", "Cost per solved task is lower"]
    {
        assert!(screen.contains(words), "{screen}");
    }
    assert_has(
        &home.json(&["compare", "a", "a"]),
        json!({"evaluation.pass_rate.is_clear": false, "measures.0.verdict": "no_clear_change"}),
    );
}

#[test]
fn a_submitted_run_has_passed_only_if_the_report_says_so() {
    let home = Home::new();
    let response = |prompt: u64| json!({"model": MODEL, "usage": {"prompt_tokens": prompt, "prompt_tokens_details": null}});
    for (task, status) in [("one", "Submitted"), ("two", "Submitted"), ("zzz", "LimitsExceeded")] {
        let messages = json!([
            {"role": "user", "content": task},
            {"role": "assistant", "content": "```bash\ncat a.py\n```", "extra": {"response": response(40_000)}},
            {"role": "user", "content": "<returncode>0</returncode>\n<output>\npass\n</output>"},
            {"role": "user", "content": "Give one command.", "extra": {"response": response(60_000)}},
        ]);
        let info = json!({"exit_status": status});
        let run =
            json!({"info": info, "messages": messages, "trajectory_format": "mini-swe-agent-1"});
        write(&home, &format!("job/{task}/{task}.traj.json"), &run);
    }
    write(
        &home,
        "job/model.run.json",
        &json!({"resolved_ids": ["one"], "empty_patch_ids": ["no-start"]}),
    );
    write(&home, "job/zzz/report.json", &json!({"zzz": {"resolved": false}}));
    assert_has(
        &home.json(&["sessions", "-d", "job", "--sort", "title"]),
        json!({
            "sessions.0.task": "one", "sessions.0.outcome": "passed", "sessions.0.turns": 2, "sessions.0.cost_usd": 0.5,
            "sessions.1.task": "two", "sessions.1.outcome": null, "sessions.1.unfinished": false,
            "sessions.2.outcome": "failed", "sessions.2.unfinished": true,
        }),
    );
    assert_has(
        &home.json(&["compare", "job", "job"]),
        json!({"evaluation.a.failed": 2, "evaluation.a.without_log": 1, "evaluation.pass_rate.a": 0.333333}),
    );
    let files = home.json(&["explain", "job/one/one.traj.json", "--by", "file"]);
    assert!(files["groups"].to_string().contains("a.py"), "{files}");
}
