//! An image's dimensions, from the start of its base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Most headers end within the first length; a JPEG's can follow a large thumbnail.
const PREFIXES: [usize; 2] = [256, 256 << 10];

pub fn pixels(base64: &str) -> Option<(u32, u32)> {
    PREFIXES.into_iter().find_map(|prefix| {
        let whole_groups = prefix.min(base64.len()) / 4 * 4;
        let header = STANDARD.decode(&base64.as_bytes()[..whole_groups]).ok()?;
        let size = imagesize::blob_size(&header).ok()?;
        let size = (u32::try_from(size.width).ok()?, u32::try_from(size.height).ok()?);
        (size.0 > 0 && size.1 > 0).then_some(size)
    })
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
