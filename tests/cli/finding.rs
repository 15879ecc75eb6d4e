use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{Home, Log, assert_has};

fn install(home: &Home, id: &str, cwd: &str, age_seconds: u64) {
    let path = home.install(
        Log { session: id.into(), cwd: cwd.into(), ..Log::default() }.prompt("Go.").reply(1000),
    );
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(age_seconds)).unwrap();
}

#[test]
fn an_id_prefix_must_be_unique() {
    let home = Home::new();
    install(&home, "abc-1", "/a", 0);
    install(&home, "abd-2", "/b", 0);
    assert_has(&home.json(&["stats", "abd"]), json!({"session.id": "abd-2"}));
    assert_has(&home.json(&["summary", "-s", "abc"]), json!({"session.id": "abc-1"}));
    let ambiguous = home.run(&["stats", "ab"]);
    assert!(ambiguous.status == 2 && ambiguous.err.contains("abc-1, abd-2"), "{}", ambiguous.err);
    assert_eq!(home.run(&["stats", "zzz"]).status, 2);
}

#[test]
fn an_id_is_found_in_a_renamed_file_under_dir() {
    let home = Home::new();
    install(&home, "default", "/a", 0);
    home.write("elsewhere/copy.jsonl", Log::default().prompt("Go.").reply(1000).text());
    assert_has(&home.json(&["stats", "c0ffee", "-d", "elsewhere"]), json!({"usage.turns": 1}));
    assert_eq!(home.run(&["stats", "default", "-d", "elsewhere"]).status, 2);
}

#[test]
fn the_default_is_the_projects_newest_then_the_newest_of_all() {
    let home = Home::new();
    let none = home.run(&["stats"]);
    assert!(none.status == 2 && none.err.contains(".claude"), "{}", none.err);

    install(&home, "other-old", "/b", 500);
    install(&home, "other-new", "/a", 100);
    assert!(home.run(&["stats"]).err.contains("newest session of all"));
    assert_has(&home.json(&["stats"]), json!({"session.id": "other-new"}));

    let here = home.path("").display().to_string();
    install(&home, "here-old", &here, 900);
    install(&home, "here-new", &here, 800);
    assert_has(&home.json(&["stats"]), json!({"session.id": "here-new"}));
}
