//! The settings that shape a fold.

use std::sync::Arc;

use crate::model::method::Method;
use crate::pricing::table::Prices;

/// A saved state is good only under the settings that it was folded with.
#[derive(Clone, Debug, Default)]
pub struct FoldSettings {
    pub method: Method,
    pub prices: Arc<Prices>,
    /// Folders that are in scope besides the session's own.
    pub scope: Vec<String>,
}
