//! Turns a JSON array of records, or pretty-printed records, into one record a line.

use std::io::{self, Read};

/// Whether a stream that starts with `head` is laid out in some other way than a record a line.
pub fn is_needed(head: &[u8]) -> bool {
    // A banner, such as a shell's greeting, may stand above the JSON.
    let is_banner =
        |line: &&[u8]| !line.contains(&b'{') && line.trim_ascii() != b"[" && line.ends_with(b"\n");
    let banner: usize =
        head.split_inclusive(|&byte| byte == b'\n').take_while(is_banner).map(<[u8]>::len).sum();
    let head = &head[banner..];
    let Some((opener, rest)) = head.trim_ascii_start().split_first() else { return false };
    let blank = rest.len() - rest.trim_ascii_start().len();
    let next = rest.get(blank);
    match opener {
        b'[' => matches!(next, Some(b'{' | b']')),
        b'{' if rest[..blank].contains(&b'\n') => next == Some(&b'"'),
        // Lines that end in a bare carriage return.
        b'{' => !head.contains(&b'\n') && memchr::memmem::find(head, b"}\r{").is_some(),
        _ => false,
    }
}

/// Rewrites bytes one for one. A line break inside a record becomes a carriage return, which is
/// still JSON white space and still tells where the line was.
pub struct Reflow<R> {
    inner: R,
    depth: u64,
    in_string: bool,
    escaped: bool,
    /// A record has closed, and no line break has followed yet.
    owes_break: bool,
}

impl<R> Reflow<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, depth: 0, in_string: false, escaped: false, owes_break: false }
    }

    fn rewrite(&mut self, byte: u8) -> u8 {
        if self.in_string {
            // No string holds a raw line break: the record was cut, and ends here.
            if byte == b'\n' {
                self.depth = 0;
            }
            self.in_string = byte != b'\n' && (self.escaped || byte != b'"');
            self.escaped = self.in_string && !self.escaped && byte == b'\\';
            return byte;
        }
        match (byte, self.depth) {
            (b'[' | b']' | b',' | b'\r' | b'\n', 0) => {
                return if std::mem::take(&mut self.owes_break) { b'\n' } else { b' ' };
            }
            (b'\n', _) => return b'\r',
            (b'\r', _) => return b' ',
            (b'"', 1..) => self.in_string = true,
            (b'{' | b'[', _) => self.depth += 1,
            (b'}' | b']', 1..) => {
                self.depth -= 1;
                self.owes_break = self.depth == 0;
            }
            _ => {}
        }
        byte
    }
}

impl<R: Read> Read for Reflow<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        buffer[..read].iter_mut().for_each(|byte| *byte = self.rewrite(*byte));
        Ok(read)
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
