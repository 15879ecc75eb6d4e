//! What the fuzz targets run. Built only by cargo-fuzz.

use std::io::Cursor;
use std::sync::LazyLock;

use serde_json::Value;

use crate::export::conversation::ContentPolicy;
use crate::export::native::NativeWriter;
use crate::export::opentraces::OpenTracesWriter;
use crate::export::writer::ExportWriter;
use crate::format::{self, Detail};
use crate::input::records::{self, Visitor};
use crate::json::{Json, Parser};
use crate::model::id::Digest;
use crate::read::{Options, Reader, checkpoint as checkpoints};
use crate::report::Circumstances;
use crate::report::portrait::Portrait;
use crate::report::simulation::Simulation;
use crate::report::stats::Stats;

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let format = std::env::var("FUZZ_FORMAT").ok().and_then(|name| format::named(&name));
    let mut options = Options { format, ..Options::default() };
    options.strategy.threads = 1;
    options
});

fn read(bytes: &[u8], options: Options) -> Option<Reader> {
    Reader::of_stream(Box::new(Cursor::new(bytes.to_vec())), options).ok()
}

/// Reads `bytes` in the format that `FUZZ_FORMAT` names, and makes the reports and exports.
pub fn reader(bytes: &[u8]) {
    read(bytes, Options { detail: Detail::Totals, ..OPTIONS.clone() });
    let Some(reader) = read(bytes, OPTIONS.clone().with_text()) else { return };
    if let Ok((profile, portrait)) =
        reader.profile().and_then(|p| Ok((p, Portrait::of(&reader, &Circumstances::default())?)))
    {
        let simulation = Simulation::of(profile, &portrait.stats, Default::default());
        let content_policy = ContentPolicy::Include;
        let native = NativeWriter { content_policy }.records(&reader, profile);
        let opentraces = OpenTracesWriter { content_policy }.records(&reader, profile);
        serde_json::to_vec(&(simulation, native.records, opentraces.records)).unwrap();
    }
}

/// A line that serde_json reads as an object gives that record, and no damage.
pub fn repair(line: &[u8]) {
    struct Records(Vec<Option<Value>>);
    impl Visitor for Records {
        fn recognises(&self, object: Json<'_>) -> bool {
            format::detect(object).is_some()
        }

        fn record(&mut self, record: Json<'_>, _: &[u8]) {
            assert!(record.strings().all(|text| text.len() == text.decoded().len()));
            self.0.push(serde_json::to_value(record).ok());
        }
    }
    let mut records = Records(Vec::new());
    let outcome = records::read_line(&mut Parser::default(), line, &mut records);
    if let Ok(plain @ Value::Object(_)) = serde_json::from_slice(line) {
        assert_eq!((outcome, records.0), (Ok(()), vec![Some(plain)]));
    }
}

/// Any bytes load or are refused, even with a good checksum. And if they are a transcript, its
/// checkpoint gives the same report as it does.
pub fn checkpoint(bytes: &[u8]) {
    checkpoints::decode(bytes, Digest(1));
    checkpoints::decode(&checkpoints::seal(bytes, Digest(1)), Digest(1));
    let Some(mut reader) = read(bytes, OPTIONS.clone()) else { return };
    let report = |reader: &Reader| {
        Stats::of(reader, &Circumstances::default()).ok().map(|stats| serde_json::json!(stats))
    };
    let (before, mut body) = (report(&reader), postcard::to_stdvec(&reader.state).unwrap());
    reader.state = checkpoints::decode(&checkpoints::seal(&body, Digest(1)), Digest(1)).unwrap();
    assert_eq!(before, report(&reader));
    let damage = Digest::of(bytes).0 as usize;
    let at = damage % body.len();
    body[at] ^= (damage >> 32) as u8;
    checkpoints::decode(&checkpoints::seal(&body, Digest(1)), Digest(1));
}
