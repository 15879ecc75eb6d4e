//! A setting that differs between the sides, and the replay that takes it back.

use super::session::HostedSession;
use crate::metric::simulation::policy::ContextPolicy;
use crate::model::order::Order;
use crate::report::compare::Setting;

pub struct SettingChange {
    pub setting: Setting,
    /// The values, in words.
    pub earlier: String,
    pub later: String,
    pub add_to: Box<AddToPolicies>,
}

/// Puts the two values into the policies under which a later session is replayed.
pub type AddToPolicies = dyn Fn(&mut Policies, &HostedSession);

/// What a change saved is what `later` saves less what `earlier` does. By default both leave a
/// session as it ran.
#[derive(Default)]
pub struct Policies {
    pub earlier: ContextPolicy,
    pub later: ContextPolicy,
}

/// The lower of the two middle values, if there are two.
pub fn median<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.order();
    let middle = values.len().checked_sub(1)? / 2;
    Some(values.swap_remove(middle))
}
