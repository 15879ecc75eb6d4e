//! Makes a transcript's text safe to print, and fits it to a width in terminal columns.

use std::iter;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const ELLIPSIS: char = '…';
const ELLIPSIS_WIDTH: usize = 1;
/// The only control character that is ASCII and that JSON leaves unescaped.
const DELETE: char = '\x7f';

/// Whether a terminal would act on `letter`, or reorder what follows it.
pub fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with no control characters.
pub fn plain(text: &str) -> String {
    text.chars().map(printable).collect()
}

fn printable(letter: char) -> char {
    if matches!(letter, '\t' | '\n' | '\r') {
        ' '
    } else if is_control(letter) {
        char::REPLACEMENT_CHARACTER
    } else {
        letter
    }
}

/// [`plain`], cut to `width` columns.
pub fn clip(text: &str, width: usize) -> String {
    let text = plain(text);
    if text.width() <= width {
        return text;
    }
    let mut kept = letters_beside_ellipsis(text.chars(), width);
    kept.push(ELLIPSIS);
    kept.into_iter().collect()
}

/// [`clip`], keeping the end, which is what tells paths apart.
pub fn clip_start(text: &str, width: usize) -> String {
    let text = plain(text);
    if text.width() <= width {
        return text;
    }
    let mut kept_backwards = letters_beside_ellipsis(text.chars().rev(), width);
    kept_backwards.push(ELLIPSIS);
    kept_backwards.into_iter().rev().collect()
}

/// The first of `letters` that fit in `width` columns beside an ellipsis.
fn letters_beside_ellipsis(letters: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let mut kept = Vec::new();
    let mut used = ELLIPSIS_WIDTH;
    for letter in letters {
        used += letter.width().unwrap_or(0);
        if used > width {
            break;
        }
        kept.push(letter);
    }
    kept
}

/// Breaks [`plain`] text at spaces into lines of at most `width` columns. A longer word is cut.
/// There is always at least one line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in plain(text).split_inclusive(' ') {
        if !line.is_empty() && line.width() + word.trim_end().width() > width {
            lines.push(clip(line.trim_end(), width));
            line.clear();
        }
        line.push_str(word);
    }
    lines.push(clip(line.trim_end(), width));
    lines
}

/// Splits one line into rows of at most `width` columns, lazily and losing nothing. The rows are
/// not made [`plain`].
pub fn rows(line: &str, width: usize) -> impl Iterator<Item = &str> {
    let mut remaining = Some(line);
    iter::from_fn(move || {
        let text = remaining?;
        let end = row_break(text, width);
        remaining = end.map(|end| &text[end..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// The offset at which `text`'s second row starts, or `None` if one row holds it all. The break
/// follows a space, unless that would leave the first row half empty.
fn row_break(text: &str, width: usize) -> Option<usize> {
    let overflow = first_overflow(text, width)?;
    match text[..overflow].rfind(' ') {
        Some(space) if 2 * space > overflow => Some(space + 1),
        _ => Some(overflow),
    }
}

/// The offset of the first letter past `width` columns. The opening letter always counts as
/// fitting, so that no row is empty.
fn first_overflow(text: &str, width: usize) -> Option<usize> {
    let mut used = 0;
    for (offset, letter) in text.char_indices() {
        used += letter.width().unwrap_or(1);
        if used > width && offset > 0 {
            return Some(offset);
        }
    }
    None
}

/// `word` as a shell reads it back, in quotes only if it needs them.
pub fn quoted(word: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-_./:".contains(letter);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.to_owned()
    } else if cfg!(windows) && is_plain_in_double_quotes(word) {
        format!("\"{word}\"")
    } else {
        always_quoted(word)
    }
}

/// Whether cmd, PowerShell and Git Bash all read `word` back from double quotes. Single quotes
/// serve only the last two.
fn is_plain_in_double_quotes(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || r"-_./:\ ~'()#".contains(letter);
    word.chars().all(is_plain) && !word.contains(r"\\") && !word.ends_with('\\')
}

/// `word` in a shell's single quotes.
pub fn always_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// JSON with the controls that JSON allows raw, and terminals obey, written as escapes.
pub fn inert_json(json: String) -> String {
    // Most JSON is ASCII, which can be cleared without decoding its letters.
    let is_printable_ascii = json.is_ascii() && !json.contains(DELETE);
    if is_printable_ascii || !json.contains(is_control_raw_in_json) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if is_control_raw_in_json(letter) {
            escaped += &format!("\\u{:04x}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

fn is_control_raw_in_json(letter: char) -> bool {
    letter >= DELETE && is_control(letter)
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
    fn double_quotes_are_only_for_what_every_windows_shell_leaves_alone() {
        assert!(is_plain_in_double_quotes(r"C:\Users\Ada O'Neil\shop (2)"));
        for word in [r"C:\$Recycle", "%TEMP%", "a`b", "a\"b", "a!", r"\\server\share", r"C:\"] {
            assert!(!is_plain_in_double_quotes(word), "{word}");
        }
    }

    #[test]
    fn widths_are_columns() {
        assert_eq!(clip("日本語のパス", 7), "日本語…");
        assert_eq!(clip_start("src/render/text.rs", 8), "…text.rs");
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
    }
}
