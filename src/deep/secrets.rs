//! The credentials in use, so that they can be kept out of everything that is shown.

const MASK: &str = "[KEY]";
/// Local servers take placeholders such as `none`, and masking those would garble ordinary text.
const SHORTEST_REAL: usize = 8;

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        let mut secrets: Vec<_> = secrets.into_iter().filter(|text| !text.is_empty()).collect();
        // Longest first, as one may contain another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    /// For prose, in which a placeholder is just a word.
    pub fn hide(&self, text: &str) -> String {
        self.hide_from_length(text, SHORTEST_REAL)
    }

    /// For errors, which are where a server echoes what it was sent.
    pub fn hide_all(&self, text: &str) -> String {
        self.hide_from_length(text, 0)
    }

    fn hide_from_length(&self, text: &str, shortest: usize) -> String {
        let secrets = self.0.iter().filter(|secret| secret.len() >= shortest);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}
