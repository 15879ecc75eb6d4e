//! Stage 2: checks a text against JSON's grammar and writes its tape, without decoding any value.
//!
//! Every method is inlined, so that the scanner's state can stay in registers, and so that it is
//! compiled for the instructions that `S` stands for.

use fearless_simd::Simd;

use super::error::{MAX_DEPTH, MAX_VALUES, ParseError};
use super::index::StopIndex;
use super::number::scan_number;
use super::span::ByteSpan;
use super::string::EscapedString;
use super::tape::Node;

/// The token at the end of the text. No UTF-8 holds this byte.
const END: u8 = 0xff;

/// An object or array whose closing bracket is still to come.
///
/// Open containers need no stack of their own. Until a container closes, its node is a placeholder
/// that holds the offset at which it starts, and the container around it, packed.
#[derive(Clone, Copy)]
struct OpenContainer {
    /// The place of its node.
    place: u32,
    /// The token that will close it.
    closer: u8,
}

const _: () = assert!(MAX_VALUES < 1 << 24, "a node's place must leave a byte of a `u32` free");

impl OpenContainer {
    /// Stands around the outermost value.
    const TOP_LEVEL: Self = Self { place: 0, closer: END };

    /// The place in the upper three bytes, and the closer in the lowest.
    #[inline(always)]
    fn pack(self) -> u32 {
        (self.place << u8::BITS) | u32::from(self.closer)
    }

    #[inline(always)]
    fn unpack(packed: u32) -> Self {
        Self { place: packed >> u8::BITS, closer: packed as u8 }
    }

    #[inline(always)]
    fn is_object(self) -> bool {
        self.closer == b'}'
    }
}

/// What a finished scan has counted.
pub struct ScanCounts {
    /// The nodes that were written.
    pub nodes: usize,
    /// Bytes of white space, and numbers that have more than one spelling.
    pub irregulars: usize,
}

pub struct Scanner<'a, S> {
    simd: S,
    index: StopIndex<'a>,
    /// The offset of the next byte to read.
    at: usize,
    nodes: &'a mut [Node],
    escaped: &'a mut Vec<EscapedString>,
    counts: ScanCounts,
    innermost: OpenContainer,
    depth: usize,
}

impl<'a, S: Simd> Scanner<'a, S> {
    /// A scanner that overwrites `nodes` from the start, and adds to `escaped`.
    #[inline(always)]
    pub fn new(
        simd: S,
        index: StopIndex<'a>,
        nodes: &'a mut [Node],
        escaped: &'a mut Vec<EscapedString>,
    ) -> Self {
        Self {
            simd,
            index,
            at: 0,
            nodes,
            escaped,
            counts: ScanCounts { nodes: 0, irregulars: 0 },
            innermost: OpenContainer::TOP_LEVEL,
            depth: 0,
        }
    }

    /// Scans the text, which must be one value. Fails with [`ParseError::TooManyValues`] if `nodes`
    /// is too short.
    #[inline(always)]
    pub fn scan(mut self) -> Result<ScanCounts, ParseError> {
        // Each round reads one value, or the opening of one.
        loop {
            if self.innermost.is_object() {
                self.key()?;
            }
            match self.token() {
                b'"' => self.string()?,
                opener @ (b'{' | b'[') => {
                    self.open_container(opener)?;
                    let is_empty = self.peek() == self.innermost.closer;
                    if !is_empty {
                        continue;
                    }
                }
                first => {
                    let node = self.scalar(first).ok_or(ParseError::Invalid)?;
                    self.push(node)?;
                }
            }
            // After a value come any closing brackets, and then a comma or the end of the text.
            loop {
                match self.token() {
                    b',' if self.innermost.closer != END => break,
                    token if token != self.innermost.closer => return Err(ParseError::Invalid),
                    END => return Ok(self.counts),
                    _ => self.close_container(),
                }
            }
        }
    }

    /// Starts the container whose `opener` has been taken.
    #[inline(always)]
    fn open_container(&mut self, opener: u8) -> Result<(), ParseError> {
        let place = self.counts.nodes as u32;
        let placeholder = ByteSpan { start: self.at as u32 - 1, end: self.innermost.pack() };
        self.push(Node::Plain(placeholder))?;
        let closer = if opener == b'{' { b'}' } else { b']' };
        self.innermost = OpenContainer { place, closer };
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(ParseError::TooDeep);
        }
        Ok(())
    }

    /// Puts the real node in place of the placeholder of the container whose closer has been taken.
    #[inline(always)]
    fn close_container(&mut self) {
        let node = &mut self.nodes[self.innermost.place as usize];
        if let Node::Plain(ByteSpan { start, end: packed_outer }) = *node {
            let end = self.counts.nodes as u32;
            let length = self.at as u32 - start;
            *node = if self.innermost.is_object() {
                Node::Object { end, length }
            } else {
                Node::Array { end, length }
            };
            self.innermost = OpenContainer::unpack(packed_outer);
            self.depth -= 1;
        }
    }

    /// Reads a member's key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Result<(), ParseError> {
        self.expect(b'"')?;
        self.string()?;
        self.expect(b':')
    }

    /// Reads the string whose opening quote has been taken.
    #[inline(always)]
    fn string(&mut self) -> Result<(), ParseError> {
        let start = self.at;
        let stop = self.index.next_stop(start).ok_or(ParseError::Invalid)?;
        if self.index.text.get(stop) == Some(&b'"') {
            self.at = stop + 1;
            return self.push(Node::Plain(ByteSpan::new(start, stop)));
        }
        std::hint::cold_path();
        let number = self.escaped.len() as u32;
        let end = EscapedString::scan(self.simd, self.index.padded, start..stop, self.escaped);
        self.at = end.ok_or(ParseError::Invalid)? + 1;
        self.push(Node::Escaped(number))
    }

    /// Reads the literal or number whose `first` byte has been taken.
    #[inline(always)]
    fn scalar(&mut self, first: u8) -> Option<Node> {
        match first {
            b'n' => self.literal(b"ull", Node::Null),
            b't' => self.literal(b"rue", Node::True),
            b'f' => self.literal(b"alse", Node::False),
            b'0'..=b'9' | b'-' | b'N' | b'I' => self.number(),
            _ => None,
        }
    }

    /// Gives `node`, if the `rest` of its spelling comes next.
    #[inline(always)]
    fn literal<const N: usize>(&mut self, rest: &[u8; N], node: Node) -> Option<Node> {
        let found = self.index.text.get(self.at..self.at + N)?;
        self.at += N;
        if found == rest { Some(node) } else { None }
    }

    /// Reads the number whose first byte has been taken.
    #[inline(always)]
    fn number(&mut self) -> Option<Node> {
        let start = self.at - 1;
        let spelling = scan_number(&self.index.text[start..])?;
        self.at = start + spelling.length;
        let span = ByteSpan::new(start, self.at);
        if spelling.is_natural {
            return Some(Node::Natural(span));
        }
        self.counts.irregulars += 1;
        Some(Node::Number(span))
    }

    #[inline(always)]
    fn push(&mut self, node: Node) -> Result<(), ParseError> {
        let slot = self.nodes.get_mut(self.counts.nodes).ok_or(ParseError::TooManyValues)?;
        *slot = node;
        self.counts.nodes += 1;
        Ok(())
    }

    /// Moves past any white space, and returns the next byte without taking it.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            let next = self.index.text.get(self.at);
            if let Some(&byte) = next
                && byte > b' '
            {
                return byte;
            }
            // Agents write no white space between tokens.
            std::hint::cold_path();
            match next {
                Some(b' ' | b'\t' | b'\r' | b'\n') => {
                    self.at += 1;
                    self.counts.irregulars += 1;
                }
                Some(&control_character) => return control_character,
                None => return END,
            }
        }
    }

    /// Takes the next byte that is not white space.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        let token = self.peek();
        self.at += 1;
        token
    }

    /// Takes the next byte that is not white space, which must be `token`.
    #[inline(always)]
    fn expect(&mut self, token: u8) -> Result<(), ParseError> {
        if self.index.text.get(self.at) != Some(&token) {
            std::hint::cold_path();
            if self.peek() != token {
                return Err(ParseError::Invalid);
            }
        }
        self.at += 1;
        Ok(())
    }
}
