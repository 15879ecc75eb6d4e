//! `-f opentraces`: an opentraces TraceRecord on each line.

mod record;
mod writer;

pub use self::writer::OpenTracesWriter;
