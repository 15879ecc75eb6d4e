//! The masks, and how they take the place of what was found.

use std::ops::Range;

use crate::model::order::Order;

#[derive(Clone, Copy)]
pub enum MaskKind {
    PrivateKey,
    UrlCredentials,
    Key,
    Token,
    Cookie,
    Secret,
    Mail,
    Home,
}

impl MaskKind {
    const ALL: [Self; 8] = [
        Self::PrivateKey,
        Self::UrlCredentials,
        Self::Key,
        Self::Token,
        Self::Cookie,
        Self::Secret,
        Self::Mail,
        Self::Home,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::PrivateKey => "PRIVATE_KEY",
            Self::UrlCredentials => "URL_CREDENTIALS",
            Self::Key => "KEY",
            Self::Token => "TOKEN",
            Self::Cookie => "COOKIE",
            Self::Secret => "SECRET",
            Self::Mail => "MAIL",
            Self::Home => "HOME",
        }
    }

    /// Such as `[KEY]`.
    pub fn mask(self) -> String {
        format!("[{}]", self.name())
    }
}

/// Bytes of a text that are to be masked.
pub struct Found {
    pub kind: MaskKind,
    pub range: Range<usize>,
}

/// `text` with a mask for each of `found`. Those that overlap get one mask, of the first's kind.
pub fn apply(text: &str, mut found: Vec<Found>) -> String {
    found.order_by_key(|found| found.range.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for Found { kind, range } in found {
        if leading_mask(&text[range.start..]).is_some() {
            continue;
        }
        if range.start >= done {
            masked.push_str(&text[done..range.start]);
            masked.push_str(&kind.mask());
        }
        done = done.max(range.end);
    }
    masked.push_str(&text[done..]);
    masked
}

/// The kind of each mask in `text`.
pub fn masks_in(text: &str) -> impl Iterator<Item = MaskKind> {
    text.match_indices('[').filter_map(|(offset, _)| leading_mask(&text[offset..]))
}

fn leading_mask(text: &str) -> Option<MaskKind> {
    let inner = text.strip_prefix('[')?;
    let is_named =
        |kind: &MaskKind| inner.strip_prefix(kind.name()).is_some_and(|rest| rest.starts_with(']'));
    MaskKind::ALL.into_iter().find(is_named)
}
