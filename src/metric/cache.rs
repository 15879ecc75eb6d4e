//! Cache misses on the main thread, what each cost, and why it happened.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Step, rounded};
use crate::model::event::ContentKind;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::model::usage::Usage;
use crate::pricing::Rates;
use crate::session::turn::Turn;
use crate::session::{Change, Session};

const LEAST_MISS: Tokens = Tokens(2000);
const LEAST_SHARE: f64 = 0.05;
const SHORT_LIFETIME: f64 = 300.0;
const LONG_LIFETIME: f64 = 3600.0;

#[derive(Debug, Serialize, JsonSchema)]
pub struct CacheReport {
    /// Cache reads as a fraction of all input, subagents' included.
    pub hit_rate: Option<f64>,
    /// Whether the main thread has read from or written to a cache at all.
    pub in_use: bool,
    pub miss_cost_usd: Option<Usd>,
    pub misses: Vec<Miss>,
    pub lifetime_seconds: Option<f64>,
    /// When the cache goes cold, unless there is another turn first.
    pub expires_at: Option<Time>,
    /// What the next turn costs extra once it has.
    pub expiry_cost_usd: Option<Usd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Miss {
    pub line: u64,
    pub turn: u64,
    pub time: Option<Time>,
    /// What could have been read from the cache, and was paid for in full.
    pub tokens: Tokens,
    pub cost_usd: Option<Usd>,
    /// `model_changed`, `expired`, the reason that the log gives, or `unknown`.
    pub cause: Name,
    /// The time since the turn before.
    pub gap_seconds: Option<f64>,
    /// For `expired`: what took most of the gap.
    pub waiting_for: Option<Wait>,
    /// With `waiting_for` as `tool`: which.
    pub tool: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Wait {
    Tool,
    User,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cache {
    misses: Vec<Miss>,
    has_reads: bool,
    has_writes: bool,
    /// The latest write lives for an hour.
    is_long_lived: bool,
    last_activity: Option<Time>,
    /// The longest pause since the last turn, and the tool whose result ended it, if one did.
    longest_pause: Option<(f64, Option<Name>)>,
}

impl Cache {
    pub fn observe(&mut self, step: &Step<'_>) {
        let session = step.session;
        match (step.change, step.piece.map(|piece| &piece.kind)) {
            (Change::Turn { continues }, _) => {
                let mut latest = session.recent.iter().rev();
                let (Some(turn), before) = (latest.next(), latest.next()) else { return };
                if let Some(before) = before.filter(|_| *continues) {
                    self.misses.extend(self.miss(turn, before, session));
                }
                let usage = &turn.own.usage;
                self.has_reads |= !usage.cache_read.is_zero();
                if !usage.cache_write.is_zero() {
                    (self.has_writes, self.is_long_lived) = (true, !usage.cache_write_1h.is_zero());
                }
                (self.last_activity, self.longest_pause) = (turn.time, None);
            }
            (Change::Added { call }, Some(body))
                if !matches!(
                    body,
                    ContentKind::Reply(_) | ContentKind::Thinking | ContentKind::ToolCall(_)
                ) =>
            {
                let Some((now, before)) = session.record().time.zip(self.last_activity) else {
                    return;
                };
                let pause = now.seconds_since(before);
                if self.longest_pause.as_ref().is_none_or(|(longest, _)| pause > *longest) {
                    self.longest_pause = Some((pause, call.as_ref().map(|call| call.tool.clone())));
                }
                self.last_activity = Some(now.max(before));
            }
            _ => {}
        }
    }

    fn miss(&self, turn: &Turn, before: &Turn, session: &Session) -> Option<Miss> {
        let (usage, earlier) = (&turn.own.usage, &before.own.usage);
        let is_automatic = !self.has_writes && !session.models[before.own.model].is_claude;
        let cached = if is_automatic {
            before.context
        } else {
            (earlier.cache_read + earlier.cache_write).min(before.context)
        };
        let readable = cached.min(turn.context);
        let tokens = readable - usage.cache_read;
        if tokens < LEAST_MISS || tokens.share_of(readable) <= LEAST_SHARE {
            return None;
        }
        let gap = turn.time.zip(before.time).map(|(now, then)| now.seconds_since(then));
        let logged = turn.miss_reason.as_deref().filter(|reason| *reason != "unavailable");
        let cause = match gap {
            _ if turn.own.model != before.own.model => "model_changed",
            Some(gap) if gap > self.lifetime() => "expired",
            _ => logged.unwrap_or("unknown"),
        };
        let pause = self
            .longest_pause
            .as_ref()
            .filter(|(pause, _)| cause == "expired" && Some(2.0 * pause) > gap);
        let tool = pause.and_then(|(_, tool)| tool.clone());
        Some(Miss {
            line: turn.line,
            turn: turn.number,
            time: turn.time,
            tokens,
            cost_usd: turn.rates(&session.models).map(|rates| surcharge(tokens, usage, &rates)),
            cause: cause.into(),
            gap_seconds: gap.map(rounded),
            waiting_for: pause.map(|_| if tool.is_some() { Wait::Tool } else { Wait::User }),
            tool,
        })
    }

    pub fn in_use(&self) -> bool {
        self.has_reads || self.has_writes
    }

    pub fn misses(&self) -> &[Miss] {
        if self.in_use() { &self.misses } else { &[] }
    }

    fn lifetime(&self) -> f64 {
        if self.is_long_lived { LONG_LIFETIME } else { SHORT_LIFETIME }
    }

    /// What a token in context costs at each turn.
    pub fn carry_rate(&self, rates: &Rates) -> f64 {
        if self.in_use() { rates.cache_read } else { rates.input }
    }

    /// What a token costs the first time that it is sent.
    pub fn write_rate(&self, rates: &Rates) -> f64 {
        match (self.has_writes, self.is_long_lived) {
            (false, _) => rates.input,
            (true, false) => rates.cache_write,
            (true, true) => rates.cache_write_1h,
        }
    }

    pub fn report(&self, session: &Session, all_usage: &Usage) -> CacheReport {
        let last = session.last_turn().filter(|_| self.in_use());
        // A compaction has already given up what was cached.
        let warm = last.filter(|_| !session.is_provisional());
        let rewrite = |turn: &Turn| {
            turn.rates(&session.models)
                .map(|rates| Usd::of(turn.context, self.write_rate(&rates) - rates.cache_read))
        };
        let costs = self.misses().iter().filter_map(|miss| miss.cost_usd);
        let is_priced = self.misses().is_empty() || costs.clone().next().is_some();
        CacheReport {
            hit_rate: (!all_usage.prompt().is_zero())
                .then(|| rounded(all_usage.cache_read.share_of(all_usage.prompt()))),
            in_use: self.in_use(),
            miss_cost_usd: is_priced.then(|| costs.sum()),
            misses: self.misses().to_vec(),
            lifetime_seconds: last.map(|_| self.lifetime()),
            expires_at: warm
                .and_then(|turn| turn.time)
                .map(|time| time.plus_seconds(self.lifetime())),
            expiry_cost_usd: warm.and_then(rewrite),
        }
    }
}

impl CacheReport {
    pub fn is_cold(&self, now: Option<Time>) -> bool {
        self.expires_at.is_some() && now > self.expires_at
    }

    /// The seconds left, once the last fifth of the cache's lifetime has begun.
    pub fn expiring_in(&self, now: Option<Time>) -> Option<f64> {
        let left = self.expires_at?.seconds_since(now?);
        (0.0..=self.lifetime_seconds? / 5.0).contains(&left).then_some(left)
    }
}

/// What `missed` tokens cost beyond a cache read. They were written if the turn wrote that many.
fn surcharge(missed: Tokens, usage: &Usage, rates: &Rates) -> Usd {
    let written = missed.min(usage.cache_write);
    let write_cost =
        rates.cost(usage, 0).cache_write_usd.times(written.share_of(usage.cache_write));
    write_cost + Usd::of(missed - written, rates.input) - Usd::of(missed, rates.cache_read)
}
