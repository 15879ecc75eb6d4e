//! The choices on which ctxrot's own method and ContextSpectre's published rules differ.

use serde::{Deserialize, Serialize};

use super::units::Tokens;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// What is really in the model's context
    #[default]
    Measured,
    /// ContextSpectre's published rules, for comparison
    Classic,
}

#[derive(Clone, Copy, Debug)]
pub struct MethodRules {
    /// Count a token for each 4 bytes of text and 750 of an image's base64, whatever the model.
    pub flat_sizes: bool,
    pub tolerance: GrowthTolerance,
    /// Count noise over every record of the log, not over the items in context.
    pub noise_in_whole_log: bool,
    /// Go by the log's compaction markers, not by falls in context.
    pub trusts_markers: bool,
    /// The window of every model.
    pub fixed_window: Option<Tokens>,
    /// The size at which every host compacts.
    pub fixed_trigger: Option<Tokens>,
    pub growth: GrowthRule,
    /// Take a restart's saving from the advice, and not from a rule of thumb.
    pub prices_restart: bool,
}

/// How far measured growth may exceed the estimates of the new items, and still be put down to
/// them.
#[derive(Clone, Copy, Debug)]
pub struct GrowthTolerance {
    factor: f64,
    slack: Tokens,
}

impl GrowthTolerance {
    /// `estimated × factor + slack`
    pub fn most_growth(self, estimated: Tokens) -> Tokens {
        estimated.times(self.factor) + self.slack
    }
}

/// How the growth per turn is worked out. `metric/forecast.rs` has the formulas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GrowthRule {
    ClampedSteps,
    SinceCompaction,
}

impl Method {
    pub fn rules(self) -> MethodRules {
        match self {
            Self::Measured => MethodRules {
                flat_sizes: false,
                tolerance: GrowthTolerance { factor: 3.0, slack: Tokens(500) },
                noise_in_whole_log: false,
                trusts_markers: true,
                fixed_window: None,
                fixed_trigger: None,
                growth: GrowthRule::ClampedSteps,
                prices_restart: true,
            },
            Self::Classic => MethodRules {
                flat_sizes: true,
                tolerance: GrowthTolerance { factor: 1.0, slack: Tokens::ZERO },
                noise_in_whole_log: true,
                trusts_markers: false,
                fixed_window: Some(Tokens(200_000)),
                fixed_trigger: Some(Tokens(165_000)),
                growth: GrowthRule::SinceCompaction,
                prices_restart: false,
            },
        }
    }
}
