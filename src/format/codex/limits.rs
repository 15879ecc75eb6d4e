//! The usage limits that a `token_count` reports.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::collections::Name;
use crate::model::event::Event;
use crate::model::limit::LimitReading;
use crate::model::time::Time;

/// The id of the limit that all ordinary use counts against. Older clients give no id.
const MAIN_LIMIT: &str = "codex";

/// A window without a time of reset, as the first clients logged it, cannot be placed.
pub fn decode(limits: Json<'_>, time: Json<'_>, builder: &mut EventBuilder) {
    let Some(time) = time.time() else { return };
    let [id, primary, secondary] = limits.pick(["limit_id", "primary", "secondary"]);
    let limit = id.nonempty().filter(|id| *id != MAIN_LIMIT).map(Name::from);
    // Which of the two is the weekly one depends on the plan.
    for window in [primary, secondary] {
        if let Some(reading) = reading_of(window, time, limit.clone()) {
            builder.events.push(Event::Limit(Box::new(reading)));
        }
    }
}

fn reading_of(window: Json<'_>, time: Time, limit: Option<Name>) -> Option<LimitReading> {
    let [used, minutes, resets_at, resets_in] =
        window.pick(["used_percent", "window_minutes", "resets_at", "resets_in_seconds"]);
    let resets_at = match resets_at.time() {
        Some(resets_at) => resets_at,
        None => time.plus_seconds(resets_in.count()? as f64),
    };
    let mut minutes = u32::try_from(minutes.count()?).ok().filter(|minutes| *minutes > 0)?;
    // Older servers gave 299 and 10,079.
    if minutes % 60 == 59 {
        minutes += 1;
    }
    let used_percent = used.number().filter(|used| used.is_finite() && *used >= 0.0)?;
    Some(LimitReading { time, limit, minutes, resets_at, used_percent })
}
