//! The credentials in use, so that they can be kept out of everything that is shown.

use std::cmp::Reverse;

use crate::model::order::Order;

const MASK: &str = "[KEY]";
/// Local servers take placeholders such as `none`, and masking those would garble ordinary text.
const SHORTEST_REAL_SECRET: usize = 8;

/// Fewer letters of a secret give nothing away, and may end a label by chance.
const SHORTEST_PIECE: usize = 4;

/// This type has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(mut secrets: Vec<String>) -> Self {
        secrets.retain(|secret| !secret.is_empty());
        // Longest first, as one may contain another.
        secrets.order_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    /// For prose, in which a placeholder is just a word.
    pub fn hide(&self, text: &str) -> String {
        self.hide_from_length(text, SHORTEST_REAL_SECRET)
    }

    /// For errors, which are where a server echoes what it was sent.
    pub fn hide_all(&self, text: &str) -> String {
        self.hide_from_length(text, 0)
    }

    fn hide_from_length(&self, text: &str, shortest: usize) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            if secret.len() >= shortest {
                text = text.replace(secret, MASK);
                hide_cut_end(&mut text, secret);
            }
        }
        text
    }
}

/// Hides the start of `secret` at the end of a label, which was cut before the secret was known.
fn hide_cut_end(label: &mut String, secret: &str) {
    let Some(kept) = label.strip_suffix('…') else { return };
    let mut pieces = (SHORTEST_PIECE..secret.len()).rev().filter_map(|length| secret.get(..length));
    if let Some(before) = pieces.find_map(|piece| kept.strip_suffix(piece)) {
        *label = format!("{before}{MASK}…");
    }
}
