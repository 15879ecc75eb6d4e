//! Decodes a trajectory, which is one record with all the messages of a run.

use super::usage;
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::exit_codes::return_code_shows_failure;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{ContentKind, HOST_MESSAGE, ToolResult};
use crate::model::dialect::Dialect;
use crate::model::event::{Event, Fact, LogOnly, Record, RequestShape, TerminalState};
use crate::model::id::{Digest, ResponseId};
use crate::model::response::Response;

/// The agent's only tool.
const SHELL: &str = "bash";
/// How a reply without tool calls opens the block that holds its command.
const COMMAND_FENCES: [&str; 2] = ["```mswea_bash_command\n", "```bash\n"];

pub struct MiniSweDecoder;

impl Decoder for MiniSweDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, marks_compactions: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("trajectory_format").text().starts_with("mini-swe-agent")
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [info, messages] = record.pick(["info", "messages"]);
        if !messages.is_array() {
            builder.add_unknown_record(record);
            return;
        }
        let config = info.get("config");
        let mut run = Run {
            key: key_of(messages),
            model: config.get("model").get("model_name").text(),
            responses: 0,
            awaits_output: false,
        };
        builder.events.push(Event::Session(run.key.short_text().into()));
        builder.begin_record(Record::default());
        builder.set_cwd(config.get("environment").get("cwd"));
        builder.set_title(record.get("instance_id"));
        builder.set_stamp(Json::default(), info.get("mini_version"), "");
        let lines = builder.lines_of_elements("messages");
        for (index, message) in messages.elements().enumerate() {
            builder.move_to_line(lines.get(index));
            run.decode_message(message, builder);
        }
        if info.get("model_stats").get("api_calls").count() > Some(run.responses) {
            builder.add_fact(Fact::Incomplete);
        }
        match info.get("exit_status").text() {
            "" => {}
            "Submitted" => builder.add_fact(Fact::Ended(TerminalState::Completed)),
            _ => builder.add_fact(Fact::Ended(TerminalState::Errored)),
        }
    }
}

/// A run has no id, so it goes by a hash of its messages up to the first response.
fn key_of(messages: Json<'_>) -> Digest {
    let mut key = Digest::default();
    for message in messages.elements() {
        key = key.and_number(message.digest().0);
        if is_reply(message) || message.get("extra").get("response").is_some() {
            break;
        }
    }
    key
}

fn is_reply(message: Json<'_>) -> bool {
    message.get("role").text() == "assistant" || message.get("output").is_array()
}

struct Run<'a> {
    key: Digest,
    model: &'a str,
    responses: u64,
    /// The last reply gave a command in its text, so the next user's message is the output.
    awaits_output: bool,
}

impl Run<'_> {
    fn decode_message(&mut self, message: Json<'_>, builder: &mut EventBuilder) {
        let [role, content, extra] = message.pick(["role", "content", "extra"]);
        let logged_time = extra.get("timestamp").or(message.get("timestamp"));
        let time = logged_time.or(extra.get("response").get("created")).time();
        builder.begin_record(Record { time, ..Record::default() });
        if is_reply(message) {
            self.add_response(message, builder);
            self.add_reply(message, builder);
            return;
        }
        let is_output = std::mem::take(&mut self.awaits_output);
        match role.or(message.get("type")).text() {
            "system" => {
                let system = builder.size_of_texts(&chat::texts(content));
                let shape = RequestShape { system, ..RequestShape::default() };
                builder.add_fact(Fact::RequestShape(Digest::default(), shape));
            }
            // A reply without a valid command is billed, and only the complaint about it is kept.
            "user" if extra.get("response").is_some() => {
                self.add_response(message, builder);
                builder.add_notice(HOST_MESSAGE, &chat::texts(content));
            }
            "tool" | "function_call_output" => add_result(message, builder),
            "user" if is_output => add_result(message, builder),
            "user" if self.responses > 0 && !is_from_a_person(extra) => {
                builder.add_notice(HOST_MESSAGE, &chat::texts(content));
            }
            "user" => chat::add_message(message, builder),
            "exit" => builder.add_log_only(LogOnly::Other, message),
            _ => builder.add_unknown_record(message),
        }
    }

    fn add_response(&mut self, message: Json<'_>, builder: &mut EventBuilder) {
        self.responses += 1;
        let charge = usage::charge(message, self.model, builder);
        let place = self.key.and_number(self.responses);
        builder.add_response(Response {
            id: Some(ResponseId(place.and_number(charge.usage.prompt().0))),
            charge,
            needs_counts: true,
            ..Response::default()
        });
    }

    fn add_reply(&mut self, message: Json<'_>, builder: &mut EventBuilder) {
        if let Some(reasoning) = message.get("reasoning_content").nonempty() {
            builder.add_text(ContentKind::Thinking, &[reasoning]);
        }
        let mut texts = chat::texts(message.get("content"));
        let mut calls: Vec<Json<'_>> = message.get("tool_calls").elements().collect();
        for item in message.get("output").elements() {
            match item.get("type").text() {
                "message" => texts.extend(chat::texts(item.get("content"))),
                "function_call" => calls.push(item),
                _ => {}
            }
        }
        let text = texts.join("\n");
        let command = if calls.is_empty() { command_in(message, &text) } else { None };
        self.awaits_output = command.is_some();
        let remarks = text.replacen(command.unwrap_or_default(), "", 1);
        if !remarks.is_empty() {
            builder.add_text(ContentKind::Reply(None), &[&remarks]);
        }
        if let Some(command) = command {
            builder.add_command(SHELL, command);
        }
        for call in calls {
            let id = call.get("call_id").or(call.get("id"));
            let [tool, arguments] = call.get("function").or(call).pick(["name", "arguments"]);
            builder.with_embedded_json(arguments, |arguments, builder| {
                builder.add_tool_call(id, tool.text(), arguments);
            });
        }
    }
}

fn is_from_a_person(extra: Json<'_>) -> bool {
    extra.get("interrupt_type").text().starts_with("User")
}

/// The command of a reply that calls no tool. A reply with several is refused, and runs none.
fn command_in<'a>(message: Json<'a>, text: &'a str) -> Option<&'a str> {
    if let Some(action) = message.get("extra").get("actions").elements().next() {
        return action.get("command").str();
    }
    let fence = COMMAND_FENCES.iter().find(|fence| text.matches(**fence).count() == 1)?;
    let (_, block) = text.split_once(fence)?;
    Some(block.split_once("\n```")?.0)
}

fn add_result(message: Json<'_>, builder: &mut EventBuilder) {
    let [content, output, extra] = message.pick(["content", "output", "extra"]);
    let texts = chat::texts(content.or(output));
    let failed = match extra.get("returncode").number() {
        Some(code) => code != 0.0,
        None => texts.iter().any(|text| return_code_shows_failure(text)),
    };
    let call = message.get("tool_call_id").or(message.get("call_id")).id();
    builder.add_tool_result(ToolResult { call, failed, ..ToolResult::default() }, &texts);
    chat::add_images(content, call, builder);
    builder.add_log_only(LogOnly::ToolMetadata, extra.get("raw_output"));
}
