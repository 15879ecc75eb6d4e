//! `sessions`, `usage`, the budget and `continuity`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::formats::story;
use crate::support::claude_log::text_of;
use crate::support::{Home, Log, assert_has};

fn session(id: &str, cwd: &str, hours: i64) -> Log {
    Log { session: id.into(), cwd: cwd.into(), salt: id.into(), ..Log::default() }
        .idle(3600 * hours)
        .clone()
}

/// On Monday: $0.6275 in shop, and a fork of it that adds $0.0525. On Sunday night: $1.2525 in api.
fn two_projects() -> Home {
    let home = Home::new();
    let mut shop = session("shop-1", "/home/ada/shop", 0);
    let original = home.install(shop.prompt("Fix the total.").reply(100_000));
    (shop.session, shop.cwd) = ("shop-2".into(), "/home/ada/shop-fork".into());
    for record in &mut shop.records {
        (record["sessionId"], record["cwd"]) = (json!("shop-2"), json!("/home/ada/shop-fork"));
    }
    home.install(shop.reply(100_000));
    let api =
        home.install(session("api-1", "/home/ada/api", -11).prompt("Add a route.").reply(200_000));
    // The fork is to be the newest file, however fine the file system's clock.
    for older in [original, api] {
        let file = File::options().write(true).open(older).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(10)).unwrap();
    }
    home
}

fn column(rows: &Value, member: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[member].clone()).collect()
}

#[test]
fn usage_counts_a_response_once_and_groups_in_the_users_zone() {
    let home = two_projects();
    let rows = |flags: &[&str]| {
        let rows = home.json(&[&["usage"], flags].concat())["rows"].take();
        json!([column(&rows, "key"), column(&rows, "cost_usd")])
    };
    assert_eq!(rows(&[]), json!([["2026-03-01", "2026-03-02"], [1.2525, 0.68]]));
    assert_eq!(rows(&["--timezone", "+02:00"]), json!([["2026-03-02"], [1.9325]]));
    assert_eq!(rows(&["--by", "week"])[0], json!(["2026-02-23", "2026-03-02"]));
    assert_eq!(rows(&["--by", "week", "--week-start", "sun"])[0], json!(["2026-03-01"]));
    assert_eq!(
        rows(&["--by", "project", "--since", "2026-03-02"]),
        json!([["/home/ada/shop", "/home/ada/shop-fork"], [0.6275, 0.0525]])
    );
    assert_eq!(
        rows(&["--by", "month", "--project", "/home/ada/shop"]),
        json!([["2026-03"], [0.6275]])
    );
    assert_eq!(
        home.text(&["usage", "--by", "model", "--csv"]).lines().nth(1),
        Some("claude-opus-4-8,3,0,300,100000,300000,1.9325,false")
    );
    insta::assert_snapshot!(home.text(&["usage", "--weekly-budget", "5"]));
}

#[test]
fn a_bad_file_is_a_warning_and_a_stray_subagent_still_counts() {
    let home = two_projects();
    home.write(".claude/projects/x/notes.jsonl", "not a transcript");
    home.write(
        ".claude/projects/x/gone/subagents/agent-z.jsonl",
        Log::of_agent("z").reply(1000).text(),
    );
    #[cfg(unix)]
    std::os::unix::fs::symlink(home.path(".claude/projects"), home.path(".claude/projects/x/loop"))
        .unwrap();
    let ran = home.run(&["usage", "--json"]);
    assert!(ran.status == 0 && ran.err.contains("notes.jsonl"), "{}", ran.err);
    assert_has(&serde_json::from_str(&ran.out).unwrap(), json!({"totals.turns": 4}));
}

#[test]
fn waste_is_priced_from_when_it_became_waste() {
    let home = Home::new();
    let mut log = Log::default();
    log.bash(10_000, "make", text_of(9900));
    for _ in 0..7 {
        log.turn(20_000, 0, json!([]));
    }
    home.install(log.idle(600).cold().turn(20_000, 0, json!([])));
    // The output is old for the last three turns: two reads and one write.
    assert_has(
        &home.json(&["usage", "--waste"]),
        json!({"waste": [
            {"category": "cache_miss", "cause": "expired", "count": 1, "cost_usd": 0.115},
            {"category": "noise", "cause": "large_outputs", "count": 1, "cost_usd": 0.071775},
        ]}),
    );
}

#[test]
fn sessions_filter_and_sort() {
    let home = two_projects();
    home.write(".codex/sessions/rollout-1.jsonl", story("codex.jsonl"));
    let ids =
        |flags: &[&str]| column(&home.json(&[&["sessions"], flags].concat())["sessions"], "id");
    assert_eq!(ids(&["--sort", "cost", "--top", "2"]), json!(["api-1", "shop-2"]));
    assert_eq!(
        ids(&["--agent", "claude", "--active", "--sort", "id"]),
        json!(["shop-1", "shop-2"])
    );
    assert_eq!(ids(&["--until", "2026-03-01"]), json!(["api-1"]));
    assert_eq!(ids(&["--project", "fork"]), json!(["shop-2"]));
    insta::assert_snapshot!(home.text(&["sessions"]));
}

#[test]
fn the_budget_shows_in_stats_and_can_fail_a_check() {
    let home = two_projects();
    home.write(".claude/projects/x/notes.jsonl", "only a run over all sessions warns of this");
    assert_eq!(home.run(&["stats", "shop-1"]).err, "");
    assert_has(
        &home.json(&["stats", "shop-1", "--weekly-budget", "0.8"]),
        json!({
            "budget.spent_usd": 0.68, "budget.left_usd": 0.12, "budget.risk": "medium", "budget.actions.length": 4,
        }),
    );
    let check = |flags: &[&str]| home.run(&[&["check", "shop-1"], flags].concat()).status;
    assert_eq!(check(&["--within-budget", "--weekly-budget", "0.8"]), 0);
    assert_eq!(check(&["--within-budget", "--weekly-budget", "0.8", "--week-start", "sunday"]), 1);
    assert_eq!(check(&["--max-risk", "low", "--weekly-budget", "0.8"]), 1);
    assert_eq!(check(&["--within-budget"]), 2);
}

#[test]
fn continuity_taxes_all_but_the_smallest_copy_and_not_a_forks() {
    let home = Home::new();
    let rules = text_of(112);
    for (id, tokens, prompt) in [
        ("a", 1000, rules.clone()),
        ("b", 2000, rules.to_uppercase()),
        ("c", 3000, "Short.".into()),
    ] {
        let mut log = session(id, "/home/ada/shop", 0);
        log.prompt(prompt).read(10_000, "docs/design.md", 1..=tokens / 12).read(
            10_100 + u64::from(tokens),
            &format!("{id}.rs"),
            1..=2,
        );
        home.install(&log);
        log.session = format!("{id}-fork");
        home.install(&log);
    }
    let report = home.json(&["continuity"]);
    assert_has(
        &report,
        json!({
            "sessions": 6, "index": 100.0 * (4.0 / 6.0 + 0.5) / 2.0, "files.length": 1, "files.0.label": "docs/design.md", "files.0.sessions": 3,
            "files.0.suggested": true, "prompts.0.sessions": 2, "prompts.0.tax_tokens": 112, "prompts.0.tax_usd": 0.00056,
        }),
    );
    assert!((4990..5010).contains(&report["files"][0]["tax_tokens"].as_u64().unwrap()), "{report}");
}

#[test]
fn usage_is_a_lower_bound_where_stats_is() {
    let mut spawning = session("aaaa", "/home/ada/shop", 0);
    spawning.tool(2000, "Task", json!({"description": "Look"}), "Found it.");
    spawning.last()["toolUseResult"]["agentId"] = "gone".into();
    let mut compacting = session("aaaa", "/home/ada/shop", 0);
    compacting.reply(2000).compact(json!({"trigger": "manual"})).reply(1500);
    for (log, is_short) in
        [(spawning, true), (compacting, true), (Log::default().reply(900).clone(), false)]
    {
        let home = Home::new();
        assert_eq!(home.json(&["stats", &home.install(&log)])["cost"]["lower_bound"], is_short);
        assert_eq!(home.json(&["usage"])["totals"]["lower_bound"], is_short);
    }
}

#[test]
fn subagents_calls_without_ids_count_in_every_session() {
    let home = Home::new();
    for session in ["one", "two"] {
        let call = json!({"ctxrot": 1, "type": "model_call", "session": session, "agent": "helper", "model": "gpt-5.4", "usage": {"input_tokens": 100}});
        home.write(&format!(".ctxrot/agent-{session}.jsonl"), call.to_string());
    }
    assert_eq!(home.json(&["usage"])["totals"]["input_tokens"], 200);
    assert_has(&home.json(&["sessions"]), json!({"sessions.length": 2}));
}

#[test]
fn continuity_keeps_projects_apart_and_names_what_it_cannot_read() {
    let home = Home::new();
    for (id, cwd) in [("aaaa", "/home/ada/shop"), ("bbbb", "/home/ada/shop2")] {
        home.install(session(id, cwd, 0).read(1000, "a.rs", 1..=50).reply(2000));
    }
    home.write(".claude/projects/x/junk.jsonl", "junk\n");
    assert_has(
        &home.json(&["continuity", "--project", "shop"]),
        json!({"sessions": 2, "file_count": 0, "warnings.length": 1}),
    );
}

#[test]
fn usage_names_a_cut_record_though_it_holds_no_usage() {
    let home = Home::new();
    let log = Log::default().reply(900).prompt("Go on.").prompt("And on.").replies(2).text();
    let mut lines: Vec<_> = log.lines().collect();
    lines[1] = &lines[1][..=lines[1].len() - 2];
    home.write(".claude/projects/shop/a.jsonl", lines.join("\n"));
    let report = home.json(&["usage"]);
    assert_has(&report, json!({"totals.turns": 3, "warnings.length": 1}));
    assert!(report["warnings"][0].as_str().unwrap().contains("line 2"));
}

#[test]
fn continuity_leads_with_what_the_reads_cost_to_carry() {
    let home = Home::new();
    let mut explained = 0.0;
    for id in ["aaaa", "bbbb"] {
        let mut log = session(id, "/home/ada/shop", 0);
        log.read(10_000, "a.rs", 1..=900).read(21_000, "a.rs", 1..=900).reply(32_000).replies(40);
        let items = home.json(&["explain", &home.install(&log), "--top", "0"])["items"].clone();
        for item in items.as_array().unwrap().iter().filter(|item| item["source"] == "tool_result")
        {
            explained += item["cost_usd"].as_f64().unwrap();
        }
    }
    let report = home.json(&["continuity", "--project", "shop"]);
    assert_has(&report, json!({"carried_usd": explained, "files.0.carried_usd": explained}));
    assert!(report["tax_usd"].as_f64().unwrap() < explained / 50.0);
}
