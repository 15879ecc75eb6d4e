//! Keeps a transcript's text from being anything but text.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a terminal would act on `letter`, or reorder what follows it.
pub fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with no control characters.
pub fn plain(text: &str) -> String {
    let replace = |letter: char| match letter {
        '\t' | '\n' | '\r' => ' ',
        _ if is_control(letter) => '\u{fffd}',
        _ => letter,
    };
    text.chars().map(replace).collect()
}

/// [`plain`], cut to `width` columns.
pub fn clip(text: &str, width: usize) -> String {
    let text = plain(text);
    if text.width() <= width {
        return text;
    }
    fitting(text.chars(), width).into_iter().chain(['…']).collect()
}

/// [`clip`], keeping the end, which is what tells paths apart.
pub fn clip_start(text: &str, width: usize) -> String {
    let text = plain(text);
    if text.width() <= width {
        return text;
    }
    std::iter::once('…').chain(fitting(text.chars().rev(), width).into_iter().rev()).collect()
}

/// The letters that fit in `width` columns beside an ellipsis.
fn fitting(letters: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let mut used = 1;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= width
    };
    letters.take_while(fits).collect()
}

/// Breaks [`plain`] text at spaces into lines of at most `width` columns.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in plain(text).split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.width() + word.trim_end().width() <= width => {
                line.push_str(word)
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| clip(line.trim_end(), width)).collect()
}

/// Cuts one line of any text into rows of at most `width` columns.
pub fn rows(line: &str, width: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (text, mut used) = (rest.take()?, 0);
        let overflows = |(at, letter): &(usize, char)| {
            used += letter.width().unwrap_or(1);
            used > width && *at > 0
        };
        let Some((end, _)) = text.char_indices().find(overflows) else { return Some(text) };
        let (row, after) = text.split_at(
            text[..end].rfind(' ').filter(|space| 2 * space > end).map_or(end, |space| space + 1),
        );
        rest = Some(after);
        Some(row)
    })
}

/// `word` as a shell reads it back.
pub fn quoted(word: &str) -> String {
    let is_bare = !word.is_empty()
        && word.chars().all(|letter| letter.is_alphanumeric() || "-_./:".contains(letter));
    if is_bare { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// JSON with the controls that JSON allows raw, and terminals obey, written as escapes.
pub fn inert_json(json: String) -> String {
    let is_raw_control = |letter: char| letter > '~' && is_control(letter);
    if json.is_ascii() && !json.contains('\x7f') || !json.contains(is_raw_control) {
        return json;
    }
    let escape = |letter: char| {
        if is_raw_control(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    json.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_disarmed() {
        assert_eq!(plain("a\x1b[2J\u{9b}b\n\u{202e}"), "a\u{fffd}[2J\u{fffd}b \u{fffd}");
        assert_eq!(inert_json("\"é\u{9b}\"".to_owned()), "\"é\\u009b\"");
    }

    #[test]
    fn widths_are_columns() {
        assert_eq!(clip("日本語のパス", 7), "日本語…");
        assert_eq!(clip_start("src/render/text.rs", 8), "…text.rs");
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
    }
}
