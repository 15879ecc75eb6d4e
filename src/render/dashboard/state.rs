//! What the dashboard is showing, and the news that changes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crossterm::event::KeyEvent;

use super::style::Palette;
use super::workers::Request;
use crate::model::units::Time;
use crate::read::catalog::Target;
use crate::render::View;
use crate::report::portrait::{Content, Portrait};
use crate::report::sessions::{Column, SessionRow};

pub enum Message {
    Key(KeyEvent),
    Redraw,
    Quit,
    /// Where sessions were looked for, and the files that are there.
    Listed {
        places: String,
        files: Vec<PathBuf>,
    },
    /// A file's sessions, and what is wrong with it.
    Read {
        path: PathBuf,
        rows: Vec<SessionRow>,
        warnings: Vec<String>,
    },
    Portrait(Target, Result<Box<Portrait>, String>),
    Content(Target, usize, Content),
}

pub struct Dashboard {
    pub now: Option<Time>,
    pub is_over: bool,
    /// For the session worker.
    pub requests: Vec<Request>,
    pub(super) view: View,
    pub(super) palette: Palette,
    pub(super) feed: Feed,
    pub(super) open: Option<Open>,
    pub(super) shows_help: bool,
    pub(super) page_rows: usize,
}

type RowsAndWarnings = (Vec<SessionRow>, Vec<String>);

pub struct Feed {
    /// `None` until the first search has finished.
    pub places: Option<String>,
    /// `None` for a file that has yet to be read.
    pub files: BTreeMap<PathBuf, Option<RowsAndWarnings>>,
    pub sort: Column,
    pub is_reversed: bool,
    pub search: String,
    pub is_typing: bool,
    pub cursor: Cursor,
    /// The session under the cursor once it has been moved, which stays there as rows arrive.
    pub chosen: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Overview,
    Turns,
    Context,
    Content,
    Tree,
}

impl Tab {
    pub const ALL: [Self; 5] =
        [Self::Overview, Self::Turns, Self::Context, Self::Content, Self::Tree];

    pub fn needs_text(self) -> bool {
        matches!(self, Self::Turns | Self::Content | Self::Tree)
    }
}

pub struct Open {
    pub target: Target,
    pub portrait: Option<Box<Portrait>>,
    pub problem: Option<String>,
    pub tab: Tab,
    pub has_asked_for_text: bool,
    pub calls: Cursor,
    pub items: Cursor,
    pub tree: Cursor,
    pub by_cost: bool,
    /// The call whose content was last asked for, and the content once it has come.
    pub content: Option<(usize, Option<Content>)>,
    pub scroll: usize,
}

/// A place in a list, and the first row on screen. Drawing holds both within the list.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
}

impl Cursor {
    /// The rows to draw of a list of `length`, where `height` fit.
    pub fn window(&mut self, length: usize, height: usize) -> std::ops::Range<usize> {
        self.at = self.at.min(length.saturating_sub(1));
        self.top = self
            .top
            .clamp((self.at + 1).saturating_sub(height.max(1)), self.at)
            .min(length.saturating_sub(height));
        self.top..length.min(self.top + height)
    }
}

impl Feed {
    pub fn rows(&self) -> Vec<&SessionRow> {
        let search = self.search.to_lowercase();
        let matches = |row: &&SessionRow| {
            let texts = [
                Some(&*row.id),
                Some(row.agent),
                row.project.as_deref(),
                row.title.as_deref(),
                row.model.as_deref(),
            ];
            search.is_empty()
                || texts.into_iter().flatten().any(|text| text.to_lowercase().contains(&search))
        };
        let mut rows: Vec<_> =
            self.files.values().flatten().flat_map(|(rows, _)| rows).filter(matches).collect();
        rows.sort_by(|a, b| {
            if self.is_reversed { b.compare(a, self.sort) } else { a.compare(b, self.sort) }
        });
        rows
    }
}

impl Dashboard {
    pub fn new(view: View, has_colour: bool) -> Self {
        let feed = Feed {
            places: None,
            files: BTreeMap::new(),
            sort: Column::Activity,
            is_reversed: false,
            search: String::new(),
            is_typing: false,
            cursor: Cursor::default(),
            chosen: None,
        };
        let palette = Palette { has_colour };
        Self {
            now: None,
            is_over: false,
            requests: Vec::new(),
            view,
            palette,
            feed,
            open: None,
            shows_help: false,
            page_rows: 1,
        }
    }

    pub fn open(&mut self, target: Target) {
        self.requests.push(Request::Open { target: target.clone(), with_text: false });
        let cursor = Cursor::default();
        self.open = Some(Open {
            target,
            portrait: None,
            problem: None,
            tab: Tab::Overview,
            has_asked_for_text: false,
            calls: cursor,
            items: cursor,
            tree: cursor,
            by_cost: false,
            content: None,
            scroll: 0,
        });
    }

    pub fn receive(&mut self, message: Message) {
        let open = self.open.as_mut();
        match message {
            Message::Key(key) => self.press(key),
            Message::Redraw => {}
            Message::Quit => self.is_over = true,
            Message::Listed { places, files } => {
                let mut known = std::mem::take(&mut self.feed.files);
                self.feed.files = files
                    .into_iter()
                    .map(|path| known.remove_entry(&path).unwrap_or((path, None)))
                    .collect();
                self.feed.places = Some(places);
            }
            Message::Read { path, rows, warnings } => {
                drop(self.feed.files.insert(path, Some((rows, warnings))))
            }
            Message::Portrait(target, portrait) => {
                if let Some(open) = open.filter(|open| open.target == target) {
                    open.problem = portrait.as_ref().err().cloned();
                    open.portrait = portrait.ok().or(open.portrait.take());
                    // The call may have grown too.
                    self.requests
                        .extend(open.content.as_ref().map(|(call, _)| Request::Content(*call)));
                }
            }
            Message::Content(target, call, content) => {
                if let Some((_, shown)) = open
                    .filter(|open| open.target == target)
                    .and_then(|open| open.content.as_mut())
                    .filter(|(asked, _)| *asked == call)
                {
                    *shown = Some(content);
                }
            }
        }
        self.ask_for_what_is_missing();
    }

    fn ask_for_what_is_missing(&mut self) {
        let Some(open) = &mut self.open else { return };
        if open.tab.needs_text() && !std::mem::replace(&mut open.has_asked_for_text, true) {
            self.requests.push(Request::Open { target: open.target.clone(), with_text: true });
        }
        let calls = open.portrait.as_ref().map_or(0, |portrait| portrait.calls.len());
        open.calls.at = open.calls.at.min(calls.saturating_sub(1));
        if open.tab == Tab::Content
            && open.content.as_ref().is_none_or(|(call, _)| *call != open.calls.at)
        {
            (open.content, open.scroll) = (Some((open.calls.at, None)), 0);
            self.requests.push(Request::Content(open.calls.at));
        }
    }
}
