//! Masks secrets and personal details by their shape. This is best effort: a secret that looks
//! like ordinary text gets through.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

const SECRET_NAME: &str = r"(?i:api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|private[_-]?key|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|token|authorization)";

/// Each kind's pattern. Only the group `it` is masked.
static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    // A boundary is also the end of an escape, as in JSON that is quoted inside a text.
    let start = r"(?:(?-u:\b)|\\[nt])";
    let vendors = r"sk-[A-Za-z0-9_-]{16,}|[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}|glpat-[A-Za-z0-9_-]{16,}|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[A-Za-z0-9_-]{30,}|xox[abeprs]-[A-Za-z0-9-]{10,}|(?:hf|npm|gsk)_[A-Za-z0-9]{24,}|pypi-[A-Za-z0-9_-]{40,}";
    let patterns = [
        ("private_key", r"(?s)(?<it>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z))".to_owned()),
        ("url_credentials", r#"://(?<it>[^\s/@"'\[]*:[^\s/"']+|[A-Za-z0-9_-]{20,})@"#.to_owned()),
        ("key", format!("{start}(?<it>{vendors})")),
        ("token", r"(?<it>eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)".to_owned()),
        ("token", r"(?:Bearer|bearer|Basic) +(?<it>[A-Za-z0-9._~+/=-]{16,})".to_owned()),
        ("token", r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/(?<it>[A-Za-z0-9/_-]{16,})".to_owned()),
        ("url_credentials", r#"curl [^\n|;&]*?(?:-u|--user)[ =]\\?["']?(?<it>[^\s:"'$]+:[^\s"'\\]+)"#.to_owned()),
        ("secret", format!(r#"{SECRET_NAME}\\?["']? *[=:] *\\?["'](?<it>[^\s"'\\\[$,)][^\n"'\\]{{5,200}})\\?["']"#)),
        ("secret", format!(r#"--[a-z-]*{SECRET_NAME} +\\?["']?(?<it>[^\s"'\\<\[$-][^\s"'\\;&]{{7,}})"#)),
        ("secret", format!(r#"{SECRET_NAME}\\?["']? *[=:] *\\?["']?(?<it>[^\s"'\\,;&()<>\[\]{{}}$=][^\s"'\\,;&()<>]{{5,}})"#)),
        ("mail", format!(r"{start}(?<it>[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{{2,}})")),
        ("home", r#"(?:/home/|/Users/|(?i:[a-z]:(?:\\+|/)users(?:\\+|/)))(?<it>[^\s/\\"'`:;,()<>\[\]]+)"#.to_owned()),
        ("home", r"(?:^|[^A-Za-z0-9-]|\\[nt])(?:[A-Z]-)?-(?:home|Users)-(?<it>[A-Za-z0-9]+)".to_owned()),
    ];
    patterns
        .into_iter()
        .map(|(kind, pattern)| (kind, Regex::new(&pattern).expect("a fixed pattern")))
        .collect()
});

static SECRET_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{SECRET_NAME}$")).expect("a fixed pattern"));

#[derive(Debug, Default)]
pub struct Redactor {
    masked: BTreeMap<&'static str, u64>,
}

impl Redactor {
    pub fn text(&mut self, text: &mut String) {
        for (kind, pattern) in PATTERNS.iter() {
            let mask = |found: &Captures<'_>| {
                let (whole, it) =
                    (found.get_match(), found.name("it").unwrap_or(found.get_match()));
                format!(
                    "{}{}{}",
                    &text[whole.start()..it.start()],
                    self.mask(kind),
                    &text[it.end()..whole.end()]
                )
            };
            if let Cow::Owned(masked) = pattern.replace_all(text, mask) {
                *text = masked;
            }
        }
    }

    fn mask(&mut self, kind: &'static str) -> String {
        *self.masked.entry(kind).or_default() += 1;
        format!("[{}]", kind.to_uppercase())
    }

    /// Masks every string and key. A member named `*_json` holds JSON, and stays valid.
    pub fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(values) => values.iter_mut().for_each(|value| self.value(value)),
            Value::Object(members) => {
                for (mut key, mut value) in std::mem::take(members) {
                    let inner = value
                        .as_str()
                        .filter(|_| key.ends_with("_json"))
                        .map(serde_json::from_str::<Value>);
                    if let Some(Ok(mut inner)) = inner {
                        self.value(&mut inner);
                        value = inner.to_string().into();
                    } else if value.as_str().is_some_and(|text| !text.is_empty())
                        && SECRET_KEY.is_match(&key)
                    {
                        value = self.mask("secret").into();
                    } else {
                        self.value(&mut value);
                    }
                    self.text(&mut key);
                    while members.contains_key(&key) {
                        key.push('_');
                    }
                    members.insert(key, value);
                }
            }
            _ => {}
        }
    }

    /// Such as `masked 3 values (home 2, key 1); redaction is best effort`.
    pub fn summary(&self) -> String {
        let kinds: Vec<_> = self
            .masked
            .iter()
            .map(|(kind, count)| format!("{} {count}", kind.replace('_', " ")))
            .collect();
        let kinds =
            if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
        let total = crate::model::figures::counted(self.masked.values().sum(), "value");
        format!(
            "masked {total}{kinds}. Redaction is best effort, so read the result before you share it"
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn redacted(text: &str) -> String {
        let mut text = text.to_owned();
        Redactor::default().text(&mut text);
        text
    }

    #[test]
    fn each_kind_is_masked() {
        let key = format!("sk-{}", "a1".repeat(12));
        for (text, expected) in [
            (format!("use {key} or \\n{key}"), "use [KEY] or \\n[KEY]"),
            (
                "postgres://ada:p@ss@db.example/shop".into(),
                "postgres://[URL_CREDENTIALS]@db.example/shop",
            ),
            ("redis://:hunter22@cache:6379".into(), "redis://[URL_CREDENTIALS]@cache:6379"),
            ("curl -s -u ada:hunter22 x".into(), "curl -s -u [URL_CREDENTIALS] x"),
            ("password = 'open sesame now'".into(), "password = '[SECRET]'"),
            (
                "DB_PASS=hunter22 go --token abcd1234 -v".into(),
                "DB_PASS=[SECRET] go --token [SECRET] -v",
            ),
            (
                "hooks.slack.com/services/T00/B00/abcdefghijkl".into(),
                "hooks.slack.com/services/[TOKEN]",
            ),
            ("ls \"-Users-ada-shop\"".into(), "ls \"-Users-[HOME]-shop\""),
            ("DB_PASSWORD=hunter22 make".into(), "DB_PASSWORD=[SECRET] make"),
            (format!("Bearer {}", "x".repeat(20)), "Bearer [TOKEN]"),
            ("to ada@shop.example.".into(), "to [MAIL]."),
            (
                r"/home/ada/shop C:\Users\Ada\x /-Users-ada-shop".into(),
                r"/home/[HOME]/shop C:\Users\[HOME]\x /-Users-[HOME]-shop",
            ),
            (
                "a -----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY----- b".into(),
                "a [PRIVATE_KEY] b",
            ),
        ] {
            assert_eq!(redacted(&text), expected);
        }
        let ordinary =
            "task-notification-for-the-long-run, input_tokens: 120000, https://shop.example:8080/a";
        assert_eq!(redacted(ordinary), ordinary);
    }

    #[test]
    fn json_inside_a_string_stays_valid() {
        let mut value = json!({"input_json": r#"{"password":"a b","to":"x\nada@shop.example"}"#});
        let mut redactor = Redactor::default();
        redactor.value(&mut value);
        assert_eq!(value["input_json"], r#"{"password":"[SECRET]","to":"x\n[MAIL]"}"#);
        assert!(redactor.summary().starts_with("masked 2 values (mail 1, secret 1)"));
    }
}
