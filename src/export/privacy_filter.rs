//! Takes out of events what an export must not hold. The patterns here name every variant, and
//! every field of a prompt and a tool call, so that new text cannot be exported unnoticed.

use super::conversation::ContentPolicy;
use super::stand_ins::StandIns;
use crate::model::collections::Name;
use crate::model::content::{Content, ContentKind, ToolCall};
use crate::model::event::{Fact, Stamp};
use crate::model::origin::{ContentNames, ItemPart, OriginKind};
use crate::model::overlap::Wording;
use crate::model::shell::ShellCall;
use crate::report::stats::SessionInfo;

/// Replaces every hash of a text, since a short text can be guessed from its hash. Without content
/// it also removes labels, and replaces the names in paths and of phases. It does so for a redacted
/// export too: these are pieces of a text, in which a secret can no longer be told by its shape.
pub struct PrivacyFilter {
    omits_text: bool,
    stand_ins: StandIns,
}

impl PrivacyFilter {
    pub fn new(info: &SessionInfo, content_policy: ContentPolicy) -> Self {
        Self {
            omits_text: content_policy != ContentPolicy::Include,
            stand_ins: StandIns::new(&info.id, info.cwd.as_deref().unwrap_or_default()),
        }
    }

    pub fn fact(&mut self, fact: &mut Fact) {
        match fact {
            Fact::Cwd(folder) => self.path(folder),
            Fact::Phase(name) if self.omits_text => *name = self.stand_ins.phase(name),
            Fact::RequestShape(hash, shape) => {
                for digest in [hash, &mut shape.system_hash, &mut shape.tools_hash] {
                    *digest = self.stand_ins.digest(*digest);
                }
            }
            Fact::Request { shape, .. } => *shape = self.stand_ins.digest(*shape),
            Fact::NamedPaths(paths) => {
                for path in paths {
                    self.path(path);
                }
            }
            Fact::StartupParts(parts) => self.parts(parts),
            Fact::Stamp(Stamp { branch, subagent_type, version: _ }) => {
                self.name(branch);
                self.name(subagent_type);
            }
            Fact::Title(title) => self.label(title),
            Fact::Phase(_)
            | Fact::Program(_)
            | Fact::Framework(_)
            | Fact::Incomplete
            | Fact::UnloggedRequest
            | Fact::UnloggedTools(_)
            | Fact::MarksCompactions
            | Fact::Spawned(_)
            | Fact::SpawnedBy(..)
            | Fact::Model(_)
            | Fact::Window(_)
            | Fact::HostTotal(_)
            | Fact::HostPrompts(_)
            | Fact::Ended(_)
            | Fact::Origin(_)
            | Fact::TaskGiven(_)
            | Fact::ServiceTier(_)
            | Fact::Provider(_)
            | Fact::ClientVersion(_)
            | Fact::ClientStarted
            | Fact::Totals(_)
            | Fact::NextResultFails => {}
        }
    }

    pub fn content(&mut self, content: &mut Content) {
        content.key = content.key.map(|key| self.stand_ins.digest(key));
        if let Some(names) = &mut content.names {
            let ContentNames { parts, command, agents, call: _, reads_skills: _ } = &mut **names;
            self.parts(parts);
            if let Some(command) = command {
                self.name(command);
            }
            // Codex's id for a subagent may be a path, with the name of its task.
            for (id, _) in agents.iter_mut().filter(|(id, _)| id.starts_with('/')) {
                self.name(id);
            }
        }
        match &mut content.kind {
            ContentKind::Prompt { hash, opening } => {
                *hash = None;
                self.label(opening);
            }
            ContentKind::Reply(Some(wording)) => {
                let triples = wording.triples().iter();
                *wording =
                    Wording::of_triples(triples.map(|&hash| self.stand_ins.number(hash)).collect());
            }
            ContentKind::ToolCall(call) => self.tool_call(call),
            ContentKind::ToolResult(result) => {
                for digest in [&mut result.hash, &mut result.error_hash].into_iter().flatten() {
                    *digest = self.stand_ins.digest(*digest);
                }
            }
            ContentKind::Reply(None)
            | ContentKind::Thinking
            | ContentKind::Image { pixels: _, call: _ }
            | ContentKind::Notice(_)
            | ContentKind::Summary => {}
        }
    }

    fn tool_call(&mut self, call: &mut ToolCall) {
        let ToolCall {
            target,
            target_hash,
            input_hash,
            paths,
            workdir,
            new_worktree,
            shell,
            id: _,
            logged_id: _,
            tool: _,
            action: _,
            is_opaque: _,
            changes_files: _,
        } = call;
        self.label(target);
        for digest in [target_hash, input_hash] {
            *digest = self.stand_ins.digest(*digest);
        }
        for path in paths.iter_mut().chain(workdir).chain(new_worktree) {
            self.path(path);
        }
        if let Some(ShellCall { commands, reads, other_effect: _ }) = shell.as_deref_mut() {
            if self.omits_text {
                commands.clear();
            }
            for file in reads.iter_mut().filter_map(|read| read.file.as_mut()) {
                self.path(file);
            }
        }
    }

    /// An MCP server keeps its name, which is a part of its tools' names.
    fn parts(&mut self, parts: &mut [ItemPart]) {
        for part in parts.iter_mut().filter(|part| part.kind != OriginKind::Mcp) {
            self.name(&mut part.name);
        }
    }

    fn name(&mut self, name: &mut Name) {
        if self.omits_text {
            *name = self.stand_ins.path(name).into();
        }
    }

    fn label(&self, label: &mut Box<str>) {
        if self.omits_text {
            *label = Box::default();
        }
    }

    fn path(&mut self, path: &mut Box<str>) {
        if self.omits_text {
            *path = self.stand_ins.path(path).into();
        }
    }
}
