//! QuickJS, on the sandbox's thread. The engine has the language's own objects, no module loader,
//! and one way out: a message to the thread that started it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use rquickjs::context::EvalOptions;
use rquickjs::{Coerced, Context, Ctx, Error, Function, Object, Promise, Runtime, Value};

pub const MEMORY_BYTES: usize = 128_000_000;
pub const STACK_BYTES: usize = 1_000_000;
const PRELUDE: &str = include_str!("prelude.js");

/// What the engine tells the thread that started it.
pub enum EngineEvent {
    Call(ScriptCall),
    Ended(ScriptEnding),
}

/// A script's call to a function outside the engine, which waits for the answer.
pub struct ScriptCall {
    pub name: String,
    /// A JSON array.
    pub arguments: String,
    /// Takes the JSON of `[error, value]`.
    pub answer: Sender<String>,
}

pub enum ScriptEnding {
    Done,
    Threw(String),
    OutOfMemory,
    /// The script left jobs queued, which would run on in the next script's time.
    JobsLeft,
    /// The engine is gone, or ignores the interrupt. The engine itself never sends this.
    EngineLost,
}

/// Runs scripts until there are no more. A script is stopped when `interrupt` is set.
pub fn serve(
    scripts: &Receiver<String>,
    events: &Sender<EngineEvent>,
    interrupt: Arc<AtomicBool>,
) -> rquickjs::Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || interrupt.load(Ordering::Relaxed))));
    Context::full(&runtime)?.with(|ctx| run_scripts(&ctx, scripts, events))
}

fn run_scripts(
    ctx: &Ctx<'_>,
    scripts: &Receiver<String>,
    events: &Sender<EngineEvent>,
) -> rquickjs::Result<()> {
    let print = define_globals(ctx, events.clone())?;
    for script in scripts {
        let mut ending = match evaluate(ctx, &script, &print) {
            Ok(()) => ScriptEnding::Done,
            Err(error) => ending_after(ctx, &error),
        };
        if ctx.drain_jobs().is_err() {
            ending = ScriptEnding::JobsLeft;
        }
        if events.send(EngineEvent::Ended(ending)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Runs the prelude, and returns its `print` function.
fn define_globals<'js>(
    ctx: &Ctx<'js>,
    events: Sender<EngineEvent>,
) -> rquickjs::Result<Function<'js>> {
    let call_out = move |name: String, arguments: String| send_call(&events, name, arguments);
    let call_out = Function::new(ctx.clone(), call_out)?;
    let prelude: Function<'js> = ctx.eval(PRELUDE)?;
    prelude.call((call_out,))
}

/// Waits for the answer. With nobody left to give one it is empty, which is not JSON, and so the
/// script throws.
fn send_call(events: &Sender<EngineEvent>, name: String, arguments: String) -> String {
    let (answer, answer_receiver) = channel();
    if events.send(EngineEvent::Call(ScriptCall { name, arguments, answer })).is_err() {
        return String::new();
    }
    answer_receiver.recv().unwrap_or_default()
}

/// Prints the value of the script's last expression, as a console would.
fn evaluate<'js>(ctx: &Ctx<'js>, script: &str, print: &Function<'js>) -> rquickjs::Result<()> {
    let mut options = EvalOptions::default();
    options.strict = false;
    // Allows `await` at the top level. The script then resolves to `{value}`.
    options.promise = true;
    let running: Promise<'js> = ctx.eval_with_options(make_redeclarable(script), options)?;
    let mut last: Value<'js> = running.finish::<Object<'js>>()?.get("value")?;
    if let Some(promise) = last.as_promise().cloned() {
        last = promise.finish()?;
    }
    if last.is_undefined() {
        return Ok(());
    }
    print.call((last,))
}

/// Models reuse names from script to script, which a global `const` or `let` would forbid.
fn make_redeclarable(script: &str) -> String {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:const|let) +([\w$]+ *[=,;]|[\[{])").expect("a fixed pattern")
    });
    DECLARATION.replace_all(script, "var $1").into_owned()
}

fn ending_after(ctx: &Ctx<'_>, error: &Error) -> ScriptEnding {
    match error {
        Error::Exception => catch_exception(ctx),
        Error::Allocation => ScriptEnding::OutOfMemory,
        Error::WouldBlock => ScriptEnding::Threw("it awaits a promise that never settles".into()),
        _ => ScriptEnding::Threw(error.to_string()),
    }
}

fn catch_exception(ctx: &Ctx<'_>) -> ScriptEnding {
    let thrown = ctx.catch();
    // QuickJS throws null when there is no room even for the error.
    if thrown.is_null() {
        return ScriptEnding::OutOfMemory;
    }
    let Ok(Coerced(text)) = thrown.get::<Coerced<String>>() else {
        // Making a string of the value has thrown in turn, and that exception must be cleared.
        ctx.catch();
        return ScriptEnding::Threw("it threw a value that cannot be shown".into());
    };
    if text.starts_with("InternalError: out of memory") {
        return ScriptEnding::OutOfMemory;
    }
    ScriptEnding::Threw(text)
}
