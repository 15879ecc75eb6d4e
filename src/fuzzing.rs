//! What the fuzz targets run. Built only by cargo-fuzz.

use std::io::Cursor;
use std::sync::LazyLock;

use crate::format;
use crate::input::records::{self, Visitor};
use crate::json::{Json, Parser};
use crate::report::Circumstances;
use crate::report::portrait::Portrait;
use crate::report::simulation::Simulation;
use crate::report::stats::Stats;
use crate::transcript::{Options, Reader, checkpoint as checkpoints};
use crate::units::Id;

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let format = std::env::var("FUZZ_FORMAT").ok().and_then(|name| format::named(&name));
    let mut options = Options { format, ..Options::default() };
    options.strategy.threads = 1;
    options
});

fn read(bytes: &[u8], options: Options) -> Option<Reader> {
    Reader::of_stream(Box::new(Cursor::new(bytes.to_vec())), options).ok()
}

/// Reads `bytes` in the format that `FUZZ_FORMAT` names, and makes the reports.
pub fn reader(bytes: &[u8]) {
    let Some(reader) = read(bytes, OPTIONS.clone().with_text()) else { return };
    if let Ok((profile, portrait)) =
        reader.profile().and_then(|p| Ok((p, Portrait::of(&reader, &Circumstances::default())?)))
    {
        let simulation = Simulation::of(profile, &portrait.stats, Default::default());
        serde_json::to_vec(&(portrait.stats, simulation)).unwrap();
    }
}

/// A line that serde_json reads as an object gives one record, and no damage.
pub fn repair(line: &[u8]) {
    struct Count(usize);
    impl Visitor for Count {
        fn recognises(&self, object: Json<'_>) -> bool {
            format::detect(object).is_some()
        }

        fn record(&mut self, _: Json<'_>, _: &[u8]) {
            self.0 += 1;
        }
    }
    let mut count = Count(0);
    let outcome = records::read_line(&mut Parser::default(), line, &mut count);
    if serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|value| value.is_object()) {
        assert_eq!((outcome, count.0), (Ok(()), 1));
    }
}

/// Any bytes load or are refused, even with a good checksum. And if they are a transcript, its
/// checkpoint gives the same report as it does.
pub fn checkpoint(bytes: &[u8]) {
    checkpoints::decode(bytes, Id(1));
    checkpoints::decode(&checkpoints::seal(bytes, Id(1)), Id(1));
    let Some(mut reader) = read(bytes, OPTIONS.clone()) else { return };
    let report = |reader: &Reader| {
        Stats::of(reader, &Circumstances::default()).ok().map(|stats| serde_json::json!(stats))
    };
    let (before, mut body) = (report(&reader), postcard::to_stdvec(&reader.state).unwrap());
    reader.state = checkpoints::decode(&checkpoints::seal(&body, Id(1)), Id(1)).unwrap();
    assert_eq!(before, report(&reader));
    let damage = Id::of(bytes).0 as usize;
    let at = damage % body.len();
    body[at] ^= (damage >> 32) as u8;
    checkpoints::decode(&checkpoints::seal(&body, Id(1)), Id(1));
}
