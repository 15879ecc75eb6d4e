//! `usage` by session, branch and version, and by what was carried.

use serde_json::{Value, json};

use crate::support::claude_log::{SESSION, text_of};
use crate::support::{Home, Log, Rollout, assert_has, sample, sum};

const BREAKDOWNS: [&str; 12] = [
    "session",
    "branch",
    "version",
    "tool",
    "command",
    "file",
    "mcp",
    "skill",
    "hook",
    "instructions",
    "subagent",
    "source",
];

#[track_caller]
fn row(home: &Home, flags: &[&str], key: &str) -> Value {
    let report = home.json(&[&["usage"], flags].concat());
    let found = report["rows"].as_array().unwrap().iter().find(|row| row["key"] == key);
    found.unwrap_or_else(|| panic!("no {key} in {report}")).clone()
}

/// A call and its result are 5,000 tokens. At $6.25 to write and $0.50 to read, the turn at 10:00:20
/// costs $0.03625 for 15,000 tokens, and the one at 10:00:30 costs $0.008125 for 15,100.
fn one_command() -> Log {
    let mut log = Log::default();
    log.bash(10_000, "cd api && cargo test -q | tail", text_of(4900)).reply(15_000).reply(15_100);
    log
}

const FIRST_CARRY: f64 = 0.03625 * 5000.0 / 15_000.0;
const SECOND_CARRY: f64 = 0.008125 * 5000.0 / 15_100.0;

#[test]
fn a_name_costs_its_share_of_each_turn_in_the_period() {
    let home = Home::new();
    home.install(&one_command());
    let whole =
        json!({"cost_usd": FIRST_CARRY + SECOND_CARRY, "sessions": 1, "is_remainder": false});
    assert_has(&row(&home, &["--by", "command"], "cargo test"), whole.clone());
    assert_has(&row(&home, &["--by", "tool"], "Bash"), whole);
    assert_has(
        &row(&home, &["--by", "tool"], "(output)"),
        json!({"cost_usd": 0.0075, "turns": 3, "output_tokens": 300, "is_remainder": true}),
    );
    let later = ["--by", "tool", "--since", "2026-03-02T10:00:25Z"];
    assert_has(&row(&home, &later, "Bash"), json!({"cost_usd": SECOND_CARRY}));
}

#[test]
fn a_fork_pays_for_what_it_inherits_only_in_its_own_turns() {
    let parent = one_command();
    let mut fork = parent.clone();
    fork.session = "fork".into();
    for record in &mut fork.records {
        record["sessionId"] = "fork".into();
    }
    fork.reply(15_200);
    let home = Home::new();
    home.install(&parent);
    home.install(&fork);
    let third_carry = 0.008175 * 5000.0 / 15_200.0;
    assert_has(
        &row(&home, &["--by", "tool"], "Bash"),
        json!({"cost_usd": FIRST_CARRY + SECOND_CARRY + third_carry, "sessions": 2}),
    );
    assert_has(&row(&home, &["--by", "session"], "fork"), json!({"turns": 1}));
}

#[test]
fn rows_add_up_to_the_plain_total_in_every_breakdown() {
    let home = Home::new();
    let logs = home.path("logs").to_str().unwrap().to_owned();
    let mut unpriced = Log { model: "mystery", session: "unpriced".into(), ..Log::default() };
    home.write("logs/unpriced.jsonl", unpriced.bash(900, "ls", "a").reply(1100).text());
    home.write("logs/varied.jsonl", Log::varied(1, 120).text());
    home.write("logs/copy.jsonl", Log::varied(1, 60).text());
    let formats = sample("formats");
    for period in [&[][..], &["--since", "2026-03-02T10:20:00Z"]] {
        let flags = [&["usage", "-d", &logs, "-d", &formats], period].concat();
        let plain = home.json(&flags);
        for by in BREAKDOWNS {
            let report = home.json(&[&flags[..], &["--by", by]].concat());
            assert_eq!(report["totals"], plain["totals"], "{by}");
            for field in [
                "cost_usd",
                "turns",
                "input_tokens",
                "output_tokens",
                "cache_read_tokens",
                "cache_write_tokens",
            ] {
                let difference =
                    sum(&report["rows"], field) - plain["totals"][field].as_f64().unwrap();
                assert!(difference.abs() < 1e-10, "{field} by {by}: {difference}");
            }
        }
    }
    assert_has(&row(&home, &["-d", &logs, "--by", "command"], "ls"), json!({"cost_usd": null}));
}

#[test]
fn a_turn_has_the_branch_and_version_of_its_own_record() {
    let stamp = |log: &mut Log, branch: &str, version: &str| {
        log.last()["gitBranch"] = branch.into();
        log.last()["version"] = version.into();
    };
    let mut log = Log::default();
    stamp(log.prompt("Fix the till.").reply(1000), "main", "2.1.1");
    stamp(log.spawn(1100, "Explore", "a1").reply(1200), "till", "2.1.1");
    stamp(log.reply(1300), "till", "2.1.2");
    let mut subagent = Log::of_agent("a1");
    stamp(subagent.reply(500), "worktree", "2.1.1");
    let home = Home::new();
    let path = home.install(&log);
    home.write(&path.replace(".jsonl", "/subagents/agent-a1.jsonl"), subagent.text());
    let mut rollout = Rollout::copying(json!({"git": {"branch": "till"}, "cli_version": "0.9.0"}));
    rollout.pace = 60_000;
    home.write(".codex/sessions/rollout.jsonl", rollout.exchange(1000).text());

    for (branch, turns) in [("main", 1), ("till", 3), ("worktree", 1), ("(no branch)", 1)] {
        assert_has(&row(&home, &["--by", "branch"], branch), json!({"turns": turns}));
    }
    for (version, turns) in [("2.1.1", 3), ("2.1.2", 1), ("0.9.0", 1)] {
        assert_has(&row(&home, &["--by", "version"], version), json!({"turns": turns}));
    }
    assert_has(
        &row(&home, &["--by", "session"], SESSION),
        json!({"turns": 5, "title": "Fix the till.", "project": "/home/ada/shop"}),
    );
}

#[test]
fn projects_of_one_name_are_told_apart_as_in_the_list_of_sessions() {
    let home = Home::new();
    for parent in ["work", "play"] {
        let cwd = format!("/home/ada/{parent}/cli");
        let mut log = Log { session: parent.into(), cwd, ..Log::default() };
        log.reply(1000).last()["message"]["id"] = json!(format!("msg_of_the_{parent}_session"));
        home.install(&log);
    }
    for command in [&["sessions"][..], &["usage", "--by", "session"]] {
        let screen = home.text(command);
        assert!(screen.contains("work/cli") && screen.contains("play/cli"), "{screen}");
    }
}

#[test]
fn a_subagents_own_turns_go_to_its_type() {
    let mut log = Log::default();
    log.spawn(1000, "Explore", "a1");
    let home = Home::new();
    let path = home.install(&log);
    let subagent = Log::of_agent("a1").reply(8000).text();
    home.write(&path.replace(".jsonl", "/subagents/agent-a1.jsonl"), subagent);
    let source = json!({"subagent": {"thread_spawn": {"agent_role": "worker"}}});
    let mut thread = Rollout::new(json!({"source": source}));
    home.write(".codex/sessions/rollout.jsonl", thread.exchange(1000).text());

    let own_turn = json!({"turns": 1, "cost_usd": 0.0525});
    assert_has(&row(&home, &["--by", "subagent"], "Explore"), own_turn.clone());
    assert_has(&row(&home, &["--by", "tool"], "(subagent turns)"), own_turn);
    assert_has(
        &row(&home, &["--by", "subagent"], "worker"),
        json!({"turns": 1, "input_tokens": 1000}),
    );
}

#[test]
fn a_subagent_whose_parent_is_gone_has_the_type_that_its_own_log_gives() {
    let mut subagent = Log::of_agent("a1");
    subagent.reply(8000).last()["attributionAgent"] = "Plan".into();
    let home = Home::new();
    home.write(&format!(".claude/projects/p/{SESSION}/subagents/agent-a1.jsonl"), subagent.text());
    assert_has(&row(&home, &["--by", "subagent"], "Plan"), json!({"cost_usd": 0.0525}));
}

#[test]
fn a_skill_that_is_never_used_costs_only_its_listing() {
    let mut log = Log::default();
    log.attach(json!({"type": "skill_listing", "content": "- used: One.\n- idle: Two.\n"}))
        .skill(1000, "used", 1000)
        .reply(2100);
    let home = Home::new();
    home.install(&log);
    let [used, idle] = ["used", "idle"].map(|name| row(&home, &["--by", "skill"], name));
    assert_eq!(idle["listing_usd"], idle["cost_usd"]);
    assert_has(&used, json!({"listing_usd": idle["cost_usd"]}));
    assert!(used["cost_usd"].as_f64() > used["listing_usd"].as_f64());
}

#[test]
fn the_screen_folds_a_long_list_and_the_csv_has_it_all() {
    let mut log = Log::default();
    for number in 0..30 {
        log.read(
            9000 + 200 * number,
            &format!("{}\u{1b}[2J{number}.rs", "deep/".repeat(20)),
            1..=9,
        );
    }
    log.tool(15_000, "=cmd()", json!({}), "ok").reply(15_200);
    let home = Home::new();
    home.install(&log);
    for by in BREAKDOWNS {
        let screen = home.text(&["usage", "--by", by]);
        assert!(screen.lines().all(|line| line.chars().count() <= 80), "{screen}");
        assert!(!screen.contains('\u{1b}'), "{screen}");
    }
    assert!(home.text(&["usage", "--by", "file"]).contains("\n10 others "));
    assert!(home.text(&["usage", "--by", "hook"]).contains("These logs name no hook"));
    assert_eq!(home.text(&["usage", "--by", "file", "--csv"]).matches(".rs,").count(), 30);
    assert!(home.text(&["usage", "--by", "tool", "--csv"]).contains("\n'=cmd(),"));
}
