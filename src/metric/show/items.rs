//! Pieces of the log as items: with their names, sizes and costs as `explain` has them.

use super::excerpt::{TextRules, excerpt};
use super::question::LogLines;
use crate::metric::composition;
use crate::metric::explain::items::item_row;
use crate::metric::item_cost::{CarriedItem, ItemCosts};
use crate::model::collections::Map;
use crate::model::id::Serial;
use crate::model::order::Order;
use crate::model::redact::masked;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::pricing::sizing::Sizing;
use crate::report::agent::Agent;
use crate::report::show::{Excerpt, ShownItem};
use crate::session::history::History;
use crate::session::item::Item;
use crate::session::line_log::Piece;
use crate::session::state::Session;

pub struct SessionItems<'a> {
    pub session: &'a Session,
    pub history: &'a History,
    pub costs: ItemCosts<'a>,
    /// Each item that a turn has been sent.
    pub carried: Map<Serial, CarriedItem<'a>>,
}

impl<'a> SessionItems<'a> {
    pub fn new(session: &'a Session, history: &'a History) -> Self {
        let costs = ItemCosts::new(history, &session.context);
        let mut carried = Map::default();
        for mut item in costs.entered_before(session.turns()) {
            // The last turn carried the items that a compaction has marked since.
            if session.is_provisional() && item.item.leaving.is_some() {
                item.in_context = false;
            }
            carried.insert(item.item.serial, item);
        }
        Self { session, history, costs, carried }
    }

    /// `log` is the piece's file, if that needs saying.
    pub fn of_piece(&self, piece: &Piece, log: Option<&LogLines>, rules: TextRules) -> ShownItem {
        let measured = self.carried.get(&piece.item.serial).copied();
        let carried = measured.unwrap_or_else(|| self.estimated(piece));
        let mut shown = self.shown(&carried, rules);
        shown.unmeasured = measured.is_none();
        shown.log = log.map(|log| log.path.display().to_string());
        if piece.item.source != ItemSource::Image {
            shown.excerpt = excerpt(piece.text.as_deref(), piece.item.source, rules);
        }
        if !piece.thread.is_main() {
            shown.agent = Agent::from(&piece.thread);
            shown.row.cost_usd = None;
            if !piece.subject.is_empty() {
                shown.row.label = format!("{} {}", piece.item.name, piece.subject).trim().into();
            }
        }
        shown
    }

    /// The tokens that the turn at `line` measured, and that are in no record.
    pub fn unlogged_at(&self, line: u64, rules: TextRules) -> Vec<ShownItem> {
        let is_unlogged =
            |item: &Item| matches!(item.source, ItemSource::Startup | ItemSource::Unattributed);
        let mut found: Vec<&CarriedItem<'_>> = self
            .carried
            .values()
            .filter(|carried| carried.item.line == line && is_unlogged(carried.item))
            .filter(|carried| !carried.tokens.is_zero())
            .collect();
        found.order_by_key(|carried| carried.item.serial);
        found.into_iter().map(|carried| self.shown(carried, rules)).collect()
    }

    fn shown(&self, carried: &CarriedItem<'_>, rules: TextRules) -> ShownItem {
        let is_priced = composition::is_priced(self.session);
        let mut row = item_row(carried, self.session, self.history, is_priced);
        if rules.redacts {
            row.label = masked(&row.label);
        }
        ShownItem {
            row,
            agent: Agent::Main,
            log: None,
            unmeasured: false,
            excerpt: Excerpt::default(),
        }
    }

    /// A piece that no turn of the main thread has been sent.
    fn estimated<'p>(&self, piece: &'p Piece) -> CarriedItem<'p> {
        let sizing = self.session.last_model().map_or(Sizing::Flat, |model| model.traits.sizing);
        let all_pending = &self.session.context.pending;
        let tokens = match all_pending.iter().find(|found| found.item.serial == piece.item.serial) {
            Some(pending) => pending.estimate(sizing),
            None if piece.item.source == ItemSource::Image => sizing.image(None, piece.size.bytes),
            None => sizing.text(piece.size),
        };
        CarriedItem {
            item: &piece.item,
            tokens,
            turns_carried: 0,
            cost: Usd::ZERO,
            in_context: false,
            noise: None,
        }
    }
}
