//! Model names, with the wrappers that providers put around them.

/// The plain name: no provider, region, date or variant suffix, and dashes in a Claude version.
pub fn canonical(model: &str) -> String {
    let model = model.trim().to_lowercase();
    let mut name = model.rsplit('/').next().unwrap_or_default();
    name = name.split_once("anthropic.").map_or(name, |(_, name)| name);
    name = name.trim_end_matches("[1m]");
    name = name.split('@').next().unwrap_or_default();
    for suffix in ["-v#:#", "-########", "-####-##-##"] {
        name = strip_pattern(name, suffix).unwrap_or(name);
    }
    if ["opus-", "sonnet-", "haiku-", "fable-"].iter().any(|line| name.starts_with(line)) {
        return format!("claude-{}", name.replace('.', "-"));
    }
    if name.starts_with("claude-") {
        name = strip_pattern(name, "-v#").unwrap_or(name);
        return name.strip_suffix("-0").unwrap_or(name).replace('.', "-");
    }
    name.to_owned()
}

/// Removes a suffix in which `#` stands for any digit.
fn strip_pattern<'a>(name: &'a str, pattern: &str) -> Option<&'a str> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(pattern.len())?)?;
    for (byte, wanted) in end.bytes().zip(pattern.bytes()) {
        let fits = if wanted == b'#' { byte.is_ascii_digit() } else { byte == wanted };
        if !fits {
            return None;
        }
    }
    Some(start)
}

/// A Claude model's line and version, such as `("opus", (4, 8))`.
pub fn claude(canonical: &str) -> Option<(&str, (u32, u32))> {
    let parts = canonical.strip_prefix("claude-")?.split('-');
    let line = parts.clone().find(|part| part.parse::<u32>().is_err())?;
    let mut numbers = parts.filter_map(|part| part.parse().ok());
    let major = numbers.next()?;
    let minor = numbers.next().unwrap_or(0);
    Some((line, (major, minor)))
}

/// The name as people say it, such as `Opus 4.8`.
pub fn display(model: &str) -> String {
    let plain = canonical(model);
    let Some((line, (major, minor))) = claude(&plain) else { return plain };
    let (initial, rest) = line.split_at(line.ceil_char_boundary(1));
    let line = initial.to_uppercase() + rest;
    if minor == 0 { format!("{line} {major}") } else { format!("{line} {major}.{minor}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_removed() {
        for model in [
            "claude-sonnet-4-5-20250929",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "claude-sonnet-4-5@20250929",
            "openrouter/anthropic/claude-sonnet-4.5",
            "claude-sonnet-4-5[1m]",
            "sonnet-4.5",
        ] {
            assert_eq!(canonical(model), "claude-sonnet-4-5", "{model}");
        }
        assert_eq!(canonical("openai/gpt-4.1-mini-2025-04-14"), "gpt-4.1-mini");
        assert_eq!(display("claude-3-5-haiku-20241022"), "Haiku 3.5");
    }
}
