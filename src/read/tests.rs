//! However a log is cut up, spread over threads, appended to, saved or resumed, the report is the
//! same. This holds for every format, and for the totals of a read that skips content.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::checkpoint::Checkpoint;
use super::reader::Reader;
use super::settings::ReadSettings;
use crate::claude_log::{Log, SESSION};
use crate::format::{Detail, FORMATS};
use crate::input::store::location::Location;
use crate::input::strategy::Strategy;
use crate::metric::settings::ReportSettings;
use crate::model::method::Method;
use crate::session::settings::FoldSettings;

/// A file, and the bytes that are still to be written to it.
struct UnwrittenFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl UnwrittenFile {
    fn append(&mut self, length: usize) {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(&self.path).unwrap();
        file.write_all(self.bytes.drain(..length.min(self.bytes.len())).as_slice()).unwrap();
    }

    /// Writes the rest, long enough ago for the file to be mapped.
    fn finish(&mut self) {
        self.append(usize::MAX);
        let settled = SystemTime::now() - Duration::from_secs(3600);
        File::options().write(true).open(&self.path).unwrap().set_modified(settled).unwrap();
    }
}

/// A session's own file, and then those of its subagents.
struct TestSession(Vec<UnwrittenFile>);

impl TestSession {
    /// A log with damage in it, and the file of the subagent whose records it repeats.
    fn claude(seed: u64, folder: &Path) -> Self {
        let log = Log::varied(seed, 120);
        let mut subagent = String::new();
        for record in log.records.iter().filter_map(|record| record.pointer("/data/message")) {
            subagent += &format!("{record}\n").replace(":100}", ":150}");
        }
        let main_path = folder.join(format!("{SESSION}.jsonl"));
        let subagent_path = folder.join(SESSION).join("subagents/agent-a1.jsonl");
        Self(vec![
            UnwrittenFile { path: main_path, bytes: damaged(&log.text()) },
            UnwrittenFile { path: subagent_path, bytes: subagent.into() },
        ])
    }

    /// A session of each format. One without a sample in `testdata/formats` fails here.
    fn of_every_format(seed: u64, folder: &Path) -> Vec<Self> {
        let mut sessions = vec![Self::claude(seed, folder)];
        for format in FORMATS.iter().filter(|format| format.name != "claude-code") {
            let name = format!("{}.jsonl", format.name);
            let text = fs::read_to_string(Path::new("testdata/formats").join(&name)).unwrap();
            let path = folder.join(format.name).join(name);
            sessions.push(Self(vec![UnwrittenFile { path, bytes: damaged(&text) }]));
        }
        sessions
    }

    fn path(&self) -> &Path {
        &self.0[0].path
    }

    fn finish(&mut self) {
        for file in &mut self.0 {
            file.finish();
        }
    }
}

/// With two records on one line, a cut record, a blank line, and no last line break.
fn damaged(text: &str) -> Vec<u8> {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    if lines.len() > 3 {
        lines[1] = lines[1].trim_end();
        lines.insert(3, "{\"cut\":\n\n");
    }
    lines.concat().trim_end().into()
}

fn read(path: &Path, settings: ReadSettings) -> Reader {
    Reader::open(Location::of_file(path), settings).unwrap()
}

fn follower(path: &Path, settings: ReadSettings) -> Reader {
    Reader::new(Location::of_file(path), settings.following())
}

/// The report on each session of the log.
fn reports(reader: &Reader) -> Vec<Value> {
    let settings = ReportSettings::default();
    let reports: Vec<Value> = reader.sessions().map(|read| json!(read.stats(&settings))).collect();
    assert!(!reports.is_empty());
    reports
}

/// What a read with [`Detail::Totals`] has to get right.
fn totals(reader: &Reader) -> Vec<Value> {
    let mut totals = Vec::new();
    for report in reports(reader) {
        let session = &report["session"];
        let cost = &report["cost"];
        let who = json!([session["id"], session["cwd"], session["started_at"]]);
        let spent = json!([report["usage"], cost["total_usd"], cost["lower_bound"]]);
        totals.push(json!([who, spent, report["input"]["warnings"]]));
    }
    totals
}

fn save_and_load(reader: &mut Reader) {
    reader.state = postcard::from_bytes(&postcard::to_stdvec(&reader.state).unwrap()).unwrap();
}

proptest! {
    #![proptest_config(crate::quick_and_seeded())]

    #[test]
    fn the_reading_strategy_changes_nothing(
        seed: u64,
        block_size in prop_oneof![1..2000usize, 2000..40_000usize],
        threads in 1..6usize,
        maps: bool,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let strategy = Strategy { maps_from: maps.then_some(0), block_size, threads, holds_back: false };
        for mut session in TestSession::of_every_format(seed, folder.path()) {
            session.finish();
            let plain = read(session.path(), ReadSettings::default());
            let settings = ReadSettings { strategy, ..ReadSettings::default() };
            prop_assert_eq!(reports(&read(session.path(), settings.clone())), reports(&plain));
            let totals_only = ReadSettings { detail: Detail::Totals, ..settings };
            prop_assert_eq!(totals(&read(session.path(), totals_only)), totals(&plain));
        }
    }

    #[test]
    fn the_schedule_of_appends_and_checkpoints_changes_nothing(
        seed: u64,
        method in prop::sample::select(&[Method::Measured, Method::Classic][..]),
        schedule in prop::collection::vec((0..2usize, 0.0..0.2f64, any::<bool>()), 0..12),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let fold = FoldSettings { method, ..FoldSettings::default() };
        let settings = ReadSettings { fold, ..ReadSettings::default() };
        for mut session in TestSession::of_every_format(seed, folder.path()) {
            let totals_only = ReadSettings { detail: Detail::Totals, ..settings.clone() };
            let mut followers =
                [follower(session.path(), settings.clone()), follower(session.path(), totals_only)];
            for &(file, share, resumes) in &schedule {
                let file_count = session.0.len();
                let file = &mut session.0[file % file_count];
                file.append(1 + (file.bytes.len() as f64 * share) as usize);
                for follower in &mut followers {
                    // Until the first record is whole, there is nothing to read.
                    let _ = follower.refresh(None);
                    if resumes {
                        save_and_load(follower);
                    }
                }
            }
            session.finish();
            for follower in &mut followers {
                follower.refresh(None).unwrap();
            }
            let whole = read(session.path(), settings.clone());
            prop_assert_eq!(reports(&followers[0]), reports(&whole));
            prop_assert_eq!(totals(&followers[1]), totals(&whole));
        }
    }
}

#[test]
fn a_rewritten_file_is_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.jsonl");
    let mut follower = follower(&path, ReadSettings::default());
    for (seed, steps) in [(1, 40), (1, 10), (2, 80)] {
        fs::write(&path, Log::varied(seed, steps).text()).unwrap();
        assert!(follower.refresh(None).unwrap());
        assert!(!follower.refresh(None).unwrap());
        assert_eq!(reports(&follower), reports(&read(&path, ReadSettings::default())));
    }
}

#[test]
fn reads_that_stop_at_a_deadline_still_get_there() {
    let folder = tempfile::tempdir().unwrap();
    let cache = tempfile::tempdir().unwrap();
    let mut session = TestSession::claude(9, folder.path());
    session.finish();
    let strategy = Strategy { block_size: 10_000, ..Strategy::default() };
    let run = || {
        let mut reader = follower(session.path(), ReadSettings { strategy, ..Default::default() });
        let checkpoint = Checkpoint::resume(&mut reader, cache.path());
        reader.refresh(Some(Instant::now())).unwrap();
        checkpoint.save(&reader).unwrap();
        reader
    };
    assert!(run().is_partial());
    let finished =
        std::iter::repeat_with(run).take(200).find(|reader| !reader.is_partial()).unwrap();
    assert_eq!(reports(&finished), reports(&read(session.path(), ReadSettings::default())));
}
