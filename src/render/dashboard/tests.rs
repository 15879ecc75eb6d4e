//! Each screen, on ratatui's test backend. `INSTA_UPDATE=always cargo test` rewrites them.

use std::path::Path;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::tz::TimeZone;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::content_search::find_matches;
use super::message::{DashboardMessage, SessionAnswer};
use super::request::DashboardRequest;
use super::state::Dashboard;
use super::summary::figures::SummarySpan;
use crate::across::session_rows::session_row;
use crate::format::trial::JobReports;
use crate::input::store::location::Location;
use crate::metric::call_rows::call_sections;
use crate::metric::settings::ReportSettings;
use crate::model::time::Time;
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::render::settings::RenderSettings;
use crate::session::keep::HistoryWithText;

fn settings() -> ReportSettings {
    ReportSettings { now: Time::parse("2026-03-02T10:02:00Z"), ..ReportSettings::default() }
}

fn open(location: Location) -> Reader<HistoryWithText> {
    Reader::open(location, ReadSettings::default()).unwrap()
}

fn with_sessions(names: &[&str]) -> Dashboard {
    let render_settings = RenderSettings { zone: TimeZone::UTC };
    let has_colour = false;
    let mut dashboard = Dashboard::new(render_settings, has_colour);
    dashboard.now = settings().now;
    let files: Vec<_> = names.iter().map(|name| Path::new("testdata").join(name)).collect();
    dashboard.receive(DashboardMessage::Listed {
        places: "~/.claude/projects".into(),
        files: files.clone(),
    });
    for path in files {
        let reader = open(Location::of_file(&path));
        let row = session_row(&reader.session().unwrap(), &settings(), &JobReports::default());
        dashboard.receive(DashboardMessage::Read { path, rows: vec![row], warnings: Vec::new() });
    }
    dashboard
}

/// Types `keys`, doing the session worker's part after each, and returns the screen.
fn screen(dashboard: &mut Dashboard, keys: &str, (width, height): (u16, u16)) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    for key in keys.chars() {
        terminal.draw(|frame| dashboard.draw(frame)).unwrap();
        let code = if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
        dashboard.receive(DashboardMessage::Key(code.into()));
        assert!(dashboard.press_next_key() || dashboard.is_over);
        answer_requests(dashboard);
    }
    terminal.draw(|frame| dashboard.draw(frame)).unwrap();
    terminal.backend().to_string()
}

/// Does the session worker's part, but for `show`, whose screen is only named.
fn answer_requests(dashboard: &mut Dashboard) {
    while let Some(request) = dashboard.requests.pop() {
        let Some(session) = &dashboard.open_session else { return };
        let location = session.location.clone();
        let reader = open(location.clone());
        let read = reader.session().unwrap();
        let answer = match request {
            DashboardRequest::Content(call) => {
                SessionAnswer::Content(call, call_sections(&read.calls(), call))
            }
            DashboardRequest::Search(text) => {
                SessionAnswer::Found(text.clone(), find_matches(&read.calls(), &text))
            }
            DashboardRequest::Show(place) => {
                SessionAnswer::Shown(place.clone(), Ok(format!("{:?}", place.position)))
            }
            _ => {
                SessionAnswer::Detail { detail: Box::new(read.detail(&settings())), has_text: true }
            }
        };
        dashboard.receive(DashboardMessage::Session(location, answer));
    }
}

#[test]
fn keys_that_come_before_their_tab_do_what_they_would_have_done_later() {
    for keys in ["\n2jjjGk4", "\n3Gkk\n", "\nfff", "\n/round\nnnjj", "\n5j\nGk", "\n/q\n"] {
        let expected = screen(&mut with_sessions(&["checkout.jsonl"]), keys, (80, 24));
        let mut dashboard = with_sessions(&["checkout.jsonl"]);
        for key in keys.chars() {
            let code = if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
            dashboard.receive(DashboardMessage::Key(code.into()));
        }
        loop {
            screen(&mut dashboard, "", (80, 24));
            if !dashboard.press_next_key() {
                if dashboard.requests.is_empty() {
                    break;
                }
                answer_requests(&mut dashboard);
            }
        }
        assert!(!dashboard.is_over);
        assert_eq!(screen(&mut dashboard, "", (80, 24)), expected, "{keys:?}");
    }
}

#[test]
fn the_list_answers_keys_while_the_audit_is_outstanding() {
    let mut dashboard = with_sessions(&["checkout.jsonl"]);
    assert_eq!(dashboard.summary_request, Some(SummarySpan::Recent));
    let codes = [KeyCode::Char('f'), KeyCode::Enter, KeyCode::Esc, KeyCode::Esc, KeyCode::Enter];
    for code in codes {
        dashboard.receive(DashboardMessage::Key(code.into()));
        dashboard.press_next_key();
    }
    assert!(dashboard.open_session.is_some());
}

#[test]
fn turns_that_share_a_line_are_shown_by_their_number() {
    let mut dashboard = with_sessions(&["formats/atif.jsonl"]);
    let drawn = screen(&mut dashboard, "\n2j\n", (80, 24));
    assert!(drawn.contains("Turn(2)"), "{drawn}");
}

#[test]
fn quitting_does_not_wait_for_a_log() {
    let mut dashboard = with_sessions(&["checkout.jsonl"]);
    for code in [KeyCode::Enter, KeyCode::Char('j'), KeyCode::Char('q')] {
        dashboard.receive(DashboardMessage::Key(code.into()));
        dashboard.press_next_key();
    }
    assert!(dashboard.is_over);
}

#[test]
fn the_session_list() {
    let names =
        ["checkout.jsonl", "formats/codex.jsonl", "formats/ctxrot-export.jsonl", "rlm.jsonl"];
    insta::assert_snapshot!("session_list", screen(&mut with_sessions(&names), "", (80, 24)));
    insta::assert_snapshot!("empty", screen(&mut with_sessions(&[]), "", (80, 24)));
    insta::assert_snapshot!("help", screen(&mut with_sessions(&names), "?", (80, 24)));
    let found = screen(&mut with_sessions(&names), "/one-cq", (80, 24));
    assert!(found.contains("0 sessions"));
    assert!(screen(&mut with_sessions(&names), "/one-c\n\n", (80, 24)).contains("7c1e52d4"));
    assert!(
        screen(&mut with_sessions(&names), "s\n", (80, 24)).contains("7c1e52d4"),
        "the costliest is first"
    );
}

#[test]
fn each_tab() {
    for (name, keys) in [
        ("overview", "\n"),
        ("turns", "\nl"),
        ("context", "\n3"),
        ("content", "\n2jjjj\n\n"),
        ("subagents", "\nh"),
    ] {
        insta::assert_snapshot!(
            name,
            screen(&mut with_sessions(&["checkout.jsonl"]), keys, (80, 24))
        );
    }
    insta::assert_snapshot!("rlm", screen(&mut with_sessions(&["rlm.jsonl"]), "\n5", (80, 24)));
}

#[test]
fn every_tab_draws_at_any_size_and_scrolled_past_its_end() {
    for size in [(1, 1), (59, 30), (60, 16), (140, 16), (152, 16), (250, 70)] {
        let drawn =
            screen(&mut with_sessions(&["rlm.jsonl"]), "G\nGfF\n2Gj\n3Gjs\nGa4Gjnnp5Gj\n", size);
        assert_eq!(drawn.contains("Call 6 of 6"), size.0 >= 60, "{drawn}");
    }
}

#[test]
fn a_letter_with_control_is_not_the_letter() {
    for typed_first in ["", "/", "\n"] {
        let mut dashboard = with_sessions(&["checkout.jsonl", "rlm.jsonl"]);
        let before = screen(&mut dashboard, typed_first, (80, 24));
        for letter in "qsrlj".chars() {
            let key = KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL);
            dashboard.receive(DashboardMessage::Key(key));
            dashboard.press_next_key();
            assert!(!dashboard.is_over);
            assert_eq!(screen(&mut dashboard, "", (80, 24)), before, "{letter}");
        }
    }
}

#[test]
fn ids_that_start_alike_are_told_apart() {
    let reader = open(Location::of_file("testdata/rlm.jsonl"));
    let mut rows = Vec::new();
    for id in ["019c7a10-52e1-7a00-8000-000000000001", "019c7a10-52e1-7b00-8000-000000000002"] {
        let mut row = session_row(&reader.session().unwrap(), &settings(), &JobReports::default());
        row.id = id.to_owned();
        rows.push(row);
    }
    let mut dashboard = with_sessions(&[]);
    dashboard.receive(DashboardMessage::Read { path: "log".into(), rows, warnings: Vec::new() });
    let drawn = screen(&mut dashboard, "", (120, 24));
    assert!(drawn.contains("019c7a10-52e1-7a ") && drawn.contains("019c7a10-52e1-7b "), "{drawn}");
}
