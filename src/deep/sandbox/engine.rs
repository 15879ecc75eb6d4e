//! QuickJS, on the sandbox's thread. It has the language's own objects, no module loader, and one
//! way out: a message to the thread that started it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use rquickjs::context::EvalOptions;
use rquickjs::{Coerced, Context, Ctx, Error, Function, Object, Promise, Runtime, Value};

pub const MEMORY_BYTES: usize = 128_000_000;
pub const STACK_BYTES: usize = 1_000_000;

pub enum Event {
    /// A call to the host, whose arguments and answer are JSON.
    Call {
        name: String,
        arguments: String,
        answer: Sender<String>,
    },
    Ended(Ending),
}

pub enum Ending {
    Done,
    Threw(String),
    OutOfMemory,
    /// It left jobs queued, which would run on in the next script's time.
    Unfinished,
}

/// Runs scripts until there are no more. A script is interrupted when `stop` is set.
pub fn serve(
    scripts: &Receiver<String>,
    events: &Sender<Event>,
    stop: Arc<AtomicBool>,
) -> rquickjs::Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || stop.load(Ordering::Relaxed))));
    Context::full(&runtime)?.with(|ctx| {
        let host = Function::new(ctx.clone(), host(events.clone()))?;
        let print: Function<'_> =
            ctx.eval::<Function<'_>, _>(include_str!("prelude.js"))?.call((host,))?;
        for script in scripts {
            let ending = match evaluate(&ctx, &script, &print) {
                Ok(()) => Ending::Done,
                Err(error) => failure(&ctx, &error),
            };
            let ending = if ctx.drain_jobs().is_ok() { ending } else { Ending::Unfinished };
            if events.send(Event::Ended(ending)).is_err() {
                break;
            }
        }
        Ok(())
    })
}

/// With nobody left to answer, the answer is not JSON, and so the script throws.
fn host(events: Sender<Event>) -> impl Fn(String, String) -> String {
    move |name, arguments| {
        let (answer, answered) = channel();
        let sent = events.send(Event::Call { name, arguments, answer }).ok();
        sent.and_then(|()| answered.recv().ok()).unwrap_or_default()
    }
}

/// Prints the value of the script's last expression, as a console would.
fn evaluate<'js>(ctx: &Ctx<'js>, script: &str, print: &Function<'js>) -> rquickjs::Result<()> {
    let mut options = EvalOptions::default();
    (options.strict, options.promise) = (false, true);
    let running: Promise<'js> = ctx.eval_with_options(redeclarable(script), options)?;
    let mut last: Value<'js> = running.finish::<Object<'js>>()?.get("value")?;
    if let Some(promise) = last.as_promise().cloned() {
        last = promise.finish()?;
    }
    if last.is_undefined() { Ok(()) } else { print.call((last,)) }
}

/// Models reuse names from script to script, which a global `const` or `let` would forbid.
fn redeclarable(script: &str) -> String {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:const|let) +([\w$]+ *[=,;]|[\[{])").expect("a fixed pattern")
    });
    DECLARATION.replace_all(script, "var $1").into_owned()
}

fn failure(ctx: &Ctx<'_>, error: &Error) -> Ending {
    let thrown = match error {
        Error::Exception => ctx.catch(),
        Error::Allocation => return Ending::OutOfMemory,
        Error::WouldBlock => return Ending::Threw("it awaits a promise that never settles".into()),
        _ => return Ending::Threw(error.to_string()),
    };
    match thrown.get::<Coerced<String>>() {
        // QuickJS throws null when there is no room even for the error.
        _ if thrown.is_null() => Ending::OutOfMemory,
        Ok(Coerced(text)) if text.starts_with("InternalError: out of memory") => {
            Ending::OutOfMemory
        }
        Ok(Coerced(text)) => Ending::Threw(text),
        Err(_) => {
            ctx.catch();
            Ending::Threw("it threw a value that cannot be shown".into())
        }
    }
}
