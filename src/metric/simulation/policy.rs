//! The rules by which an agent could have managed its context.

use super::recording::RecordedCompaction;
use crate::metric::outlook::Outlook;
use crate::metric::recorded_turn::Terms;
use crate::model::controls::{CacheLifetime, OutputCap};
use crate::model::figures::{bytes, counted, tokens};
use crate::model::units::Tokens;

pub const DEFAULT_MASK_TURNS: u64 = 10;
const DEFAULT_MASK_BATCH: Tokens = Tokens(20_000);

/// Rules that apply together. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContextPolicy {
    pub keep_turns: Option<u64>,
    pub keep_images: Option<u64>,
    pub output_cap: Option<OutputCap>,
    /// Results that the host cut enter whole, before `output_cap` acts on them.
    pub undoes_output_cap: bool,
    /// Results of at least this many bytes, and all images, enter as a reference.
    pub reference_from_bytes: Option<u64>,
    pub mask: Option<Masking>,
    pub phases: Option<PhaseStart>,
    pub token_budget: Option<Tokens>,
    /// Takes the place of the host's own point, where that came later.
    pub compact_at: Option<Tokens>,
    /// Carries on past all the compactions that the host made for size, also before `compact_at`.
    pub undoes_compactions: bool,
    /// A large, cold context is left for a new one after a long break.
    pub restarts_when_cold: bool,
    pub terms: Terms,
    pub outlook: Outlook,
}

/// Results are replaced by a placeholder once they are older than `after_turns`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Masking {
    pub after_turns: u64,
    pub timing: MaskTiming,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaskTiming {
    EveryTurn,
    /// Once this much can be masked together.
    InBatches(Tokens),
    WhenCold,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PhaseStart {
    Fresh,
    WithLastReply,
}

impl ContextPolicy {
    /// Whether the policy carries on past a real compaction.
    pub(super) fn undoes(&self, real: &RecordedCompaction) -> bool {
        let is_earlier = self.compact_at.is_some_and(|point| point < real.before);
        real.is_for_size && (self.undoes_compactions || is_earlier)
    }

    /// Each standard policy alone, by its name, with this policy's numbers where it has them.
    /// `other_lifetime` is the one to try if this policy names none.
    pub(super) fn each_alone(
        &self,
        other_lifetime: Option<CacheLifetime>,
    ) -> Vec<(&'static str, Self)> {
        let none = Self::default();
        let after_turns = self.mask.map_or(DEFAULT_MASK_TURNS, |mask| mask.after_turns);
        let masked = |timing| Self { mask: Some(Masking { after_turns, timing }), ..none };
        let batch = match self.mask.map(|mask| mask.timing) {
            Some(MaskTiming::InBatches(batch)) => batch,
            _ => DEFAULT_MASK_BATCH,
        };
        let output_cap = self.output_cap.or(Some(cap_on_all_results(10_000)));
        let reference_from_bytes = self.reference_from_bytes.or(Some(20_000));
        let token_budget = self.token_budget.or(Some(Tokens(80_000)));
        let mut policies = vec![
            ("none", none),
            ("keep_turns", Self { keep_turns: self.keep_turns.or(Some(20)), ..none }),
            ("keep_images", Self { keep_images: self.keep_images.or(Some(3)), ..none }),
            ("max_result", Self { output_cap, ..none }),
            ("references", Self { reference_from_bytes, ..none }),
            ("mask_every_turn", masked(MaskTiming::EveryTurn)),
            ("mask_in_batches", masked(MaskTiming::InBatches(batch))),
            ("mask_when_cold", masked(MaskTiming::WhenCold)),
            ("fresh_phases", Self { phases: Some(PhaseStart::Fresh), ..none }),
            ("last_phase_output", Self { phases: Some(PhaseStart::WithLastReply), ..none }),
            ("token_budget", Self { token_budget, ..none }),
            ("compact_at", Self { compact_at: self.compact_at.or(Some(Tokens(120_000))), ..none }),
        ];
        if let Some(lifetime) = self.terms.lifetime.or(other_lifetime) {
            let terms = Terms { lifetime: Some(lifetime), tier: None };
            policies.push(("cache_lifetime", Self { terms, ..none }));
        }
        policies
    }

    /// Whether a coding agent's own settings can do all that this policy does.
    pub(super) fn is_a_hosts_setting(self) -> bool {
        Self { compact_at: None, output_cap: None, terms: Terms::default(), ..self }
            == Self::default()
    }

    /// Each rule of the policy, in words.
    pub(super) fn rules_in_words(&self) -> Vec<String> {
        let rules = [
            self.keep_turns.map(|turns| format!("keep the last {}", counted(turns, "turn"))),
            self.keep_images.map(|images| format!("keep the last {}", counted(images, "image"))),
            self.output_cap.map(|cap| format!("cut tool results to {}", bytes(cap.bytes))),
            self.reference_from_bytes
                .map(|from| format!("refer to images and results over {}", bytes(from))),
            self.mask.map(Masking::in_words),
            self.phases.map(|start| start.in_words().to_owned()),
            self.token_budget
                .map(|budget| format!("drop the oldest items over {}", tokens(budget))),
            self.compact_at.map(|limit| format!("compact at {}", tokens(limit))),
            self.terms.lifetime.map(|lifetime| format!("cache for {}", in_words(lifetime))),
        ];
        rules.into_iter().flatten().collect()
    }
}

/// A cap that cuts any tool's result to `bytes`.
pub fn cap_on_all_results(bytes: u64) -> OutputCap {
    OutputCap { bytes, kept_bytes: bytes, shell_only: false }
}

pub fn in_words(lifetime: CacheLifetime) -> &'static str {
    match lifetime {
        CacheLifetime::FiveMinutes => "five minutes",
        CacheLifetime::Hour => "an hour",
    }
}

impl Masking {
    fn in_words(self) -> String {
        let when = match self.timing {
            MaskTiming::EveryTurn => "every turn".to_owned(),
            MaskTiming::InBatches(batch) => format!("{} at once", tokens(batch)),
            MaskTiming::WhenCold => "when cold".to_owned(),
        };
        format!("mask results after {} turns, {when}", self.after_turns)
    }
}

impl PhaseStart {
    fn in_words(self) -> &'static str {
        match self {
            Self::Fresh => "start each phase fresh",
            Self::WithLastReply => "start each phase from the last reply",
        }
    }
}
