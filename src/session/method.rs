//! The choices on which ctxrot's own method and ContextSpectre's published rules differ.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::units::Tokens;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// What is really in the model's context
    #[default]
    Measured,
    /// ContextSpectre's published rules, for comparison
    Classic,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Size text at four bytes a token and images at 750, whatever the model.
    pub flat_sizes: bool,
    /// Growth up to this many times the estimates, plus this many tokens, is shared among items.
    pub stretch: (f64, Tokens),
    /// Count noise over every record of the log, not over the items in context.
    pub noise_in_whole_log: bool,
    pub trusts_markers: bool,
    /// A window and a trigger for every model.
    pub fixed_limits: Option<(Tokens, Tokens)>,
    pub growth: GrowthRule,
    /// Take a restart's saving from the advice, and not from a rule of thumb.
    pub prices_restart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GrowthRule {
    ClampedSteps,
    SinceCompaction,
}

impl Method {
    pub fn policy(self) -> Policy {
        match self {
            Self::Measured => Policy {
                flat_sizes: false,
                stretch: (3.0, Tokens(500)),
                noise_in_whole_log: false,
                trusts_markers: true,
                fixed_limits: None,
                growth: GrowthRule::ClampedSteps,
                prices_restart: true,
            },
            Self::Classic => Policy {
                flat_sizes: true,
                stretch: (1.0, Tokens::ZERO),
                noise_in_whole_log: true,
                trusts_markers: false,
                fixed_limits: Some((Tokens(200_000), Tokens(165_000))),
                growth: GrowthRule::SinceCompaction,
                prices_restart: false,
            },
        }
    }
}
