//! However a log is cut up, spread over threads, appended to, saved or resumed, the report is the
//! same.

use std::io::Write;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::claude_log::{Log, SESSION};
use crate::input::source::Strategy;
use crate::report::Circumstances;
use crate::report::stats::Stats;
use crate::session::Rules;
use crate::session::method::Method;

fn report(reader: &Reader) -> Value {
    serde_json::to_value(Stats::of(reader, &Circumstances::default()).unwrap()).unwrap()
}

fn append(path: &Path, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes).unwrap();
}

/// A log with damage in it, and the file of the subagent that it echoes.
fn files(seed: u64, folder: &Path) -> [(PathBuf, Vec<u8>); 2] {
    let log = Log::varied(seed, 120);
    let echoed = log.records.iter().filter_map(|record| record.pointer("/data/message"));
    let agent: String =
        echoed.map(|record| format!("{record}\n").replace(":100}", ":150}")).collect();
    let damaged = log.text().replacen("}\n", "}", 1).replacen("\n", "\n{\"cut\":\n\n", 2);
    let agent_path = folder.join(SESSION).join("subagents/agent-a1.jsonl");
    [
        (folder.join(format!("{SESSION}.jsonl")), damaged.trim_end().into()),
        (agent_path, agent.into()),
    ]
}

proptest! {
    #![proptest_config(crate::quick_and_seeded())]

    #[test]
    fn the_reading_strategy_changes_nothing(seed: u64, block_size in 1..40_000usize, threads in 1..6usize, mmap: bool) {
        let folder = tempfile::tempdir().unwrap();
        let files = files(seed, folder.path());
        for (path, bytes) in &files {
            append(path, bytes);
            let settled = SystemTime::now() - Duration::from_secs(3600);
            File::options().write(true).open(path).unwrap().set_modified(settled).unwrap();
        }
        let read = |strategy| report(&Reader::open(&files[0].0, Options { strategy, ..Options::default() }).unwrap());
        prop_assert_eq!(read(Strategy { maps_from: mmap.then_some(0), block_size, threads }), read(Strategy { threads: 1, ..Strategy::default() }));
    }

    #[test]
    fn the_schedule_of_appends_and_checkpoints_changes_nothing(
        seed: u64,
        classic: bool,
        schedule in prop::collection::vec((0..2usize, 1..30_000usize, any::<bool>()), 0..30),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let mut files = files(seed, folder.path());
        let rules = Rules { method: if classic { Method::Classic } else { Method::Measured }, ..Rules::default() };
        let options = Options { rules, ..Options::default() };
        let mut follower = Reader::new(&files[0].0, Options { follows: true, ..options.clone() });
        for (file, length, resumes) in schedule.into_iter().chain([(0, usize::MAX, true), (1, usize::MAX, false)]) {
            let (path, unwritten) = &mut files[file];
            append(path, unwritten.drain(..length.min(unwritten.len())).as_slice());
            // Until the first record is whole, there is nothing to read.
            let _ = follower.refresh(None);
            if resumes {
                follower.state = postcard::from_bytes(&postcard::to_stdvec(&follower.state).unwrap()).unwrap();
            }
        }
        prop_assert_eq!(report(&follower), report(&Reader::open(&files[0].0, options).unwrap()));
    }
}

#[test]
fn a_rewritten_file_is_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.jsonl");
    let mut follower = Reader::new(&path, Options { follows: true, ..Options::default() });
    for (seed, steps) in [(1, 40), (1, 10), (2, 80)] {
        std::fs::write(&path, Log::varied(seed, steps).text()).unwrap();
        assert!(follower.refresh(None).unwrap());
        assert!(!follower.refresh(None).unwrap());
        assert_eq!(report(&follower), report(&Reader::open(&path, Options::default()).unwrap()));
    }
}

#[test]
fn reads_that_stop_at_a_deadline_still_get_there() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let files = files(9, folder.path());
    files.iter().for_each(|(path, bytes)| append(path, bytes));
    let strategy = Strategy { block_size: 10_000, ..Strategy::default() };
    let run = || {
        let mut reader =
            Reader::new(&files[0].0, Options { follows: true, strategy, ..Options::default() });
        let checkpoint = checkpoint::Checkpoint::resume(&mut reader, cache.path());
        reader.refresh(Some(Instant::now())).unwrap();
        checkpoint.save(&reader).unwrap();
        reader
    };
    assert!(run().is_partial());
    let finished =
        std::iter::repeat_with(run).take(200).find(|reader| !reader.is_partial()).unwrap();
    assert_eq!(report(&finished), report(&Reader::open(&files[0].0, Options::default()).unwrap()));
}
