//! Splits a shell script into simple commands, and those into words.

/// Gives the words of each simple command in a script. Quotes are removed, a redirection is a word
/// of its own, and comments and here-documents are left out.
pub struct ScriptScanner<'a> {
    script: &'a str,
    /// The offset of the first byte that has not been read.
    offset: usize,
    /// The words of the current command. One list serves all commands, to save allocations.
    words: Vec<&'a str>,
    /// The delimiter of a here-document that starts on the next line.
    here_delimiter: Option<&'a str>,
}

impl<'a> ScriptScanner<'a> {
    pub fn new(script: &'a str) -> Self {
        Self { script, offset: 0, words: Vec::new(), here_delimiter: None }
    }

    /// The words of the next command that has any, or `None` at the end of the script.
    pub fn next_command(&mut self) -> Option<&[&'a str]> {
        self.words.clear();
        let bytes = self.script.as_bytes();
        while let Some(&byte) = bytes.get(self.offset) {
            let rest = &bytes[self.offset..];
            match byte {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'\\' if rest.starts_with(b"\\\n") => self.offset += 2,
                b'#' => self.offset += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                b'<' if rest.starts_with(b"<<") => self.read_here_operator(),
                b'<' | b'>' => self.read_redirection(),
                b'\n' | b';' | b'|' | b'&' | b'(' | b')' => {
                    self.offset += 1;
                    if byte == b'\n' {
                        self.skip_here_document();
                    }
                    if !self.words.is_empty() {
                        break;
                    }
                }
                _ => self.read_word(),
            }
        }
        if self.words.is_empty() { None } else { Some(&self.words) }
    }

    fn read_word(&mut self) {
        let rest = &self.script[self.offset..];
        let word = &rest[..first_word_length(rest)];
        self.words.push(unquoted(word));
        self.offset += word.len();
    }

    /// Reads `<` or `>`, and any `&` after it, which would otherwise end the command.
    fn read_redirection(&mut self) {
        let (operator, rest) = self.script[self.offset..].split_at(1);
        self.words.push(operator);
        self.offset += if rest.starts_with('&') { 2 } else { 1 };
    }

    /// Reads `<<DELIMITER`, which announces a here-document, or `<<<WORD`, which does not.
    fn read_here_operator(&mut self) {
        let rest = &self.script[self.offset..];
        let after_operator = rest.trim_start_matches(['<', '-', ' ']);
        let word = &after_operator[..first_word_length(after_operator)];
        self.here_delimiter = if rest.starts_with("<<<") { None } else { Some(unquoted(word)) };
        self.offset = self.script.len() - after_operator.len() + word.len();
    }

    /// At the start of a line, passes over the here-document that the line before announced.
    fn skip_here_document(&mut self) {
        let Some(delimiter) = self.here_delimiter.take() else { return };
        for line in self.script[self.offset..].split_inclusive('\n') {
            self.offset += line.len();
            if line.trim() == delimiter {
                break;
            }
        }
    }
}

/// The length of the word that `text` starts with, its quotes included.
fn first_word_length(text: &str) -> usize {
    let mut open_quote = None;
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        if is_escaped {
            is_escaped = false;
            continue;
        }
        match (byte, open_quote) {
            (b'\\', None | Some(b'"')) => is_escaped = true,
            (b'"' | b'\'', None) => open_quote = Some(byte),
            (_, Some(quote)) if byte == quote => open_quote = None,
            (_, None) if ends_word(byte) => return offset,
            _ => {}
        }
    }
    text.len()
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'(' | b')' | b'<' | b'>')
}

/// `word` without its outer quotes.
fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
