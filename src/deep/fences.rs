//! Markdown's fenced code blocks, as loosely as models write them.

use std::str::Lines;

pub const FENCE: &str = "```";

pub struct FencedBlock {
    /// In lower case. Empty if the block names none.
    pub language: String,
    pub code: String,
}

/// The blocks in `text`. The last may be unclosed.
pub fn blocks(text: &str) -> Vec<FencedBlock> {
    let mut blocks = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let Some((_, opening)) = line.split_once(FENCE) else {
            continue;
        };
        let opening = opening.trim_start_matches('`').trim();
        let (language, rest_of_line) = opening.split_once(' ').unwrap_or((opening, ""));
        let code = match rest_of_line.split_once(FENCE) {
            Some((inline, _)) => inline.to_owned(),
            None => read_to_closing_fence(&mut lines),
        };
        blocks
            .push(FencedBlock { language: language.to_lowercase(), code: code.trim().to_owned() });
    }
    blocks
}

/// The closing fence may be at the end of a line of code.
fn read_to_closing_fence(lines: &mut Lines<'_>) -> String {
    let mut code = Vec::new();
    for line in lines {
        if let Some(last) = line.trim_end().strip_suffix(FENCE) {
            code.push(last.trim_end_matches('`'));
            break;
        }
        code.push(line);
    }
    code.join("\n")
}

/// `text` without the fence that some models put around a whole document.
pub fn unwrap_document(text: &str) -> &str {
    for opening in ["```markdown\n", "```md\n", "```\n"] {
        if let Some(rest) = text.strip_prefix(opening)
            && let Some(document) = rest.strip_suffix(FENCE)
        {
            return document;
        }
    }
    text
}
