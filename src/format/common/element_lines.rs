//! Finds the lines of an array's elements in a pretty-printed record.

/// For each object in the array that is the record's member `key`, the number of line breaks before
/// it. `text` is a valid JSON object in which each line break is a `\r`.
pub fn breaks_before_elements(text: &[u8], key: &str) -> Vec<u64> {
    let mut found = Vec::new();
    let mut breaks = 0;
    let mut depth = 0;
    let mut is_in_member = false;
    let mut offset = 0;
    while let Some(&byte) = text.get(offset) {
        offset += 1;
        match byte {
            b'\r' => breaks += 1,
            b'"' => {
                let end = end_of_string(text, offset);
                if depth == 1 {
                    is_in_member = text.get(offset..end) == Some(key.as_bytes());
                }
                offset = end + 1;
            }
            b'{' | b'[' => {
                if depth == 2 && is_in_member {
                    found.push(breaks);
                }
                depth += 1;
            }
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    found
}

/// The offset of the quote that closes the string whose text starts at `offset`.
fn end_of_string(text: &[u8], mut offset: usize) -> usize {
    while let Some(distance) =
        text.get(offset..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
    {
        if text[offset + distance] == b'"' {
            return offset + distance;
        }
        offset += distance + 2;
    }
    text.len()
}
