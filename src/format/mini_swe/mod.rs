//! The trajectories of mini-swe-agent, versions 1 and 2.

mod decoder;
mod files;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::MiniSweLayout,
    ..Format::new("mini-swe-agent", &decoder::MiniSweDecoder)
};
