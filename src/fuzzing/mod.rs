//! What the fuzz targets run. Built only by cargo-fuzz.

use std::io::Cursor;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::export::conversation::ContentPolicy;
use crate::export::native::NativeWriter;
use crate::export::opentraces::OpenTracesWriter;
use crate::export::output::ExportOutput;
use crate::export::writer::ExportWriter;
use crate::format::{self, Detail};
use crate::input::records::{self, Visitor};
use crate::json::{Json, Parser};
use crate::metric::settings::ReportSettings;
use crate::metric::simulation::report::simulation;
use crate::model::id::Digest;
use crate::read::checkpoint::{decode, with_checksum};
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::session::keep::{HistoryWithText, Keep, NoHistory};

const SEED: Digest = Digest(1);

static SETTINGS: LazyLock<ReadSettings> = LazyLock::new(|| {
    let format = std::env::var("FUZZ_FORMAT").ok().and_then(|name| format::named(&name));
    let mut settings = ReadSettings { format, ..ReadSettings::default() };
    settings.strategy.threads = 1;
    settings
});

fn read<H: Keep>(bytes: &[u8], settings: ReadSettings) -> Option<Reader<H>> {
    Reader::of_stream(Box::new(Cursor::new(bytes.to_vec())), settings).ok()
}

/// Reads `bytes` in the format that `FUZZ_FORMAT` names, and makes the reports and exports.
pub fn reader(bytes: &[u8]) {
    read::<NoHistory>(bytes, ReadSettings { detail: Detail::Totals, ..SETTINGS.clone() });
    let mut with_events = SETTINGS.clone();
    with_events.fold.keep.events = Some(Default::default());
    let Some(reader) = read::<HistoryWithText>(bytes, with_events) else { return };
    let Ok(read) = reader.session() else { return };
    let settings = ReportSettings::default();
    let detail = read.detail(&settings);
    let history = &read.history.history;
    let simulation = simulation(read.profile, history, &detail.stats, Default::default());
    let content_policy = ContentPolicy::Include;
    let mut out = ExportOutput { sink: &mut String::new(), redactor: None };
    NativeWriter { content_policy, settings: settings.clone() }.write(&read, &mut out).unwrap();
    OpenTracesWriter { content_policy, settings }.write(&read, &mut out).unwrap();
    read.log.fold.keep.check().unwrap();
    serde_json::to_vec(&simulation).unwrap();
}

/// Each record that a line was found to hold.
struct CollectedRecords(Vec<Option<Value>>);

impl Visitor for CollectedRecords {
    fn recognises(&self, object: Json<'_>) -> bool {
        format::detect(object).is_some()
    }

    fn record(&mut self, record: Json<'_>, _: &[u8]) {
        assert!(record.strings().all(|text| text.len() == text.decoded().len()));
        self.0.push(serde_json::to_value(record).ok());
    }
}

/// A line that serde_json reads as an object gives that record, and no damage.
pub fn repair(line: &[u8]) {
    let mut records = CollectedRecords(Vec::new());
    let outcome = records::read_line(&mut Parser::default(), line, &mut records);
    if let Ok(plain @ Value::Object(_)) = serde_json::from_slice(line) {
        assert_eq!((outcome, records.0), (Ok(()), vec![Some(plain)]));
    }
}

/// Any bytes load or are refused, even with a good checksum. And if they are a transcript, its
/// checkpoint gives the same report as it does.
pub fn checkpoint(bytes: &[u8]) {
    decode::<NoHistory>(bytes, SEED);
    decode::<NoHistory>(&with_checksum(bytes, SEED), SEED);
    let Some(mut reader) = read(bytes, SETTINGS.clone()) else { return };
    let before = report(&reader);
    let mut body = postcard::to_stdvec(&reader.state).unwrap();
    reader.state = decode(&with_checksum(&body, SEED), SEED).unwrap();
    assert_eq!(before, report(&reader));

    let damage = Digest::of(bytes).0 as usize;
    let place = damage % body.len();
    body[place] ^= (damage >> 32) as u8;
    decode::<NoHistory>(&with_checksum(&body, SEED), SEED);
}

fn report(reader: &Reader) -> Option<Value> {
    let read = reader.session().ok()?;
    Some(json!(read.stats(&ReportSettings::default())))
}
