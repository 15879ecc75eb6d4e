//! Cache misses on the main thread: when a turn has one, what it cost, and why it happened.
//!
//! A prompt cache holds the start of the last prompt. Each turn sends that start again, so it
//! should read from the cache all that the turn before left there:
//!
//! ```text
//! readable = min(what the turn before cached, this turn's context)
//! missed   = readable − what this turn read from the cache
//! ```
//!
//! A turn has a miss if `missed` is at least 2,000 tokens and over 5% of `readable`. A turn after a
//! compaction, clearing or rewind has none, since its prompt was meant to change.
//!
//! A miss costs what was paid for the missed tokens, less what reading them would have cost. Its
//! cause is the first that holds of: another model, a gap longer than the cache's lifetime, the
//! reason that the log gives, and a change in the logged system prompt or tools. Failing those,
//! `miss_signs.rs` may give a likely one.

use serde::{Deserialize, Serialize};

use super::miss_signs::MissSigns;
use super::step::FoldStep;
use crate::model::collections::Name;
use crate::model::source::ItemSource;
use crate::model::time::{SECONDS_PER_HOUR, Time, seconds_between};
use crate::model::units::{Tokens, Usd, rounded, sum_of_known};
use crate::model::usage::Usage;
use crate::pricing::rates::Rates;
use crate::pricing::traits::{CacheStyle, ModelTraits};
use crate::report::cache::{CacheReport, Miss, MissCause, Wait};
use crate::session::change::Change;
use crate::session::item::OpenCall;
use crate::session::state::Session;
use crate::session::turn::Turn;

/// Caches work in blocks, so a smaller shortfall than these two is no miss.
const LEAST_MISS: Tokens = Tokens(2000);
const LEAST_SHARE: f64 = 0.05;
/// The expiry is worth a warning in the last of this many equal parts of the cache's lifetime.
const LIFETIME_PARTS: f64 = 5.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cache {
    misses: Vec<Miss>,
    has_reads: bool,
    has_writes: bool,
    /// The latest write lives for an hour.
    is_long_lived: bool,
    /// The time of the last turn, or of the latest content since.
    last_activity: Option<Time>,
    /// The longest pause since the last turn.
    longest_pause: Option<Pause>,
    signs: MissSigns,
}

#[derive(Debug, Serialize, Deserialize)]
struct Pause {
    seconds: f64,
    /// The tool whose result ended the pause. Without one, the user ended it.
    tool: Option<Name>,
}

impl Cache {
    pub(super) fn observe(&mut self, step: &FoldStep<'_>) {
        match (step.change, step.content) {
            (Change::Turn { keeps_prefix }, _) => self.add_turn(*keeps_prefix, step.session),
            (Change::Added { answered, .. }, Some(kind)) => {
                self.signs.add(kind, answered.as_ref());
                if !ItemSource::of(kind).is_model_output() {
                    self.note_pause(step.session.record().time, answered.as_ref());
                }
            }
            _ => {}
        }
    }

    fn add_turn(&mut self, keeps_prefix: bool, session: &Session) {
        let Some(turn) = session.last_turn() else { return };
        if keeps_prefix
            && let Some(before) = session.turn_before_last()
            && let Some(miss) = self.miss(turn, before, session)
        {
            self.misses.push(miss);
        }
        // The miss was judged by the cache as the turns before left it, so this comes second.
        let usage = &turn.own.usage;
        if session.turn_before_last().is_some_and(|before| before.own.model != turn.own.model) {
            self.is_long_lived = false;
        }
        if !usage.cache_read.is_zero() {
            self.has_reads = true;
        }
        if !usage.cache_write.is_zero() {
            self.has_writes = true;
            self.is_long_lived = !usage.cache_write_1h.is_zero();
        }
        self.last_activity = turn.time;
        self.longest_pause = None;
        self.signs = MissSigns::after_turn(&session.facts);
    }

    /// Notes the wait that ended at `time`, with a prompt, a notice or the result of `call`.
    fn note_pause(&mut self, time: Option<Time>, call: Option<&OpenCall>) {
        let Some(seconds) = seconds_between(self.last_activity, time) else { return };
        if self.longest_pause.as_ref().is_none_or(|longest| seconds > longest.seconds) {
            self.longest_pause = Some(Pause { seconds, tool: call.map(|call| call.tool.clone()) });
        }
        self.last_activity = self.last_activity.max(time);
    }

    /// The rule at the top of this file.
    fn miss(&self, turn: &Turn, before: &Turn, session: &Session) -> Option<Miss> {
        let model_before = &session.model_of(before).traits;
        let readable = self.cached_by(before, model_before).min(turn.context);
        let missed = readable - turn.own.usage.cache_read;
        if missed < LEAST_MISS || missed.share_of(readable) <= LEAST_SHARE {
            return None;
        }
        let gap = seconds_between(last_use(before, session), turn.time);
        let has_expired = gap.is_some_and(|gap| gap > self.lifetime(model_before));
        let rates = turn.rates(&session.models);
        let mut miss = Miss {
            line: turn.line,
            turn: turn.number,
            time: turn.time,
            tokens: missed,
            cost_usd: rates.map(|rates| extra_cost(missed, &turn.own.usage, &rates)),
            cause: cause(turn, before, has_expired),
            likely_cause: None,
            gap_seconds: gap.map(rounded),
            waiting_for: None,
            tool: None,
        };
        // The signs were measured on Anthropic's cache, and an automatic one works in another way.
        if miss.cause == MissCause::Unknown && model_before.cache != CacheStyle::Automatic {
            miss.likely_cause = self.signs.likely_cause(turn, before, &session.facts);
        }
        // An expiry is put down to one pause if that took over half of the gap.
        if miss.cause == MissCause::Expired
            && let Some(pause) = &self.longest_pause
            && gap.is_none_or(|gap| 2.0 * pause.seconds > gap)
        {
            miss.waiting_for = Some(if pause.tool.is_some() { Wait::Tool } else { Wait::User });
            miss.tool.clone_from(&pause.tool);
        }
        Some(miss)
    }

    /// What `turn` left in the cache: its whole context if caching is automatic, and otherwise what
    /// it read and wrote. Any write in the log shows that caching is explicit, whatever the model.
    fn cached_by(&self, turn: &Turn, model: &ModelTraits) -> Tokens {
        if model.cache == CacheStyle::Automatic && !self.has_writes {
            return turn.context;
        }
        (turn.own.usage.cache_read + turn.own.usage.cache_write).min(turn.context)
    }

    /// In seconds.
    fn lifetime(&self, model: &ModelTraits) -> f64 {
        if self.is_long_lived { SECONDS_PER_HOUR } else { model.cache_seconds }
    }

    pub fn in_use(&self) -> bool {
        self.has_reads || self.has_writes
    }

    pub fn latest_miss(&self) -> Option<&Miss> {
        self.misses.last()
    }

    /// 1 if the latest write lives for an hour, and 0 if not. `None` without any write.
    pub fn latest_hour_share(&self) -> Option<f64> {
        self.has_writes.then_some(if self.is_long_lived { 1.0 } else { 0.0 })
    }

    /// A session that never used a cache has missed none, unless it changed its model each time
    /// that it could have.
    pub fn misses(&self) -> &[Miss] {
        let had_no_chance = self.misses.iter().all(|miss| miss.cause == MissCause::ModelChanged);
        if self.in_use() || had_no_chance { &self.misses } else { &[] }
    }

    /// What a token in context costs at each turn.
    pub fn carry_rate(&self, rates: &Rates) -> f64 {
        if self.in_use() { rates.cache_read } else { rates.input }
    }

    /// What a token costs the first time that it is sent.
    pub fn write_rate(&self, rates: &Rates) -> f64 {
        if !self.has_writes {
            rates.input
        } else if self.is_long_lived {
            rates.cache_write_1h
        } else {
            rates.cache_write
        }
    }

    /// `all_usage` is the whole session's, subagents' included.
    pub fn report(&self, session: &Session, all_usage: &Usage) -> CacheReport {
        let sent = all_usage.prompt();
        let mut report = CacheReport {
            hit_rate: (!sent.is_zero()).then(|| rounded(all_usage.cache_read.share_of(sent))),
            in_use: self.in_use(),
            miss_cost_usd: self.miss_cost(),
            misses: self.misses().to_vec(),
            lifetime_seconds: None,
            expires_at: None,
            expiry_cost_usd: None,
        };
        let Some(last) = session.last_turn() else { return report };
        if !self.in_use() {
            return report;
        }
        let lifetime = self.lifetime(&session.model_of(last).traits);
        report.lifetime_seconds = Some(lifetime);
        // A compaction has already given up what was cached.
        if !session.is_provisional() {
            report.expires_at = last_use(last, session).map(|time| time.plus_seconds(lifetime));
            if let Some(rates) = session.last_rates() {
                let extra_rate = self.write_rate(&rates) - rates.cache_read;
                report.expiry_cost_usd = Some(Usd::of(last.context, extra_rate));
            }
        }
        report
    }

    /// `None` if there were misses, and none has a price.
    fn miss_cost(&self) -> Option<Usd> {
        if self.misses().is_empty() {
            return Some(Usd::ZERO);
        }
        sum_of_known(self.misses().iter().map(|miss| miss.cost_usd))
    }
}

/// When the context that `turn` cached was last sent, by the turn itself or to keep it cached.
fn last_use(turn: &Turn, session: &Session) -> Option<Time> {
    turn.time.max(session.cache_renewed)
}

/// The fold has put the log's own reason, or else a change of system prompt or tools, in
/// `turn.miss_cause`.
fn cause(turn: &Turn, before: &Turn, has_expired: bool) -> MissCause {
    if turn.own.model != before.own.model {
        return MissCause::ModelChanged;
    }
    if has_expired {
        return MissCause::Expired;
    }
    match &turn.miss_cause {
        None | Some(MissCause::Unavailable) => MissCause::Unknown,
        Some(logged) => logged.clone(),
    }
}

/// `what the missed tokens cost − what reading them would have`. As many of them as the turn wrote
/// to the cache were paid for as writes, and the rest as plain input.
fn extra_cost(missed: Tokens, usage: &Usage, rates: &Rates) -> Usd {
    let written = missed.min(usage.cache_write);
    let web_searches = 0;
    let all_writes = rates.cost(usage, web_searches).cache_write_usd;
    let as_writes = all_writes.times(written.share_of(usage.cache_write));
    let as_input = Usd::of(missed - written, rates.input);
    as_writes + as_input - Usd::of(missed, rates.cache_read)
}

/// Whether the cache has expired by `now`.
pub fn is_cold(cache: &CacheReport, now: Option<Time>) -> bool {
    has_expired(cache.expires_at, now)
}

pub fn has_expired(expires_at: Option<Time>, now: Option<Time>) -> bool {
    seconds_between(now, expires_at).is_some_and(|left| left < 0.0)
}

/// The seconds left, once the last fifth of the cache's lifetime has begun.
pub fn expiring_in(cache: &CacheReport, now: Option<Time>) -> Option<f64> {
    let left = seconds_between(now, cache.expires_at)?;
    (0.0..=cache.lifetime_seconds? / LIFETIME_PARTS).contains(&left).then_some(left)
}
