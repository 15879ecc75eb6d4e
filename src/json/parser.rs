//! Checks a JSON text and lists its values, without decoding any. Most of a transcript's bytes
//! are only ever measured, so strings and numbers are decoded when they are first asked for.

use std::cell::OnceCell;
use std::iter::once_with;

use super::Json;
use super::string::{self, PADDING, Spelling};

const MAX_DEPTH: usize = 1024;

#[derive(Debug, PartialEq)]
pub enum Error {
    Invalid,
    TooDeep,
}

/// A value, or an object's key. A container is followed by its `descendants`.
pub enum Node<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Plain(&'a str),
    Escaped {
        raw: &'a str,
        is_compact: bool,
        #[expect(clippy::box_collection, reason = "a thin pointer keeps every node small")]
        text: OnceCell<Box<String>>,
    },
    Object {
        descendants: usize,
    },
    Array {
        descendants: usize,
    },
}

impl Node<'_> {
    #[inline]
    pub fn str(&self) -> Option<&str> {
        match self {
            Self::Plain(text) => Some(text),
            Self::Escaped { raw, text, .. } => {
                Some(text.get_or_init(|| string::unescape(raw).into()))
            }
            _ => None,
        }
    }
}

/// Parses one text after another into the same buffers.
#[derive(Default)]
pub struct Parser {
    /// Padded, and safe from changes to a mapped file.
    copy: Vec<u8>,
    /// Empty between texts.
    nodes: Vec<Node<'static>>,
    /// The place in `nodes` of each unclosed container, and the byte that closes it.
    open: Vec<(usize, u8)>,
}

impl Parser {
    pub fn parse<T>(&mut self, text: &[u8], read: impl FnOnce(Json<'_>) -> T) -> Result<T, Error> {
        self.copy.clear();
        self.copy.reserve(text.len() + PADDING);
        self.copy.extend_from_slice(text);
        self.copy.extend_from_slice(&[0; PADDING]);
        let padded = simdutf8::basic::from_utf8(&self.copy).map_err(|_| Error::Invalid)?;
        let mut nodes: Vec<Node<'_>> = std::mem::take(&mut self.nodes);
        self.open.clear();
        let result = match list(padded, &mut nodes, &mut self.open) {
            Some(end) if end == text.len() => Ok(read(Json(&nodes))),
            _ if self.open.len() > MAX_DEPTH => Err(Error::TooDeep),
            _ => Err(Error::Invalid),
        };
        // Collecting keeps the allocation, and ends the borrow.
        nodes.clear();
        self.nodes = nodes.into_iter().map(|_| Node::Null).collect();
        result
    }
}

struct Scanner<'a> {
    padded: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Takes the next byte that is not white space.
    #[inline(always)]
    fn token(&mut self) -> Option<u8> {
        loop {
            let byte = *self.padded.as_bytes().get(self.at)?;
            self.at += 1;
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
                return Some(byte);
            }
        }
    }

    #[inline(always)]
    fn string(&mut self, nodes: &mut Vec<Node<'a>>) -> Option<()> {
        let (end, spelling) = string::end(self.padded.as_bytes(), self.at)?;
        let (raw, is_compact) = (self.padded.get(self.at..end)?, spelling == Spelling::Compact);
        self.at = end + 1;
        // Unlike `push`, this builds the node in place, which makes parsing a third faster.
        match spelling {
            Spelling::Plain => nodes.extend(once_with(|| Node::Plain(raw))),
            _ => {
                nodes.extend(once_with(|| Node::Escaped { raw, is_compact, text: OnceCell::new() }))
            }
        }
        Some(())
    }

    #[inline(always)]
    fn word(&mut self, rest: &[u8], node: Node<'a>) -> Option<Node<'a>> {
        self.at += rest.len();
        (self.padded.as_bytes().get(self.at - rest.len()..self.at)? == rest).then_some(node)
    }

    /// Reads the number whose first byte has been taken.
    fn number(&mut self) -> Option<Node<'a>> {
        let (bytes, start) = (self.padded.as_bytes(), self.at - 1);
        let digits = |from: usize| {
            let count = bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (count > 0).then_some(from + count)
        };
        let first = start + usize::from(bytes[start] == b'-');
        let mut end = if bytes[first] == b'0' { first + 1 } else { digits(first)? };
        if bytes[end] == b'.' {
            end = digits(end + 1)?;
        }
        if matches!(bytes[end], b'e' | b'E') {
            end = digits(end + 1 + usize::from(matches!(bytes[end + 1], b'+' | b'-')))?;
        }
        self.at = end;
        self.padded.get(start..end).map(Node::Number)
    }
}

/// Lists one value, and returns where it and the white space after it end.
fn list<'a>(
    padded: &'a str,
    nodes: &mut Vec<Node<'a>>,
    open: &mut Vec<(usize, u8)>,
) -> Option<usize> {
    let mut scanner = Scanner { padded, at: 0 };
    let (mut token, mut closer) = (scanner.token()?, 0);
    loop {
        if closer == b'}' {
            (token == b'"').then_some(())?;
            scanner.string(nodes)?;
            (scanner.token()? == b':').then_some(())?;
            token = scanner.token()?;
        }
        if token == b'"' {
            scanner.string(nodes)?;
            token = scanner.token()?;
        } else if matches!(token, b'{' | b'[') {
            closer = if token == b'{' { b'}' } else { b']' };
            open.push((nodes.len(), closer));
            (open.len() <= MAX_DEPTH).then_some(())?;
            nodes.extend(once_with(|| Node::Null));
            token = scanner.token()?;
            if token != closer {
                continue;
            }
        } else {
            nodes.push(match token {
                b'n' => scanner.word(b"ull", Node::Null)?,
                b't' => scanner.word(b"rue", Node::Bool(true))?,
                b'f' => scanner.word(b"alse", Node::Bool(false))?,
                // Not JSON, but Python writes these.
                b'N' => scanner.word(b"aN", Node::Number("NaN"))?,
                b'I' => scanner.word(b"nfinity", Node::Number("Infinity"))?,
                b'-' if padded.as_bytes()[scanner.at] == b'I' => {
                    scanner.word(b"Infinity", Node::Number("-Infinity"))?
                }
                _ => scanner.number()?,
            });
            token = scanner.token()?;
        }
        while token == closer
            && let Some((place, _)) = open.pop()
        {
            let descendants = nodes.len() - place - 1;
            nodes[place] = if closer == b'}' {
                Node::Object { descendants }
            } else {
                Node::Array { descendants }
            };
            closer = open.last().map_or(0, |outer| outer.1);
            token = scanner.token()?;
        }
        if closer == 0 {
            return Some(scanner.at - 1);
        }
        (token == b',').then_some(())?;
        token = scanner.token()?;
    }
}
