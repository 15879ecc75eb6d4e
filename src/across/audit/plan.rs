//! What is replayed on one session, and what that saves under each outlook.

use std::ops::{AddAssign, Sub};

use crate::metric::outlook::Outlook;
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::recording::Recording;
use crate::metric::simulation::replay::{PolicySaving, Trims, replay_trimmed};
use crate::model::units::Usd;

/// All that a replay applies.
pub struct Plan {
    pub policy: ContextPolicy,
    pub trims: Trims,
}

/// A saving under each outlook.
#[derive(Clone, Copy, Default)]
pub struct Savings {
    pub cautious: Usd,
    pub expected: PolicySaving,
    pub hopeful: Usd,
}

impl Plan {
    pub fn savings(&self, recording: &Recording) -> Savings {
        let under = |outlook| {
            replay_trimmed(recording, &ContextPolicy { outlook, ..self.policy }, &self.trims)
        };
        Savings {
            cautious: under(Outlook::Cautious).net,
            expected: under(Outlook::Expected),
            hopeful: under(Outlook::Hopeful).net,
        }
    }
}

impl Savings {
    pub fn low(&self) -> Usd {
        self.cautious.min(self.expected.net).min(self.hopeful)
    }

    pub fn high(&self) -> Usd {
        self.cautious.max(self.expected.net).max(self.hopeful)
    }
}

impl AddAssign for Savings {
    fn add_assign(&mut self, other: Self) {
        self.cautious += other.cautious;
        self.expected += other.expected;
        self.hopeful += other.hopeful;
    }
}

impl Sub for Savings {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            cautious: self.cautious - other.cautious,
            expected: self.expected - other.expected,
            hopeful: self.hopeful - other.hopeful,
        }
    }
}
