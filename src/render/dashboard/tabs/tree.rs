//! Subagents, or an RLM run's actions and sub-queries.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::model::figures::{self, tokens};
use crate::model::units::Map;
use crate::pricing::model_id;
use crate::render::dashboard::state::Open;
use crate::render::dashboard::style;
use crate::report::portrait::{CallRow, Portrait};

pub struct Branch {
    /// The call that Enter opens.
    pub call: usize,
    cells: Vec<String>,
}

pub fn branches(portrait: &Portrait) -> Vec<Branch> {
    if portrait.calls.iter().any(|call| call.iteration.is_some() || call.call_type.is_some()) {
        of_rlm(&portrait.calls)
    } else {
        of_subagents(portrait)
    }
}

fn twig(is_last: bool) -> &'static str {
    if is_last { "└─" } else { "├─" }
}

fn of_rlm(calls: &[CallRow]) -> Vec<Branch> {
    let mut children = Map::<Option<usize>, Vec<usize>>::default();
    for (index, call) in calls.iter().enumerate() {
        // The tree has two levels, so only a call on the main thread has children.
        children
            .entry(
                call.parent.filter(|parent| calls[*parent].agent.is_none() && call.agent.is_some()),
            )
            .or_default()
            .push(index);
    }
    let branch = |index: usize, lead: &str| {
        let call = &calls[index];
        let name = match (call.call_type.as_deref(), call.iteration) {
            (Some("action"), Some(iteration)) => format!("action {iteration}"),
            (None, _) => format!("{lead} call {}", call.seq).trim_start().to_owned(),
            (Some(kind), _) => format!("{lead} {} (call {})", kind.replace('_', "-"), call.seq)
                .trim_start()
                .to_owned(),
        };
        Branch {
            call: index,
            cells: vec![
                name,
                model_id::display(&call.model),
                "1".into(),
                tokens(call.context),
                tokens(call.output),
                figures::cost(call.cost),
            ],
        }
    };
    let of = |parent| children.get(&parent).map_or(&[][..], Vec::as_slice);
    let family = |&root: &usize| {
        let young = of(Some(root));
        std::iter::once(branch(root, "")).chain(
            young.iter().map(move |&child| branch(child, twig(Some(&child) == young.last()))),
        )
    };
    of(None).iter().flat_map(family).collect()
}

fn of_subagents(portrait: &Portrait) -> Vec<Branch> {
    let firsts: Map<_, _> = portrait
        .calls
        .iter()
        .enumerate()
        .rev()
        .map(|(index, call)| (call.agent.as_deref().unwrap_or("main"), index))
        .collect();
    let agents = &portrait.stats.cost.by_agent;
    let branch = |(rank, agent): (usize, &crate::metric::cost::AgentCost)| {
        let name = if rank == 0 {
            "main thread".to_owned()
        } else {
            format!(
                "{} {}",
                twig(rank + 1 == agents.len()),
                agent.label.as_deref().unwrap_or(&agent.agent)
            )
        };
        let (model, context) =
            (agent.model.as_deref().map(model_id::display), agent.context_tokens.map(tokens));
        let cells = vec![
            name,
            model.unwrap_or_default(),
            agent.usage.turns.to_string(),
            context.unwrap_or_default(),
            tokens(agent.usage.output_tokens),
            figures::cost(agent.cost_usd),
        ];
        Branch { call: firsts.get(&*agent.agent).copied().unwrap_or(0), cells }
    };
    agents.iter().enumerate().map(branch).collect()
}

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    portrait: &Portrait,
    open: &mut Open,
) -> &'static str {
    let branches = branches(portrait);
    let headings =
        [("", 0), ("model", 14), (">turns", 5), (">context", 7), (">output", 6), (">cost", 8)];
    style::table(frame, area, &headings, (branches.len(), Some(&mut open.tree)), |index| {
        (branches[index].cells.clone(), Style::new())
    });
    "Enter content  "
}
