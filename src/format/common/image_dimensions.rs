//! An image's dimensions, from the start of its base64. `pricing/sizing.rs` turns them into tokens.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Most headers end within this many characters.
const SHORT_PREFIX: usize = 256;
/// A JPEG's header can follow a large thumbnail.
const LONG_PREFIX: usize = 256 << 10;

/// Base64 decodes in groups of this many characters.
const GROUP_CHARS: usize = 4;

/// The base64 of `data`, which is a data URL or is base64 already.
pub fn base64_of(data: &str) -> &str {
    if let Some(url) = data.strip_prefix("data:")
        && let Some((_media_type, base64)) = url.split_once(',')
    {
        return base64;
    }
    data
}

/// The width and height of an image.
pub fn pixels(base64: &str) -> Option<(u32, u32)> {
    pixels_in_prefix(base64, SHORT_PREFIX).or_else(|| pixels_in_prefix(base64, LONG_PREFIX))
}

fn pixels_in_prefix(base64: &str, prefix_chars: usize) -> Option<(u32, u32)> {
    let end = prefix_chars.min(base64.len()) / GROUP_CHARS * GROUP_CHARS;
    let header = STANDARD.decode(&base64.as_bytes()[..end]).ok()?;
    let size = imagesize::blob_size(&header).ok()?;
    let width = u32::try_from(size.width).ok()?;
    let height = u32::try_from(size.height).ok()?;
    if width > 0 && height > 0 { Some((width, height)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_header_is_needed() {
        let mut png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x07\x80\0\0\x04\x38".to_vec();
        png.resize(300, 0);
        assert_eq!(pixels(&(STANDARD.encode(png) + "not base64")), Some((1920, 1080)));
        assert_eq!(pixels("bm90IGFuIGltYWdl"), None);
    }
}
