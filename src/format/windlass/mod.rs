//! Windlass's event rows.

mod decoder;

use super::definition::Format;

pub const FORMAT: Format = Format::new("windlass", &decoder::WindlassDecoder);
