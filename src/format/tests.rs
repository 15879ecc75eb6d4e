//! What holds for every format, checked on sample records of each.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRng};
use serde_json::{Value, json};

use super::common::builder::EventBuilder;
use super::common::detail::Detail;
use super::common::tool_names::ToolKind;
use super::common::warning::LineWarning;
use super::definition::Format;
use super::registry::{FORMATS, named, tool_tables};
use crate::claude_log::Log;
use crate::json::{Json, Parser, reference};
use crate::model::content::ContentKind;
use crate::model::event::{Event, Fact};
use crate::quick_and_seeded;

/// Ends for a string that need escapes in JSON.
const ESCAPED_ENDS: [&str; 8] =
    ["\n", "\\n", "\\\n", "\"", "\r\n \t", "\u{1b}é😀", "\n  7→x", "\\\\/"];

/// The prefilter reads whole chunks of this size, and gives up on a line that ends after the last.
const PREFILTER_CHUNK: usize = 64;

struct FormatSample {
    format: &'static Format,
    records: Vec<Value>,
}

static SAMPLES: LazyLock<Vec<FormatSample>> = LazyLock::new(|| {
    FORMATS.iter().map(|&format| FormatSample { format, records: records_of(format) }).collect()
});

fn records_of(format: &Format) -> Vec<Value> {
    if format.name == "claude-code" {
        return Log::varied(1, 40).records;
    }
    let path = format!("{}/testdata/formats/{}.jsonl", env!("CARGO_MANIFEST_DIR"), format.name);
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// All that a decoder makes of one record.
#[derive(Debug, PartialEq)]
struct DecodedRecord {
    events: Vec<Event>,
    unknown_records: u64,
    warnings: Vec<LineWarning>,
}

fn decode(format: &'static Format, record: Json<'_>, detail: Detail) -> DecodedRecord {
    let mut builder = EventBuilder::new(detail, None, tool_tables(format));
    format.decoder.decode(record, &mut builder);
    DecodedRecord {
        events: builder.events,
        unknown_records: builder.unknown_records.len() as u64,
        warnings: builder.warnings,
    }
}

/// Cuts some longer strings, and ends them with text that needs escapes.
fn roughen(value: &mut Value, random: &mut TestRng) {
    match value {
        Value::String(text) if text.len() > 24 => {
            let is_chosen: bool = random.random();
            if is_chosen {
                roughen_text(text, random);
            }
        }
        Value::Array(elements) => {
            for element in elements {
                roughen(element, random);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                roughen(member, random);
            }
        }
        _ => {}
    }
}

fn roughen_text(text: &mut String, random: &mut TestRng) {
    let length = random.random_range(0..400);
    text.truncate(text.floor_char_boundary(length));
    let end_count = random.random_range(0..6);
    for _ in 0..end_count {
        let choice = random.random_range(0..ESCAPED_ENDS.len());
        text.push_str(ESCAPED_ENDS[choice]);
    }
}

fn bears_on_the_bill(event: &Event) -> bool {
    match event {
        Event::Session(_) | Event::Record(_) => false,
        Event::Fact(fact) => !matches!(**fact, Fact::Cwd(_) | Fact::Title(_) | Fact::HostTotal(_)),
        _ => true,
    }
}

fn is_skipped_by_prefilter(format: &Format, line: &str, parser: &mut Parser) -> bool {
    let Some(words) = format.decoder.prefilter_words() else { return false };
    let padded = line.to_owned() + &" ".repeat(PREFILTER_CHUNK);
    parser.unmarked_line(padded.as_bytes(), words).is_some()
}

/// However `record` is spelled, it gives the events that a plain serde_json reading of it gives,
/// and the prefilter skips it only if it has no bearing on the bill.
fn check_shortcuts(
    format: &'static Format,
    record: &Value,
    parser: &mut Parser,
    random: &mut TestRng,
) -> Result<(), TestCaseError> {
    let line = reference::respelled(record, random) + "\n";
    let plain: Value = serde_json::from_str(&line).unwrap();
    prop_assert_eq!(&plain, record);

    let at_each_detail = |record: Json<'_>| {
        [Detail::Billing, Detail::Sizes, Detail::Text].map(|detail| decode(format, record, detail))
    };
    let quick = parser.parse_line(line.as_bytes(), |record, _| at_each_detail(record)).unwrap();
    prop_assert_eq!(&quick, &reference::viewed(&plain, at_each_detail), "{}", line);

    let [billing, _, _] = quick;
    let is_billed = billing.events.iter().any(bears_on_the_bill);
    for line in [line, format!("{plain}\n")] {
        let is_skipped = is_skipped_by_prefilter(format, &line, parser);
        prop_assert!(!(is_skipped && is_billed), "{}", line);
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 6, ..quick_and_seeded() })]

    #[test]
    fn shortcuts_give_the_events_of_a_plain_reading(
        mut random in Just(()).prop_perturb(|(), random| random),
    ) {
        let mut parser = Parser::default();
        for sample in SAMPLES.iter() {
            for mut record in sample.records.iter().cloned() {
                roughen(&mut record, &mut random);
                check_shortcuts(sample.format, &record, &mut parser, &mut random)?;
            }
        }
    }
}

#[test]
fn a_record_opens_with_its_session_and_then_its_record_event() {
    for sample in SAMPLES.iter() {
        for record in &sample.records {
            let decoded =
                reference::viewed(record, |view| decode(sample.format, view, Detail::Text));
            let after_session = match decoded.events.as_slice() {
                [Event::Session(_), rest @ ..] => rest,
                all => all,
            };
            assert!(matches!(after_session, [Event::Record(_), ..]), "{record}");
            let is_session = |event: &Event| matches!(event, Event::Session(_));
            assert!(!after_session.iter().any(is_session), "{record}");
        }
    }
}

#[test]
fn every_format_knows_every_agents_tools() {
    for &format in FORMATS {
        let tables = tool_tables(format);
        assert_eq!(tables.kind_of("Glob"), Some(ToolKind::Glob));
        assert_eq!(tables.kind_of("exec_command"), Some(ToolKind::Shell));
        assert_eq!(tables.kind_of("read_file"), Some(ToolKind::Read));
        assert_eq!(tables.kind_of("edit"), Some(ToolKind::Edit));
        assert_eq!(tables.kind_of("mcp__browser__press_key"), Some(ToolKind::Poll));
        assert_eq!(tables.kind_of("Grep"), None);
    }
}

/// The size at which the tool result in `record` was sent, and its size before any cut.
fn result_sizes(format: &str, record: &Value) -> (u64, Option<u64>) {
    let format = named(format).unwrap();
    let read = |record: Json<'_>| decode(format, record, Detail::Sizes);
    let decoded = Parser::default().parse(record.to_string().as_bytes(), read).unwrap();
    for event in decoded.events {
        if let Event::Content(content) = event
            && let ContentKind::ToolResult(result) = content.kind
        {
            return (content.size.bytes, result.uncut_bytes);
        }
    }
    panic!("no result in {record}");
}

#[test]
fn a_result_that_claude_code_saved_to_a_file_has_its_whole_size() {
    let uncut = |text: &str, copy: Value| {
        let content = json!([{"type": "tool_result", "tool_use_id": "a", "content": text}]);
        let record =
            json!({"type": "user", "message": {"content": content}, "toolUseResult": copy});
        result_sizes("claude-code", &record).1
    };
    let preview = "<persisted-output>\nOutput too large (34.5KB). Saved to: a.txt\n\nPreview";
    assert_eq!(uncut(preview, json!({"persistedOutputSize": 35_300})), Some(35_300));
    assert_eq!(uncut(preview, Value::Null), Some(35_328));
    assert_eq!(uncut(&format!("1: {preview}"), Value::Null), None);
}

#[test]
fn a_result_that_codex_cut_has_its_sent_and_its_whole_size() {
    let sizes = |output: &str, limit: u64| {
        let payload = json!({"type": "function_call_output", "call_id": "a", "output": output});
        let metadata = json!({"fallback_token_limit_override": limit});
        let record = json!({"type": "response_item", "payload": payload, "metadata": metadata});
        result_sizes("codex", &record)
    };
    assert_eq!(sizes(&"é".repeat(4800), 2400), (9600, None));
    assert_eq!(sizes(&"é".repeat(10_000), 2400), (9627, Some(20_000)));

    let half = "x".repeat(4000);
    let cut = format!("Total output lines: 9\n\n{half}…3000 tokens truncated…{half}");
    assert_eq!(sizes(&format!("Exit code: 0\nOutput:\n{cut}"), 2400), (8071, Some(20_071)));
    assert_eq!(sizes(&format!("Exit code: 0\nOutput:\n1: {cut}"), 2400), (8074, None));
}
