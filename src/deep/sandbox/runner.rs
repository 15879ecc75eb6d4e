//! Runs one script after another, and tells the model how each went.

use super::engine::{MEMORY_BYTES, ScriptEnding};
use super::engine_thread::{EngineThread, TIME_LIMIT};
use super::functions::ScriptCallHandler;
use super::output::{ScriptOutput, truncated};
use crate::model::figures::bytes;

const MAX_ERROR_BYTES: usize = 500;

/// Globals last from script to script, unless the engine has to be restarted.
#[derive(Default)]
pub struct Sandbox {
    /// `None` before the first script, and after one that left the engine unfit for more.
    engine: Option<EngineThread>,
}

impl Sandbox {
    /// What the script printed, and how it failed if it did, in words for the model.
    pub fn run(&mut self, script: &str, handler: &mut ScriptCallHandler<'_>) -> String {
        let running = self.engine.take();
        let engine = match running {
            Some(engine) => engine,
            None => match EngineThread::start() {
                Ok(engine) => engine,
                Err(error) => return format!("Error: the sandbox could not start: {error}"),
            },
        };
        let mut output = ScriptOutput::default();
        let ending = engine.run(script, handler, &mut output);

        let mut lines = output.into_lines();
        if let Some(problem) = describe_problem(&ending, &engine) {
            lines.push(format!("Error: {problem}"));
        }
        if matches!(ending, ScriptEnding::Done | ScriptEnding::Threw(_)) {
            self.engine = Some(engine);
        } else {
            lines.push("The sandbox was restarted, and your variables are gone.".to_owned());
        }
        if lines.is_empty() { "(no output)".to_owned() } else { lines.join("\n") }
    }
}

fn describe_problem(ending: &ScriptEnding, engine: &EngineThread) -> Option<String> {
    let problem = match ending {
        ScriptEnding::Done => return None,
        ScriptEnding::OutOfMemory => {
            format!("the script ran out of its {} of memory", bytes(MEMORY_BYTES as u64))
        }
        _ if engine.is_interrupted() => {
            format!("the script was stopped after {}s", TIME_LIMIT.as_secs())
        }
        ScriptEnding::Threw(error) => truncated(error, MAX_ERROR_BYTES).to_owned(),
        ScriptEnding::JobsLeft | ScriptEnding::EngineLost => "the sandbox failed".to_owned(),
    };
    Some(problem)
}
