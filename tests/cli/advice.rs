//! Opus 4.8 costs $5 a million tokens of input, $25 of output, $0.50 read and $6.25 written.

use serde_json::{Value, json};

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, Running, assert_has, json_of, stats};

const ERROR: &str = "connection to the database was refused on port 5432";

/// A startup of 28,000 tokens, grown to `context`.
fn grown(context: u64) -> Log {
    Log::default().prompt(text_of(100)).reply(28_100).reply(context).clone()
}

#[test]
fn the_three_options_are_priced_from_their_definitions() {
    assert_has(
        &stats(&grown(500_000))["advice"],
        json!({
            "action": "compact", "break_even_turns": 4, "saving_usd": 10.506_775,
            "options.0.once_usd": 0.0, "options.0.total_usd": 12.5,
            // Reading 500k, a summary of 5,500, and writing 40,900 and 12,600 that are fetched again.
            "options.1.once_usd": 0.721_875,
            // Over 50 turns, a mean 9,954 of those are in context.
            "options.1.per_turn_usd": 0.025_427, "options.2.context_tokens": 37_954 + 1400,
            "options.2.once_usd": 0.2625,
        }),
    );
    let cold =
        json_of(&grown(500_000), &["stats", "--now", "2026-03-02T11:00:00Z", "--horizon", "10"]);
    assert_has(
        &cold["advice"],
        json!({"options.0.total_usd": 5.625, "options.1.once_usd": 2.9325, "options.1.break_even_turns": 0}),
    );
}

#[test]
fn a_healthy_session_is_not_nagged_and_a_full_one_is() {
    assert_has(
        &stats(&grown(90_000)),
        json!({"advice.action": "continue", "advice.saving_usd": null}),
    );
    let near = json_of(&grown(90_000), &["stats", "--compact-at", "95k"]);
    assert_has(&near, json!({"advice.action": "compact", "advice.basis": "near_trigger"}));
    let noisy =
        grown(28_200).bash(28_300, "make", text_of(300_000)).reply(328_400).replies(6).clone();
    assert_has(&stats(&noisy), json!({"signal.grade": "F", "advice.action": "compact"}));
}

#[test]
fn a_sessions_own_compactions_set_the_size_after_the_next() {
    let log = grown(100_000).compact(json!({})).reply(55_000).reply(300_000).clone();
    assert_has(&stats(&log), json!({"advice.options.1.context_tokens": 55_000 + 9954}));
}

#[test]
fn a_restart_pays_again_for_the_opening_notices_and_not_for_later_ones() {
    let notice = json!({"isMeta": true, "message": {"role": "user", "content": text_of(9000)}});
    let mut log = Log::default();
    log.record("user", notice.clone()).prompt(text_of(100)).reply(37_100);
    log.record("user", notice).reply(46_200).reply(100_000);
    assert_has(&stats(&log), json!({"advice.options.2.context_tokens": 37_000 + 1400 + 9954}));
    log.compact(json!({})).reply(30_000);
    assert_has(&stats(&log), json!({"advice.options.2.context_tokens": 37_000 + 1400 + 9954}));
}

#[test]
fn each_option_is_priced_at_its_own_tier() {
    let mut log = Log { model: "claude-sonnet-4-5", ..Log::default() };
    let options = &stats(log.reply(20_000).reply(300_000))["advice"]["options"];
    assert_has(options, json!({"0.per_turn_usd": 0.18, "2.per_turn_usd": 31_354.0 * 0.3e-6}));
}

fn screen(log: &str, now: &str) -> String {
    let home = Home::new();
    home.text(&["stats", &home.write("log.jsonl", log), "--now", now]).replace('\n', " ")
}

#[test]
fn advice_says_why_it_is_not_the_cheapest_and_whether_it_is_for_now() {
    let live = screen(&grown(500_000).text(), "2026-03-02T10:01:00Z");
    assert!(
        live.contains("COMPACT NOW")
            && live.contains("A restart with `ctxrot handoff` is ~$0.75 cheaper, but"),
        "{live}"
    );
    let idle = screen(&grown(500_000).text(), "2026-03-02T15:00:00Z");
    assert!(idle.contains("If you resume: compact first;") && !idle.contains("NOW"), "{idle}");

    let mut worn = grown(100_000);
    for _ in 0..3 {
        worn.compact(json!({})).reply(45_000).reply(400_000);
    }
    assert_has(&stats(&worn), json!({"advice.action": "restart", "advice.basis": "worn"}));
    assert!(stats(&worn)["advice"]["reason"].as_str().unwrap().contains("`ctxrot handoff`"));
}

#[test]
fn a_finished_run_has_no_forecast_on_any_screen() {
    let home = Home::new();
    let message = grown(50_000).last()["message"].clone();
    let reply = json!({"type": "assistant", "session_id": "s", "message": message});
    let result = json!({"type": "result", "subtype": "success", "session_id": "s"});
    let path = home.write("run.jsonl", format!("{reply}\n{result}\n"));
    let watch = Running::start(home.command(&["watch", &path]));
    let screens = [
        home.text(&["stats", &path]),
        home.text(&["report", &path]),
        home.text(&["statusline", "--format", "plain", "--path", &path]),
        watch.until(|line| line.contains("1 turn")).concat(),
    ];
    let forecast = regex::Regex::new(r"~\d+ (turns|left)").unwrap();
    for screen in screens {
        assert!(!forecast.is_match(&screen), "{screen}");
    }
}

fn misses(log: &Log) -> Value {
    stats(log)["cache"]["misses"].clone()
}

#[test]
fn a_miss_has_a_cost_and_the_first_cause_that_fits() {
    let away = misses(grown(100_000).idle(600).prompt("Back.").cold().reply(101_000));
    assert_has(
        &away,
        json!({"length": 1, "0.line": 5, "0.tokens": 100_000, "0.cost_usd": 0.575, "0.cause": "expired", "0.waiting_for": "user"}),
    );

    let mut slow = grown(100_000);
    slow.bash(100_000, "make", "ok").last()["timestamp"] = json!("2026-03-02T10:30:00Z");
    assert_has(
        &misses(slow.idle(1800).cold().reply(101_000)),
        json!({"0.waiting_for": "tool", "0.tool": "Bash"}),
    );

    let mut switched = grown(100_000);
    switched.model = "claude-opus-5";
    assert_has(
        &misses(switched.idle(600).cold().reply(101_000)),
        json!({"0.cause": "model_changed"}),
    );

    let mut told = grown(100_000);
    assert_has(&misses(told.cold().reply(101_000)), json!({"0.cause": "unknown"}));
    told.last()["message"]["diagnostics"] = json!({"cache_miss_reason": {"type": "tools_changed"}});
    assert_has(&misses(&told), json!({"0.cause": "tools_changed"}));
}

#[test]
fn request_shapes_show_a_changed_system_prompt_and_split_startup() {
    let mut log = Log::default();
    for (number, system) in ["one", "two"].into_iter().enumerate() {
        let shape = json!({"system": [{"text": system.repeat(740)}], "tools": [{"name": "mcp__db__query"}, {"name": "Later", "defer_loading": true}]});
        log.records.push(json!({"type": "api-request-shape", "sessionId": "s", "shapeHash": system, "shape": shape}));
        log.records.push(json!({"type": "api-request", "sessionId": "s", "id": number.to_string(), "shapeHash": system}));
        log.cold().reply(20_000).last()["requestRef"] = number.to_string().into();
    }
    assert_has(&misses(&log), json!({"0.cause": "system_changed"}));
    assert_has(
        &json_of(&log, &["explain"])["startup"],
        json!({"length": 3, "1.name": "system_prompt", "1.tokens": 1012, "2.name": "mcp:db"}),
    );
}

#[test]
fn small_gaps_compactions_and_long_lifetimes_are_not_expiry() {
    let mut slight = grown(100_000);
    slight.cached = 95_000;
    assert_eq!(misses(slight.reply(101_000)), json!([]));
    assert_eq!(misses(grown(100_000).compact(json!({})).reply(40_000)), json!([]));

    let mut hourly = grown(100_000);
    hourly.last()["message"]["usage"]["cache_creation"] =
        json!({"ephemeral_1h_input_tokens": 71_900});
    assert_has(&misses(hourly.idle(600).cold().reply(101_000)), json!({"0.cause": "unknown"}));
}

#[test]
fn the_same_error_three_times_is_a_loop_until_it_stops() {
    let mut log = grown(100_000);
    for (command, port) in [("psql", "1"), ("make migrate", "22")] {
        log.bash(100_000, command, ERROR.replace("5432", port)).failed();
    }
    assert_has(&stats(&log), json!({"loops": []}));
    assert_has(
        &stats(log.clone().prompt("Wait.").bash(100_000, "psql", ERROR).failed()),
        json!({"loops": []}),
    );
    assert_has(
        &stats(log.clone().replies(8).bash(101_000, "psql", ERROR).failed()),
        json!({"loops": []}),
    );

    log.bash(100_000, "psql", ERROR).failed();
    assert_has(
        &stats(&log),
        json!({
            "loops.length": 1, "loops.0.line": 4, "loops.0.tool": "Bash", "loops.0.repeats": 3, "loops.0.cost_usd": 0.1575, "advice.action": "intervene",
        }),
    );
    assert_has(
        &stats(log.bash(100_000, "psql", "connected")),
        json!({"loops.0.in_progress": false, "advice.action": "continue"}),
    );
}

#[test]
fn the_same_result_is_a_loop_unless_it_is_polled_denied_or_follows_an_edit() {
    let thrice = |step: &dyn Fn(&mut Log) -> &mut Log| {
        let mut log = grown(30_000);
        for _ in 0..3 {
            step(&mut log);
        }
        stats(&log)["loops"].as_array().unwrap().len()
    };
    assert_eq!(thrice(&|log| log.bash(30_000, "ls", "a.rs")), 1);
    assert_eq!(thrice(&|log| log.bash(30_000, "sleep 5; ls", "a.rs")), 0);
    assert_eq!(
        thrice(&|log| log.bash(30_000, "ls", "a.rs").tool(
            30_000,
            "Edit",
            json!({"file_path": "a.rs"}),
            "ok"
        )),
        0
    );
    assert_eq!(
        thrice(&|log| log
            .bash(30_000, "ls", "The user doesn't want to proceed with this tool use.")
            .failed()),
        0
    );
}

#[test]
fn the_status_line_gives_advice_and_warns_before_the_cache_expires() {
    let home = Home::new();
    let path = home.write("log.jsonl", grown(500_000).text());
    let at = |now| {
        home.text(&[
            "statusline",
            "--format",
            "plain",
            "--path",
            &path,
            "--template",
            "{advice} {cache}",
            "--now",
            now,
        ])
    };
    assert_eq!(at("2026-03-02T10:01:00Z"), "COMPACT\n");
    assert_eq!(at("2026-03-02T10:04:40Z"), "COMPACT cache 40s ~$2.88\n");
    assert_eq!(at("2026-03-02T10:06:00Z"), "COMPACT cache cold ~$2.88\n");
}

#[test]
fn a_typed_command_or_an_edit_from_the_shell_between_repeats_is_no_loop() {
    let loops = |between: fn(&mut Log, u64)| {
        let mut log = Log::default();
        for round in 1..4 {
            between(log.bash(round * 1000, "make lint", "All clean."), round);
        }
        stats(&log)["loops"].as_array().unwrap().len()
    };
    assert_eq!(loops(|_, _| {}), 1);
    assert_eq!(loops(|log, _| _ = log.prompt("<command-message>lint</command-message>")), 0);
    assert_eq!(
        loops(|log, round| _ = log.bash(log.context, &format!("sed -i {round}d a.rs"), "")),
        0
    );
}

#[test]
fn nothing_is_cached_straight_after_a_compaction() {
    let report = stats(Log::default().reply(90_000).compact(json!({"trigger": "manual"})));
    assert_has(&report, json!({"advice.assumptions.0": "a cold cache"}));
}
