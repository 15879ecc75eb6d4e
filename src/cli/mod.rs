//! The command line: settings and arguments in, and a report out. `run.rs` is the way in, and
//! `command/` has one file for each command. Only this layer prints.

mod app;
mod command;
mod compared;
mod config;
mod database;
mod deleted_logs;
mod destination;
mod dispatch;
mod exit;
mod export_selection;
mod filters;
mod handoff;
mod help;
mod hook;
mod host_input;
mod html_page;
mod locate;
mod moment;
mod output;
mod panel;
mod period;
mod progress;
mod reading;
mod resuming;
pub mod run;
mod session_args;
mod settings;
mod settings_used;
mod snippets;
mod spending;
mod terminal;
mod values;
mod windows;
