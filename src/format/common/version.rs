//! Compares the versions of clients.

/// Whether `version`, such as `2.1.99`, is before `first`. `None` if it is no version.
pub fn is_before(version: &str, first: &[u32]) -> Option<bool> {
    let numbers = numbers(version);
    (!numbers.is_empty()).then(|| numbers[..] < *first)
}

/// What is no version comes before any that is.
pub fn is_later_version(version: &str, other: &str) -> bool {
    numbers(version) > numbers(other)
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}
