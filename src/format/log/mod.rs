//! ctxrot's own log format, which any framework can write. See `docs/log-format.md`.

mod decoder;
mod files;
mod model_call;
#[cfg(test)]
mod schema;

pub use self::files::folder_of_database;
#[cfg(test)]
pub use self::schema::schema;
use super::definition::Format;

pub const FORMAT: Format =
    Format { layout: &files::LogLayout, ..Format::new("ctxrot", &decoder::LogDecoder) };
