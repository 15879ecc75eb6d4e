//! Decides what to answer to an event.

use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;

use super::carried::{self, CarriedNote};
use super::event::{EventKind, HookEvent, ToolError};
use super::reply::Reply;
use super::said::Said;
use crate::cli::app::App;
use crate::format::hash_of_error;
use crate::input::store::location::Location;
use crate::metric::alerts::{self, Alert};
use crate::metric::loops::UnloggedError;
use crate::metric::profile::Profile;
use crate::metric::settings::ReportSettings;
use crate::model::id::Digest;
use crate::report::stats::Stats;

/// The prompts that ask for the hand-off to be carried over. They are never sent.
const CARRY_PROMPTS: [&str; 2] = ["/ctxrot:handoff", "ctxrot handoff"];
/// A log that takes longer is read on from a checkpoint by the next run.
const READING_TIME: Duration = Duration::from_secs(2);
/// For the logs of the week that have no summary yet. The next run goes on with the rest.
const WEEK_READING_TIME: Duration = Duration::from_secs(1);
/// Beyond its first few messages, a session gets advice only once in this many turns.
const FIRST_MESSAGES: u64 = 2;
const TURNS_FOR_EACH_MESSAGE: u64 = 25;

pub fn respond(event: &HookEvent, app: &App) -> anyhow::Result<Reply> {
    let cache_dir = app.env.cache_dir.as_deref().context("there is no cache folder")?;
    let cwd = event.cwd.as_deref().unwrap_or(&app.env.cwd).to_string_lossy();
    // Opening a named pipe would wait for a writer.
    let transcript = event.transcript.as_deref().filter(|path| path.is_file());
    let mut reply = Reply::default();
    match (&event.kind, transcript) {
        (EventKind::EndedByClear, _) => carried::note_clear(cache_dir, &event.session_id, &cwd)?,
        (EventKind::StartedByClear { reaches_model }, _) => {
            let Some(note) = carried::take(cache_dir, &cwd) else { return Ok(reply) };
            reply.tell_user("The hand-off note has been carried over.");
            if *reaches_model {
                reply.to_model.push(note);
            } else {
                carried::keep_for_first_prompt(cache_dir, &event.session_id, &note)?;
            }
        }
        (EventKind::Prompt(prompt), _) if CARRY_PROMPTS.contains(&prompt.trim()) => {
            reply.holds_prompt = true;
            match carry(event, transcript, &cwd, app, cache_dir) {
                Ok(message) => reply.tell_user(&message),
                Err(error) => reply.tell_user(&format!("No hand-off was made: {error:#}")),
            }
        }
        (EventKind::Prompt(_), _) if carried::awaits_prompt(cache_dir, &event.session_id) => {
            reply.to_model.extend(carried::take_for_first_prompt(cache_dir, &event.session_id));
        }
        (_, None) => {}
        (EventKind::BeforeCompaction, Some(path)) => {
            reply.to_summary = Some(app.summary_instructions(Location::of_file(path))?);
        }
        (_, Some(path)) => reply = alerts_of_session(event, path, app, cache_dir)?,
    }
    Ok(reply)
}

/// Keeps the session's note, and returns what to tell the user.
fn carry(
    event: &HookEvent,
    transcript: Option<&Path>,
    cwd: &str,
    app: &App,
    cache_dir: &Path,
) -> anyhow::Result<String> {
    let path = transcript.context("this session has no transcript yet")?;
    let note = app.handoff_note(Location::of_file(path))?;
    let folder = note.session.cwd.as_deref().unwrap_or(cwd);
    CarriedNote::new(&event.session_id, folder, &note.text).keep(cache_dir)?;
    Ok(carried::ready_message(note.tokens))
}

fn alerts_of_session(
    event: &HookEvent,
    path: &Path,
    app: &App,
    cache_dir: &Path,
) -> anyhow::Result<Reply> {
    let resumed = app.resume_reading(Location::of_file(path), READING_TIME)?;
    let Some(resumed) = resumed.filter(|resumed| !resumed.reader.is_partial()) else {
        return Ok(Reply::default());
    };
    let read = resumed.reader.session()?;
    let settings =
        ReportSettings { host_window: event.window, is_run_by_host: true, ..app.report_settings() };
    let mut responder = Responder {
        app,
        profile: read.profile,
        stats: &read.stats(&settings),
        said: Said::in_session(cache_dir, path),
        reply: Reply::default(),
    };
    responder.respond(event);
    if matches!(event.kind, EventKind::Prompt(_) | EventKind::Stopped) {
        responder.check_budget(path, &Said::in_any_session(cache_dir));
    }
    let reply = responder.reply;
    // The process is about to end, and freeing a long session's state takes measurable time.
    std::mem::forget(resumed);
    Ok(reply)
}

struct Responder<'a> {
    app: &'a App,
    profile: &'a Profile,
    stats: &'a Stats,
    said: Said,
    reply: Reply,
}

impl Responder<'_> {
    /// Nothing goes to the model when the agent has stopped, since that would force another turn.
    fn respond(&mut self, event: &HookEvent) {
        self.tell_user(alerts::cost_alert(self.stats));
        let cold = || alerts::cold_context(self.profile, self.stats, self.app.now());
        match &event.kind {
            EventKind::Prompt(_) => {
                match cold() {
                    Some(cold) => self.warn_of_cold_prompt(cold),
                    None => self.advise(alerts::advice(self.stats)),
                }
                if !self.reply.holds_prompt {
                    self.tell_model_of_fullness();
                }
            }
            EventKind::Resumed => self.advise(cold()),
            EventKind::Stopped => self.advise(alerts::advice(self.stats)),
            EventKind::ToolDone(error) => {
                let unlogged = error.as_ref().and_then(unlogged_error);
                self.tell_model(alerts::same_error(self.profile, unlogged.as_ref()));
                if !event.may_be_of_subagent {
                    self.tell_model_of_fullness();
                }
            }
            EventKind::BeforeCompaction
            | EventKind::EndedByClear
            | EventKind::StartedByClear { .. } => {}
        }
    }

    fn warn_of_cold_prompt(&mut self, cold: Alert) {
        if self.app.settings.hold_cold_prompt != Some(true) {
            self.advise(Some(cold));
            return;
        }
        let is_first = self.said.claim(cold.subject.and("held"));
        if is_first {
            self.reply.holds_prompt = true;
            self.reply
                .tell_user(&format!("{} Your prompt was held; send it again to go on.", cold.text));
        }
    }

    fn tell_model_of_fullness(&mut self) {
        self.tell_model(alerts::context_fullness(self.stats, &self.app.settings.tell_context_at));
    }

    /// Reads the week's other sessions, until the budget has been found crossed.
    fn check_budget(&mut self, transcript: &Path, said: &Said) {
        let Some(allowance) = self.app.allowance() else { return };
        if said.has(alerts::budget_subject(allowance.dollars, allowance.started)) {
            return;
        }
        let week = self
            .app
            .read_week_within(WEEK_READING_TIME, allowance, Some(transcript))
            .ok()
            .flatten();
        let Some(crossed) = week.and_then(|week| alerts::budget_crossed(&week.budget(None))) else {
            return;
        };
        let is_first = said.claim(crossed.subject);
        if is_first {
            self.reply.tell_user(&crossed.text);
        }
    }

    /// Tells the user what they have not asked to hear of, unless they have been told too much.
    fn advise(&mut self, alert: Option<Alert>) {
        let Some(alert) = alert.filter(|alert| !self.said.has(alert.subject)) else { return };
        let allowed = FIRST_MESSAGES.max(self.profile.session.turns() / TURNS_FOR_EACH_MESSAGE);
        if self.said.count() < allowed {
            self.tell_user(Some(alert));
        }
    }

    fn tell_user(&mut self, alert: Option<Alert>) {
        if let Some(text) = self.claim(alert) {
            self.reply.tell_user(&text);
        }
    }

    fn tell_model(&mut self, alert: Option<Alert>) {
        if let Some(text) = self.claim(alert) {
            self.reply.tell_model(&text);
        }
    }

    /// The alert's text, if this run is the first to say it.
    fn claim(&self, alert: Option<Alert>) -> Option<String> {
        let Alert { subject, text } = alert?;
        let is_first = self.said.claim(subject);
        is_first.then_some(text)
    }
}

fn unlogged_error(error: &ToolError) -> Option<UnloggedError<'_>> {
    let call = error.call_id.as_ref().map(|id| Digest::of(id).into());
    Some(UnloggedError { tool: &error.tool, call, hash: hash_of_error(&error.text)? })
}
