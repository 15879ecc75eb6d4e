//! The second pass over a JSON text: checks it and lists its values, without decoding any. Most of
//! a transcript's bytes are only ever measured, so a value is decoded when it is first asked for.

use fearless_simd::{Level, Simd, dispatch};

use super::index::{Extent, Index, Indexer};
use super::prefilter::{self, Marks};
use super::string::Escaped;
use super::{Document, Error, Json, MAX_DEPTH, MAX_VALUES, Node, Span};

/// Keeps every place in a text within a `u32`.
const MAX_TEXT: usize = 1 << 30;

const _: () = assert!(MAX_VALUES < 1 << 24, "a node's place must leave a byte of a `u32` free");

/// Parses one text after another into the same buffers.
pub struct Parser {
    level: Level,
    indexer: Indexer,
    /// Longer than its contents.
    nodes: Vec<Node>,
    escaped: Vec<Escaped>,
}

impl Default for Parser {
    fn default() -> Self {
        Self::at(Level::new())
    }
}

impl Parser {
    /// One that uses the instructions of `level`.
    pub(super) fn at(level: Level) -> Self {
        Self { level, indexer: Indexer::default(), nodes: Vec::new(), escaped: Vec::new() }
    }
    pub fn parse<T>(&mut self, text: &[u8], read: impl FnOnce(Json<'_>) -> T) -> Result<T, Error> {
        let document = self.document(text, Extent::Whole)?;
        Ok(read(Json { document: &document, place: 0 }))
    }

    /// Parses the first of `lines`, which spares a pass to find its end. `read` is also given the
    /// line, with its line break.
    pub fn parse_line<T>(
        &mut self,
        lines: &[u8],
        read: impl FnOnce(Json<'_>, &[u8]) -> T,
    ) -> Result<T, Error> {
        let document = self.document(lines, Extent::FirstLine)?;
        Ok(read(Json { document: &document, place: 0 }, document.text.as_bytes()))
    }

    /// See [`prefilter::unmarked_line`].
    pub fn unmarked_line(&self, lines: &[u8], marks: &Marks) -> Option<usize> {
        prefilter::unmarked_line(self.level, lines, marks)
    }

    fn document(&mut self, source: &[u8], extent: Extent) -> Result<Document<'_>, Error> {
        let Self { level, indexer, nodes, escaped } = self;
        let index = dispatch!(*level, simd => indexer.index(simd, source, extent));
        let text =
            simdutf8::basic::from_utf8(index.text).ok().filter(|text| text.len() <= MAX_TEXT);
        let text = text.ok_or(Error::Invalid)?;
        loop {
            escaped.clear();
            let listed = dispatch!(*level, simd => Scanner { simd, index, at: 0, nodes, count: 0, escaped, irregulars: 0 }.list());
            match listed {
                Ok((count, irregulars)) => {
                    let is_compact = irregulars == text.len() - text.trim_ascii_end().len()
                        && escaped.iter().all(|string| string.is_compact);
                    return Ok(Document { text, nodes: &nodes[..count], escaped, is_compact });
                }
                // Starting again now and then is cheaper than a list that can grow at each value.
                Err(Error::TooManyValues) if nodes.len() < MAX_VALUES => {
                    let room = (4 * nodes.len()).clamp(256, MAX_VALUES);
                    nodes.reserve_exact(room - nodes.len());
                    nodes.resize(room, Node::Null);
                }
                Err(error) => return Err(error),
            }
        }
    }
}

/// What [`Scanner::token`] gives at the end of the text. It is in no UTF-8.
const END: u8 = 0xff;

struct Scanner<'a, S> {
    simd: S,
    index: Index<'a>,
    at: usize,
    nodes: &'a mut [Node],
    /// How many of `nodes` are filled.
    count: usize,
    escaped: &'a mut Vec<Escaped>,
    /// Bytes of white space, and numbers that have more than one spelling.
    irregulars: usize,
}

impl<S: Simd> Scanner<'_, S> {
    /// Lists the text, which must be one value, and returns `count` and `irregulars`.
    #[inline(always)]
    fn list(mut self) -> Result<(usize, usize), Error> {
        // Until a container closes, its node holds where it starts, and these two for the container
        // around it.
        let (mut open, mut closer) = (0, END);
        let mut depth = 0;
        loop {
            if closer == b'}' {
                self.expect(b'"')?;
                self.string()?;
                self.expect(b':')?;
            }
            match self.token() {
                b'"' => self.string()?,
                token @ (b'{' | b'[') => {
                    let (start, outer) = (self.at as u32 - 1, open << 8 | u32::from(closer));
                    self.push(Node::Plain(Span { start, end: outer }))?;
                    (open, depth) = (self.count as u32 - 1, depth + 1);
                    closer = if token == b'{' { b'}' } else { b']' };
                    if depth > MAX_DEPTH {
                        return Err(Error::TooDeep);
                    }
                    if self.peek() != closer {
                        continue;
                    }
                }
                token => {
                    let node = self.scalar(token).ok_or(Error::Invalid)?;
                    self.push(node)?;
                }
            }
            loop {
                match self.token() {
                    b',' if closer != END => break,
                    token if token != closer => return Err(Error::Invalid),
                    END => return Ok((self.count, self.irregulars)),
                    _ => {}
                }
                let node = &mut self.nodes[open as usize];
                if let Node::Plain(Span { start, end: outer }) = *node {
                    let (end, length) = (self.count as u32, self.at as u32 - start);
                    *node = if closer == b'}' {
                        Node::Object { end, length }
                    } else {
                        Node::Array { end, length }
                    };
                    (open, closer, depth) = (outer >> 8, outer as u8, depth - 1);
                }
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, node: Node) -> Result<(), Error> {
        *self.nodes.get_mut(self.count).ok_or(Error::TooManyValues)? = node;
        self.count += 1;
        Ok(())
    }

    /// Moves on to the next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.index.text.get(self.at) {
                Some(&byte) if byte > b' ' => return byte,
                other => {
                    std::hint::cold_path();
                    match other {
                        Some(b' ' | b'\t' | b'\r' | b'\n') => {
                            self.at += 1;
                            self.irregulars += 1;
                        }
                        other => return other.copied().unwrap_or(END),
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn token(&mut self) -> u8 {
        let token = self.peek();
        self.at += 1;
        token
    }

    #[inline(always)]
    fn expect(&mut self, token: u8) -> Result<(), Error> {
        if self.index.text.get(self.at) != Some(&token) {
            std::hint::cold_path();
            if self.peek() != token {
                return Err(Error::Invalid);
            }
        }
        self.at += 1;
        Ok(())
    }

    /// Lists the string whose opening quote has been taken.
    #[inline(always)]
    fn string(&mut self) -> Result<(), Error> {
        let (start, stop) = (self.at, self.index.next_stop(self.at).ok_or(Error::Invalid)?);
        if self.index.text.get(stop) == Some(&b'"') {
            self.at = stop + 1;
            return self.push(Node::Plain(Span { start: start as u32, end: stop as u32 }));
        }
        std::hint::cold_path();
        let number = self.escaped.len() as u32;
        let end = Escaped::scan(self.simd, self.index.padded, start..stop, self.escaped);
        self.at = end.ok_or(Error::Invalid)? + 1;
        self.push(Node::Escaped(number))
    }

    /// Reads the word or number that begins with `token`, which has been taken.
    #[inline(always)]
    fn scalar(&mut self, token: u8) -> Option<Node> {
        match token {
            b'n' => self.word(b"ull", Node::Null),
            b't' => self.word(b"rue", Node::True),
            b'f' => self.word(b"alse", Node::False),
            b'0'..=b'9' | b'-' | b'N' | b'I' => {
                let start = self.at - 1;
                let (length, is_natural) = number(&self.index.text[start..])?;
                self.at = start + length;
                self.irregulars += usize::from(!is_natural);
                let span = Span { start: start as u32, end: self.at as u32 };
                Some(if is_natural { Node::Natural(span) } else { Node::Number(span) })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn word<const N: usize>(&mut self, rest: &[u8; N], node: Node) -> Option<Node> {
        self.at += N;
        (self.index.text.get(self.at - N..self.at)? == rest).then_some(node)
    }
}

/// The length of the number that `bytes` starts with, and whether it is a [`Node::Natural`].
#[inline(always)]
fn number(bytes: &[u8]) -> Option<(usize, bool)> {
    let digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let sign = usize::from(bytes[0] == b'-');
    let whole = match bytes[sign..] {
        [b'0', ..] => sign + 1,
        // Not JSON, but Python writes these.
        [b'N', b'a', b'N', ..] if sign == 0 => return Some((3, false)),
        [b'I', ..] => return bytes[sign..].starts_with(b"Infinity").then_some((sign + 8, false)),
        _ => digits(sign)?,
    };
    let fraction = if bytes.get(whole) == Some(&b'.') { digits(whole + 1)? } else { whole };
    let end = match bytes[fraction..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits(fraction + 2)?,
        [b'e' | b'E', ..] => digits(fraction + 1)?,
        _ => fraction,
    };
    Some((end, end == whole && sign == 0 && end < 19))
}
