//! Work outside the session's project.

use serde::{Deserialize, Serialize};

use crate::model::units::{Tokens, Usd};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DriftReport {
    /// Outside calls as a fraction of inside and outside ones. Null when no call had a path.
    pub ratio: Option<f64>,
    /// The cost of the turns that went out of scope.
    pub cost_usd: Option<Usd>,
    pub tangents: Vec<Tangent>,
}

/// Two or more outside calls with no inside call between.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tangent {
    /// The folder that the first call went to.
    pub target: String,
    pub first_line: u64,
    pub last_line: u64,
    pub calls: u64,
    pub tokens: Tokens,
    pub cost_usd: Option<Usd>,
}
