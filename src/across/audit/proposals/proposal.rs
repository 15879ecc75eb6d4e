//! A change that has been replayed, and the finding that it becomes if it saves enough.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::Change;
use crate::across::audit::plan::Savings;
use crate::across::audit::trial::{SessionTrial, total_savings};
use crate::model::controls::WantedSetting;
use crate::model::order::Order;
use crate::model::units::Usd;
use crate::report::audit::{Evidence, Finding, FindingId, Fix, Subject};

const EVIDENCE_SESSIONS: usize = 10;

pub struct Proposal<'a> {
    pub id: FindingId,
    pub change: Change,
    pub fix: Fix,
    /// The sessions that the fix reaches, with the largest saving first.
    pub trials: Vec<SessionTrial<'a>>,
    pub savings: Savings,
    pub title: String,
    pub tradeoff: String,
    pub subjects: Vec<Subject>,
}

impl<'a> Proposal<'a> {
    /// A proposal that has no words yet.
    pub fn new(id: FindingId, change: Change, fix: Fix, mut trials: Vec<SessionTrial<'a>>) -> Self {
        trials.order_by_key(|trial| Reverse(trial.savings.expected.net));
        Self {
            id,
            change,
            fix,
            savings: total_savings(&trials),
            trials,
            title: String::new(),
            tradeoff: String::new(),
            subjects: Vec::new(),
        }
    }

    /// One proposal for each different text and file that the sessions' hosts need for a setting.
    /// A session whose host has no such setting is left out.
    pub fn for_setting(
        id: FindingId,
        change: &Change,
        trials: Vec<SessionTrial<'a>>,
        wanted: impl Fn(&AuditedSession) -> Option<WantedSetting>,
    ) -> Vec<Self> {
        let mut by_fix = BTreeMap::<Fix, Vec<SessionTrial<'a>>>::new();
        for trial in trials {
            let session = trial.session;
            let setting = session.controls.as_ref().zip(wanted(session));
            let Some(setting) = setting.and_then(|(controls, wanted)| controls.text_for(&wanted))
            else {
                continue;
            };
            let file = Some(setting.file.display().to_string());
            by_fix
                .entry(Fix { host: session.host(), file, text: setting.text })
                .or_default()
                .push(trial);
        }
        by_fix.into_iter().map(|(fix, trials)| Self::new(id, change.clone(), fix, trials)).collect()
    }

    pub fn for_habit(
        id: FindingId,
        change: Change,
        text: String,
        trials: Vec<SessionTrial<'a>>,
    ) -> Self {
        let mut hosts = trials.iter().map(|trial| trial.session.host());
        let first = hosts.next();
        let is_of_one_host = hosts.all(|host| Some(host) == first);
        let host = if is_of_one_host { first } else { None };
        Self::new(id, change, Fix { host: host.unwrap_or("any"), file: None, text }, trials)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &'a AuditedSession> {
        self.trials.iter().map(|trial| trial.session)
    }

    /// `added` is the saving on top of the findings before this one.
    pub fn into_finding(self, added: Usd) -> Finding {
        let helped = self.trials.iter().filter(|trial| trial.savings.expected.net > Usd::ZERO);
        let evidence = helped.clone().take(EVIDENCE_SESSIONS).map(|trial| Evidence {
            session_id: trial.session.recorded.info.id.clone(),
            path: trial.session.recorded.info.path.clone(),
            line: trial.line,
            saving_usd: trial.savings.expected.net,
        });
        Finding {
            id: self.id,
            title: self.title,
            saving_usd: self.savings.expected.net,
            low_usd: self.savings.low(),
            high_usd: self.savings.high(),
            added_saving_usd: added,
            fix: self.fix,
            tradeoff: self.tradeoff,
            compact_at: match self.change {
                Change::CompactAt(point) => Some(point),
                _ => None,
            },
            subjects: self.subjects,
            sessions: helped.count(),
            evidence: evidence.collect(),
        }
    }
}
