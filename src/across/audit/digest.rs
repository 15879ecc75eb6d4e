//! What an audit needs of a session besides its recording: its host, and the names in its context.

use std::path::PathBuf;

use crate::format::HostQuery;
use crate::metric::limits::limits;
use crate::metric::origin::{self, ItemPart, OriginKind};
use crate::metric::settings::ReportSettings;
use crate::model::collections::{Name, Set};
use crate::model::content::ToolAction;
use crate::model::id::Serial;
use crate::model::paths;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::read::session::ReadSession;
use crate::report::audit::SubjectKind;
use crate::session::facts::Facts;
use crate::session::history::History;
use crate::session::item::Item;
use crate::sys::env::Env;

/// A result of up to this size is never worth cutting.
pub const MODEST_RESULT_BYTES: u64 = 10_000;
/// A file is large if this much of it is sent at once.
const LARGE_FILE_BYTES: f64 = 20_000.0;

pub struct SessionDigest {
    pub client_version: Name,
    /// The model of the last turn.
    pub model: Name,
    pub project: Option<Box<str>>,
    pub window: Option<Tokens>,
    /// The user's own figure for the part of the model's window that its host uses.
    pub used_window: Option<Tokens>,
    /// Entries in the host's lists of skills, servers and subagents.
    pub listings: Vec<NamedPart>,
    /// The skills, servers and subagents that were used.
    pub used: Set<(SubjectKind, Name)>,
    pub instructions: Vec<NamedPart>,
    /// Results over [`MODEST_RESULT_BYTES`], by their command or tool. A subagent's report is none.
    pub large_results: Vec<NamedPart>,
    /// Large files that were read, attached or sent again.
    pub large_files: Vec<NamedPart>,
    log: PathBuf,
    first_cwd: Option<Box<str>>,
    provider: Name,
    has_logged_window: bool,
}

pub struct NamedPart {
    pub item: Serial,
    pub kind: SubjectKind,
    pub name: Name,
    /// The part's share of its item.
    pub share: f64,
    pub bytes: f64,
    /// The host sent it, and no tool was asked for it.
    pub is_notice: bool,
}

impl NamedPart {
    fn of(item: &Item, kind: SubjectKind, name: Name, share: f64) -> Self {
        let bytes = f64::from(item.bytes) * share;
        let is_notice = item.source == ItemSource::Notice;
        Self { item: item.serial, kind, name, share, bytes, is_notice }
    }

    pub fn key(&self) -> (SubjectKind, Name) {
        (self.kind, self.name.clone())
    }
}

impl SessionDigest {
    pub fn of(read: &ReadSession<'_, History>, settings: &ReportSettings) -> Self {
        let session = &read.profile.session;
        let facts = &session.facts;
        let model = session.last_model();
        let mut digest = Self {
            client_version: facts.client_version.clone(),
            project: facts.project().map(Box::from),
            window: limits(session, &read.log, settings).window.map(|window| window.tokens),
            used_window: model.and_then(|model| model.price?.compact_window),
            listings: Vec::new(),
            used: Set::default(),
            instructions: Vec::new(),
            large_results: Vec::new(),
            large_files: Vec::new(),
            log: read.log.path.to_owned(),
            first_cwd: facts.first_cwd.clone(),
            model: model.map_or(&facts.model, |model| &model.name).clone(),
            provider: facts.provider.clone(),
            has_logged_window: facts.window.is_some(),
        };
        let spans = read.history.spans(&session.context);
        let stays = spans.chunk_by(|a, b| a.item.serial == b.item.serial);
        let items = stays.map(|stays| stays[0].item);
        for item in items.chain(session.context.pending.iter().map(|pending| &pending.item)) {
            digest.add_item(item, read.history, facts);
        }
        digest
    }

    /// Asks what the host would do if the session began now, on a client of `version`.
    pub fn query_now<'a>(&'a self, env: &'a Env, version: &'a str) -> HostQuery<'a> {
        HostQuery {
            env,
            log: &self.log,
            project: self.first_cwd.as_deref(),
            model: &self.model,
            provider: &self.provider,
            client_version: version,
            has_logged_window: self.has_logged_window,
            last_record: None,
            now: None,
            is_running: false,
            ignores_file_dates: true,
        }
    }

    fn add_item(&mut self, item: &Item, history: &History, facts: &Facts) {
        let is_report =
            item.tool.is_some_and(|tool| tool.is_report || tool.action == ToolAction::Spawn);
        if item.source == ItemSource::ToolResult
            && u64::from(item.bytes) > MODEST_RESULT_BYTES
            && !is_report
        {
            self.large_results.push(large_result(item, history));
        }
        for part in origin::parts(item, history) {
            let kind = match part.kind {
                OriginKind::Skill => SubjectKind::Skill,
                OriginKind::Mcp => SubjectKind::McpServer,
                OriginKind::Subagent => SubjectKind::Subagent,
                OriginKind::Instructions | OriginKind::File => {
                    self.add_file(item, &part, facts);
                    continue;
                }
                OriginKind::Hook => continue,
            };
            if part.is_listing {
                self.listings.push(NamedPart::of(item, kind, part.name, part.share));
            } else {
                self.used.insert((kind, part.name));
            }
        }
    }

    fn add_file(&mut self, item: &Item, part: &ItemPart, facts: &Facts) {
        if part.kind == OriginKind::Instructions {
            let name = name_in_project(&part.name, facts);
            self.instructions.push(NamedPart::of(
                item,
                SubjectKind::Instructions,
                name,
                part.share,
            ));
        } else if !item.source.is_model_output()
            && item.source != ItemSource::Image
            && f64::from(item.bytes) * part.share >= LARGE_FILE_BYTES
        {
            let name = name_in_project(&part.name, facts);
            self.large_files.push(NamedPart::of(item, SubjectKind::File, name, part.share));
        }
    }
}

fn large_result(item: &Item, history: &History) -> NamedPart {
    let commands = history.label(item).map(|label| &label.commands[..]).unwrap_or_default();
    if !item.tool.is_some_and(|tool| tool.is_shell) {
        return NamedPart::of(item, SubjectKind::Tool, item.name.clone(), 1.0);
    }
    NamedPart::of(item, SubjectKind::Command, commands.first().unwrap_or(&item.name).clone(), 1.0)
}

/// A file's path from its project's name on, so that it is the same in each worktree.
fn name_in_project(path: &str, facts: &Facts) -> Name {
    let relative = facts.relative_path(path);
    match facts.project() {
        Some(project) if relative != path => {
            format!("{}/{relative}", paths::last_name(project)).into()
        }
        _ => path.into(),
    }
}
