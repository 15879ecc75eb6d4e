//! Sessions in portable formats. Each format is one file with one [`writer::ExportWriter`].
//!
//! `native` and `opentraces` write a whole session on a line, and share `conversation`. `csv` and
//! `turns` write a line for each turn, and share `flat_rows`. `replay` gives a whole session the
//! events from which ctxrot reads it back. `output` redacts and writes for them all.

pub mod conversation;
pub mod csv;
mod flat_rows;
pub mod native;
pub mod opentraces;
pub mod output;
mod privacy_filter;
pub mod replay;
mod stand_ins;
pub mod turns;
pub mod writer;
