//! Whatever happens to the logs, the settings and the clock, a report from summaries equals one
//! from the logs themselves, and a log that has not changed is not read again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::civil::Weekday;
use jiff::tz::{Offset, TimeZone};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::resume::WORTH_A_CHECKPOINT;
use crate::across::calendar::Calendar;
use crate::across::filter::SessionFilter;
use crate::across::scan::{Scanned, scan_all};
use crate::across::session_rows::{RowMaker, session_row};
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::stretch::Boundaries;
use crate::across::summed_spending;
use crate::across::usage::{UsageQuery, usage_report};
use crate::claude_log::{Log, START};
use crate::format::Detail;
use crate::format::trial::JobReports;
use crate::metric::settings::ReportSettings;
use crate::model::time::{Period, Time};
use crate::pricing::table::Prices;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::session::ReadSession;
use crate::read::settings::{Progress, ReadSettings};
use crate::report::sessions::SessionRow;
use crate::report::usage::Breakdown;
use crate::sys::env::Env;

const ROLLOUT: &str = "logs/sessions/rollout-2026-03-02T10-00-00-codex-story";

#[derive(Default)]
struct BytesRead(AtomicU64);

impl Progress for BytesRead {
    fn expect(&self, _: u64) {}

    fn advance(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Some logs, a cache, and the settings of the next report.
struct World {
    folder: tempfile::TempDir,
    /// Each log, with the bytes that are still to be appended to it.
    logs: Vec<(PathBuf, Vec<u8>)>,
    settings: ReadSettings,
    bytes_read: Arc<BytesRead>,
    calendar: Calendar,
    period: Period,
    with_waste: bool,
    now: Option<Time>,
}

fn sample(name: &str) -> String {
    fs::read_to_string(format!("{}/testdata/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn after_start(seconds: u64) -> Option<Time> {
    Time::from_epoch_seconds(START as f64 + seconds as f64)
}

fn session(seed: u64, id: &str) -> String {
    let log = Log::varied(seed, 12);
    log.text().replace(&log.session, id)
}

/// Waits until a change to a file must show in its stamp.
fn settle() {
    std::thread::sleep(Duration::from_millis(30));
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let env = Env { cache_dir: Some(folder.path().join("cache")), ..Env::default() };
        Self {
            folder,
            logs: Vec::new(),
            settings: ReadSettings { env: env.into(), ..ReadSettings::default() },
            bytes_read: Arc::default(),
            calendar: Calendar { zone: TimeZone::UTC, week_start: Weekday::Monday },
            period: Period::default(),
            with_waste: false,
            now: after_start(60),
        }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes the first two thirds of `text`, which may end in the middle of a line.
    fn begin_log(&mut self, name: &str, text: &str) {
        let (first, rest) = text.as_bytes().split_at(text.len() * 2 / 3);
        let path = self.write(name, first);
        self.logs.retain(|(known, _)| *known != path);
        self.logs.push((path, rest.to_vec()));
    }

    fn catalog(&self) -> Catalog {
        let dirs = vec![self.folder.path().join("logs")];
        Catalog::search(&SearchPlaces { dirs, env: Arc::default() }).unwrap()
    }

    fn counting(&self) -> ReadSettings {
        ReadSettings { progress: Some(self.bytes_read.clone()), ..self.settings.clone() }
    }

    fn take_bytes_read(&self) -> u64 {
        self.bytes_read.0.swap(0, Ordering::Relaxed)
    }

    fn query(&self) -> SpendingQuery {
        SpendingQuery { since: None, with_waste: self.with_waste }
    }

    fn boundaries(&self) -> Boundaries {
        Boundaries::new(self.calendar.clone(), vec![self.period])
    }

    fn report_settings(&self) -> ReportSettings {
        ReportSettings { now: self.now, ..ReportSettings::default() }
    }

    fn usage(&self, spending: &Spending) -> Value {
        let report = |by| {
            let calendar = self.calendar.clone();
            let filter = SessionFilter::default();
            usage_report(spending, &UsageQuery { by, calendar, period: self.period, filter })
        };
        json!([Breakdown::Day, Breakdown::Project, Breakdown::Model].map(report))
    }

    /// Without summaries, and with every call by itself.
    fn fresh(&self) -> [Value; 2] {
        let catalog = self.catalog();
        let detail = if self.with_waste { Detail::Sizes } else { Detail::Totals };
        let settings = ReadSettings { detail, ..self.settings.clone() };
        let (spending, _) = Spending::read_with(&catalog, &settings, self.query(), |_| ());
        let row = |read: &ReadSession<'_>| {
            session_row(read, &self.report_settings(), &JobReports::default())
        };
        [self.usage(&spending), list(&scan_all(&catalog.logs, &self.settings, row))]
    }

    fn cached(&self) -> [Value; 2] {
        let catalog = self.catalog();
        let spending =
            summed_spending::read(&catalog, self.counting(), self.query(), &self.boundaries());
        let maker = RowMaker {
            read_settings: &self.counting(),
            report_settings: &self.report_settings(),
            reports: &JobReports::default(),
        };
        let mut rows = Scanned::default();
        maker.scan(&catalog, &catalog.logs, &mut |log| rows.collect(log));
        [self.usage(&spending), list(&rows)]
    }

    /// The usage, if a read of about `time` gets to the end. It has a cache of its own.
    fn usage_within(&self, time: Duration) -> Option<Value> {
        let env = Env { cache_dir: Some(self.folder.path().join("timed")), ..Env::default() };
        let mut settings = ReadSettings { env: env.into(), ..self.settings.clone() };
        settings.strategy.block_size = 8 << 10;
        let catalog = self.catalog();
        let read = summed_spending::read_within(
            time,
            &catalog,
            settings,
            self.query(),
            &self.boundaries(),
        );
        read.saved.unwrap();
        Some(self.usage(&read.spending?))
    }
}

fn list(rows: &Scanned<SessionRow>) -> Value {
    json!([rows.sessions, rows.warnings, rows.gaps.len()])
}

fn append(path: &Path, bytes: &[u8]) {
    File::options().append(true).open(path).unwrap().write_all(bytes).unwrap();
}

/// Changes a count in place, and keeps the file's length. Where files have a time of change, it
/// keeps the time of modification too.
fn rewrite_in_place(path: &Path) {
    let modified = path.metadata().unwrap().modified().unwrap();
    let mut bytes = fs::read(path).unwrap();
    let key = b"\"output_tokens\":";
    let Some(found) = memchr::memmem::find(&bytes, key) else { return };
    let Some(digit) = bytes[found..].iter_mut().find(|byte| byte.is_ascii_digit()) else { return };
    *digit = if *digit == b'7' { b'8' } else { b'7' };
    let mut file = File::options().write(true).open(path).unwrap();
    file.write_all(&bytes).unwrap();
    if cfg!(unix) {
        file.set_modified(modified).unwrap();
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Append,
    Finish,
    Rewrite,
    Move,
    Delete,
    Fork,
    OwnSubagent,
    SharedSubagent,
    Continuation,
    Title,
    Project,
    HostSettings,
    Prices,
    Zone,
    Period,
    Clock,
    Waste,
}

#[rustfmt::skip]
const STEPS: [Step; 20] = [
    Step::Append, Step::Append, Step::Append, Step::Finish, Step::Rewrite, Step::Rewrite, Step::Move,
    Step::Delete, Step::Fork, Step::OwnSubagent, Step::SharedSubagent, Step::Continuation,
    Step::Title, Step::Project, Step::HostSettings, Step::Prices, Step::Zone, Step::Period,
    Step::Clock, Step::Waste,
];

impl World {
    fn with_logs(seed: u64) -> Self {
        let mut world = Self::new();
        world.begin_log("logs/projects/shop/a.jsonl", &session(seed, "a"));
        world.begin_log("logs/projects/shop/b.jsonl", &session(seed / 2 + 1, "b"));
        world.begin_log(&format!("{ROLLOUT}.jsonl"), &sample("codex.jsonl"));
        world.begin_log("logs/shop/chats/session-1.jsonl", &sample("gemini.jsonl"));
        world.write("logs/stream.jsonl", sample("claude-stream.jsonl"));
        // Its advice turns on whether its cache is cold, and on where its host compacts.
        let mut large = Log { session: "large".into(), salt: "large".into(), ..Log::default() };
        large.prompt("Go.").reply(20_000);
        for context in (30_000..=180_000).step_by(10_000) {
            large.reply(context);
        }
        world.write("logs/projects/shop/large.jsonl", large.text());
        world
    }

    /// `number` chooses the log, and whatever else the step leaves open.
    fn take(&mut self, step: Step, number: u64) {
        let index = number as usize % self.logs.len();
        let (path, unwritten) = &mut self.logs[index];
        match step {
            Step::Append => {
                let length = unwritten.len().min(number as usize % 5000);
                append(path, unwritten.drain(..length).as_slice());
            }
            Step::Finish => append(path, &std::mem::take(unwritten)),
            Step::Rewrite => rewrite_in_place(path),
            Step::Move => {
                let moved = self.folder.path().join(format!("logs/moved-{number}.jsonl"));
                fs::rename(&path, &moved).unwrap();
                *path = moved;
            }
            Step::Delete if index > 0 => fs::remove_file(self.logs.remove(index).0).unwrap(),
            Step::Delete | Step::Fork => {
                let copied = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
                let fork = copied.replace("/home/ada/shop", "/home/ada/fork");
                self.begin_log(&format!("logs/projects/fork/{number}.jsonl"), &fork);
            }
            Step::OwnSubagent | Step::SharedSubagent => {
                let mut log = Log { session: "a".into(), ..Log::of_agent("a2") };
                log.salt = number.to_string();
                log.prompt("Look.").reply(9000).replies(4);
                let folder = if matches!(step, Step::OwnSubagent) { "a/subagents/" } else { "" };
                let name = format!("logs/projects/shop/{folder}agent-{number}.jsonl");
                self.begin_log(&name, &log.text());
            }
            Step::Continuation => {
                self.begin_log(&format!("{ROLLOUT}_{}.jsonl", number % 3), &sample("codex.jsonl"));
            }
            _ => self.change_surroundings(step, number),
        }
    }

    fn change_surroundings(&mut self, step: Step, number: u64) {
        match step {
            Step::Title => {
                let name = ["", "Tax", "Cart"][number as usize % 3];
                let line = json!({"id": "codex-story", "thread_name": name});
                self.write("logs/session_index.jsonl", format!("{line}\n"));
            }
            Step::Project => drop(self.write("logs/shop/.project_root", format!("/p{number}"))),
            Step::HostSettings => {
                let window = 200_000 + number % 2 * 800_000;
                let settings = json!({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": window}});
                let path = self.write("logs/settings.json", settings.to_string());
                let file = File::options().write(true).open(path).unwrap();
                file.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
            }
            Step::Prices => {
                let row = format!("{{ input = {}, output = 9 }}", 1 + number % 9);
                let table = format!("version = 1\n[models]\n\"claude-opus-4-8\" = {row}");
                self.settings.fold.prices = Prices::parse(&table).unwrap().into();
            }
            Step::Zone => {
                // Midnight falls in the sessions' first minutes.
                let offset = Offset::from_seconds(-36_000 - (number % 200) as i32).unwrap();
                self.calendar.zone = TimeZone::fixed(offset);
            }
            Step::Period => {
                let start = number % 100;
                self.period = Period { start: after_start(start), end: after_start(start + 70) };
            }
            Step::Clock => self.now = after_start(number % 2 * 9000),
            _ => self.with_waste = !self.with_waste,
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn summaries_give_what_the_logs_do_and_spare_reading_them(
        seed: u64,
        steps in Just(STEPS.to_vec()).prop_shuffle(),
        numbers: [u16; STEPS.len()],
    ) {
        let mut world = World::with_logs(seed);
        for (step, number) in steps.into_iter().zip(numbers) {
            world.take(step, number.into());
            let fresh = world.fresh();
            // Every other step is read at once, which may be too soon for a summary to be kept.
            if number % 2 == 0 {
                prop_assert_eq!(&world.cached(), &fresh, "{:?}, at once", step);
            }
            settle();
            prop_assert_eq!(&world.cached(), &fresh, "{:?}", step);
            world.take_bytes_read();
            prop_assert_eq!(&world.cached(), &fresh, "{:?}, again", step);
            prop_assert_eq!(world.take_bytes_read(), 0, "{:?}", step);

            for time in [Duration::ZERO, Duration::ZERO, Duration::from_secs(600)] {
                match world.usage_within(time) {
                    Some(usage) => prop_assert_eq!(&usage, &fresh[0], "{:?}, timed", step),
                    None => prop_assert!(time.is_zero()),
                }
            }
        }
    }
}

#[test]
fn only_the_log_that_grew_is_read() {
    let mut world = World::with_logs(1);
    settle();
    world.cached();
    world.take_bytes_read();
    world.take(Step::Finish, 1);
    assert_eq!(world.cached(), world.fresh());
    // Once for the usage, and once for the list.
    assert_eq!(world.take_bytes_read(), 2 * world.logs[1].0.metadata().unwrap().len());
}

#[test]
fn a_rows_advice_follows_the_clock_and_the_hosts_settings() {
    for (step, number) in [(Step::Clock, 1), (Step::HostSettings, 0)] {
        let mut world = World::with_logs(1);
        let advice = |world: &World| {
            let [_, list] = world.cached();
            assert_eq!(list, world.fresh()[1]);
            Vec::from_iter(list[0].as_array().unwrap().iter().map(|row| row["advice"].clone()))
        };
        settle();
        let before = advice(&world);
        world.take(step, number);
        assert_ne!(advice(&world), before, "{step:?}");
    }
}

#[test]
fn reads_with_no_time_get_to_the_end_between_them() {
    let mut world = World::with_logs(1);
    for number in 0..world.logs.len() {
        world.take(Step::Finish, number as u64);
    }
    settle();
    let mut reads = (0..100).map(|_| world.usage_within(Duration::ZERO));
    assert_eq!(reads.next(), Some(None));
    assert_eq!(reads.flatten().next().as_ref(), Some(&world.fresh()[0]));
}

#[test]
fn a_large_log_is_read_on_from_where_it_was() {
    let world = World::new();
    let mut log = Log::varied(1, 20);
    log.record("progress", json!({"data": "x".repeat(WORTH_A_CHECKPOINT as usize)}));
    let before = log.text();
    let path = world.write("logs/a.jsonl", &before);
    settle();
    world.cached();
    world.take_bytes_read();

    let whole = log.prompt("Go on.").replies(3).text();
    let (with_cut_line, rest) = whole.as_bytes()[before.len()..].split_at(900);
    for appended in [with_cut_line, rest] {
        append(&path, appended);
        assert_eq!(world.cached(), world.fresh());
        assert!(world.take_bytes_read() < 10_000);
    }
    rewrite_in_place(&path);
    assert_eq!(world.cached(), world.fresh());
}
