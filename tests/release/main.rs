//! The current build, held to each release that is frozen in `testdata/releases`.

mod command_lines;
mod frozen;
#[allow(dead_code, reason = "only the plain answers are used")]
#[path = "../support/model_server.rs"]
mod model_server;
mod reports;
mod runs;
mod rust_api;
mod schema_comparison;
mod schema_comparison_tests;
mod schema_forms;
mod schemas;
#[path = "../support/mod.rs"]
mod support;
