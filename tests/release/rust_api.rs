//! Each release's Rust program still compiles and passes its own checks.

#[path = "../../testdata/releases/0.1.0/api_0_1_0.rs"]
mod api_0_1_0;

use crate::frozen::releases;

#[test]
fn each_rust_program_runs() {
    for release in releases() {
        let home = release.home();
        match release.version.as_str() {
            "0.1.0" => api_0_1_0::run(&home.path("")).unwrap(),
            version => panic!("name the Rust program of {version} here"),
        }
    }
}
