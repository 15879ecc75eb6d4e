//! Runs a model's scripts, under caps on time, memory, stack and output.
//!
//! The engine has a thread of its own and this side keeps the clock, because some of QuickJS's
//! built-in functions never look for an interrupt. An engine that ignores one is left behind.

mod engine;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::engine::{Ending, Event};
use crate::model::figures::{bytes, grouped};

pub const TIME: Duration = Duration::from_secs(5);
pub const OUTPUT_BYTES: usize = 8000;
/// How long an interrupted script has to stop.
const GRACE: Duration = Duration::from_secs(2);
const ERROR_BYTES: usize = 500;
/// The functions that the host must answer, besides `session`.
pub const FUNCTIONS: [&str; 7] = [
    "compute_repetition_score",
    "compute_all_repetition_scores",
    "get_completion_text",
    "get_messages_json",
    "get_tool_input",
    "get_tool_output",
    LLM_QUERY,
];
pub const LLM_QUERY: &str = "llm_query";

/// Answers a call by name. An error is thrown in the script.
pub type Host<'a> = dyn FnMut(&str, &[Value]) -> Result<Value, String> + 'a;

/// Globals last from script to script.
#[derive(Default)]
pub struct Sandbox(Option<Worker>);

impl Sandbox {
    /// What the script printed, and how it failed if it did, in words for the model.
    pub fn run(&mut self, script: &str, host: &mut Host<'_>) -> String {
        let worker = match self.0.take().map_or_else(Worker::start, Ok) {
            Ok(worker) => worker,
            Err(error) => return format!("Error: the sandbox could not start: {error}"),
        };
        let mut output = Output::default();
        let ending = worker.run(script, host, &mut output);
        let was_stopped = worker.stop.load(Ordering::Relaxed);
        let problem = match &ending {
            Some(Ending::Done) => None,
            Some(Ending::OutOfMemory) => Some(format!(
                "the script ran out of its {} of memory",
                bytes(engine::MEMORY_BYTES as u64)
            )),
            _ if was_stopped => Some(format!("the script was stopped after {}s", TIME.as_secs())),
            Some(Ending::Threw(error)) => Some(start_of(error, ERROR_BYTES).to_owned()),
            Some(Ending::Unfinished) | None => Some("the sandbox failed".to_owned()),
        };
        self.0 = matches!(ending, Some(Ending::Done | Ending::Threw(_))).then_some(worker);

        let mut lines = output.lines();
        lines.extend(problem.map(|problem| format!("Error: {problem}")));
        if self.0.is_none() {
            lines.push("The sandbox was restarted, and your variables are gone.".to_owned());
        }
        if lines.is_empty() { "(no output)".to_owned() } else { lines.join("\n") }
    }
}

struct Worker {
    scripts: Sender<String>,
    events: Receiver<Event>,
    stop: Arc<AtomicBool>,
}

impl Worker {
    fn start() -> std::io::Result<Self> {
        let ((scripts, to_run), (to_report, events)) = (channel(), channel());
        let worker = Self { scripts, events, stop: Arc::default() };
        let stop = worker.stop.clone();
        std::thread::Builder::new()
            .stack_size(8 * engine::STACK_BYTES)
            .spawn(move || engine::serve(&to_run, &to_report, stop).is_ok())?;
        Ok(worker)
    }

    /// `None` if the engine is gone or does not stop.
    fn run(&self, script: &str, host: &mut Host<'_>, output: &mut Output) -> Option<Ending> {
        self.stop.store(false, Ordering::Relaxed);
        self.scripts.send(script.to_owned()).ok()?;
        let mut deadline = Instant::now() + TIME;
        loop {
            if Instant::now() >= deadline {
                if self.stop.swap(true, Ordering::Relaxed) {
                    return None;
                }
                deadline = Instant::now() + GRACE;
            }
            let left = deadline.saturating_duration_since(Instant::now());
            let (name, arguments, answer) = match self.events.recv_timeout(left) {
                Ok(Event::Call { name, arguments, answer }) => (name, arguments, answer),
                Ok(Event::Ended(ending)) => return Some(ending),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return None,
            };
            let arguments: Vec<Value> = serde_json::from_str(&arguments).unwrap_or_default();
            let asked = Instant::now();
            let result = match name.as_str() {
                _ if self.stop.load(Ordering::Relaxed) => Err("time is up".to_owned()),
                "functions" => Ok(json!(FUNCTIONS)),
                "print" => {
                    output.add(arguments.first().and_then(Value::as_str).unwrap_or_default());
                    Ok(Value::Null)
                }
                _ => host(&name, &arguments),
            };
            // Waiting for a model, and loading the session, are not the script's doing.
            // A refusal is instant, and adding those up would stretch a loop of them without end.
            let waited = asked.elapsed();
            if [LLM_QUERY, "session"].contains(&name.as_str()) && (result.is_ok() || waited > GRACE)
            {
                deadline += waited;
            }
            answer.send(json!([result.as_ref().err(), result.as_ref().ok()]).to_string()).ok()?;
        }
    }
}

#[derive(Default)]
struct Output {
    kept: String,
    dropped_bytes: u64,
}

impl Output {
    fn add(&mut self, line: &str) {
        for text in [line, "\n"] {
            let room = if self.dropped_bytes > 0 { 0 } else { OUTPUT_BYTES - self.kept.len() };
            let fitting = start_of(text, room);
            self.kept.push_str(fitting);
            self.dropped_bytes += (text.len() - fitting.len()) as u64;
        }
    }

    fn lines(self) -> Vec<String> {
        let kept = Some(self.kept.trim_end().to_owned()).filter(|kept| !kept.is_empty());
        let cut = format!("[{} more bytes were cut. Print less.]", grouped(self.dropped_bytes));
        kept.into_iter().chain((self.dropped_bytes > 0).then_some(cut)).collect()
    }
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
