//! Items have the names that a user knows them by.

use serde_json::{Value, json};

use crate::support::claude_log::text_of;
use crate::support::{Home, Log, Rollout, assert_adds_up, assert_exports_read_back, assert_has};

/// The items of a log that have named parts, in the order of the log.
fn named_items(log: &str) -> Vec<Value> {
    let home = Home::new();
    let report = home.json(&["explain", &home.write("log.jsonl", log), "--top", "0"]);
    let mut items = report["items"].as_array().unwrap().clone();
    items.retain(|item| item["parts"] != json!([]));
    items.sort_by_key(|item| item["line"].as_u64());
    items
}

/// Each named item as its source and its parts, such as `notice skill:review`. A listing has `+`.
fn names(log: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for item in named_items(log) {
        let mut line = item["source"].as_str().unwrap().to_owned();
        for part in item["parts"].as_array().unwrap() {
            let mark = if part["is_listing"] == true { "+" } else { "" };
            let [kind, name] = ["kind", "name"].map(|key| part[key].as_str().unwrap());
            line += &format!(" {mark}{kind}:{name}");
        }
        lines.push(line);
    }
    lines
}

fn claude_session() -> Log {
    let mut log = Log::default();
    log.prompt("Go.")
        .attach(json!({"type": "instructions", "files": [
            {"path": "/home/ada/shop/CLAUDE.md", "content": text_of(912)},
            {"path": "/home/ada/.claude/rules/my_style.md", "content": text_of(312)},
        ]}))
        .attach(json!({"type": "hook_additional_context", "hookName": "SessionStart", "content": [text_of(200)]}))
        .reply(20_000)
        .skill(20_100, "changelog", 1000)
        .spawn(21_200, "Explore", "a1")
        .report("a1", 2000)
        .attach(json!({"type": "edited_text_file", "filename": "src/../src/cart_total.rs", "snippet": text_of(500)}))
        .reply(23_900);
    log
}

#[test]
fn notices_are_labelled_by_their_names() {
    let items = named_items(&claude_session().text());
    let labels: Vec<&str> = items.iter().map(|item| item["label"].as_str().unwrap()).collect();
    assert_eq!(
        labels,
        [
            "instructions: CLAUDE.md, ~/.claude/rules/my_style.md",
            "hook: SessionStart",
            "Skill changelog",
            "Skill changelog",
            "skill: changelog",
            "Agent (Explore) Look",
            "Agent (Explore) Look",
            "subagent report: Explore",
            "changed file: src/cart_total.rs",
        ]
    );
    // 2,664 bytes are 1,212 tokens, of which the first file has three quarters.
    assert_has(&items[0], json!({"tokens": 1212, "parts.0.tokens": 909, "parts.1.tokens": 303}));
    assert_has(&items[8], json!({"file": "src/cart_total.rs"}));
}

#[test]
fn screens_show_the_names_and_group_by_them() {
    let home = Home::new();
    let path = home.write("log.jsonl", claude_session().text());
    let screens = ["explain", "stats", "report"].map(|command| home.text(&[command, &path]));
    for screen in &screens {
        for old in ["otice: instructions", "host message", "queued command"] {
            assert!(!screen.contains(old), "{screen}");
        }
        assert!(screen.contains("CLAUDE.md"), "{screen}");
    }
    assert!(screens[0].contains("changed file: src/cart_total.rs"), "{}", screens[0]);

    let grouped = home.json(&["explain", &path, "--by", "instructions", "--top", "0"]);
    assert_eq!(crate::support::tokens_of(&grouped["groups"], "CLAUDE.md"), 909);
    assert_eq!(crate::support::sum(&grouped["groups"], "tokens"), 23_900.0);
    assert_adds_up(&home, &path);
    assert_exports_read_back(&home, &path);
}

#[test]
fn a_listing_has_a_part_for_each_entry_and_a_server_has_one_name() {
    let skills = "- tools:deploy: Ships it.\nTRIGGER when: asked\n- see also: nothing\n- init\n";
    let mut log = Log::default();
    log.slash_command("deploy", 300)
        .attach(json!({"type": "skill_listing", "content": skills}))
        .attach(json!({"type": "agent_listing_delta", "addedTypes": ["Plan"], "addedLines": ["- Plan: Plans."]}))
        .attach(json!({"type": "mcp_instructions_delta", "addedNames": ["claude.ai Linear (EU)", "plugin:a:b"], "addedBlocks": ["One", "Two"]}))
        .attach(json!({"type": "deferred_tools_delta", "addedNames": ["Cron", "mcp__plugin_a_b__x"], "addedLines": ["Cron", "mcp__plugin_a_b__x"]}))
        .tool(9000, "mcp__claude_ai_Linear_EU__get__issue", json!({}), "An issue")
        .reply(9200);
    assert_eq!(
        names(&log.text()),
        [
            "notice skill:tools:deploy",
            "notice skill:tools:deploy",
            "notice +skill:tools:deploy +skill:init",
            "notice +subagent:Plan",
            "notice +mcp:claude_ai_Linear_EU +mcp:plugin_a_b",
            "notice +mcp:plugin_a_b",
            "tool_call mcp:claude_ai_Linear_EU",
            "tool_result mcp:claude_ai_Linear_EU",
        ]
    );
}

#[test]
fn stats_takes_the_text_of_a_slash_command_for_a_skill() {
    let home = Home::new();
    let log = Log::default().slash_command("review", 3000).reply(9000).text();
    let screen = home.text(&["stats", &home.write("log.jsonl", log)]);
    assert!(screen.contains("Skills that were loaded") && !screen.contains("host message"));
}

#[test]
fn a_local_command_and_a_background_command_are_no_skill_and_no_subagent() {
    let mut log = Log::default();
    log.prompt("<command-name>/model</command-name>")
        .prompt("<local-command-stdout>Set</local-command-stdout>")
        .injected("A note from the client.")
        .bash(9000, "make", "Running")
        .prompt("<task-notification>\n<task-id>b7</task-id>\n<summary>Background command done</summary>")
        .injected("Stop hook feedback:\nRun the tests.")
        .reply(9200);
    assert_eq!(names(&log.text()), ["notice hook:Stop"]);
}

#[test]
fn a_snapshot_after_the_first_turn_gives_each_server_its_share_of_startup() {
    // Each tool is 1,000 bytes of JSON.
    let tool = |name: &str| json!({"name": name, "description": "x".repeat(972 - name.len())});
    let tools = [tool("Read"), tool("mcp__db__get"), tool("mcp__db__put")];
    let snapshot =
        json!({"type": "prompt_snapshot", "systemPrompt": ["x".repeat(2000)], "tools": tools});
    let mut log = Log::default();
    log.reply(10_000).attach(snapshot).reply(10_100);
    assert_has(
        &crate::support::json_of(&log, &["explain"]),
        json!({"startup.1.name": "mcp:db", "startup.1.tokens": 4000, "startup.0.tokens": 6000}),
    );
}

fn message(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})
}

fn call(rollout: &mut Rollout, input: u64, mut call: Value, output: &str) {
    call["call_id"] = input.to_string().into();
    let result =
        json!({"type": "function_call_output", "call_id": input.to_string(), "output": output});
    rollout.record("response_item", call).count(input).record("response_item", result);
}

#[test]
fn codex_names_its_instructions_skills_servers_subagents_and_patched_files() {
    let listing = "## Skills\n### Available skills\n- github:fix-ci: Fixes CI. (file: r0/fix-ci/SKILL.md)\n\
                   - pdf: Reads them.\n### How to use skills\n- Discovery: see above.";
    let agents = "# AGENTS.md instructions for /home/ada/shop\n\nMine\n--- project-doc ---\nOurs";
    let mut rollout = Rollout::new(json!({}));
    rollout
        .record("response_item", message("developer", listing))
        .record("response_item", message("user", agents))
        .record("response_item", message("user", "<skill>\n<name>pdf</name>\nRead it.</skill>"))
        .prompt("Go.")
        .shell(9000, "cat ~/.codex/skills/fix-ci/SKILL.md", "Look at the log.");
    let function = |name: &str, arguments: Value| json!({"type": "function_call", "name": name, "arguments": arguments.to_string()});
    let mut search = function("search", json!({}));
    search["namespace"] = "mcp__docs".into();
    call(&mut rollout, 9100, search, "Found");
    let spawn = function("spawn_agent", json!({"agent_type": "explorer"}));
    call(&mut rollout, 9200, spawn, r#"{"agent_id":"t2"}"#);
    call(
        &mut rollout,
        9300,
        function("wait_agent", json!({})),
        r#"{"status":{"t2":{"completed":"Fine"}}}"#,
    );
    let patch = "*** Begin Patch\n*** Add File: a.rs\n+a\n*** Add File: b.rs\n+b\n*** End Patch";
    call(
        &mut rollout,
        9400,
        json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        "Done",
    );
    rollout.output().count(9500);
    assert_eq!(
        names(&rollout.text()),
        [
            "notice +skill:github:fix-ci +skill:pdf",
            "notice instructions:/home/ada/.codex/AGENTS.md instructions:AGENTS.md",
            "notice skill:pdf",
            "tool_call skill:github:fix-ci",
            "tool_result skill:github:fix-ci",
            "tool_call mcp:docs",
            "tool_result mcp:docs",
            "tool_call subagent:explorer",
            "tool_result subagent:explorer",
            "tool_result subagent:explorer",
            "tool_call file:a.rs file:b.rs",
            "tool_result file:a.rs file:b.rs",
        ]
    );
}

#[test]
fn codex_names_its_deferred_servers_and_what_a_compaction_keeps() {
    let servers = "<tools>\nDeferred:\n- goals: Goals.\n- mcp__db: Rows.\n</tools>";
    let agents = message("user", "# AGENTS.md instructions for /home/ada/shop\n\nBe brief.");
    let mut rollout = Rollout::new(json!({}));
    rollout.exchange(9000).record(
        "compacted",
        json!({"replacement_history": [message("developer", servers), agents]}),
    );
    assert_eq!(names(&rollout.exchange(5000).text()), ["summary +mcp:db instructions:AGENTS.md"]);
}

#[test]
fn claude_code_reads_a_skills_file_as_any_other() {
    let mut log = Log::default();
    log.read(9000, "skills/pdf/SKILL.md", 1..=9).reply(9200);
    assert_eq!(names(&log.text())[1], "tool_result file:skills/pdf/SKILL.md");
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn pi_names_what_is_in_its_system_prompt_and_the_skill_of_a_prompt() {
    let system = "<project_instructions path=\"/shop/AGENTS.md\">\nBe brief.\n</project_instructions>\n\
                  <available_skills><skill><name>pdf</name></skill></available_skills>";
    let entry = |message: Value| json!({"type": "message", "message": message});
    let log = lines(&[
        json!({"type": "session", "id": "s", "cwd": "/shop"}),
        entry(
            json!({"role": "system", "sections": {"all": system}, "toolsAdded": [{"name": "read"}]}),
        ),
        entry(
            json!({"role": "user", "content": "<skill name=\"pdf\" location=\"x\">Read it.</skill> Go."}),
        ),
        entry(
            json!({"role": "assistant", "model": "claude-opus-4-8", "content": [], "usage": {"input": 900, "output": 9}}),
        ),
    ]);
    assert_eq!(names(&log), ["prompt skill:pdf", "startup instructions:AGENTS.md +skill:pdf"]);
}

#[test]
fn gemini_names_its_context_files_skills_and_servers() {
    let context = "<session_context>\n--- Context from: /shop/GEMINI.md ---\nBe brief.\n\
                   --- End of Context from: /shop/GEMINI.md ---\n</session_context>";
    let calls = json!([
        {"id": "1", "name": "activate_skill", "args": {"name": "pdf"}},
        {"id": "2", "name": "mcp_my_db_get", "args": {}, "displayName": "get (my_db MCP Server)"},
    ]);
    let reply = |id: &str, input: u64, calls: Value| json!({"id": id, "type": "gemini", "content": "So.", "model": "gemini-2.5-pro", "tokens": {"input": input}, "toolCalls": calls});
    let log = lines(&[
        json!({"sessionId": "s", "projectHash": "h"}),
        json!({"id": "u", "type": "user", "content": [{"text": context}]}),
        reply("a", 900, calls),
        reply("b", 1000, json!([])),
    ]);
    let mut found = names(&log);
    found.sort();
    assert_eq!(
        found,
        ["notice instructions:/shop/GEMINI.md", "tool_call mcp:my_db", "tool_call skill:pdf"]
    );
}

#[test]
fn private_outputs_hide_the_names() {
    let mut log = Log::default();
    log.slash_command("payroll", 300)
        .attach(json!({"type": "skill_listing", "content": "- payroll: Pays."}))
        .attach(json!({"type": "nested_memory", "path": "/srv/payroll/CLAUDE.md", "content": {"content": "Pay."}}))
        .attach(json!({"type": "hook_additional_context", "hookName": "mail ada@payroll.example", "content": ["Hi"]}))
        .spawn(9000, "payroll", "a1")
        .reply(9200)
        .last()["gitBranch"] = "payroll".into();
    let home = Home::new();
    let path = home.write("log.jsonl", log.text());
    for format in ["opentraces", "ctxrot"] {
        let export =
            |flags: &[&str]| home.text(&[&["export", &path, "-f", format], flags].concat());
        assert!(!export(&["--no-content"]).contains("payroll"));
        assert!(!export(&["--redact"]).contains("ada@"));
        assert_eq!(names(&export(&[])), names(&log.text()));
    }
    assert!(home.text(&["report", &path]).contains("ada@"));
    assert!(!home.text(&["report", &path, "--redact"]).contains("ada@"));
}
