//! What each key does.

use clap::ValueEnum;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::state::{Dashboard, Feed, Open, Tab};
use super::tabs;
use super::workers::Request;
use crate::read::catalog::Target;
use crate::report::sessions::Column;

impl Dashboard {
    pub(super) fn press(&mut self, key: KeyEvent) {
        let page = self.page_rows as isize;
        let step = match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) => return self.is_over = true,
            (KeyCode::PageDown, _) | (KeyCode::Char('d' | 'f'), true) => page,
            (KeyCode::PageUp, _) | (KeyCode::Char('u' | 'b'), true) => -page,
            (code, _) if self.feed.is_typing => return self.feed.type_key(code),
            (KeyCode::Down | KeyCode::Char('j'), _) => 1,
            (KeyCode::Up | KeyCode::Char('k'), _) => -1,
            (KeyCode::End | KeyCode::Char('G'), _) => isize::MAX,
            (KeyCode::Home | KeyCode::Char('g'), _) => isize::MIN,
            _ => 0,
        };
        match (key.code, &mut self.open) {
            (KeyCode::Char('q'), _) => self.is_over = true,
            _ if self.shows_help => self.shows_help = false,
            (KeyCode::Char('?'), _) => self.shows_help = true,
            (KeyCode::Esc | KeyCode::Backspace, Some(_)) => {
                self.open = None;
                self.requests.push(Request::Close);
            }
            (code, Some(open)) => open.press(code, step),
            (code, None) => {
                self.feed.press(code, step).into_iter().for_each(|target| self.open(target))
            }
        }
    }
}

impl Feed {
    fn type_key(&mut self, code: KeyCode) {
        match code {
            KeyCode::Char(letter) => self.search.push(letter),
            KeyCode::Backspace => self
                .search
                .truncate(self.search.floor_char_boundary(self.search.len().saturating_sub(1))),
            KeyCode::Esc => (self.search, self.is_typing) = (String::new(), false),
            _ => self.is_typing = false,
        }
        (self.cursor.at, self.chosen) = (0, None);
    }

    /// Returns the session to open, if the key opens one.
    fn press(&mut self, code: KeyCode, step: isize) -> Option<Target> {
        match code {
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Esc => self.search.clear(),
            KeyCode::Char('r') => self.is_reversed = !self.is_reversed,
            KeyCode::Char('s') => {
                self.sort = *Column::value_variants()
                    .iter()
                    .cycle()
                    .skip_while(|column| **column != self.sort)
                    .nth(1)?
            }
            _ => {}
        }
        if matches!(code, KeyCode::Char('r' | 's')) {
            (self.cursor.at, self.chosen) = (0, None);
            return None;
        }
        let rows = self.rows();
        let at = self.cursor.at.saturating_add_signed(step).min(rows.len().checked_sub(1)?);
        let (path, id) = (rows[at].path.clone(), rows[at].id.clone());
        let is_shared = self.files.get(std::path::Path::new(&path))?.as_ref()?.0.len() > 1;
        let opens = matches!(code, KeyCode::Enter | KeyCode::Right | KeyCode::Char('l'));
        let target = opens
            .then(|| Target { path: path.clone().into(), session: is_shared.then(|| id.clone()) });
        (self.cursor.at, self.chosen) = (at, Some((path, id)));
        target
    }
}

impl Open {
    fn press(&mut self, code: KeyCode, step: isize) {
        let shifted = |by: usize| Tab::ALL[(self.tab as usize + by) % Tab::ALL.len()];
        match (code, self.tab) {
            (KeyCode::Right | KeyCode::Tab | KeyCode::Char('l'), _) => self.tab = shifted(1),
            (KeyCode::Left | KeyCode::BackTab | KeyCode::Char('h'), _) => {
                self.tab = shifted(Tab::ALL.len() - 1)
            }
            (KeyCode::Char(digit @ '1'..='5'), _) => {
                self.tab = Tab::ALL[digit as usize - '1' as usize]
            }
            (KeyCode::Enter, Tab::Turns) => self.tab = Tab::Content,
            (KeyCode::Enter, Tab::Tree) => {
                let branches =
                    self.portrait.as_deref().map(tabs::tree::branches).unwrap_or_default();
                if let Some(branch) = branches.get(self.tree.at) {
                    (self.calls.at, self.tab) = (branch.call, Tab::Content);
                }
            }
            (KeyCode::Char('s'), Tab::Context) => {
                (self.by_cost, self.items.at) = (!self.by_cost, 0)
            }
            (KeyCode::Char('n'), Tab::Content) => self.calls.at += 1,
            (KeyCode::Char('p'), Tab::Content) => self.calls.at = self.calls.at.saturating_sub(1),
            (_, Tab::Overview) => {}
            (_, tab) => {
                let at = match tab {
                    Tab::Turns => &mut self.calls.at,
                    Tab::Context => &mut self.items.at,
                    Tab::Tree => &mut self.tree.at,
                    _ => &mut self.scroll,
                };
                *at = at.saturating_add_signed(step);
            }
        }
    }
}
