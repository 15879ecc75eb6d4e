//! Sums what named parts of the context cost to carry, over many sessions.

use std::cmp::Reverse;

use super::baseline::AuditedSession;
use super::digest::NamedPart;
use crate::model::collections::{Map, Name, Set};
use crate::model::order::Order;
use crate::report::audit::{Subject, SubjectKind};

/// One subject for each name among the `parts` of the sessions, costliest first.
pub fn costliest<'a, Parts: Iterator<Item = &'a NamedPart>>(
    sessions: impl Iterator<Item = &'a AuditedSession>,
    parts: impl Fn(&'a AuditedSession) -> Parts,
) -> Vec<Subject> {
    let mut subjects = Map::<(SubjectKind, &Name), Subject>::default();
    for session in sessions {
        let mut parts = parts(session).peekable();
        if parts.peek().is_none() {
            continue;
        }
        let costs = session.recording().carried_costs();
        let mut seen = Set::default();
        for part in parts {
            let Some(cost) = costs.get(&part.item).filter(|cost| !cost.is_zero()) else { continue };
            let key = (part.kind, &part.name);
            let subject = subjects.entry(key).or_insert_with(|| Subject {
                kind: part.kind,
                name: part.name.to_string(),
                cost_usd: Default::default(),
                sessions: 0,
            });
            subject.cost_usd += cost.times(part.share);
            let is_new = seen.insert(key);
            if is_new {
                subject.sessions += 1;
            }
        }
    }
    let mut subjects: Vec<Subject> = subjects.into_values().collect();
    subjects
        .order_by_key(|subject| (Reverse(subject.cost_usd), subject.kind, subject.name.clone()));
    subjects
}
