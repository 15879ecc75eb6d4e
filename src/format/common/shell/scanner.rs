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
    /// The last separator was a pipe.
    is_after_pipe: bool,
}

pub struct ScannedCommand<'a> {
    pub words: &'a [&'a str],
    /// The command takes the output of the one before.
    pub is_piped_into: bool,
}

impl<'a> ScriptScanner<'a> {
    pub fn new(script: &'a str) -> Self {
        Self { script, offset: 0, words: Vec::new(), here_delimiter: None, is_after_pipe: false }
    }

    /// The next command that has any words, or `None` at the end of the script.
    pub fn next_command(&mut self) -> Option<ScannedCommand<'_>> {
        self.words.clear();
        let mut is_piped_into = false;
        let bytes = self.script.as_bytes();
        while let Some(&byte) = bytes.get(self.offset) {
            let rest = &bytes[self.offset..];
            if self.words.is_empty() {
                is_piped_into = self.is_after_pipe;
            }
            match byte {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'\\' if rest.starts_with(b"\\\n") => self.offset += 2,
                b'#' => self.offset += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                b'<' if rest.starts_with(b"<<") => self.read_here_operator(),
                b'<' | b'>' => self.read_redirection(),
                b'1' | b'2' | b'&' if rest.get(1) == Some(&b'>') => self.read_redirection(),
                b'\n' | b';' | b'|' | b'&' | b'(' | b')' => {
                    self.read_separator(rest);
                    if !self.words.is_empty() {
                        break;
                    }
                }
                _ => self.read_word(),
            }
        }
        if self.words.is_empty() {
            None
        } else {
            Some(ScannedCommand { words: &self.words, is_piped_into })
        }
    }

    /// A line break after a pipe does not end the pipeline.
    fn read_separator(&mut self, rest: &[u8]) {
        let is_or = rest.starts_with(b"||");
        if !self.words.is_empty() || rest[0] == b'|' {
            self.is_after_pipe = rest[0] == b'|' && !is_or;
        }
        self.offset += if is_or { 2 } else { 1 };
        if rest[0] == b'\n' {
            self.skip_here_document();
        }
    }

    fn read_word(&mut self) {
        let rest = &self.script[self.offset..];
        let word = &rest[..first_word_length(rest)];
        self.words.push(unquoted(word));
        self.offset += word.len();
    }

    /// Reads a redirection as `<`, `>`, `2>` for errors, or `>&` for one stream into another.
    fn read_redirection(&mut self) {
        let rest = &self.script[self.offset..];
        let from_arrow = rest.strip_prefix(['1', '2', '&']).unwrap_or(rest);
        let after_arrows = from_arrow[1..].strip_prefix('>').unwrap_or(&from_arrow[1..]);
        let after_operator = after_arrows.strip_prefix('&').unwrap_or(after_arrows);
        self.words.push(match rest.as_bytes()[0] {
            _ if after_arrows.starts_with('&') => ">&",
            b'<' => "<",
            b'2' => "2>",
            _ => ">",
        });
        self.offset += rest.len() - after_operator.len();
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

/// The length of the word that `text` starts with, its quotes and any `$(…)` included.
fn first_word_length(text: &str) -> usize {
    let mut open_quote = None;
    let mut is_escaped = false;
    let mut open_brackets = 0;
    for (offset, byte) in text.bytes().enumerate() {
        if is_escaped || byte.is_ascii_lowercase() {
            is_escaped = false;
            continue;
        }
        match (byte, open_quote) {
            (b'\\', None | Some(b'"')) => is_escaped = true,
            (b'"' | b'\'', None) => open_quote = Some(byte),
            (_, Some(quote)) if byte == quote => open_quote = None,
            (b'(', None) if open_brackets > 0 || text[..offset].ends_with('$') => {
                open_brackets += 1;
            }
            (b')', None) if open_brackets > 0 => open_brackets -= 1,
            (_, None) if open_brackets == 0 && ends_word(byte) => return offset,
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
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or_else(|| word.trim_matches(['"', '\'']))
}
