//! The engine, through the public API, on generated transcripts.

#[path = "../tests/support/claude_log.rs"]
mod claude_log;

use std::hint::black_box;

use claude_log::Log;
use criterion::{BenchmarkId, Criterion, Throughput};
use ctxrot::Transcript;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("engine");
    for steps in [1_000, 10_000] {
        let path = folder.path().join(format!("{steps}.jsonl"));
        let text = Log::varied(1, steps).text();
        std::fs::write(&path, &text).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(BenchmarkId::new("open", steps), |bencher| {
            bencher.iter(|| Transcript::open(black_box(&path)).unwrap());
        });
        let transcript = Transcript::open(&path).unwrap();
        group.throughput(Throughput::Elements(1));
        group.bench_function(BenchmarkId::new("report", steps), |bencher| {
            bencher.iter(|| transcript.report().unwrap());
        });
    }
    group.finish();
    criterion.final_summary();
}
