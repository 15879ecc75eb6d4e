//! The steps of a trajectory: each is a message, with its tool calls and their results.

use std::collections::VecDeque;
use std::path::Path;

use super::claude::{self, Neighbours};
use super::codex::{self, CountsOwner};
use super::usage::{Billing, Counts};
use super::{files, messages, results, tools};
use crate::format::claude::response::read_iterations;
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::collections::Name;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::event::{Fact, Record, RequestShape};
use crate::model::id::{Digest, ResponseId, ToolCallId};
use crate::model::removal::{CompactionMarker, CompactionRequest, CompactionTrigger, Removal};
use crate::model::response::Response;
use crate::model::thread::Thread;
use crate::model::time::Time;
use crate::model::units::Tokens;

/// The model of a message that Claude Code made up, which no model wrote or was sent.
const SYNTHETIC_MODEL: &str = "<synthetic>";
/// Output beyond what text this dense and the framing of each block would take is thinking.
const LEAST_BYTES_PER_TOKEN: u64 = 2;
const FRAMING_TOKENS: u64 = 30;

/// Decodes one trajectory's steps, in order.
pub struct StepDecoder<'a> {
    pub billing: Billing<'a>,
    /// The sum of the steps' counts so far.
    pub logged: Counts,
    /// A step has named a subagent that is in another file.
    pub refers_to_files: bool,
    agent: Json<'a>,
    created: Option<Time>,
    thread: Thread,
    has_begun: bool,
    last_response: Option<(ResponseId, Counts)>,
    last_model: Option<Name>,
    /// The latest step's calls that have had no result, oldest first.
    open_calls: VecDeque<ToolCallId>,
}

impl<'a> StepDecoder<'a> {
    pub fn new(trajectory: Json<'a>, key: Digest, thread: Thread) -> Self {
        Self {
            billing: Billing::of(trajectory, key.and(trajectory.get("trajectory_id").text())),
            logged: Counts::default(),
            refers_to_files: false,
            agent: trajectory.get("agent"),
            created: codex::created(trajectory),
            thread,
            has_begun: false,
            last_response: None,
            last_model: None,
            open_calls: VecDeque::new(),
        }
    }

    /// Decodes the step at `index` of `steps`.
    pub fn decode(&mut self, index: usize, steps: &[Json<'_>], builder: &mut EventBuilder) {
        let step = steps[index];
        let mut neighbours = Neighbours::default();
        if self.is_of_claude_code() {
            neighbours.before = steps[..index].last().copied().unwrap_or_default();
            neighbours.after = steps.get(index + 1).copied().unwrap_or_default();
        }
        let [source, message, extra] = step.pick(["source", "message", "extra"]);
        let mut thread = self.thread.clone();
        if extra.get("is_sidechain").is_true() {
            thread =
                Thread::Subagent(extra.get("agent_id").nonempty().unwrap_or("sidechain").into());
        }
        let is_main = thread.is_main();
        let time = step.get("timestamp").time();
        builder.begin_record(Record { time, thread, ..Record::default() });
        if is_main {
            builder.set_cwd(extra.get("cwd"));
        }
        if is_main && !self.has_begun {
            self.has_begun = true;
            if self.is_of_claude_code() {
                builder.add_fact(Fact::MarksCompactions);
            }
            // Codex's own system prompt is not converted, so this is a message like any other.
            let is_system_prompt = source.text() == "system" && !self.is_of_codex();
            let system_prompt = if is_system_prompt { message } else { Json::default() };
            self.add_startup(system_prompt, builder);
            if system_prompt.is_some() {
                return;
            }
        }
        match source.text() {
            "agent" if step.get("model_name").text() == SYNTHETIC_MODEL => {}
            "agent" => self.add_agent_step(index, steps, builder),
            "user" => messages::add_user_message(message, neighbours, builder),
            "system" if is_compaction(step) => add_compaction(step, builder),
            "system" | "tool" => messages::add_system_message(message, builder),
            _ => {
                if step.get("metrics").is_some() && !self.billing.has_totals {
                    builder.add_fact(Fact::Incomplete);
                }
                builder.add_unknown_record(step);
            }
        }
        self.add_results(step, builder);
    }

    /// Codex's converter drops a response whose calls have no result yet, as when the agent was
    /// stopped. The totals keep its counts. Returns whether there was such a response.
    pub fn add_dropped_response(&mut self, totals: Json<'_>, builder: &mut EventBuilder) -> bool {
        let counts = codex::last_counts(totals, builder);
        let is_logged = self.last_response.is_some_and(|(_, last)| last == counts);
        let unlogged =
            totals.get("total_prompt_tokens").tokens().unwrap_or_default() - self.logged.prompt;
        if is_logged || counts.prompt.is_zero() || counts.prompt > unlogged {
            return false;
        }
        self.logged.add(counts);
        let mut charge = self.billing.charge(Json::default(), counts);
        if let Some(model) = self.last_model.take() {
            charge.model = model;
        }
        let id = ResponseId(self.billing.key.and("last").and_number(counts.prompt.0));
        builder.add_response(Response { id: Some(id), charge, ..Response::default() });
        true
    }

    fn add_startup(&self, system_prompt: Json<'_>, builder: &mut EventBuilder) {
        if !builder.wants_content() {
            return;
        }
        let system = builder.size_of_texts(&chat::texts(system_prompt));
        let mut tools = Vec::new();
        for tool in self.agent.get("tool_definitions").elements() {
            let name = tool.get("function").or(tool).get("name").text();
            tools.push((name.into(), builder.size_of_json(tool)));
        }
        if system.bytes > 0 || !tools.is_empty() {
            let shape = RequestShape { system, tools, ..RequestShape::default() };
            builder.add_fact(Fact::RequestShape(Digest::default(), shape));
        }
    }

    fn add_agent_step(&mut self, index: usize, steps: &[Json<'_>], builder: &mut EventBuilder) {
        let step = steps[index];
        let is_copied = step.get("is_copied_context").is_true();
        let [message, reasoning, calls] = step.pick(["message", "reasoning_content", "tool_calls"]);
        let is_own = !is_copied && !codex::is_inherited(step, self.created);
        let owner = if self.is_of_codex() {
            codex::owner_of_counts(steps, index)
        } else {
            CountsOwner::ThisStep
        };
        if owner == CountsOwner::ThisStep && !is_copied {
            self.add_response(index, steps, builder);
        } else if owner == CountsOwner::NextTask && is_own {
            let id = ResponseId(self.billing.key.and("review").and_number(index as u64));
            builder.add_response(Response {
                id: Some(id),
                needs_counts: true,
                ..Response::default()
            });
        }
        if !builder.wants_content() {
            return;
        }
        if reasoning.nonempty().is_some() || self.has_hidden_thinking(step) {
            builder.add_text(ContentKind::Thinking, &[reasoning.text()]);
        }
        let texts = chat::texts(message);
        if texts.iter().any(|text| !text.is_empty()) {
            builder.add_text(ContentKind::Reply(None), &texts);
        }
        if calls.is_array() {
            self.open_calls.clear();
        }
        for call in calls.elements() {
            tools::add_call(call, is_own, builder);
            self.open_calls.extend(call.get("tool_call_id").id::<ToolCallId>());
        }
    }

    fn add_response(&mut self, index: usize, steps: &[Json<'_>], builder: &mut EventBuilder) {
        let step = steps[index];
        let call_count = step.get("llm_call_count").count();
        let counts = Counts::of_step(step.get("metrics"), builder);
        // Codex gives its last counts again for a response that was interrupted.
        if self.is_of_codex() && self.last_response.is_some_and(|(_, last)| last == counts) {
            return;
        }
        self.logged.add(counts);
        // Some converters spread a response over steps, of which only one has its counts.
        let may_be_a_part = call_count.is_none() && self.billing.has_step_counts;
        let lacks_counts = counts == Counts::default();
        if call_count == Some(0) || (lacks_counts && (may_be_a_part || self.billing.has_totals)) {
            return;
        }
        // Others repeat the counts on each.
        let id = match self.last_response {
            Some((id, last)) if may_be_a_part && last == counts => id,
            _ => {
                let place = self.billing.key.and_number(index as u64);
                ResponseId(place.and(step.get("timestamp").text()).and_number(counts.prompt.0))
            }
        };
        self.last_response = Some((id, counts));
        if codex::is_inherited(step, self.created) {
            return;
        }
        let mut charge = self.billing.charge(step, counts);
        if let Some(model) = codex::corrected_model(steps, index) {
            charge.model = model.into();
        }
        self.last_model = Some(charge.model.clone());
        // The sum of several calls is no context that was ever sent, so it is billed and no turn.
        let summed_calls = call_count.filter(|&count| count > 1);
        let mut response = Response {
            id: Some(id),
            context: summed_calls.map(|count| Tokens(charge.usage.prompt().0 / count)),
            is_remainder: summed_calls.is_some(),
            needs_counts: true,
            placeholder_output: self.is_of_claude_code() && claude::has_unfinished_count(step),
            is_last: !step.get("tool_calls").is_array(),
            charge,
            ..Response::default()
        };
        let iterations = step.get("metrics").get("extra").get("iterations");
        read_iterations(iterations, step, &mut response, builder);
        for extra in response.extras.iter_mut().filter(|extra| extra.model.is_empty()) {
            extra.model.clone_from(&response.charge.model);
        }
        builder.add_response(response);
    }

    /// Converters drop thinking that has no text. Only the output's count then shows that it was there.
    fn has_hidden_thinking(&self, step: Json<'_>) -> bool {
        let [output, extra] = step.get("metrics").pick(["completion_tokens", "extra"]);
        let calls = step.get("tool_calls").elements().count() as u64;
        let most_visible =
            written_bytes(step) / LEAST_BYTES_PER_TOKEN + (calls + 1) * FRAMING_TOKENS;
        extra.get("reasoning_output_tokens").count() > Some(0)
            || (self.is_of_claude_code() && output.count() > Some(most_visible))
    }

    fn is_of_claude_code(&self) -> bool {
        self.agent.get("name").text() == "claude-code"
    }

    fn is_of_codex(&self) -> bool {
        self.agent.get("name").text() == "codex"
    }

    fn add_results(&mut self, step: Json<'_>, builder: &mut EventBuilder) {
        let results = step.get("observation").get("results");
        let is_one_for_all = step.get("tool_calls").is_array() && results.elements().count() == 1;
        for result in results.elements() {
            let mut agent = None;
            for reference in result.get("subagent_trajectory_ref").elements() {
                let name = self.subagent_named_by(reference);
                builder.add_fact(Fact::Spawned(name.clone()));
                agent = Some(name);
            }
            if !builder.wants_content() || !result.get("content").is_some() {
                continue;
            }
            let call = match result.get("source_call_id").id() {
                Some(call) => Some(call),
                None if is_one_for_all => self.close_all_calls(builder),
                None => self.open_calls.front().copied(),
            };
            self.open_calls.retain(|&open| Some(open) != call);
            if is_compaction(step) {
                builder.add_text(ContentKind::Summary, &chat::texts(result.get("content")));
                continue;
            }
            if call.is_none() {
                builder.add_notice("observation", &chat::texts(result.get("content")));
                continue;
            }
            let answer = ToolResult { call, agent, ..ToolResult::default() };
            if self.is_of_claude_code() {
                results::add_of_claude_code(answer, result, builder);
            } else {
                results::add(answer, result, builder);
            }
        }
    }

    /// A terminal's screen answers all of a step's commands. It is given to the last, which this
    /// returns.
    fn close_all_calls(&mut self, builder: &mut EventBuilder) -> Option<ToolCallId> {
        let last = self.open_calls.pop_back();
        for call in self.open_calls.drain(..) {
            let result = ToolResult { call: Some(call), ..ToolResult::default() };
            builder.add_uncaptured(ContentKind::ToolResult(result), 0);
        }
        last
    }

    fn subagent_named_by(&mut self, reference: Json<'_>) -> Name {
        let [id, path, session] =
            reference.pick(["trajectory_id", "trajectory_path", "session_id"]);
        let Some(path) = path.nonempty() else { return id.or(session).text().into() };
        self.refers_to_files = true;
        files::qualifier(Path::new(path)).or(id.nonempty()).unwrap_or(path).into()
    }
}

/// The size of a step's reply and tool calls.
fn written_bytes(step: Json<'_>) -> u64 {
    let mut written: u64 =
        chat::texts(step.get("message")).iter().map(|text| text.len() as u64).sum();
    for call in step.get("tool_calls").elements() {
        written += call.get("arguments").compact_len();
    }
    written
}

fn is_compaction(step: Json<'_>) -> bool {
    step.get("extra").get("context_management").get("boundary").text() == "replace"
}

/// The step's message only tells of the compaction. Its result, if it has text, is the summary.
fn add_compaction(step: Json<'_>, builder: &mut EventBuilder) {
    let mut results = step.get("observation").get("results").elements();
    let has_request = results.any(|result| result.get("subagent_trajectory_ref").is_array());
    builder.add_removal(Removal::Compaction(CompactionMarker {
        trigger: Some(CompactionTrigger::Auto),
        request: if has_request { CompactionRequest::Logged } else { CompactionRequest::Unlogged },
        ..CompactionMarker::default()
    }));
}
