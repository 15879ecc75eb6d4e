//! How much of the work went outside the session's project.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scope::{self, Place};
use super::{Step, rounded};
use crate::model::event::{ContentKind, ToolCall};
use crate::model::id::Digest;
use crate::model::paths;
use crate::model::units::{Map, Tokens, Usd};
use crate::session::Change;
use crate::session::context::Context;
use crate::session::item::Item;

const MAX_ROOTS: usize = 256;

#[derive(Debug, Serialize, JsonSchema)]
pub struct DriftReport {
    /// Outside calls as a fraction of inside and outside ones. Null when no call had a path.
    pub ratio: Option<f64>,
    /// The cost of the turns that went out of scope.
    pub cost_usd: Option<Usd>,
    pub tangents: Vec<Tangent>,
}

/// Two or more outside calls with no inside call between.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tangent {
    /// The folder that the first call went to.
    pub target: String,
    pub first_line: u64,
    pub last_line: u64,
    pub calls: u64,
    pub tokens: Tokens,
    pub cost_usd: Option<Usd>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Calls {
    all: u64,
    outside: f64,
}

impl Calls {
    fn ratio(self) -> Option<f64> {
        (self.all > 0).then(|| rounded(self.outside / self.all as f64))
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Drift {
    roots: Vec<String>,
    by_epoch: Vec<Calls>,
    cost: Usd,
    /// Runs of outside calls. The last is open, unless `run_is_open` says otherwise.
    runs: Vec<Tangent>,
    run_is_open: bool,
    /// The run of each outside call.
    run_of: Map<Digest, usize>,
    /// The last turn counted in `cost`, and the last counted in a run's.
    charged: Option<u64>,
    charged_to_run: Option<u64>,
    /// Calls of a response whose usage has yet to be logged, and whether they joined a run.
    awaiting_turn: Option<bool>,
}

impl Drift {
    pub fn observe(&mut self, step: &Step<'_>) {
        match (step.change, step.piece.map(|piece| &piece.kind)) {
            (Change::Added { .. }, Some(ContentKind::ToolCall(call))) => self.add_call(call, step),
            (Change::Turn { .. }, _) => {
                if let Some(in_run) = self.awaiting_turn.take() {
                    self.charge(in_run, step);
                }
            }
            (Change::Amended { turn, added }, _) => {
                if self.charged == Some(*turn) {
                    self.cost += *added;
                }
                if self.charged_to_run == Some(*turn) {
                    self.charge_run(*added);
                }
            }
            (Change::Left(departure), _) => {
                if let Some(run) = self.run_index(&departure.item) {
                    self.runs[run].tokens += departure.item.tokens;
                }
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: &ToolCall, step: &Step<'_>) {
        let session = step.session;
        let Some(first_cwd) = &session.facts.first_cwd else { return };
        if call.paths.is_empty() && call.workdir.is_none() {
            return;
        }
        if self.roots.is_empty() {
            self.roots.push(paths::project_of(&paths::resolve(first_cwd, ".")).to_owned());
            self.roots
                .extend(step.rules.scope.iter().map(|root| paths::resolve(first_cwd, root).into()));
        }
        let directory = session.directory_of(call);
        if let Some(worktree) = call.new_worktree.as_ref().filter(|_| self.roots.len() < MAX_ROOTS)
        {
            self.roots.push(paths::resolve(&directory, worktree).into());
        }
        let (mut inside, mut outside, mut target) = (0, 0, None);
        let only_directory = call.paths.is_empty().then_some(".");
        for path in call.paths.iter().map(|path| &**path).chain(only_directory) {
            let path = paths::resolve(&directory, path);
            match scope::place(&path, &self.roots) {
                Place::Inside => inside += 1,
                Place::Outside => (outside, target) = (outside + 1, target.or(Some(path))),
                Place::Neutral => {}
            }
        }
        if inside + outside == 0 {
            return;
        }
        self.by_epoch.resize(session.epochs.len(), Calls::default());
        if let Some(calls) = self.by_epoch.last_mut() {
            calls.all += 1;
            calls.outside += f64::from(outside) / f64::from(inside + outside);
        }
        self.run_is_open &= inside == 0;
        let Some(target) = target else { return };
        if inside == 0 {
            self.extend_run(&target, step);
        }
        if session.dialect.usage_follows_content {
            self.awaiting_turn = Some(inside == 0 || self.awaiting_turn == Some(true));
        } else {
            self.charge(inside == 0, step);
        }
    }

    fn extend_run(&mut self, path: &str, step: &Step<'_>) {
        let line = step.session.record().line;
        if !std::mem::replace(&mut self.run_is_open, true) {
            let target = scope::branch_of(path, &self.roots[0]).to_owned();
            let (tokens, cost_usd) = (Tokens::ZERO, None);
            self.runs.push(Tangent {
                target,
                first_line: line,
                last_line: line,
                calls: 0,
                tokens,
                cost_usd,
            });
            self.charged_to_run = None;
        }
        let index = self.runs.len() - 1;
        self.runs[index].calls += 1;
        self.runs[index].last_line = line;
        let call = step.session.context.pending.last().and_then(|pending| pending.item.tool);
        self.run_of.extend(call.map(|tool| (tool.call, index)));
    }

    fn charge(&mut self, in_run: bool, step: &Step<'_>) {
        let Some(turn) = step.session.last_turn() else { return };
        if self.charged.replace(turn.number) != Some(turn.number) {
            self.cost += turn.dollars();
        }
        if in_run
            && self.charged_to_run.replace(turn.number) != Some(turn.number)
            && turn.own.cost.is_some()
        {
            self.charge_run(turn.dollars());
        }
    }

    fn charge_run(&mut self, cost: Usd) {
        if let Some(run) = self.runs.last_mut() {
            *run.cost_usd.get_or_insert_default() += cost;
        }
    }

    fn run_index(&self, item: &Item) -> Option<usize> {
        self.run_of.get(&item.tool?.call).copied()
    }

    pub fn is_on_tangent(&self, item: &Item) -> bool {
        self.run_index(item).is_some_and(|run| self.runs[run].calls > 1)
    }

    pub fn ratio_in_epoch(&self, epoch: usize) -> Option<f64> {
        self.by_epoch.get(epoch)?.ratio()
    }

    /// `context` is the measured one: a provisional one has dropped items without telling us.
    pub fn report(&self, context: &Context, is_priced: bool) -> DriftReport {
        let mut tangents = self.runs.clone();
        for item in &context.items {
            if let Some(run) = self.run_index(item) {
                tangents[run].tokens += item.tokens;
            }
        }
        tangents.retain(|run| run.calls > 1);
        let sum = |sum: Calls, calls: &Calls| Calls {
            all: sum.all + calls.all,
            outside: sum.outside + calls.outside,
        };
        let ratio = self.by_epoch.iter().fold(Calls::default(), sum).ratio();
        DriftReport { ratio, cost_usd: ratio.filter(|_| is_priced).map(|_| self.cost), tangents }
    }
}
