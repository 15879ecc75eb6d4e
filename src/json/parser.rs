//! Runs the two stages over a text, and owns the buffers that they fill.

use fearless_simd::{Level, dispatch};

use super::error::{MAX_TEXT, MAX_VALUES, ParseError};
use super::index::{Indexer, TextExtent};
use super::prefilter::{self, Marks};
use super::scanner::{ScanCounts, Scanner};
use super::string::EscapedString;
use super::tape::{Node, Tape};
use super::value::Json;

/// The room for nodes starts at this many, and is multiplied by [`NODE_GROWTH`] when it runs out.
const MIN_NODES: usize = 256;
const NODE_GROWTH: usize = 4;

/// Parses one text after another into the same buffers.
pub struct Parser {
    /// The SIMD instructions to use.
    level: Level,
    indexer: Indexer,
    /// Room for a tape's nodes, of which a text fills only the start.
    nodes: Vec<Node>,
    escaped: Vec<EscapedString>,
}

impl Default for Parser {
    /// A parser that uses the best instructions that the processor has.
    fn default() -> Self {
        Self::with_level(Level::new())
    }
}

impl Parser {
    pub(super) fn with_level(level: Level) -> Self {
        Self { level, indexer: Indexer::default(), nodes: Vec::new(), escaped: Vec::new() }
    }

    /// Parses `text`, which must be one value, and hands that to `read`.
    pub fn parse<T>(
        &mut self,
        text: &[u8],
        read: impl FnOnce(Json<'_>) -> T,
    ) -> Result<T, ParseError> {
        let tape = self.tape(text, TextExtent::Whole)?;
        Ok(read(Json::root(&tape)))
    }

    /// Parses the first of `lines`, which spares a pass to find its end. `read` is also given the
    /// line, with its line break.
    pub fn parse_line<T>(
        &mut self,
        lines: &[u8],
        read: impl FnOnce(Json<'_>, &[u8]) -> T,
    ) -> Result<T, ParseError> {
        let tape = self.tape(lines, TextExtent::FirstLine)?;
        Ok(read(Json::root(&tape), tape.text.as_bytes()))
    }

    /// See [`prefilter::unmarked_line`].
    pub fn unmarked_line(&self, lines: &[u8], marks: &Marks) -> Option<usize> {
        prefilter::unmarked_line(self.level, lines, marks)
    }

    fn tape(&mut self, source: &[u8], extent: TextExtent) -> Result<Tape<'_>, ParseError> {
        let Self { level, indexer, nodes, escaped } = self;
        let index = dispatch!(*level, simd => indexer.index(simd, source, extent));
        let Ok(text) = simdutf8::basic::from_utf8(index.text) else {
            return Err(ParseError::Invalid);
        };
        if text.len() > MAX_TEXT {
            return Err(ParseError::Invalid);
        }
        loop {
            escaped.clear();
            match dispatch!(*level, simd => Scanner::new(simd, index, nodes, escaped).scan()) {
                Ok(counts) => {
                    let is_compact = is_compact(text, &counts, escaped);
                    return Ok(Tape { text, nodes: &nodes[..counts.nodes], escaped, is_compact });
                }
                // Starting again now and then is cheaper than a list that can grow at each value.
                Err(ParseError::TooManyValues) if nodes.len() < MAX_VALUES => grow(nodes),
                Err(error) => return Err(error),
            }
        }
    }
}

/// Whether `text` is sure to be compact JSON, but for white space at its end, such as a line break.
#[inline]
fn is_compact(text: &str, counts: &ScanCounts, escaped: &[EscapedString]) -> bool {
    let trailing_space = text.len() - text.trim_ascii_end().len();
    counts.irregulars == trailing_space && escaped.iter().all(|string| string.is_compact)
}

fn grow(nodes: &mut Vec<Node>) {
    let room = (NODE_GROWTH * nodes.len()).clamp(MIN_NODES, MAX_VALUES);
    nodes.reserve_exact(room - nodes.len());
    nodes.resize(room, Node::Null);
}
