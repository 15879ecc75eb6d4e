//! The binary, run as a user would run it.

mod across;
mod advice;
mod analyze;
mod audit;
mod bad_input;
mod check;
mod choosing;
mod clean;
mod codex;
mod codex_threads;
mod compare;
mod compare_replays;
mod composition;
mod copilot_and_qwen;
mod cost;
mod database_flag;
#[cfg(feature = "deep-analyze")]
mod deep_analyze;
mod docs;
mod evaluations;
mod explain;
mod export;
mod export_read_back;
mod finding;
mod folders;
mod following;
mod formats;
mod handoff;
#[cfg(target_os = "linux")]
mod hardship;
mod health;
mod help;
mod hook;
mod hook_hosts;
mod host_scale;
mod likely_causes;
mod live;
mod long_sessions;
mod names;
#[cfg(feature = "sqlite")]
mod opencode;
mod pi_and_gemini;
mod plugin;
mod prices;
mod redaction;
mod refusals;
mod report;
mod same_work;
mod screens;
mod settings;
mod show;
mod simulate;
mod statusline;
mod summaries;
#[path = "../support/mod.rs"]
mod support;
mod totals;
mod unknowns;
mod usage_by_name;
mod windows;
