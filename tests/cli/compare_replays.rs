//! `compare`: one task is logged under two settings, and a replay must give the real difference.

use serde_json::{Value, json};

use crate::compare::begun;
use crate::support::claude_log::text_of;
use crate::support::{Home, Log, Rollout, assert_has};

/// Compares the folders `a` and `b`, which hold these logs.
fn compared(a: &[String], b: &[String]) -> Value {
    home_with(a, b).json(&["compare", "a", "b"])
}

fn home_with(a: &[String], b: &[String]) -> Home {
    let home = Home::new();
    for (folder, logs) in [("a", a), ("b", b)] {
        for (number, log) in logs.iter().enumerate() {
            home.write(&format!("{folder}/{number}.jsonl"), log);
        }
    }
    home
}

/// In either direction, the one replay is of `setting`, and is within 5% of the difference between
/// the bills. `unlogged` is what `b` was billed beyond its log, less what `a` was.
#[track_caller]
fn assert_replays(a: &str, b: &str, setting: &str, values: [&str; 2], unlogged: f64) {
    for (sides, values, unlogged) in
        [([a, b], values, unlogged), ([b, a], [values[1], values[0]], -unlogged)]
    {
        let report = compared(&[sides[0].into()], &[sides[1].into()]);
        assert_has(&report, json!({"replays.length": 1}));
        let replay = &report["replays"][0];
        assert_has(replay, json!({"setting": setting, "earlier": values[0], "later": values[1]}));
        let cost = |side: &str| report[side]["cost_usd"].as_f64().unwrap();
        let real = cost("a") - cost("b") - unlogged;
        let [low, saving, high] =
            ["low_usd", "saving_usd", "high_usd"].map(|name| replay[name].as_f64().unwrap());
        assert!((saving - real).abs() <= 0.05 * real.abs(), "{real}: {replay}");
        assert!(low <= saving && saving <= high, "{replay}");
    }
}

#[track_caller]
fn assert_no_replay(a: &[String], b: &[String]) {
    for report in [compared(a, b), compared(b, a)] {
        assert_has(&report, json!({"replays": [], "combined_saving_usd": null}));
    }
}

struct LongTask {
    log: Log,
    /// What the requests for summaries cost, which Claude Code does not log.
    unlogged: f64,
}

/// A task of 90 steps that each add 4,000 tokens, with a compaction whenever it passes `point`.
/// After one, the agent fetches again as much as real agents do.
fn long_task(name: &str, model: &'static str, point: u64) -> LongTask {
    const FIRST: u64 = 20_000;
    let mut task = LongTask { log: Log { model, ..begun(name, 0) }, unlogged: 0.0 };
    let mut context = FIRST;
    let mut turns_of_regrowth = 0;
    for _ in 0..90 {
        let mut growth = 4000;
        if context > point {
            task.unlogged += (task.log.context as f64 * 0.5 + 5500.0 * 25.0) / 1e6;
            task.log.compact(json!({"trigger": "auto", "preTokens": context})).cached = FIRST;
            context = FIRST + 12_900;
            turns_of_regrowth = 20;
        }
        if turns_of_regrowth > 0 {
            turns_of_regrowth -= 1;
            growth += 630;
        }
        task.log.bash(context, "make", text_of(growth - 100));
        context += growth;
    }
    task
}

const LARGE_WINDOW: &str = "claude-opus-4-8";
const SMALL_WINDOW: &str = "claude-opus-4-5";

#[test]
fn a_changed_point_of_compaction_is_replayed() {
    let never = long_task("never", LARGE_WINDOW, u64::MAX);
    let early = long_task("early", LARGE_WINDOW, 103_000);
    let late = long_task("late", LARGE_WINDOW, 250_000);
    for (earlier, words) in [(never, "the default of 967k"), (late, "about 250k")] {
        let unlogged = early.unlogged - earlier.unlogged;
        let values = [words, "about 105k"];
        assert_replays(&earlier.log.text(), &early.log.text(), "compact_at", values, unlogged);
    }
}

#[test]
fn notices_that_are_sent_again_do_not_stay_when_a_compaction_is_undone() {
    let task = |name, point, listed| {
        let mut log = begun(name, 0);
        let listing = json!({"attachment": {"type": "skill_listing", "content": text_of(listed)}});
        log.record("attachment", listing.clone());
        let mut context = 20_000;
        for _ in 0..40 {
            if context > point {
                log.compact(json!({"trigger": "auto", "preTokens": context}));
                log.record("attachment", listing.clone());
                context = 21_000;
            }
            log.bash(context, "make", text_of(3900));
            context += 4000;
        }
        log.text()
    };
    let saving = |listed| {
        let report =
            compared(&[task("never", u64::MAX, listed)], &[task("early", 103_000, listed)]);
        report["replays"][0]["saving_usd"].as_f64().unwrap()
    };
    // By its estimate the larger listing fills a first turn, so that `startup` has no tokens.
    let savings = [5000, 21_000].map(saving);
    assert!((savings[0] - savings[1]).abs() < 0.02, "{savings:?}");
}

#[test]
fn a_point_a_little_under_the_default_is_a_change() {
    let usual = long_task("usual", SMALL_WINDOW, 167_000).log.text();
    let report = compared(&[usual], &[long_task("early", SMALL_WINDOW, 140_000).log.text()]);
    assert_has(&report, json!({"replays.length": 1, "replays.0.earlier": "the default of 167k"}));
}

#[test]
fn the_same_point_or_a_smaller_window_is_no_change() {
    let log = |name, model, point| long_task(name, model, point).log.text();
    let early = log("early", LARGE_WINDOW, 100_000);
    let never = log("never", LARGE_WINDOW, u64::MAX);
    assert_no_replay(std::slice::from_ref(&early), &[log("again", LARGE_WINDOW, 104_000)]);
    assert_no_replay(std::slice::from_ref(&never), &[log("small", SMALL_WINDOW, 167_000)]);
    assert_no_replay(std::slice::from_ref(&never), &[early.replace(r#""auto""#, r#""manual""#)]);
    // A session that stayed small does not show where it would have compacted.
    assert_no_replay(
        &[begun("short", 0).reply(20_000).replies(5).text()],
        std::slice::from_ref(&early),
    );
    // One session's point is not the side's.
    assert_no_replay(
        &[never],
        &[log("rare", LARGE_WINDOW, 250_000), log("other", LARGE_WINDOW, u64::MAX)],
    );
}

/// Twelve turns that are `pause` seconds apart.
fn slow_task(name: &str, day: i64, pause: i64, has_hour: bool) -> Log {
    let mut log = begun(name, day);
    for step in 0..12 {
        if pause > 300 && !has_hour {
            log.cold();
        }
        log.idle(pause).prompt("Go on.").reply(50_000 + 150 * step);
        let usage = &mut log.last()["message"]["usage"];
        let kind = if has_hour { "ephemeral_1h_input_tokens" } else { "ephemeral_5m_input_tokens" };
        usage["cache_creation"] = json!({kind: usage["cache_creation_input_tokens"]});
    }
    log
}

#[test]
fn a_changed_cache_lifetime_is_replayed_whether_it_saved_or_not() {
    for pause in [900, 30] {
        let short = slow_task("short", 0, pause, false).text();
        let long = slow_task("long", 1, pause, true).text();
        assert_replays(&short, &long, "cache_lifetime", ["five minutes", "an hour"], 0.0);
        assert_no_replay(std::slice::from_ref(&short), &[short.clone(), long]);
    }
}

#[test]
fn only_the_later_periods_own_turns_are_replayed() {
    let home = Home::new();
    home.install(&slow_task("short", 0, 900, false));
    let long = slow_task("long", 1, 900, true);
    home.install(&long);
    home.write(".claude/projects/copies/long.jsonl", long.text());
    let saving = |until: &str| {
        let report = home.json(&["compare", "--split", "2026-03-03", "--until", until]);
        report["replays"][0]["saving_usd"].as_f64().unwrap()
    };
    let once = compared(&[slow_task("short", 0, 900, false).text()], &[long.text()]);
    assert_eq!(saving("2026-03-03"), once["replays"][0]["saving_usd"]);
    // The first two turns: one write of 50,000 tokens is spared, and two writes cost more.
    let of_two = (50_000.0 * (6.25 - 0.5) - 50_150.0 * (10.0 - 6.25)) / 1e6;
    assert!((saving("2026-03-03T10:35") - of_two).abs() < 1e-6);
}

/// Commands whose outputs have these sizes, of which those over `cap` are saved to a file.
fn noisy_task(name: &str, sizes: &[usize], cap: usize) -> Log {
    let mut log = begun(name, 0);
    let mut context = 20_000;
    for &size in sizes {
        let mut result: String = "test passed ".chars().cycle().take(size).collect();
        if size > cap {
            let preview = &result[..2150];
            result = format!("<persisted-output>\nOutput too large ({size} bytes).\n{preview}");
        }
        log.bash(context, "make test", result.as_str());
        context += 112 + (result.len() as f64 / 2.22) as u64;
    }
    log.reply(context).replies(10);
    log
}

#[test]
fn a_changed_output_cap_is_replayed() {
    let log = |name, sizes: &[usize], cap| noisy_task(name, sizes, cap).text();
    let varied = [500, 7500, 20_000, 8500, 50_000, 25_000, 900];
    let values = ["the default of 30 kB", "about 8 kB"];
    assert_replays(&log("a", &varied, 30_000), &log("b", &varied, 8000), "output_cap", values, 0.0);
    let alike = [20_000; 6];
    let values = ["the default of 30 kB", "under 20 kB"];
    assert_replays(&log("a", &alike, 30_000), &log("b", &alike, 8000), "output_cap", values, 0.0);
}

#[test]
fn results_on_either_side_of_one_cap_are_no_change() {
    let log = |name, sizes: &[usize], cap| [noisy_task(name, sizes, cap).text()];
    assert_no_replay(&log("a", &[29_900], 30_000), &log("b", &[30_100], 30_000));
    assert_no_replay(&log("a", &[7990, 8200], 8000), &log("b", &[7800, 8010], 8000));
    assert_no_replay(&log("a", &[3000], 30_000), &log("b", &[20_000], 8000));
}

/// A Codex task whose commands print 20,000 bytes. `kept` has how many are sent of each.
fn codex_task(name: &str, tier: &str, kept: [usize; 8]) -> String {
    let mut rollout = Rollout::new(json!({"id": name}));
    rollout.record("turn_context", json!({"model": "gpt-5.5", "service_tier": tier})).prompt("Go.");
    let mut context = 10_000;
    for kept in kept {
        let mut output = "word ".repeat(4000);
        if kept < output.len() {
            let half = &output[..kept / 2];
            let cut = (output.len() - kept) / 4;
            output = format!("Warning: truncated output\n{half}…{cut} tokens truncated…{half}");
        }
        rollout.shell(context, "make", &output);
        context += 20 + output.len() as u64 / 4;
    }
    rollout.output().count(context).text()
}

#[test]
fn cuts_that_codexs_model_asked_for_are_no_change() {
    let whole = codex_task("whole", "default", [40_000; 8]);
    let asked = [2000, 8000, 4000, 12_000, 6000, 16_000, 3000, 10_000];
    assert_no_replay(&[whole], &[codex_task("asked", "default", asked)]);
}

#[test]
fn codexs_tier_and_cap_are_replayed_alone_and_together() {
    let premium = codex_task("premium", "priority", [40_000; 8]);
    let standard = codex_task("standard", "default", [40_000; 8]);
    let capped = codex_task("capped", "default", [4000; 8]);
    assert_replays(&premium, &standard, "tier", ["premium", "standard"], 0.0);
    assert_replays(&standard, &capped, "output_cap", ["the default of 40 kB", "about 4 kB"], 0.0);

    let home = home_with(&[premium], &[capped]);
    let report = home.json(&["compare", "a", "b"]);
    let real =
        report["a"]["cost_usd"].as_f64().unwrap() - report["b"]["cost_usd"].as_f64().unwrap();
    assert!((report["combined_saving_usd"].as_f64().unwrap() / real - 1.0).abs() < 0.05);
    insta::assert_snapshot!(home.text(&["compare", "a", "b"]));
}

#[test]
fn a_result_that_is_made_whole_is_cached_as_far_as_the_cut_one_was() {
    // OpenAI caches in steps, so each read ends a little before the end of the last result.
    let with_cache = |log: String| {
        let mut last_prompt = 0;
        let mut lines = Vec::new();
        for line in log.lines() {
            let mut record: Value = serde_json::from_str(line).unwrap();
            if let Some(usage) = record.pointer_mut("/payload/info/last_token_usage") {
                usage["cached_input_tokens"] = (last_prompt / 128 * 128).into();
                last_prompt = usage["input_tokens"].as_u64().unwrap();
            }
            lines.push(format!("{record}\n"));
        }
        lines.concat()
    };
    let whole = with_cache(codex_task("whole", "default", [40_000; 8]));
    let capped = with_cache(codex_task("capped", "default", [4000; 8]));
    assert_replays(&whole, &capped, "output_cap", ["the default of 40 kB", "about 4 kB"], 0.0);
}

#[test]
fn another_agent_is_no_change_and_a_saving_without_a_price_is_unknown() {
    assert_no_replay(
        &[codex_task("premium", "priority", [4000; 8])],
        &[slow_task("a", 0, 30, true).text()],
    );
    let unpriced =
        |name, cap| noisy_task(name, &[20_000], cap).text().replace(LARGE_WINDOW, "house");
    let report = compared(&[unpriced("a", 30_000)], &[unpriced("b", 8000)]);
    assert_has(&report, json!({"replays.0.setting": "output_cap", "replays.0.saving_usd": null}));
}
