//! Prices three ways to go on, and says which to take.

use schemars::JsonSchema;
use serde::Serialize;

use super::cache::Cache;
use super::drift::Drift;
use super::loops::Loop;
use super::noise::{self, Grade, NoiseKind};
use crate::model::event::ToolAction;
use crate::model::units::{Set, Tokens, Usd};
use crate::session::Session;
use crate::session::context::Context;
use crate::session::item::Source;

pub const DEFAULT_HORIZON: u64 = 50;
pub const SUMMARY: Tokens = Tokens(5500);
/// The summary, and what hosts send again with it.
pub const AFTER_COMPACTION: Tokens = Tokens(12_000);
const PAYBACK_TURNS: u64 = 10;
const REAL_MONEY_DOLLARS: f64 = 3.0;
const NEAR_TRIGGER_TURNS: u64 = 10;
/// A summary of this many summaries has lost enough for a fresh start to be better.
const WORN_AFTER_COMPACTIONS: usize = 3;
/// A restart reads again the files that were used in this many turns.
const WORKING_SET_TURNS: u64 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Continue,
    Compact,
    Restart,
    Intervene,
}

/// The rule that decided the action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    NoTurns,
    Ended,
    Looping,
    JustCompacted,
    NearTrigger,
    PaysBack,
    Noisy,
    Worn,
    Unpriced,
    NotWorthIt,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    pub action: Action,
    /// The context that later turns would carry.
    pub context_tokens: Tokens,
    pub once_usd: Usd,
    pub per_turn_usd: Usd,
    /// Over the horizon.
    pub total_usd: Usd,
    /// Against continuing. Negative if it costs more.
    pub saving_usd: Usd,
    /// Null if it never breaks even.
    pub break_even_turns: Option<u64>,
}

pub struct Situation<'a> {
    pub session: &'a Session,
    pub context: &'a Context,
    pub cache: &'a Cache,
    pub drift: &'a Drift,
    pub is_cold: bool,
    pub horizon: u64,
    pub turns_left: Option<u64>,
    pub grade: Option<Grade>,
    pub loops: &'a [Loop],
}

impl Situation<'_> {
    /// Continue, compact and restart, in that order. Empty if the model has no price.
    pub fn choices(&self) -> Vec<Choice> {
        let Some(rates) =
            self.session.last_turn().and_then(|turn| turn.rates(&self.session.models))
        else {
            return Vec::new();
        };
        let carry = self.cache.carry_rate(&rates);
        let write = if self.cache.in_use() { self.cache.write_rate(&rates) } else { 0.0 };
        let (now, compacted) = (self.context.tokens, self.size_after_compaction());
        let restarted = self.context.startup.max(self.context.opening) + self.working_set();
        let rewrite = if self.is_cold { Usd::of(now, write) } else { Usd::ZERO };
        let summarise = Usd::of(now, if self.is_cold { rates.input } else { carry })
            + Usd::of(SUMMARY, rates.output);
        let total = |once: Usd, size| once + Usd::of(size, carry).times(self.horizon as f64);
        let choice = |action, size: Tokens, once: Usd| {
            let (extra, gain) = (once - rewrite, Usd::of(now - size, carry));
            let break_even =
                (gain > Usd::ZERO).then(|| extra.share_of(gain).ceil().max(0.0) as u64);
            Choice {
                action,
                context_tokens: size,
                once_usd: once,
                per_turn_usd: Usd::of(size, carry),
                total_usd: total(once, size),
                saving_usd: total(rewrite, now) - total(once, size),
                break_even_turns: break_even,
            }
        };
        vec![
            choice(Action::Continue, now, rewrite),
            choice(Action::Compact, compacted, summarise + Usd::of(compacted, write)),
            choice(Action::Restart, restarted, Usd::of(restarted, write)),
        ]
    }

    /// Whether this session's own compactions give [`Self::size_after_compaction`].
    pub fn has_own_compactions(&self) -> bool {
        self.session.compactions.iter().any(|compaction| compaction.after.is_some())
    }

    fn size_after_compaction(&self) -> Tokens {
        let own: Vec<_> =
            self.session.compactions.iter().filter_map(|compaction| compaction.after).collect();
        match own.len() {
            0 => self.context.startup + AFTER_COMPACTION,
            count => own.into_iter().sum::<Tokens>().times(1.0 / count as f64),
        }
    }

    fn working_set(&self) -> Tokens {
        let (items, turns): (Vec<_>, _) = (self.context.all().collect(), self.session.turns());
        let recent = items.iter().rev().take_while(|item| item.turn + WORKING_SET_TURNS > turns);
        let files: Set<_> = recent.filter_map(|item| item.tool).map(|tool| tool.target).collect();
        let kinds = noise::classify(&items, turns, self.drift);
        let current = items.iter().zip(kinds).filter(|(item, kind)| {
            item.source == Source::ToolResult && *kind != Some(NoiseKind::StaleReads)
        });
        let is_needed = |tool: crate::session::item::ToolUse| {
            matches!(tool.action, ToolAction::Read { .. }) && files.contains(&tool.target)
        };
        current
            .filter(|(item, _)| item.tool.is_some_and(is_needed))
            .map(|(item, _)| item.tokens)
            .sum()
    }

    pub fn decide(&self, choices: &[Choice]) -> (Action, Basis) {
        let session = self.session;
        let pays = |choice: &Choice| {
            choice.break_even_turns.is_some_and(|turns| turns <= PAYBACK_TURNS)
                && choice.saving_usd.dollars() >= REAL_MONEY_DOLLARS
        };
        let is_near = self.turns_left.is_some_and(|left| left < NEAR_TRIGGER_TURNS);
        let decay = match self.grade {
            Some(Grade::D | Grade::F) => Some(Basis::Noisy),
            _ => (session.compactions.len() >= WORN_AFTER_COMPACTIONS).then_some(Basis::Worn),
        };
        match (choices, decay) {
            _ if session.turns() == 0 => (Action::Continue, Basis::NoTurns),
            _ if session.facts.terminal_state.is_some() => (Action::Continue, Basis::Ended),
            _ if self.loops.iter().any(|found| found.in_progress) => {
                (Action::Intervene, Basis::Looping)
            }
            _ if session.is_provisional() => (Action::Continue, Basis::JustCompacted),
            ([_, compact, restart], Some(decay))
                if pays(restart) && restart.total_usd < compact.total_usd =>
            {
                (Action::Restart, decay)
            }
            _ if is_near && self.size_after_compaction() < self.context.tokens => {
                (Action::Compact, Basis::NearTrigger)
            }
            ([_, compact, _], _) if pays(compact) => (Action::Compact, Basis::PaysBack),
            ([], _) => (Action::Continue, Basis::Unpriced),
            _ => (Action::Continue, Basis::NotWorthIt),
        }
    }
}
