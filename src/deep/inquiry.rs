//! The conversation: scripts and their output, until there is a report or a budget runs out.

use serde_json::Value;

use super::budget::{Budget, REPORT, SHORTEST_REPLY, Tier};
use super::client::{Client, Message};
use super::dossier::Dossier;
use super::reply::Reply;
use super::report::{Author, DeepAnalysis, Step, StopReason};
use super::sandbox::{LLM_QUERY, Sandbox};
use super::{Voice, fallback, prompt, sections};
use crate::model::figures::{bytes, counted};
use crate::model::units::{Tokens, Usd};
use crate::render::text;
use crate::report::SchemaVersion;

const SUB_QUERY_BYTES: usize = 200_000;

pub struct Inquiry<'a> {
    dossier: Dossier<'a>,
    client: Client,
    budget: Budget,
    voice: Voice,
    history: Vec<Message>,
    trajectory: Vec<Step>,
    sub_queries: u32,
    /// The budget that a script has run into.
    exhausted: Option<StopReason>,
}

impl<'a> Inquiry<'a> {
    /// Sends nothing yet.
    pub fn new(
        dossier: Dossier<'a>,
        query: Option<&str>,
        client: Client,
        budget: Budget,
        voice: Voice,
    ) -> Self {
        Self {
            history: prompt::opening(&dossier, query, &budget.limits),
            dossier,
            client,
            budget,
            voice,
            trajectory: Vec::new(),
            sub_queries: 0,
            exhausted: None,
        }
    }

    /// The least and the most that it is likely to cost, or the model that has no price.
    pub fn estimate(&self) -> Result<(Usd, Usd), &str> {
        self.budget.estimate(&self.history).ok_or(self.budget.unpriced().unwrap_or_default())
    }

    /// Fails only if the server never answers. After that, there is always a report.
    pub fn run(mut self) -> anyhow::Result<DeepAnalysis> {
        let (stop_reason, reply, error) = match self.converse() {
            Ok((reason, reply)) => (reason, reply, None),
            Err(error) if self.budget.requests == 0 => return Err(error),
            Err(error) => (StopReason::ServerError, None, Some(error.to_string())),
        };
        if reply.as_ref().is_some_and(|reply| reply.is_cut) {
            (self.voice.warn)("the report was cut short by the limit on a reply's length");
        }
        let (written_by, report) = match &reply {
            Some(reply) => (Author::Model, printable(reply.report())),
            None => (Author::Metrics, printable(&fallback::report(&self.dossier, stop_reason))),
        };
        Ok(DeepAnalysis {
            schema_version: SchemaVersion::default(),
            missing_sections: sections::missing(&report),
            report,
            trajectory: self.trajectory,
            session_id: self.dossier.stats.session.id.clone(),
            written_by,
            stop_reason,
            error,
            usage: self.budget.totals(),
            usage_estimated: self.budget.is_estimated,
            llm_query_calls: self.sub_queries,
            cost_usd: self.budget.spent,
        })
    }

    /// Why it ended, and the reply that is the report.
    fn converse(&mut self) -> anyhow::Result<(StopReason, Option<Reply>)> {
        let mut sandbox = Sandbox::default();
        for iteration in 1..=self.budget.limits.iterations {
            let reserve = self.budget.reserve(&self.history);
            // Any reply may be the report, so there must be room for one.
            let Some(reply) = self.ask(Tier::Main, &self.history.clone(), REPORT, reserve)? else {
                return self.conclude(StopReason::MaxCost);
            };
            if is_report(&reply) {
                return Ok((StopReason::Finished, Some(reply)));
            }
            self.take_step(iteration, reply, &mut sandbox);
            if let Some(reason) = self.exhausted {
                return self.conclude(reason);
            }
        }
        self.conclude(StopReason::MaxIters)
    }

    fn take_step(&mut self, iteration: u32, reply: Reply, sandbox: &mut Sandbox) {
        let code = reply.script();
        let said = if code.is_some() { reply.text.clone() } else { "(nothing)".to_owned() };
        (self.voice.trace)(&format!("iteration {iteration}:\n{said}"));
        self.history.push(Message { role: "assistant", content: said });
        let output = match &code {
            Some(code) => sandbox.run(code, &mut |function, arguments| match function {
                LLM_QUERY => self.sub_query(arguments),
                _ => self.dossier.answer(function, arguments),
            }),
            None => prompt::EMPTY_REPLY.to_owned(),
        };
        (self.voice.trace)(&format!("output {iteration}:\n{output}"));
        let left = self.budget.limits.iterations - iteration;
        self.history.push(Message { role: "user", content: prompt::result(&output, left) });
        self.trajectory.push(Step { iteration, reply: reply.text, code, output: Some(output) });
    }

    /// Asks once for the report, if that can be afforded.
    fn conclude(&mut self, reason: StopReason) -> anyhow::Result<(StopReason, Option<Reply>)> {
        let mut messages = std::mem::take(&mut self.history);
        // Some chat templates refuse two user messages in a row.
        if let Some(last) = messages.last_mut() {
            last.content.extend(["\n\n", prompt::LAST_CALL]);
        }
        Ok(match self.ask(Tier::Main, &messages, SHORTEST_REPLY, Usd::ZERO)? {
            Some(reply) if is_report(&reply) => (reason, Some(reply)),
            Some(reply) => {
                let (iteration, code) = (self.trajectory.len() as u32 + 1, reply.script());
                (self.voice.trace)(&format!("in place of the report:\n{}", reply.text));
                self.trajectory.push(Step { iteration, reply: reply.text, code, output: None });
                (reason, None)
            }
            None => (StopReason::MaxCost, None),
        })
    }

    fn sub_query(&mut self, arguments: &[Value]) -> Result<Value, String> {
        let part = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let content = arguments.iter().map(part).collect::<Vec<_>>().join("\n\n");
        if content.is_empty() || content.len() > SUB_QUERY_BYTES {
            return Err(format!("expected a prompt of at most {}", bytes(SUB_QUERY_BYTES as u64)));
        }
        if self.sub_queries >= self.budget.limits.sub_queries {
            self.exhausted = Some(StopReason::MaxCalls);
            return Err(format!(
                "the limit of {} is reached",
                counted(self.sub_queries.into(), "call")
            ));
        }
        let (messages, reserve) =
            ([Message { role: "user", content }], self.budget.reserve(&self.history));
        let Some(reply) = self.ask(Tier::Sub, &messages, SHORTEST_REPLY, reserve).transpose()
        else {
            self.exhausted = Some(StopReason::MaxCost);
            return Err("the limit on cost is reached".to_owned());
        };
        // A failed call counts too, or a script could retry without end.
        self.sub_queries += 1;
        reply.map(|reply| reply.text.into()).map_err(|error| {
            (self.voice.warn)(&format!("{LLM_QUERY} failed: {error}"));
            error.to_string()
        })
    }

    /// `None` if a reply of `least` tokens would not leave `reserve` unspent.
    fn ask(
        &mut self,
        tier: Tier,
        messages: &[Message],
        least: Tokens,
        reserve: Usd,
    ) -> anyhow::Result<Option<Reply>> {
        let most = self.budget.affordable(tier, messages, reserve);
        if most < least {
            return Ok(None);
        }
        let reply = self.client.chat(&self.budget.model(tier).name, messages, most)?;
        self.budget.charge(tier, messages, &reply);
        Ok(Some(reply))
    }
}

fn is_report(reply: &Reply) -> bool {
    !reply.report().is_empty() && reply.script().is_none()
}

/// `report` with its lines, and with nothing that a terminal would act on.
fn printable(report: &str) -> String {
    let lines: Vec<_> =
        report.lines().map(|line| text::plain(&line.replace('\t', "    "))).collect();
    lines.join("\n")
}
