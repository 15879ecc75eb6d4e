//! Which items a clean replaces, and what that is projected to save.

use schemars::JsonSchema;
use serde::Serialize;

use super::rewrite::placeholder;
use super::{Edits, Kind, Removed};
use crate::metric::noise::{self, NoiseKind};
use crate::metric::profile::Profile;
use crate::model::event::Size;
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};
use crate::report::SchemaVersion;
use crate::report::stats::{SessionInfo, Stats};
use crate::session::Rules;
use crate::session::item::{Item, Source};
use crate::session::model::Sizer;

/// A shorter result is hardly longer than its placeholder.
const WORTH_REPLACING_BYTES: u32 = 200;

/// The output of `ctxrot clean --json`. Savings are projections.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Plan {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    pub kinds: Vec<KindRow>,
    #[serde(flatten)]
    pub projection: Projection,
    pub turns_left: Option<u64>,
    pub turns_gained: Option<u64>,
    /// Null if nothing leaves the context.
    pub break_even_turns: Option<u64>,
    /// With `--write`.
    pub copy: Option<Copy>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KindRow {
    pub kind: Kind,
    pub count: u64,
    /// What leaves the context, and what leaves the disk.
    pub tokens: Tokens,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize, JsonSchema)]
pub struct Projection {
    pub tokens_removed: Tokens,
    pub bytes_removed: u64,
    /// The removed tokens, times the turns left until the host compacts.
    pub avoided_tokens: Option<Tokens>,
    pub avoided_cost_usd: Option<Usd>,
    /// Paid once, for the context after the first change. Nothing if the cache is cold anyway.
    pub rewrite_cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Copy {
    pub id: String,
    pub path: String,
    pub resume_command: String,
}

/// The edits, with what they take out of the context.
pub struct Selection {
    pub edits: Edits,
    /// Oldest first.
    cuts: Vec<Cut>,
}

struct Cut {
    /// The call or record that is edited.
    id: Digest,
    kind: Kind,
    saved: Tokens,
    /// The context from this item on.
    disturbed: Tokens,
}

impl Selection {
    pub fn of(profile: &Profile, rules: &Rules, kinds: Vec<Kind>, session_id: String) -> Self {
        let (session, context) = (&profile.session, profile.session.context_now(rules));
        let sizer =
            session.last_turn().map_or(Sizer::Flat, |turn| session.models[turn.own.model].sizer);
        let edits = Edits { session_id, kinds, ..Edits::default() };
        let mut selection = Self { edits, cuts: Vec::new() };
        let items: Vec<_> = context.all().collect();
        let history =
            |item: &Item| if item.source == Source::Startup { Tokens::ZERO } else { item.tokens };
        let mut disturbed: Tokens = context.all().map(history).sum();
        for (item, noise) in
            items.iter().zip(noise::classify(&items, session.turns(), &profile.drift))
        {
            let kind = match (item.source, noise) {
                (Source::Image, Some(_)) => Some(Kind::Images),
                (Source::ToolResult, _) if item.bytes < WORTH_REPLACING_BYTES => None,
                (Source::ToolResult, Some(NoiseKind::StaleReads)) => Some(Kind::StaleReads),
                (Source::ToolResult, Some(NoiseKind::FailedRetries)) => Some(Kind::FailedRetries),
                (Source::ToolResult, Some(NoiseKind::LargeOutputs)) => Some(Kind::LargeOutputs),
                (Source::ToolResult, Some(NoiseKind::Tangents)) => Some(Kind::Tangents),
                _ => None,
            };
            // The model has yet to see an item that no turn has measured.
            if let Some(kind) =
                kind.filter(|kind| selection.edits.kinds.contains(kind) && !item.tokens.is_zero())
            {
                let call = item.tool.filter(|_| kind != Kind::Images).map(|tool| tool.call);
                match call {
                    Some(call) => selection.edits.results.extend([(call, kind)]),
                    None => selection.edits.images.extend(item.record),
                }
                let left = sizer.text(Size { bytes: placeholder(kind).len() as u64, tokens: None });
                let cut = |id| Cut { id, kind, saved: item.tokens - left, disturbed };
                selection.cuts.extend(call.or(item.record).map(cut));
            }
            disturbed -= history(item);
        }
        selection
    }

    pub fn plan(&self, removed: &Removed, profile: &Profile, stats: &Stats, is_cold: bool) -> Plan {
        // A server's own tool results, and those on damaged lines, stay as they are.
        let made = self.cuts.iter().filter(|cut| removed.replaced.contains(&cut.id));
        let row = |(kind, (count, bytes)): (&Kind, &(u64, u64))| {
            let tokens = match kind {
                _ if !stats.method.policy().flat_sizes => {
                    made.clone().filter(|cut| cut.kind == *kind).map(|cut| cut.saved).sum()
                }
                Kind::Images => Sizer::Flat.image(None, *bytes),
                _ => Sizer::Flat.text(Size { bytes: *bytes, tokens: None }),
            };
            KindRow { kind: *kind, count: *count, tokens, bytes: *bytes }
        };
        let kinds: Vec<_> = removed.by_kind.iter().map(row).collect();
        let tokens: Tokens = kinds.iter().map(|row| row.tokens).sum();
        let (session, cache) = (&profile.session, &profile.cache);
        let rates = session.last_turn().and_then(|turn| turn.rates(&session.models));
        let per_turn = rates.map(|rates| Usd::of(tokens, cache.carry_rate(&rates)));
        let first = made.clone().next().filter(|_| !is_cold);
        let rewritten = first.map_or(Tokens::ZERO, |cut| cut.disturbed - tokens);
        let rewrite = rates
            .map(|rates| Usd::of(rewritten, cache.write_rate(&rates) - cache.carry_rate(&rates)));
        let (turns_left, growth) = (stats.forecast.turns_left, stats.forecast.growth_per_turn);
        Plan {
            schema_version: SchemaVersion::default(),
            session: stats.session.clone(),
            projection: Projection {
                tokens_removed: tokens,
                bytes_removed: kinds.iter().map(|row| row.bytes).sum(),
                avoided_tokens: turns_left.map(|turns| tokens.times(turns as f64)),
                avoided_cost_usd: per_turn
                    .zip(turns_left)
                    .map(|(cost, turns)| cost.times(turns as f64)),
                rewrite_cost_usd: rewrite,
            },
            kinds,
            turns_left,
            turns_gained: growth
                .filter(|growth| *growth > 0.0)
                .map(|growth| (tokens.0 as f64 / growth) as u64),
            break_even_turns: rewrite
                .zip(per_turn.filter(|cost| !cost.is_zero()))
                .map(|(once, each)| once.share_of(each).ceil() as u64),
            copy: None,
        }
    }
}
