//! However a record is spelled, it gives the events that a plain serde_json reading of it gives.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::Value;

use super::{Detail, EventBuilder, FORMATS, Format};
use crate::claude_log::Log;
use crate::json::{Json, Parser, reference};
use crate::model::event::{Event, Fact};

/// Each format with its sample records.
static SAMPLES: LazyLock<Vec<(&dyn Format, Vec<Value>)>> = LazyLock::new(|| {
    let records = |name: &str| match name {
        "claude-code" => Log::varied(1, 40).records,
        _ => {
            let path = format!("{}/testdata/formats/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
            let text = std::fs::read_to_string(path).unwrap();
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        }
    };
    FORMATS.iter().map(|&format| (format, records(format.name()))).collect()
});

/// Cuts some longer strings, and ends them with text that needs escapes.
fn roughen(value: &mut Value, random: &mut TestRng) {
    const ENDS: [&str; 8] = ["\n", "\\n", "\\\n", "\"", "\r\n \t", "\u{1b}é😀", "\n  7→x", "\\\\/"];
    match value {
        Value::String(text) if text.len() > 24 && random.random() => {
            text.truncate(text.floor_char_boundary(random.random_range(0..400)));
            text.extend((0..random.random_range(0..6)).map(|_| ENDS[random.random_range(0..8)]));
        }
        Value::Array(elements) => elements.iter_mut().for_each(|value| roughen(value, random)),
        Value::Object(members) => members.values_mut().for_each(|value| roughen(value, random)),
        _ => {}
    }
}

fn bears_on_the_bill(event: &Event) -> bool {
    match event {
        Event::Session(_) | Event::Record(_) => false,
        Event::Fact(fact) => !matches!(**fact, Fact::Cwd(_) | Fact::Title(_) | Fact::HostTotal(_)),
        _ => true,
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 6, ..crate::quick_and_seeded() })]

    #[test]
    fn shortcuts_give_the_events_of_a_plain_reading(mut random in Just(()).prop_perturb(|(), random| random)) {
        let mut parser = Parser::default();
        for (format, records) in SAMPLES.iter() {
            for mut record in records.iter().cloned() {
                roughen(&mut record, &mut random);
                let line = reference::respelled(&record, &mut random) + "\n";
                let plain: Value = serde_json::from_str(&line).unwrap();
                prop_assert_eq!(&plain, &record);
                let events = |record: Json<'_>| {
                    [Detail::Billing, Detail::Sizes, Detail::Text].map(|detail| {
                        let mut builder = EventBuilder::new(detail, None);
                        format.decode(record, &mut builder);
                        (builder.events, builder.unknown_records, builder.odd_lines)
                    })
                };
                let quick = parser.parse_line(line.as_bytes(), |record, _| events(record)).unwrap();
                prop_assert_eq!(&quick, &reference::viewed(&plain, events), "{}", line);

                for line in [line, format!("{plain}\n")] {
                    let padded = line.clone() + &" ".repeat(64);
                    let skipped = format.billing_marks().and_then(|marks| parser.unmarked_line(padded.as_bytes(), marks));
                    prop_assert!(skipped.is_none() || !quick[0].0.iter().any(bears_on_the_bill), "{}", line);
                }
            }
        }
    }
}
