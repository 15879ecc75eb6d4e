//! Which settings can change what each command does. A command's help shows only those.

/// Where sessions are searched for.
const SEARCH: &[&str] = &["dir", "db"];
const DECODING: &[&str] = &["input-format", "threads"];
/// How the items of a context are sized, and turns are priced.
const MEASURING: &[&str] = &["method", "tokenizer", "prices"];
/// Applies to a log that is read once. One that is followed is never mapped.
const MAPPING: &[&str] = &["no-mmap"];
/// How full the context is, and so the forecast and the entropy.
const LIMITS: &[&str] = &["window", "compact-at"];
/// The advice also depends on the limits, and on whether the cache is cold by now.
const ADVICE: &[&str] = &["window", "compact-at", "horizon", "now"];
/// What counts as a tangent, and so as noise.
const NOISE: &[&str] = &["scope"];
const ALERT: &[&str] = &["cost-alert"];
const BUDGET: &[&str] = &["weekly-budget", "week-start", "timezone", "now"];
/// What a date or a span on the command line means.
const PERIOD: &[&str] = &["timezone", "now"];
/// How times are shown.
const TIMES: &[&str] = &["timezone"];
const COLOUR: &[&str] = &["color"];

/// The settings by their flags' names, some more than once. `None` for an unknown command.
pub fn settings_used_by(command: &str) -> Option<Vec<&'static str>> {
    let reading_text = &[SEARCH, DECODING, MAPPING, COLOUR].concat();
    let following = &[SEARCH, DECODING, MEASURING, COLOUR].concat();
    let reading = &[following, MAPPING].concat();
    let lists: &[&[&str]] = match command {
        "stats" => &[reading, ADVICE, NOISE, ALERT, BUDGET],
        "explain" | "show" => &[reading, NOISE, TIMES],
        "analyze" => &[reading_text, TIMES],
        "tail" => &[reading, TIMES],
        "deep-analyze" => &[reading, ADVICE, NOISE, ALERT],
        "usage" => &[reading, ADVICE, NOISE, BUDGET],
        "sessions" => &[reading, ADVICE, NOISE, PERIOD],
        "continuity" => &[reading],
        "handoff" => &[reading_text],
        "audit" => &[reading, LIMITS, PERIOD],
        "simulate" => &[reading, PERIOD, &["compact-at"]],
        "compare" => &[reading, PERIOD, &["window"]],
        "check" => &[reading, LIMITS, NOISE, BUDGET],
        "clean" => &[reading, LIMITS, NOISE, TIMES, &["now"]],
        "report" => &[reading, ADVICE, NOISE, ALERT, TIMES],
        "export" => &[reading, PERIOD],
        "watch" | "dashboard" => &[following, ADVICE, NOISE, ALERT, TIMES],
        "statusline" => &[following, ADVICE, NOISE, ALERT, BUDGET, &["template"]],
        "hook" => &[
            SEARCH,
            DECODING,
            MEASURING,
            MAPPING,
            ADVICE,
            NOISE,
            ALERT,
            BUDGET,
            &["hold-cold-prompt", "tell-context-at"],
        ],
        "savings" => &[COLOUR],
        "reset" => &[SEARCH],
        "schema" | "completions" | "man" => &[],
        _ => return None,
    };
    Some(lists.concat())
}
