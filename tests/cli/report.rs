//! The HTML page as a file. `checks/` loads it in a browser.

use serde_json::{Value, json};

use crate::support::{Home, Log};

/// What the page's script is given.
fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The markup of one section.
fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id={id}>")).unwrap();
    rest.split_once("</section>").unwrap().0
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn the_page_has_no_message_text_unless_asked_and_no_markup_from_the_log() {
    let home = Home::new();
    let mut log = Log::default();
    log.prompt("PRIVATE prompt").bash(9000, "PRIVATE command", "PRIVATE output").reply(9200);
    log.tool(9300, "</script><b>", json!({}), "x")
        .read(9400, "/home/ada/notes/<!--.md", 1..=90)
        .reply(11_000);
    let path = home.write("log.jsonl", log.text());
    let page = home.text(&["report", &path]);
    assert!(
        !page.contains("PRIVATE")
            && !page.contains("<b>")
            && !page.contains("<!--")
            && page.contains("/home/ada/notes")
    );
    assert!(home.text(&["report", &path, "--content"]).contains("PRIVATE prompt"));
    assert!(!home.text(&["report", &path, "--redact"]).contains("/ada"));
}

#[test]
fn the_page_of_ten_thousand_turns_is_small() {
    let home = Home::new();
    home.text(&[
        "report",
        &home.write("log.jsonl", Log::varied(1, 12_000).text()),
        "-o",
        "report.html",
    ]);
    let bytes = home.path("report.html").metadata().unwrap().len();
    assert!((50_000..1_000_000).contains(&bytes), "{bytes}");
    assert_eq!(home.run(&["report", "log.jsonl", "-o", "report.html"]).status, 2);
}

#[test]
fn on_a_pipe_there_is_help_in_place_of_a_dashboard() {
    assert!(Home::new().text(&[]).contains("Usage: ctxrot"));
    assert!(Home::new().run(&["dashboard"]).err.contains("needs a terminal"));
}

#[test]
fn a_phase_that_the_log_does_not_name_shows_no_prompt() {
    let home = Home::new();
    let call = json!({"type": "model_call", "model": "gpt-4o", "usage": {"input_tokens": 500}});
    let mut named = call.clone();
    named["phase"] = "review".into();
    let mut log = String::new();
    for mut event in [json!({"type": "user_prompt", "text": "PRIVATE plan"}), call, named] {
        event["ctxrot"] = 1.into();
        event["session"] = "s".into();
        log += &format!("{event}\n");
    }
    let path = home.write("log.jsonl", log);
    let page = home.text(&["report", &path]);
    assert!(!page.contains("PRIVATE") && page.contains("From line 1") && page.contains(">review<"));
    assert!(home.text(&["report", &path, "--content"]).contains("PRIVATE plan"));
}

#[test]
fn thinning_keeps_every_turn_with_a_finding_and_no_miss_is_left_out() {
    let home = Home::new();
    let mut log = Log::default();
    for turn in 1..3000 {
        if turn % 71 == 0 {
            log.cold();
        }
        log.reply(10_000 + 40 * turn + 3000 * (turn / 997));
    }
    let path = home.write("log.jsonl", log.text());
    let page = home.text(&["report", &path]);
    let data = data_of(&page);
    let turns = list(&data["turns"]);
    assert!((700..1000).contains(&turns.len()), "{}", turns.len());
    let findings_at = |number: &Value| {
        turns.iter().find(|turn| turn["turn"] == *number).unwrap()["findings"].to_string()
    };

    let stats = home.json(&["stats", &path]);
    let misses = list(&stats["cache"]["misses"]);
    assert!(misses.len() > 25);
    assert_eq!(section(&page, "misses").matches("<a href=#turn-").count(), misses.len());
    for miss in misses {
        assert!(findings_at(&miss["turn"]).contains("Cache miss"));
    }
    for (index, jump) in list(&home.json(&["explain", &path])["jumps"]).iter().enumerate() {
        assert!(findings_at(&jump["turn"]).contains(&format!("{{\"jump\":{}}}", index + 1)));
    }
}

#[test]
fn a_turn_names_what_it_added_and_a_file_is_one_bar() {
    let home = Home::new();
    let mut log = Log::default();
    let edit =
        json!({"file_path": "/srv/cart.rs", "old_string": "a", "new_string": "b".repeat(4000)});
    log.read(9000, "/srv/cart.rs", 1..=400).tool(14_000, "Edit", edit, "done").reply(15_500);
    log.reply(15_000);
    let data = data_of(&home.text(&["report", &home.write("log.jsonl", log.text())]));
    assert_eq!(data["turns"][1]["added"][0][0], "tool result: Read /srv/cart.rs");
    assert!(data["turns"][1]["figures"].as_str().unwrap().starts_with("Context 14,000 (+5k)"));
    assert_eq!(list(&data["turns"][3]["added"]).last().unwrap()[0], "older items that left");
    let [file] = list(&data["by_file"]) else { panic!("{}", data["by_file"]) };
    let ways = Vec::from_iter(list(&file["children"]).iter().map(|way| &way["name"]));
    assert_eq!(file["name"], "/srv/cart.rs");
    assert!(ways[0] == "Read results" && ways.contains(&&json!("Edit calls")), "{ways:?}");
}

#[test]
fn the_markup_alone_gives_the_cost_and_what_it_lacks() {
    let home = Home::new();
    let mut log = String::new();
    for (phase, model) in [("plan", "gpt-4o"), ("review", "home-made")] {
        let usage = json!({"input_tokens": 400_000});
        let call = json!({
            "ctxrot": 1, "session": "s", "type": "model_call", "phase": phase, "model": model,
            "usage": usage,
        });
        log += &format!("{call}\n");
    }
    let path = home.write("log.jsonl", log);
    let page = home.text(&["report", &path, "--cost-alert", "0.5"]);
    let markup = page.split_once("<script").unwrap().0;
    for words in ["<strong>≥$1.00", "no price for home-made", "limit of $0.50", "<dt>Entropy"] {
        assert!(markup.contains(words), "{words}");
    }
    let (_, review) = section(&page, "phases").split_once(">review<").unwrap();
    assert!(review.contains("unknown") && !review.contains("$0.00"), "{review}");
    assert!(home.json(&["explain", &path])["phases"][1]["cost_usd"].is_null());
}

#[test]
fn the_page_speaks_of_the_user_and_of_the_subagents_turns() {
    let home = Home::new();
    let page =
        home.text(&["report", concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/checkout.jsonl")]);
    assert!(page.contains("the user was away") && !page.contains("you were"));
    assert!(section(&page, "context").contains("has 58 turns. Subagents"));
}

#[test]
fn the_page_of_a_history_has_the_figures_of_audit_and_usage() {
    let home = Home::new();
    let mut log = Log::default();
    log.prompt("PRIVATE plan");
    for turn in 1..200 {
        log.bash(10_000 + 3000 * turn, "make PRIVATE=1", "PRIVATE output");
    }
    home.install(&log);
    let run = |words: &[&str]| home.text(&[words, &["--since", "2020-01-01"]].concat());
    let json = |words: &[&str]| home.json(&[words, &["--since", "2020-01-01"]].concat());
    let page = run(&["audit", "-o", "-"]);
    assert!(!page.contains("PRIVATE"));
    assert!(run(&["audit", "-o", "-", "--content"]).contains("PRIVATE plan"));
    assert!(!run(&["audit", "-o", "-", "--redact"]).contains("/ada"));

    let audit = json(&["audit"]);
    assert!(!list(&audit["findings"]).is_empty());
    for found in list(&audit["findings"]) {
        assert!(section(&page, "changes").contains(found["title"].as_str().unwrap()));
        assert!(section(&page, "changes").contains(found["fix"]["text"].as_str().unwrap()));
    }
    let data = data_of(&page);
    assert_eq!(
        data["curve"]["points"][0]["saving_usd"],
        audit["compaction_sweep"][0]["saving_usd"]
    );
    assert_eq!(data["days"][0]["cost_usd"], json(&["usage"])["rows"][0]["cost_usd"]);
    let results = json(&["usage", "--by", "source"])["rows"][0]["cost_usd"].as_f64().unwrap();
    assert!(section(&page, "sources").contains(&format!("~${results:.2}")));
}

#[test]
fn the_page_of_a_history_replaces_nothing_unasked_and_may_be_empty() {
    let home = Home::new();
    home.text(&["audit", "-o", "audit.html"]);
    assert!(std::fs::read_to_string(home.path("audit.html")).unwrap().contains("Too little data"));
    assert_eq!(home.run(&["audit", "-o", "audit.html"]).status, 2);
    assert_eq!(home.run(&["audit", "-o", "audit.html", "--force"]).status, 0);
    let log = home.install(Log::default().reply(1000));
    assert!(home.run(&["audit", "-o", &log, "--force"]).err.contains("never replaced"));
}
