//! What a replay assumes where a log cannot say. A saving's range is that of the three outlooks.

use crate::metric::regrowth::REGROWTH;
use crate::model::units::Tokens;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outlook {
    Cautious,
    #[default]
    Expected,
    Hopeful,
}

impl Outlook {
    pub const ALL: [Self; 3] = [Self::Cautious, Self::Expected, Self::Hopeful];

    /// What the agent fetches again after it has lost its context.
    pub fn regrowth(self) -> Tokens {
        match self {
            Self::Cautious => REGROWTH.times(2.0),
            Self::Expected => REGROWTH,
            Self::Hopeful => Tokens::ZERO,
        }
    }

    /// The share that the agent fetches after all, of what a cap or a trim kept from it.
    pub fn share_fetched_anyway(self) -> f64 {
        match self {
            Self::Cautious => 0.5,
            Self::Expected | Self::Hopeful => 0.0,
        }
    }

    /// The share of expired tokens that a longer lifetime keeps. The rest would have missed for
    /// another reason, such as a resume.
    pub fn share_kept(self) -> f64 {
        match self {
            Self::Cautious => 0.8,
            Self::Expected | Self::Hopeful => 1.0,
        }
    }

    /// The longest pause that a cache outlasts, as a multiple of its lifetime. A log has the times
    /// of responses, and a cache goes by those of requests.
    pub fn lifetime_factor(self) -> f64 {
        match self {
            Self::Cautious => 0.8,
            Self::Expected => 1.0,
            Self::Hopeful => 1.2,
        }
    }
}
