//! The settings that shape a read.

use std::sync::Arc;

use super::subagent_owners::SubagentFolders;
use crate::format::{Detail, Format, Tokenizer};
use crate::input::strategy::Strategy;
use crate::session::settings::FoldSettings;
use crate::sys::env::Env;
use crate::sys::spill::Spill;

/// Follows a read's progress, for a bar.
pub trait Progress: Send + Sync {
    /// About this many more bytes are going to be read.
    fn expect(&self, bytes: u64);

    /// A block of this many bytes has been read.
    fn advance(&self, bytes: u64);
}

#[derive(Clone, Default)]
pub struct ReadSettings {
    pub strategy: Strategy,
    pub fold: FoldSettings,
    /// Detected by content if `None`.
    pub format: Option<&'static Format>,
    pub tokenizer: Option<Tokenizer>,
    /// How much of each record to decode. A reader that keeps text decodes all, whatever this says.
    pub detail: Detail,
    /// Mask secrets in titles, prompts' openings and tools' targets before they are shortened.
    pub redacts: bool,
    /// Decode what the host says of its usage limits.
    pub reads_limits: bool,
    /// The files may grow: hold back a half-written line, and be ready to resume.
    pub follows: bool,
    /// Where a host's own settings are looked up. The default holds none.
    pub env: Arc<Env>,
    pub progress: Option<Arc<dyn Progress>>,
    /// Shared by the readers of one run over many sessions.
    pub subagent_folders: Option<Arc<SubagentFolders>>,
}

impl ReadSettings {
    /// For files that may grow. Those are never mapped, since they may also shrink.
    pub fn following(mut self) -> Self {
        self.follows = true;
        self.strategy.maps_from = None;
        self
    }

    /// For an output that is redacted if `redacts` is set: see `model/redact/`.
    pub fn redacting(mut self, redacts: bool) -> Self {
        self.redacts = redacts;
        self
    }

    /// For a command that needs the turns of a history, and not its items.
    pub fn without_items(mut self) -> Self {
        self.fold.keep.skips_items = true;
        self
    }

    /// For a command that scores what the model wrote, and shows no other text. It must call
    /// `KeepSettings::check`.
    pub fn for_scoring(mut self) -> Self {
        self.fold.keep.only_output = true;
        self.fold.keep.texts = Some(Arc::new(Spill::with_file(&self.env)));
        self
    }

    /// For the export of one log, which must call `KeepSettings::check`.
    pub fn for_export(mut self) -> Self {
        self.fold.keep.texts = Some(Arc::new(Spill::with_file(&self.env)));
        self.fold.keep.events = Some(Arc::new(Spill::with_file(&self.env)));
        self.without_items()
    }

    /// For one of many readers, which then list each folder of subagent files once between them.
    pub fn sharing_folders(mut self) -> Self {
        self.subagent_folders.get_or_insert_default();
        self
    }
}
