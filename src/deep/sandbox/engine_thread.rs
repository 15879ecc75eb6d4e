//! The caller's side of the engine's thread: it sends a script, answers its calls, and times it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde_json::{Value, json};

use super::engine::{self, EngineEvent, ScriptCall, ScriptEnding};
use super::functions::{FUNCTIONS, LLM_QUERY, SESSION, ScriptCallHandler};
use super::output::ScriptOutput;

/// How long one script may run.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);
/// How long an interrupted script has to stop.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
const THREAD_STACK_BYTES: usize = 8 * engine::STACK_BYTES;

pub struct EngineThread {
    scripts: Sender<String>,
    events: Receiver<EngineEvent>,
    /// Set on this side, and only read by the engine.
    interrupt: Arc<AtomicBool>,
}

impl EngineThread {
    pub fn start() -> io::Result<Self> {
        let (script_sender, script_receiver) = channel();
        let (event_sender, event_receiver) = channel();
        let interrupt = Arc::new(AtomicBool::new(false));
        let engines_interrupt = Arc::clone(&interrupt);
        thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(move || {
            // An engine that fails closes its channels, which is how `run` learns of it.
            let _ = engine::serve(&script_receiver, &event_sender, engines_interrupt);
        })?;
        Ok(Self { scripts: script_sender, events: event_receiver, interrupt })
    }

    /// Whether the latest script ran out of time.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    pub fn run(
        &self,
        script: &str,
        handler: &mut ScriptCallHandler<'_>,
        output: &mut ScriptOutput,
    ) -> ScriptEnding {
        self.interrupt.store(false, Ordering::Relaxed);
        if self.scripts.send(script.to_owned()).is_err() {
            return ScriptEnding::EngineLost;
        }
        let mut deadline = Instant::now() + TIME_LIMIT;
        loop {
            if Instant::now() >= deadline {
                if self.is_interrupted() {
                    return ScriptEnding::EngineLost;
                }
                self.interrupt.store(true, Ordering::Relaxed);
                deadline = Instant::now() + GRACE_PERIOD;
            }
            let time_left = deadline.saturating_duration_since(Instant::now());
            let call = match self.events.recv_timeout(time_left) {
                Ok(EngineEvent::Call(call)) => call,
                Ok(EngineEvent::Ended(ending)) => return ending,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return ScriptEnding::EngineLost,
            };

            let arguments: Vec<Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
            let asked_at = Instant::now();
            let result = self.answer(&call.name, &arguments, handler, output);
            deadline += time_not_counted(&call, &result, asked_at.elapsed());
            if call.answer.send(encode_answer(&result)).is_err() {
                return ScriptEnding::EngineLost;
            }
        }
    }

    fn answer(
        &self,
        function: &str,
        arguments: &[Value],
        handler: &mut ScriptCallHandler<'_>,
        output: &mut ScriptOutput,
    ) -> Result<Value, String> {
        if self.is_interrupted() {
            return Err("time is up".to_owned());
        }
        match function {
            "functions" => Ok(json!(FUNCTIONS)),
            "print" => {
                output.print_line(arguments.first().and_then(Value::as_str).unwrap_or_default());
                Ok(Value::Null)
            }
            _ => handler(function, arguments),
        }
    }
}

/// How much of the time that a call took is not held against the script.
fn time_not_counted(call: &ScriptCall, result: &Result<Value, String>, took: Duration) -> Duration {
    // Waiting for a model, and loading the session, are not the script's doing.
    let is_waiting = call.name == LLM_QUERY || call.name == SESSION;
    // A refusal is instant, and adding those up would stretch a loop of them without end.
    let is_refusal = result.is_err() && took <= GRACE_PERIOD;
    if is_waiting && !is_refusal { took } else { Duration::ZERO }
}

/// The JSON of `[error, value]`, as `prelude.js` expects it.
fn encode_answer(result: &Result<Value, String>) -> String {
    match result {
        Ok(value) => json!([null, value]).to_string(),
        Err(error) => json!([error, null]).to_string(),
    }
}
