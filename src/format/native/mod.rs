//! The Python ctxrot's own export, which `export -f ctxrot` writes too. A line is a session.

mod calls;
mod decoder;

pub use self::decoder::VERSION;
use super::definition::Format;

pub const FORMAT: Format =
    Format { is_export: true, ..Format::new("ctxrot-export", &decoder::NativeDecoder) };
