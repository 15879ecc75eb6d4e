//! The settings that shape a fold.

use std::io;
use std::sync::Arc;

use crate::model::method::Method;
use crate::pricing::table::Prices;
use crate::sys::spill::Spill;

/// A saved state is good only under the settings that it was folded with.
#[derive(Clone, Debug, Default)]
pub struct FoldSettings {
    pub method: Method,
    pub prices: Arc<Prices>,
    /// Folders that are in scope besides the session's own.
    pub scope: Vec<String>,
    pub keep: KeepSettings,
}

/// What a command can do without, of all that its reader's type keeps, and where the rest goes.
#[derive(Clone, Debug, Default)]
pub struct KeepSettings {
    /// A history has only its turns and phases.
    pub skips_items: bool,
    /// A call's text has only its reply, and its tools' inputs.
    pub only_output: bool,
    /// Where the calls' text goes. Without this it stays in memory.
    pub texts: Option<Arc<Spill>>,
    /// Where the events go. Without this they are not kept.
    pub events: Option<Arc<Spill>>,
}

impl KeepSettings {
    /// Fails if a spill has lost anything. Call it once all that is needed has been read back.
    pub fn check(&self) -> io::Result<()> {
        for spill in self.texts.iter().chain(&self.events) {
            spill.check()?;
        }
        Ok(())
    }
}
