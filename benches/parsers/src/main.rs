//! Times ctxrot's JSON parser beside simd-json on the lines of Claude Code transcripts.
//!
//! Both check each line, and take from it a response's tokens and the size of its content.

#[allow(dead_code, unused_imports, reason = "the benchmark uses a part of the parser")]
#[path = "../../../src/json/mod.rs"]
mod json;

use std::error::Error;
use std::time::Instant;

use simd_json::prelude::{ValueAsScalar, ValueIntoString};
use simd_json::tape::{self, Tape};

const ROUNDS: usize = 21;
const TOKEN_KEYS: [&str; 3] = ["input_tokens", "cache_read_input_tokens", "output_tokens"];
const TEXT_KEYS: [&str; 3] = ["text", "thinking", "content"];

#[derive(Debug, Default, PartialEq)]
struct Sums {
    tokens: u64,
    text_bytes: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut text = String::new();
    for path in std::env::args().skip(1) {
        text += &std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
        text.push('\n');
    }
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    let given = lines.len();
    lines.retain(|line| simd_json::to_tape(&mut line.as_bytes().to_vec()).is_ok());
    if lines.is_empty() {
        return Err("give the paths of Claude Code transcripts".into());
    }
    let megabytes = lines.iter().map(|line| line.len()).sum::<usize>() as f64 / 1e6;
    println!("{megabytes:.0} MB, without {} lines that simd-json refuses", given - lines.len());

    let mut our_times = Vec::new();
    let mut their_times = Vec::new();
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let ours = sum_with_ctxrot(&lines)?;
        our_times.push(started.elapsed());
        let started = Instant::now();
        let theirs = sum_with_simd_json(&lines)?;
        their_times.push(started.elapsed());
        assert_eq!(ours, theirs);
    }
    our_times.sort();
    their_times.sort();
    let our_speed = megabytes / our_times[ROUNDS / 2].as_secs_f64();
    let their_speed = megabytes / their_times[ROUNDS / 2].as_secs_f64();
    println!("simd-json {their_speed:6.0} MB/s");
    println!("ctxrot    {our_speed:6.0} MB/s {:5.2}x", our_speed / their_speed);
    Ok(())
}

fn sum_with_ctxrot(lines: &[&str]) -> Result<Sums, String> {
    let mut sums = Sums::default();
    let mut parser = json::Parser::default();
    for line in lines {
        let parsed = parser.parse(line.as_bytes(), |record| add_ours(&mut sums, record));
        parsed.map_err(|error| format!("{error:?}: {line}"))?;
    }
    Ok(sums)
}

fn add_ours(sums: &mut Sums, record: json::Json<'_>) {
    let message = record.get("message");
    let usage = message.get("usage");
    for key in TOKEN_KEYS {
        sums.tokens += usage.get(key).count().unwrap_or_default();
    }
    for block in message.get("content").elements() {
        for key in TEXT_KEYS {
            sums.text_bytes += block.get(key).string().map_or(0, json::Text::len);
        }
    }
}

/// The tape is simd-json's fastest form, and all its buffers are used again.
fn sum_with_simd_json(lines: &[&str]) -> Result<Sums, simd_json::Error> {
    let mut sums = Sums::default();
    let mut buffers = simd_json::Buffers::default();
    let mut spare_tape = Tape::null();
    let mut copy = Vec::new();
    for line in lines {
        // simd-json undoes escapes in place, and a log is mapped read-only.
        copy.clear();
        copy.extend_from_slice(line.as_bytes());
        let mut tape = spare_tape.reset();
        simd_json::fill_tape(&mut copy, &mut buffers, &mut tape)?;
        if let Some(message) = tape.as_value().get("message") {
            add_theirs(&mut sums, message);
        }
        spare_tape = tape.reset();
    }
    Ok(sums)
}

fn add_theirs(sums: &mut Sums, message: tape::Value<'_, '_>) {
    if let Some(usage) = message.get("usage") {
        for key in TOKEN_KEYS {
            sums.tokens += usage.get(key).and_then(|count| count.as_u64()).unwrap_or_default();
        }
    }
    let Some(content) = message.get("content") else { return };
    let Some(blocks) = content.as_array() else { return };
    for block in blocks.iter() {
        for key in TEXT_KEYS {
            sums.text_bytes +=
                block.get(key).and_then(|text| text.into_string()).map_or(0, str::len);
        }
    }
}
