//! Makes each session's row: from a summary where there is one, and from what is true now.

use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::runs::Run;
use super::scan::ScannedLog;
use super::session_list::is_active;
use super::summaries::bytes::append;
use super::summaries::scan::{Summaries, Summariser};
use crate::format::trial::JobReports;
use crate::format::{self, HostQuery};
use crate::input::store::location::ListedLog;
use crate::metric::cache::has_expired;
use crate::metric::limits::host_query;
use crate::metric::settings::ReportSettings;
use crate::model::collections::Name;
use crate::model::event::TerminalState;
use crate::model::host::HostRules;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::report::advice::Action;
use crate::report::health::Grade;
use crate::report::sessions::SessionRow;
use crate::session::keep::NoHistory;
use crate::sys::env::Env;

/// What the rows of one list are made with.
pub struct RowMaker<'a> {
    pub read_settings: &'a ReadSettings,
    pub report_settings: &'a ReportSettings,
    pub reports: &'a JobReports,
}

impl RowMaker<'_> {
    /// Hands the rows of each of `logs`, which are of `catalog`, to `collect` until that breaks.
    pub fn scan(
        &self,
        catalog: &Catalog,
        logs: &[ListedLog],
        collect: &mut (dyn FnMut(ScannedLog<SessionRow>) -> ControlFlow<()> + Send),
    ) {
        let summaries = Summaries::load(catalog, self, self.read_settings.clone(), None);
        summaries.scan(logs, &mut |scanned| {
            let mut rows = Vec::new();
            for bytes in &scanned.sessions {
                if let Ok((_, figures)) =
                    postcard::from_bytes::<(AdviceTerms<'_>, RowFigures)>(bytes)
                {
                    rows.push(figures.into_row(&scanned.path, self.report_settings, self.reports));
                }
            }
            collect(scanned.with_sessions(rows))
        });
        // If the summaries cannot be saved, the next run only has more to read.
        let _ = summaries.save();
    }
}

impl Summariser<NoHistory> for RowMaker<'_> {
    fn kind(&self) -> String {
        format!("rows, {:?}", ReportSettings { now: None, ..self.report_settings.clone() })
    }

    fn summarise(&self, read: &ReadSession<'_>) -> Vec<u8> {
        let settings = self.report_settings;
        let query = host_query(&read.profile.session, &read.log, settings);
        let rules = digest_of(&(read.log.host_rules)(&query));
        let figures = RowFigures::of(read, settings);
        let terms = AdviceTerms {
            format: read.log.format,
            project: query.project,
            model: query.model,
            provider: query.provider,
            client_version: query.client_version,
            has_logged_window: query.has_logged_window,
            last_record: query.last_record,
            rules,
            cache_expires_at: figures.cache_expires_at,
            is_cold: has_expired(figures.cache_expires_at, settings.now),
        };
        let mut bytes = Vec::new();
        append(&mut bytes, &(terms, figures));
        bytes
    }

    fn still_holds(&self, log: &Path, summary: &[u8]) -> bool {
        let terms = postcard::from_bytes::<AdviceTerms<'_>>(summary);
        terms
            .is_ok_and(|terms| terms.still_hold(log, &self.read_settings.env, self.report_settings))
    }
}

/// What a row's advice takes from the clock and from the host's settings, and how to ask again.
#[derive(Serialize, Deserialize)]
struct AdviceTerms<'a> {
    format: &'a str,
    project: Option<&'a str>,
    model: &'a str,
    provider: &'a str,
    client_version: &'a str,
    has_logged_window: bool,
    last_record: Option<Time>,
    /// A hash of the rules that the host gave for the fields above.
    rules: Digest,
    cache_expires_at: Option<Time>,
    is_cold: bool,
}

impl AdviceTerms<'_> {
    fn still_hold(&self, log: &Path, env: &Env, settings: &ReportSettings) -> bool {
        let Some(format) = format::named(self.format) else { return false };
        let query = HostQuery {
            env,
            log,
            project: self.project,
            model: self.model,
            provider: self.provider,
            client_version: self.client_version,
            has_logged_window: self.has_logged_window,
            last_record: self.last_record,
            now: settings.now,
            is_running: settings.is_run_by_host,
            ignores_file_dates: false,
        };
        has_expired(self.cache_expires_at, settings.now) == self.is_cold
            && digest_of(&(format.host_rules)(&query)) == self.rules
    }
}

fn digest_of(rules: &HostRules) -> Digest {
    let mut bytes = Vec::new();
    append(&mut bytes, rules);
    Digest::of(bytes)
}

/// The part of a row that comes from the session's log.
#[derive(Serialize, Deserialize)]
struct RowFigures {
    id: String,
    format: Name,
    project: Option<String>,
    title: Option<String>,
    model: Option<Name>,
    started_at: Option<Time>,
    last_activity: Option<Time>,
    terminal_state: Option<TerminalState>,
    looping: bool,
    turns: u64,
    context_tokens: Option<Tokens>,
    grade: Option<Grade>,
    advice: Action,
    cost_usd: Option<Usd>,
    avoidable_usd: Option<Usd>,
    lower_bound: bool,
    cache_expires_at: Option<Time>,
}

pub fn session_row<H>(
    read: &ReadSession<'_, H>,
    settings: &ReportSettings,
    reports: &JobReports,
) -> SessionRow {
    RowFigures::of(read, settings).into_row(read.log.path, settings, reports)
}

impl RowFigures {
    fn of<H>(read: &ReadSession<'_, H>, settings: &ReportSettings) -> Self {
        let stats = read.stats(settings);
        let info = stats.session;
        Self {
            id: info.id,
            format: info.format.into(),
            project: read.profile.session.facts.project().map(str::to_owned),
            title: info.title,
            model: info.model,
            started_at: info.started_at,
            last_activity: info.ended_at,
            terminal_state: info.terminal_state,
            looping: stats.loops.iter().any(|found| found.in_progress),
            turns: stats.usage.turns,
            context_tokens: stats.context.tokens,
            grade: stats.signal.grade,
            advice: stats.advice.action,
            cost_usd: stats.cost.total_usd,
            avoidable_usd: stats.cost.avoidable_usd,
            lower_bound: stats.cost.lower_bound,
            cache_expires_at: stats.cache.expires_at,
        }
    }

    fn into_row(self, log: &Path, settings: &ReportSettings, reports: &JobReports) -> SessionRow {
        let agent = format::named(&self.format).map_or("", |format| format.name);
        let run = Run::of_log(log, agent, self.terminal_state, reports);
        let task = run.trial.as_ref().map(|trial| trial.task.clone());
        let trial = run.trial.unwrap_or_default();
        let mut row = SessionRow {
            id: self.id,
            agent,
            path: log.display().to_string(),
            project: self.project,
            title: self.title,
            model: self.model,
            started_at: self.started_at,
            last_activity: self.last_activity,
            terminal_state: self.terminal_state,
            task,
            outcome: trial.outcome,
            reward: trial.reward,
            unfinished: false,
            problems: trial.problems,
            active: false,
            looping: self.looping,
            turns: self.turns,
            context_tokens: self.context_tokens,
            grade: self.grade,
            advice: self.advice,
            cost_usd: self.cost_usd,
            avoidable_usd: self.avoidable_usd,
            lower_bound: self.lower_bound,
        };
        row.active = is_active(&row, settings.now);
        row.unfinished = run.is_unfinished && !row.active;
        row
    }
}
