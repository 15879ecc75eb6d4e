//! The keys that mean the same on every screen. A step is a number of rows, negative for up.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// Whether a character was typed with Ctrl or Alt. Windows reports AltGr, which types ordinary
/// characters, as both.
pub fn is_chord(key: KeyEvent) -> bool {
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    let has_alt = key.modifiers.contains(KeyModifiers::ALT);
    matches!(key.code, KeyCode::Char(_)) && has_control != has_alt
}

/// Whether a key opens the selected row of the first screen.
pub fn opens(code: KeyCode) -> bool {
    matches!(code, KeyCode::Enter | KeyCode::Right | KeyCode::Char('l'))
}

pub fn goes_back(code: KeyCode) -> bool {
    matches!(code, KeyCode::Esc | KeyCode::Backspace)
}

/// The step of a key that moves by a page. These keys work even while a search is being typed.
pub fn page_step(key: KeyEvent, page_rows: usize) -> Option<isize> {
    let page = page_rows as isize;
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    match key.code {
        KeyCode::PageDown => Some(page),
        KeyCode::PageUp => Some(-page),
        KeyCode::Char('d' | 'f') if has_control => Some(page),
        KeyCode::Char('u' | 'b') if has_control => Some(-page),
        _ => None,
    }
}

/// The step of a key that moves by a row or to an end, and 0 for any other key.
pub fn row_step(code: KeyCode) -> isize {
    match code {
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::End | KeyCode::Char('G') => isize::MAX,
        KeyCode::Home | KeyCode::Char('g') => isize::MIN,
        _ => 0,
    }
}
