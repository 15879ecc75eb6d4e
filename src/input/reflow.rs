//! Turns a JSON array of records, or pretty-printed records, into one record a line.

use std::io::{self, Read};

/// Whether a stream that starts with `head` is laid out in some other way than a record a line.
pub fn is_needed(head: &[u8]) -> bool {
    let head = without_banner(head);
    let Some((opener, after_opener)) = head.trim_ascii_start().split_first() else { return false };
    let contents = after_opener.trim_ascii_start();
    let space = &after_opener[..after_opener.len() - contents.len()];
    match opener {
        // An array of records, and not a line such as `[info] starting`.
        b'[' => matches!(contents.first(), Some(b'{' | b']')),
        // A pretty-printed record.
        b'{' if space.contains(&b'\n') => contents.starts_with(b"\""),
        // Lines that end in a bare carriage return.
        b'{' => !head.contains(&b'\n') && memchr::memmem::find(head, b"}\r{").is_some(),
        _ => false,
    }
}

/// `head` without the lines, such as a shell's greeting, that may stand above the JSON.
fn without_banner(head: &[u8]) -> &[u8] {
    let mut banner_length = 0;
    for line in head.split_inclusive(|&byte| byte == b'\n') {
        let may_start_json = line.contains(&b'{') || line.trim_ascii() == b"[";
        if may_start_json || !line.ends_with(b"\n") {
            break;
        }
        banner_length += line.len();
    }
    &head[banner_length..]
}

/// Rewrites bytes one for one. A line break inside a record becomes a carriage return, which is
/// still JSON white space and still tells where the line was.
pub struct Reflow<R> {
    inner: R,
    /// The containers that are open. An array around the records does not count.
    depth: u64,
    in_string: bool,
    /// The last byte was a backslash that escapes the next.
    next_is_escaped: bool,
    /// A record has closed, and no line break has followed yet.
    needs_line_break: bool,
}

impl<R> Reflow<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, depth: 0, in_string: false, next_is_escaped: false, needs_line_break: false }
    }

    fn rewrite(&mut self, byte: u8) -> u8 {
        if self.in_string {
            self.follow_string(byte);
            return byte;
        }
        let in_record = self.depth > 0;
        match byte {
            b'[' | b']' | b',' | b'\r' | b'\n' if !in_record => return self.separator(),
            b'\n' => return b'\r',
            b'\r' => return b' ',
            b'"' if in_record => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if in_record => {
                self.depth -= 1;
                self.needs_line_break = self.depth == 0;
            }
            _ => {}
        }
        byte
    }

    /// Takes note of a byte inside a string.
    fn follow_string(&mut self, byte: u8) {
        let is_escaped = self.next_is_escaped;
        self.next_is_escaped = byte == b'\\' && !is_escaped;
        if byte == b'\n' {
            // No string holds a raw line break: the record was cut, and ends here.
            self.depth = 0;
            self.in_string = false;
        } else if byte == b'"' && !is_escaped {
            self.in_string = false;
        }
    }

    /// What to write for punctuation between records: a line break after each, and else a space.
    fn separator(&mut self) -> u8 {
        if self.needs_line_break {
            self.needs_line_break = false;
            b'\n'
        } else {
            b' '
        }
    }
}

impl<R: Read> Read for Reflow<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        for byte in &mut buffer[..length] {
            *byte = self.rewrite(*byte);
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_element_of_an_array_gets_a_line() {
        let text = "[\n {\"a\": [1,\n2]},\n {\"b\": \"},\\\"\"}\n]\n";
        assert!(is_needed(text.as_bytes()));
        let lines = io::read_to_string(Reflow::new(text.as_bytes())).unwrap();
        let lines: Vec<_> = lines.trim().split('\n').map(str::trim).collect();
        assert_eq!(lines, ["{\"a\": [1,\r2]}", "{\"b\": \"},\\\"\"}"]);
    }

    #[test]
    fn plain_lines_and_banners_are_left_alone() {
        assert!(!is_needed(b"{\"a\":1}\r\n{\"a\":2}\r\n"));
        assert!(!is_needed(b"[info] starting\n{\"a\":1}\n"));
    }
}
