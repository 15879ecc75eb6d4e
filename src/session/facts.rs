//! What a log says about its session as a whole.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::event::{Fact, RequestShape, TerminalState};
use crate::model::host::HostRules;
use crate::model::id::{Digest, RequestId};
use crate::model::paths;
use crate::model::response::Modifiers;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};
use crate::report::cache::MissCause;

/// How many requests and request shapes are remembered: enough for those in flight, and a few
/// changes of shape.
const REMEMBERED: usize = 8;
/// Bounds the work for each path of a tool call.
const MAX_NAMED_PATHS: usize = 512;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub id: Option<Box<str>>,
    pub title: Option<Box<str>>,
    pub first_prompt: Option<Box<str>>,
    pub last_prompt_at: Option<Time>,
    pub program: Option<Name>,
    pub framework: Option<Name>,
    pub is_incomplete: bool,
    pub has_unlogged_request: bool,
    pub(super) marks_compactions: bool,
    /// A task has started, and has neither named its model nor had output.
    pub(super) is_before_task_model: bool,
    pub first_cwd: Option<Box<str>>,
    pub cwd: Box<str>,
    /// The paths beyond the project that the user has named, resolved if the folder was known.
    pub named_paths: Vec<String>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub terminal_state: Option<TerminalState>,
    /// The model of responses that name none.
    pub model: Name,
    /// The modifiers of responses that have none.
    pub service_tier: Modifiers,
    pub provider: Name,
    pub client_version: Name,
    /// Changes whenever the log shows that the client was started.
    pub client_starts: u32,
    /// The current phase, where the log names them.
    pub phase: Option<Name>,
    pub window: Option<Tokens>,
    /// The host's rules, where an export gives them.
    pub host_rules: Option<HostRules>,
    pub host_total: Option<Usd>,
    /// The main thread had this many turns when the host gave its total.
    pub host_total_turns: u64,
    /// The tokens of all prompts, by the host's own count.
    pub host_prompts: Tokens,
    /// The shape of the latest turn's request.
    pub shape: Option<RequestShape>,
    /// Newest first, by hash.
    shapes: VecDeque<(Digest, RequestShape)>,
    /// Newest first, each with the hash of its shape.
    requests: VecDeque<(RequestId, Digest)>,
}

impl Facts {
    pub fn project(&self) -> Option<&str> {
        self.first_cwd.as_deref().map(paths::project_of)
    }

    /// A resolved `file` as seen from where the session began, or whole if it lies elsewhere.
    pub fn relative_path<'a>(&self, file: &'a str) -> &'a str {
        let Some(first_cwd) = &self.first_cwd else { return file };
        let below = paths::below(&paths::resolve(first_cwd, "."), file);
        below.and_then(|rest| rest.strip_prefix('/')).unwrap_or(file)
    }

    /// The session's id, or an empty string until the log has given one.
    pub fn id_or_empty(&self) -> &str {
        self.id.as_deref().unwrap_or_default()
    }

    pub fn note_time(&mut self, time: Option<Time>) {
        let Some(time) = time else { return };
        self.started = Some(self.started.map_or(time, |started| started.min(time)));
        self.ended = self.ended.max(Some(time));
    }

    /// `turns` is how many the main thread has had.
    pub fn note(&mut self, fact: &Fact, turns: u64) {
        match fact {
            Fact::Cwd(cwd) => {
                self.cwd.clone_from(cwd);
                if self.first_cwd.is_none() {
                    self.first_cwd = Some(cwd.clone());
                }
            }
            Fact::NamedPaths(paths) => self.note_named_paths(paths),
            Fact::Title(title) => self.title = Some(title.clone()),
            Fact::Program(program) => self.program = Some(program.clone()),
            Fact::Framework(framework) => self.framework = Some(framework.clone()),
            Fact::Incomplete => self.is_incomplete = true,
            Fact::MarksCompactions => self.marks_compactions = true,
            Fact::UnloggedRequest => self.has_unlogged_request = true,
            Fact::Model(model) => {
                self.model.clone_from(model);
                self.is_before_task_model = false;
            }
            Fact::ServiceTier(modifiers) => self.service_tier = *modifiers,
            Fact::Provider(provider) => self.provider.clone_from(provider),
            Fact::ClientVersion(version) => self.client_version.clone_from(version),
            Fact::ClientStarted => self.client_starts = self.client_starts.wrapping_add(1),
            Fact::HostPrompts(tokens) => self.host_prompts = *tokens,
            Fact::Window(window) => self.set_window(Some(*window)),
            Fact::HostTotal(total) => {
                self.host_total = Some(*total);
                self.host_total_turns = turns;
            }
            Fact::Ended(state) => self.terminal_state = Some(*state),
            Fact::RequestShape(hash, shape) => {
                self.shapes.retain(|(known, _)| known != hash);
                remember(&mut self.shapes, (*hash, shape.clone()));
                if self.shape.is_none() {
                    self.shape = Some(shape.clone());
                }
            }
            Fact::Request { id, shape } => remember(&mut self.requests, (*id, *shape)),
            Fact::Phase(phase) => self.phase = Some(phase.clone()),
            // The fold acts on these, and keeps no fact of them.
            Fact::Origin(_)
            | Fact::TaskGiven(_)
            | Fact::Spawned(_)
            | Fact::SpawnedBy(..)
            | Fact::StartupParts(_)
            | Fact::UnloggedTools(_)
            | Fact::Stamp(_)
            | Fact::Totals(_)
            | Fact::NextResultFails => {}
        }
    }

    /// Takes from `header` what an export says of its session apart from the events.
    pub fn add_header(&mut self, header: Self) {
        self.id = header.id;
        self.title = header.title;
        self.program = header.program;
        self.framework = header.framework;
        self.is_incomplete |= header.is_incomplete;
    }

    fn note_named_paths(&mut self, named: &[Box<str>]) {
        let project = self.project().map(|project| paths::folder_key(project).into_owned());
        for path in named {
            let mut path = path.to_string();
            if let Some(project) = &project {
                path = paths::resolve(&self.cwd, &path).into();
                if paths::below(project, &path).is_some() {
                    continue;
                }
            }
            if self.named_paths.len() < MAX_NAMED_PATHS && !self.named_paths.contains(&path) {
                self.named_paths.push(path);
            }
        }
    }

    /// A window of zero is an unknown one.
    pub fn set_window(&mut self, window: Option<Tokens>) {
        self.window = window.filter(|window| !window.is_zero());
    }

    /// Moves on to the shape of `request`. Returns what changed, since that breaks the cache.
    pub fn use_shape_of(&mut self, request: RequestId) -> Option<MissCause> {
        let (_, wanted) = self.requests.iter().find(|(id, _)| *id == request)?;
        let (_, shape) = self.shapes.iter().find(|(hash, _)| hash == wanted)?;
        let current = self.shape.as_mut()?;
        if current == shape {
            return None;
        }
        let has_same_tools = current.tools_hash == shape.tools_hash;
        current.clone_from(shape);
        Some(if has_same_tools { MissCause::SystemChanged } else { MissCause::ToolsChanged })
    }
}

fn remember<T>(recent: &mut VecDeque<T>, value: T) {
    recent.truncate(REMEMBERED - 1);
    recent.push_front(value);
}
