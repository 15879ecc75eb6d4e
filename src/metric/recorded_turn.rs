//! One turn of the main thread, and what it would have cost with another prompt or on other terms.
//!
//! A turn is priced at list rates twice, as it was and as it would have been, and the difference is
//! multiplied by `what it really cost / its list cost`. So a cost that the log gives is scaled, and
//! never replaced.

use super::outlook::Outlook;
use crate::metric::cache::Cache;
use crate::metric::regrowth::SUMMARY;
use crate::model::controls::CacheLifetime;
use crate::model::id::Digest;
use crate::model::response::Modifiers;
use crate::model::time::{SECONDS_PER_HOUR, Time, seconds_between};
use crate::model::units::{Tokens, Usd};
use crate::model::usage::Usage;
use crate::pricing::rates::{ModelPrice, Rates};
use crate::pricing::traits::CacheStyle;
use crate::report::cache::{Miss, MissCause};
use crate::session::state::Session;
use crate::session::turn::Turn;

const FIVE_MINUTES: f64 = 300.0;
/// The output of a turn that only calls a tool.
const SHORT_OUTPUT: Tokens = Tokens(150);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    Standard,
    /// Anthropic's fast mode, or OpenAI's priority tier.
    Premium,
}

/// The terms on which turns are sent. What is `None` stays as it ran.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    pub lifetime: Option<CacheLifetime>,
    pub tier: Option<Tier>,
}

/// What another lifetime does to the cache that a turn found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CacheChange {
    None,
    /// What had expired is still there.
    Kept,
    Lost,
}

/// One request's prompt. What is neither read from the cache nor plain input is written to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SentPrompt {
    pub size: Tokens,
    pub read: Tokens,
}

#[derive(Clone, Debug)]
pub struct RecordedTurn {
    /// The turn's id among all sessions.
    pub id: Digest,
    pub line: u64,
    pub time: Option<Time>,
    /// A turn that another session owns, or that lies outside the period, is replayed and not
    /// counted.
    pub is_counted: bool,
    pub usage: Usage,
    /// What the turn's input and output cost.
    pub cost: Usd,
    pub input_cost: Usd,
    pub modifiers: Modifiers,
    /// One request's prompt, where the turn had several.
    pub prompt: SentPrompt,
    /// The time since the turn before.
    pub gap_seconds: f64,
    /// What the turn missed because the cache had expired.
    pub expired: Tokens,
    /// The lifetime of the turn's writes, for a model that offers a choice.
    pub lifetime: Option<CacheLifetime>,
    /// The share of the writes that live for an hour. `None` if the model bills no writes.
    hour_share: Option<f64>,
    /// The lifetime that the model's cache has by default.
    default_seconds: f64,
    uses_cache: bool,
    summarises_uncached: bool,
    list_dollars: f64,
}

impl RecordedTurn {
    /// `miss` is the turn's own, and `price` its model's at its time.
    pub fn new(
        turn: &Turn,
        before: Option<&Turn>,
        miss: Option<&Miss>,
        price: Option<&ModelPrice>,
        session: &Session,
        cache: &Cache,
    ) -> Self {
        let usage = turn.own.usage;
        let traits = &session.model_of(turn).traits;
        let mut hour_share = cache.latest_hour_share();
        if !usage.cache_write.is_zero() {
            hour_share = Some(usage.cache_write_1h.share_of(usage.cache_write));
        }
        let lifetime = match hour_share {
            Some(_) if traits.cache != CacheStyle::Explicit => None,
            Some(share) if share > 0.0 => Some(CacheLifetime::Hour),
            Some(_) => Some(CacheLifetime::FiveMinutes),
            None => None,
        };
        let gap = seconds_between(before.and_then(|before| before.time), turn.time);
        let expiry = miss.filter(|miss| miss.cause == MissCause::Expired);
        let cost = turn.own.cost.unwrap_or_default();
        let requests = usage.prompt().share_of(turn.context).max(1.0);
        let mut recorded = Self {
            id: session.global_id(turn),
            line: turn.line,
            time: turn.time.or(session.facts.started),
            is_counted: true,
            usage,
            cost: cost.input_side() + cost.output_usd,
            input_cost: cost.input_side(),
            modifiers: turn.modifiers,
            prompt: SentPrompt { size: turn.context, read: usage.cache_read.times(1.0 / requests) },
            gap_seconds: expiry.and_then(|miss| miss.gap_seconds).or(gap).unwrap_or(0.0),
            expired: expiry.map_or(Tokens::ZERO, |miss| miss.tokens),
            lifetime,
            hour_share,
            default_seconds: traits.cache_seconds,
            uses_cache: cache.in_use(),
            summarises_uncached: session.dialect.summarises_uncached,
            list_dollars: 0.0,
        };
        if let Some(price) = price {
            recorded.list_dollars = recorded.list_cost(recorded.prompt, Terms::default(), price);
        }
        recorded
    }

    /// A turn of several requests is replayed as one, and scaled back up.
    pub fn requests(&self) -> f64 {
        self.usage.prompt().share_of(self.prompt.size).max(1.0)
    }

    pub fn cache_change(&self, terms: Terms, outlook: Outlook) -> CacheChange {
        if self.lifetime.is_none() || terms.lifetime.is_none() || terms.lifetime == self.lifetime {
            return CacheChange::None;
        }
        let is_within =
            self.gap_seconds <= self.lifetime_seconds(terms) * outlook.lifetime_factor();
        match terms.lifetime {
            Some(CacheLifetime::Hour) if is_within && !self.expired.is_zero() => CacheChange::Kept,
            Some(CacheLifetime::FiveMinutes) if !is_within => CacheChange::Lost,
            _ => CacheChange::None,
        }
    }

    pub fn lifetime_seconds(&self, terms: Terms) -> f64 {
        match self.lifetime.map(|own| terms.lifetime.unwrap_or(own)) {
            Some(CacheLifetime::Hour) => SECONDS_PER_HOUR,
            Some(CacheLifetime::FiveMinutes) => FIVE_MINUTES,
            None => self.default_seconds,
        }
    }

    /// What sending `prompt` on `terms` saves, against the turn as it ran.
    pub fn saving(&self, prompt: SentPrompt, terms: Terms, price: &ModelPrice) -> Usd {
        if prompt == self.prompt && self.ran_on(terms) {
            return Usd::ZERO;
        }
        self.scaled(self.list_dollars - self.list_cost(prompt, terms, price))
    }

    /// The cost of the request that summarises a context of `size` before this turn.
    pub fn summary_cost(
        &self,
        size: Tokens,
        is_cold: bool,
        terms: Terms,
        price: &ModelPrice,
    ) -> Usd {
        let rates = self.rates(size, terms, price);
        let is_uncached = is_cold || self.summarises_uncached;
        let read_rate = if is_uncached { rates.input } else { self.carry_rate(&rates) };
        self.scaled(dollars(size, read_rate) + dollars(SUMMARY, rates.output))
    }

    /// The cost of one more turn, which only calls a tool, on a warm context of `size`.
    pub fn extra_turn_cost(&self, size: Tokens, terms: Terms, price: &ModelPrice) -> Usd {
        let rates = self.rates(size, terms, price);
        self.scaled(dollars(size, self.carry_rate(&rates)) + dollars(SHORT_OUTPUT, rates.output))
    }

    fn ran_on(&self, terms: Terms) -> bool {
        let has_same_lifetime =
            self.lifetime.zip(terms.lifetime).is_none_or(|(own, other)| own == other);
        has_same_lifetime && self.is_fast(terms) == self.modifiers.fast
    }

    fn is_fast(&self, terms: Terms) -> bool {
        terms.tier.map_or(self.modifiers.fast, |tier| tier == Tier::Premium)
    }

    fn scaled(&self, list_dollars: f64) -> Usd {
        if self.list_dollars <= 0.0 {
            return Usd::ZERO;
        }
        self.cost.times(list_dollars / self.list_dollars)
    }

    fn carry_rate(&self, rates: &Rates) -> f64 {
        if self.uses_cache { rates.cache_read } else { rates.input }
    }

    fn rates(&self, size: Tokens, terms: Terms, price: &ModelPrice) -> Rates {
        price.rates(size, Modifiers { fast: self.is_fast(terms), ..self.modifiers })
    }

    fn write_rate(&self, terms: Terms, rates: &Rates) -> f64 {
        let Some(own_share) = self.hour_share else { return rates.input };
        let hour_share = match terms.lifetime {
            _ if self.lifetime.is_none() || terms.lifetime == self.lifetime => own_share,
            Some(CacheLifetime::Hour) => 1.0,
            Some(CacheLifetime::FiveMinutes) => 0.0,
            None => own_share,
        };
        hour_share * rates.cache_write_1h + (1.0 - hour_share) * rates.cache_write
    }

    /// In dollars, at the tier of the prompt's own size. No more is sent as plain input than was.
    fn list_cost(&self, prompt: SentPrompt, terms: Terms, price: &ModelPrice) -> f64 {
        let rates = self.rates(prompt.size, terms, price);
        let requests = self.requests();
        let read = prompt.read.min(prompt.size);
        let unread = (prompt.size - read).0 as f64;
        let plain = unread.min(self.usage.input.0 as f64 / requests);
        let unread_cost = plain * rates.input + (unread - plain) * self.write_rate(terms, &rates);
        let one_request = dollars(read, rates.cache_read) + unread_cost / 1e6;
        one_request * requests + dollars(self.usage.output, rates.output)
    }
}

fn dollars(tokens: Tokens, rate_per_million: f64) -> f64 {
    tokens.0 as f64 * rate_per_million / 1e6
}

/// The price of `turn`'s model at the turn's time.
pub fn price_of<'a>(turn: &Turn, session: &'a Session) -> Option<&'a ModelPrice> {
    Some(session.model_of(turn).history.as_ref()?.at(turn.time))
}
