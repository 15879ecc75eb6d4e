//! The settings that each host's controls read, and the text that they give.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::format::controls::HostControls;
use crate::format::host_settings::HostQuery;
use crate::format::registry::controls;
use crate::model::controls::Switchable::{McpServer, Skill, Subagent};
use crate::model::controls::{CacheLifetime, Switchable, WantedSetting};
use crate::model::units::Tokens;
use crate::sys::env::Env;

const CLAUDE_USER: &str = ".claude/settings.json";
const CLAUDE_PROJECT: &str = "shop/.claude/settings.json";
const CODEX_USER: &str = ".codex/config.toml";

/// A home folder, with the project `shop` in it.
struct User {
    home: TempDir,
    env: Env,
    ignores_file_dates: bool,
}

impl User {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let env = Env { home: Some(home.path().to_owned()), ..Env::default() };
        Self { home, env, ignores_file_dates: true }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn with_file(self, name: &str, content: &(impl ToString + ?Sized)) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content.to_string()).unwrap();
        self
    }

    fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.env.vars.insert(name.into(), value.into());
        self
    }

    /// The log does not exist, so by its date no settings file can have governed it.
    fn controls(&self, format: &str, log: &str, model: &str) -> Option<Box<dyn HostControls>> {
        let project = self.path("shop");
        let query = HostQuery {
            env: &self.env,
            log: &self.path(log),
            project: project.to_str(),
            model,
            provider: "anthropic",
            client_version: "",
            has_logged_window: true,
            last_record: None,
            now: None,
            is_running: false,
            ignores_file_dates: self.ignores_file_dates,
        };
        controls(format, &query)
    }

    fn claude(&self) -> Box<dyn HostControls> {
        self.controls("claude-code", ".claude/projects/shop/a.jsonl", "claude-opus-5-6").unwrap()
    }

    fn codex(&self, model: &str) -> Box<dyn HostControls> {
        self.controls("codex", ".codex/sessions/2026/01/02/a.jsonl", model).unwrap()
    }

    /// The members that the text for `wanted` has, which must be for the file `name`.
    fn members(&self, host: &dyn HostControls, wanted: &WantedSetting, name: &str) -> Value {
        let setting = host.text_for(wanted).unwrap();
        assert_eq!(setting.file, self.path(name));
        serde_json::from_str(&format!("{{{}}}", setting.text)).unwrap()
    }
}

fn compact_at(point: u64) -> WantedSetting {
    WantedSetting::CompactAt { point: Tokens(point), window: Tokens(1_000_000) }
}

fn off(names: &[(Switchable, &str)]) -> WantedSetting {
    WantedSetting::Off(names.iter().map(|&(kind, name)| (kind, name.into())).collect())
}

#[test]
fn a_format_without_a_host_has_no_controls() {
    assert!(User::new().controls("opentraces", "a.jsonl", "gpt-5").is_none());
}

#[test]
fn the_text_is_for_the_folder_that_holds_the_log_if_that_has_settings() {
    let log = "copy/projects/shop/a.jsonl";
    let user = User::new().with_file(CLAUDE_USER, &json!({"fastMode": true}));
    let copied = user.controls("claude-code", log, "").unwrap();
    assert_eq!(copied.text_for(&compact_at(140_000)).unwrap().file, user.path(CLAUDE_USER));
    assert_eq!(copied.asks_for_premium(), Some(true));

    let user = user.with_file("copy/settings.json", &json!({}));
    let second = user.controls("claude-code", log, "").unwrap();
    let setting = second.text_for(&compact_at(140_000)).unwrap();
    assert_eq!(setting.file, user.path("copy/settings.json"));
    assert_eq!(setting.text, r#""autoCompactWindow": 173000"#);
    assert_eq!(second.asks_for_premium(), None);
}

#[test]
fn settings_newer_than_the_log_count_only_if_dates_are_ignored() {
    let mut user = User::new().with_file(CLAUDE_USER, &json!({"promptCacheTtl": "1h"}));
    assert_eq!(user.claude().cache_lifetime(), Some(CacheLifetime::Hour));
    user.ignores_file_dates = false;
    assert_eq!(user.claude().cache_lifetime(), None);
}

#[test]
fn claude_code_has_no_text_for_a_point_that_it_would_not_keep() {
    let host = User::new().claude();
    assert_eq!(host.least_compaction_point(), Tokens(67_000));
    assert!(host.text_for(&compact_at(67_000)).is_some());
    assert_eq!(host.text_for(&compact_at(66_999)), None);
    assert_eq!(host.text_for(&compact_at(970_000)), None);

    let user = User::new().with_file(CLAUDE_USER, &json!({"env": {"DISABLE_COMPACT": "0"}}));
    assert!(user.claude().text_for(&compact_at(67_000)).is_some());
    let host = user.with_variable("DISABLE_COMPACT", "1").claude();
    assert_eq!(host.text_for(&compact_at(67_000)), None);
}

#[test]
fn claude_codes_window_goes_where_nothing_overrides_it() {
    let wanted = compact_at(100_000);
    let of_model = |window| json!({"modelSettings": {"opus": {"autoCompactWindow": window}}});
    let user = User::new().with_file(CLAUDE_USER, &of_model(500_000));
    assert_eq!(user.members(&*user.claude(), &wanted, CLAUDE_USER), of_model(133_000));
    let older =
        user.controls("claude-code", ".claude/projects/a.jsonl", "claude-opus-4-8").unwrap();
    assert_eq!(user.members(&*older, &wanted, CLAUDE_USER), json!({"autoCompactWindow": 133_000}));

    let user = user.with_file(CLAUDE_PROJECT, &json!({"autoCompactEnabled": false}));
    let expected = json!({"autoCompactWindow": 133_000, "autoCompactEnabled": true});
    assert_eq!(user.members(&*user.claude(), &wanted, CLAUDE_PROJECT), expected);

    let user = User::new().with_variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "500000");
    let user = user.with_variable("DISABLE_AUTO_COMPACT", "1");
    let expected =
        json!({"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "133000", "DISABLE_AUTO_COMPACT": "0"});
    assert_eq!(user.members(&*user.claude(), &wanted, CLAUDE_USER), json!({"env": expected}));
}

#[test]
fn claude_codes_cache_lifetime_is_the_strongest_that_is_set() {
    let user = User::new().with_variable("ENABLE_PROMPT_CACHING_1H", "1");
    assert_eq!(user.claude().cache_lifetime(), Some(CacheLifetime::Hour));
    let user = user.with_file(CLAUDE_USER, &json!({"promptCacheTtl": "5m"}));
    assert_eq!(user.claude().cache_lifetime(), Some(CacheLifetime::FiveMinutes));
    let user = user.with_variable("CLAUDE_CODE_PROMPT_CACHE_TTL", "1h");
    assert_eq!(user.claude().cache_lifetime(), Some(CacheLifetime::Hour));
    let user = user.with_variable("FORCE_PROMPT_CACHING_5M", "1");
    assert_eq!(user.claude().cache_lifetime(), Some(CacheLifetime::FiveMinutes));

    let hour = WantedSetting::CacheLifetime(CacheLifetime::Hour);
    let expected = json!({"CLAUDE_CODE_PROMPT_CACHE_TTL": "1h", "FORCE_PROMPT_CACHING_5M": "0"});
    assert_eq!(user.members(&*user.claude(), &hour, CLAUDE_USER), json!({"env": expected}));
}

#[test]
fn claude_codes_variable_only_lowers_its_cap_on_output() {
    let cap = |user: &User| user.claude().output_cap().unwrap().bytes;
    assert_eq!(cap(&User::new().with_variable("BASH_MAX_OUTPUT_LENGTH", "90000")), 30_000);
    let user = User::new().with_variable("BASH_MAX_OUTPUT_LENGTH", "8000");
    assert_eq!(cap(&user), 8000);
    let user = user.with_file(CLAUDE_USER, &json!({"bashOutputMaxChars": 90_000}));
    assert_eq!(cap(&user), 90_000);
    let least = user.members(&*user.claude(), &WantedSetting::OutputCap { bytes: 9 }, CLAUDE_USER);
    assert_eq!(least, json!({"bashOutputMaxChars": 4000}));
}

#[test]
fn what_claude_codes_text_switches_off_is_then_off() {
    let names =
        [(Skill, "deploy"), (McpServer, "plugin_shop_db"), (McpServer, "a_b"), (Subagent, "Plan")];
    let user = User::new();
    assert!(names.iter().all(|&(kind, name)| !user.claude().is_off(kind, name)));
    let members = user.members(&*user.claude(), &off(&names), CLAUDE_USER);
    assert_eq!(members["deniedMcpServers"][0]["serverName"], "plugin:shop:db");
    assert_eq!(members["permissions"]["deny"], json!(["mcp__a_b", "Agent(Plan)"]));
    let host = user.with_file(CLAUDE_USER, &members).claude();
    assert!(names.iter().all(|&(kind, name)| host.is_off(kind, name)));
}

#[test]
fn claude_code_has_no_text_for_what_it_would_not_switch_off() {
    let user = User::new().with_file(CLAUDE_PROJECT, &json!({"skillOverrides": {"pack": "on"}}));
    let host = user.claude();
    assert!(!host.can_switch_off(Skill, "workflow-authoring"));
    for name in [(Skill, "shop:deploy"), (Skill, "pack"), (McpServer, "claude_ai_Gmail")] {
        assert!(!host.can_switch_off(name.0, name.1));
        assert_eq!(host.text_for(&off(&[(Skill, "deploy"), name])), None);
    }
}

#[test]
fn codexs_text_says_where_it_goes() {
    let user = User::new().with_file(CODEX_USER, "service_tier = 'fast'\n[mcp_servers.shop-db]");
    let host = user.codex("gpt-5.5");
    let text = |wanted| host.text_for(&wanted).unwrap().text;
    assert_eq!(host.asks_for_premium(), Some(true));
    assert_eq!(
        text(WantedSetting::StandardTier),
        "# In place of the present value:\nservice_tier = \"default\""
    );
    assert_eq!(
        text(compact_at(90_000)),
        "# At the top of the file:\nmodel_auto_compact_token_limit = 90000"
    );
    assert_eq!(
        text(off(&[(Skill, "deploy"), (McpServer, "shop_db")])),
        "# Under [mcp_servers.shop-db]:\nenabled = false\n\
         # At the end of the file:\n[[skills.config]]\nname = \"deploy\"\nenabled = false"
    );
    assert!(!host.can_switch_off(McpServer, "unlisted"));
}

#[test]
fn codex_reads_what_is_off() {
    let config = "mcp_servers.shop-db.enabled = false\n\
                  skills.config = [{path = '/s/deploy/SKILL.md', enabled = false}]";
    let host = User::new().with_file(CODEX_USER, config).codex("gpt-5.5");
    assert!(host.is_off(McpServer, "shop_db") && host.is_off(Skill, "deploy"));
    assert!(!host.is_off(Skill, "ploy"));
}

#[test]
fn codexs_cap_is_a_fifth_larger_for_a_model_that_runs_scripts() {
    let user = User::new().with_file(CODEX_USER, "tool_output_token_limit = 2000");
    assert_eq!(user.codex("gpt-5.5").output_cap().unwrap().kept_bytes, 8210);
    let host = user.codex("gpt-6.3-astra");
    assert_eq!(host.output_cap().unwrap().kept_bytes, 9627);
    assert_eq!(host.output_cap_of(8000), host.output_cap());
    assert_eq!(host.output_cap_of(u64::MAX).unwrap().kept_bytes, 40_210);
}

#[test]
fn gemini_and_pi_count_the_point_from_the_window() {
    let user = User::new();
    let gemini = user.controls("gemini", ".gemini/tmp/shop/chats/a.jsonl", "").unwrap();
    let members = user.members(&*gemini, &compact_at(120_000), ".gemini/settings.json");
    assert_eq!(members, json!({"model": {"compressionThreshold": 0.12}}));

    let pi = user.controls("pi", ".pi/agent/sessions/shop/a.jsonl", "opus").unwrap();
    let members = user.members(&*pi, &compact_at(120_000), ".pi/agent/settings.json");
    assert_eq!(members["compaction"]["modelOverrides"]["anthropic/opus"]["reserveTokens"], 880_000);
    assert_eq!(pi.text_for(&WantedSetting::OutputCap { bytes: 8000 }), None);
}

#[test]
fn opencodes_limit_goes_under_the_key_that_has_the_users_provider() {
    let file = ".config/opencode/opencode.json";
    let limit_under = |key: &str, settings: Value| {
        let user = User::new().with_file(file, &settings);
        let opencode = user.controls("opencode", "ses_1.json", "opus").unwrap();
        let members = user.members(&*opencode, &compact_at(119_000), file);
        members[key]["anthropic"]["models"]["opus"]["limit"].clone()
    };
    assert_eq!(limit_under("providers", json!({})), json!({"input": 140_000}));
    let with_buffer = json!({"compaction": {"buffer": 1000}});
    assert_eq!(limit_under("providers", with_buffer), json!({"input": 120_000}));
    assert_eq!(
        limit_under("provider", json!({"provider": {"anthropic": {}}})),
        json!({"context": 1_000_000, "input": 140_000, "output": 32_000})
    );
}

#[test]
fn qwen_compacts_at_a_share_and_caps_shell_output() {
    let project_file = "shop/.qwen/settings.json";
    let user =
        User::new().with_file(project_file, &json!({"tools": {"truncateToolOutputThreshold": 0}}));
    let qwen = user.controls("qwen", ".qwen/projects/shop/chats/a.jsonl", "qwen3.8-max").unwrap();
    assert_eq!(
        user.members(&*qwen, &compact_at(140_000), ".qwen/settings.json"),
        json!({"context": {"autoCompactThreshold": 0.14}})
    );
    assert_eq!(qwen.text_for(&compact_at(970_000)), None);
    assert_eq!(qwen.output_cap(), None);
    assert_eq!(
        user.members(&*qwen, &WantedSetting::OutputCap { bytes: 8000 }, project_file),
        json!({"tools": {"truncateToolOutputThreshold": 8000}})
    );
}

#[test]
fn copilot_switches_off_skills_alone() {
    let file = ".copilot/settings.json";
    let user = User::new().with_file(file, &json!({"disabledSkills": ["lint"]}));
    let copilot = user.controls("copilot", ".copilot/session-state/a/events.jsonl", "").unwrap();
    assert!(copilot.is_off(Skill, "lint") && !copilot.is_off(Skill, "deploy"));
    assert_eq!(
        user.members(&*copilot, &off(&[(Skill, "deploy")]), file),
        json!({"disabledSkills": ["deploy"]})
    );
    assert_eq!(copilot.text_for(&off(&[(McpServer, "mail")])), None);
    assert_eq!(copilot.text_for(&compact_at(140_000)), None);
}
