//! Shortens text to a label.

const LABEL_BYTES: usize = 160;

/// The start of `text` on one line, short enough for a label.
pub fn shorten(text: &str) -> Box<str> {
    let text = text.trim();
    let start = &text[..text.floor_char_boundary(LABEL_BYTES)];
    let is_whole = start.len() == text.len();
    if is_whole && !start.contains('\n') {
        return start.into();
    }
    let mut label = with_single_spaces(start);
    if !is_whole {
        label.push('…');
    }
    label.into()
}

/// The words of `text`, with one space between each two.
pub fn with_single_spaces(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ")
}
