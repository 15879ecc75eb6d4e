//! Replays the later sessions under each earlier setting, which takes the tasks' differences out.

use std::collections::BTreeMap;

use super::changes::change::{Policies, SettingChange};
use super::changes::session::HostedSession;
use super::changes::{compaction, output_cap, terms};
use super::side::Selection;
use crate::metric::outlook::Outlook;
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::replay::replay;
use crate::model::units::{Usd, sum_of_known};
use crate::report::compare::{Setting, SettingReplay};

type FindChange = fn(&[HostedSession], &[HostedSession]) -> Option<SettingChange>;

const FINDERS: [FindChange; 4] =
    [compaction::change, terms::lifetime_change, output_cap::change, terms::tier_change];

#[derive(Default)]
pub struct Replays {
    pub each: Vec<SettingReplay>,
    /// What the changes saved together. They affect each other, so this is not their sum.
    pub combined_saving: Option<Usd>,
}

pub fn replays(earlier: &Selection<'_>, later: &Selection<'_>) -> Replays {
    let earlier = sessions_by_agent(earlier);
    let mut each = Vec::new();
    let mut of_each_agent = Vec::new();
    for (agent, b) in sessions_by_agent(later) {
        let Some(a) = earlier.get(agent) else { continue };
        let changes: Vec<SettingChange> = FINDERS.iter().filter_map(|find| find(a, &b)).collect();
        each.extend(changes.iter().map(|change| replay_of(change, agent, &b)));
        if !changes.is_empty() {
            of_each_agent.push(saving(&changes, &b, Outlook::Expected));
        }
    }
    Replays { each, combined_saving: sum_of_known(of_each_agent.into_iter()) }
}

/// The sessions that have a turn in the side, with only those turns counted.
fn sessions_by_agent(side: &Selection<'_>) -> BTreeMap<&'static str, Vec<HostedSession>> {
    let mut by_agent = BTreeMap::<_, Vec<_>>::new();
    for (index, outline) in side.logs.outlines.iter().enumerate() {
        let Some(hosted) = &outline.hosted else { continue };
        if hosted.recording.turns.iter().any(|turn| side.has_turn_of(index, turn.id)) {
            let mut hosted = hosted.clone();
            hosted.recording.count_only(|turn, _| side.has_turn_of(index, turn));
            by_agent.entry(side.logs.spending.sessions[index].format).or_default().push(hosted);
        }
    }
    by_agent
}

fn replay_of(
    change: &SettingChange,
    agent: &'static str,
    later: &[HostedSession],
) -> SettingReplay {
    let saving_if = |outlook| saving(std::slice::from_ref(change), later, outlook);
    let savings = Outlook::ALL.map(saving_if);
    SettingReplay {
        setting: change.setting,
        agent,
        earlier: change.earlier.clone(),
        later: change.later.clone(),
        sessions: later.len(),
        saving_usd: saving_if(Outlook::Expected),
        low_usd: savings.into_iter().flatten().min(),
        high_usd: savings.into_iter().flatten().max(),
    }
}

/// `None` without the prices that it takes.
fn saving(changes: &[SettingChange], later: &[HostedSession], outlook: Outlook) -> Option<Usd> {
    let mut total = None;
    for session in later.iter().filter(|session| session.recording.is_priced) {
        let mut policies = Policies::default();
        for change in changes {
            (change.add_to)(&mut policies, session);
        }
        let saved_by =
            |policy| replay(&session.recording, &ContextPolicy { outlook, ..policy }).net;
        *total.get_or_insert(Usd::ZERO) += saved_by(policies.later) - saved_by(policies.earlier);
    }
    // The tiers cost the same only for a model whose premium price is not known.
    let is_of_tier = changes.iter().all(|change| change.setting == Setting::Tier);
    total.filter(|total| !(is_of_tier && total.is_zero()))
}
