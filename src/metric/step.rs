//! What a streaming metric is shown.

use crate::model::content::ContentKind;
use crate::session::change::Change;
use crate::session::settings::FoldSettings;
use crate::session::state::Session;

/// One change, and the session just after the event that made it.
pub struct FoldStep<'a> {
    pub change: &'a Change,
    /// What a [`Change::Added`] added.
    pub content: Option<&'a ContentKind>,
    pub session: &'a Session,
    pub settings: &'a FoldSettings,
}
