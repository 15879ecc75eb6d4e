//! opentraces records, and the variant that the Python ctxrot writes. A line is a session.

mod decoder;
mod steps;

use super::definition::Format;

pub const FORMAT: Format =
    Format { is_export: true, ..Format::new("opentraces", &decoder::OpenTracesDecoder) };
