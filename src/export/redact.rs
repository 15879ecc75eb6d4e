//! Masks secrets and personal details by their shape. This is best effort: a secret that looks
//! like ordinary text gets through.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::model::figures::counted;

/// How the name of a variable, flag or member that holds a secret ends.
const SECRET_NAME: &str = r"(?i:api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|private[_-]?key|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|token|authorization)";

/// The start of a word. That is also the end of an escape, as in JSON that is quoted inside a text.
const WORD_START: &str = r"(?:(?-u:\b)|\\[nt])";

/// Keys that are known by their vendor's prefix.
const VENDOR_KEYS: [&str; 10] = [
    r"sk-[A-Za-z0-9_-]{16,}",                // OpenAI, Anthropic and others
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}", // Stripe
    r"gh[pousr]_[A-Za-z0-9]{20,}",           // GitHub
    r"github_pat_[A-Za-z0-9_]{20,}",         // GitHub
    r"glpat-[A-Za-z0-9_-]{16,}",             // GitLab
    r"(?:AKIA|ASIA)[0-9A-Z]{16}",            // AWS
    r"AIza[A-Za-z0-9_-]{30,}",               // Google
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",        // Slack
    r"(?:hf|npm|gsk)_[A-Za-z0-9]{24,}",      // Hugging Face, npm and Groq
    r"pypi-[A-Za-z0-9_-]{40,}",              // PyPI
];

/// One shape that a secret or a personal detail takes.
struct SecretPattern {
    /// Names the mask, and the count in the summary.
    kind: &'static str,
    /// Of a match, only the group named `mask` is masked.
    regex: Regex,
}

impl SecretPattern {
    fn new(kind: &'static str, pattern: &str) -> Self {
        Self { kind, regex: Regex::new(pattern).expect("a fixed pattern") }
    }
}

/// The patterns are applied in this order, each to what the one before has left.
static PATTERNS: LazyLock<Vec<SecretPattern>> = LazyLock::new(|| {
    let vendors = VENDOR_KEYS.join("|");
    vec![
        // A PEM block, which may be cut short.
        SecretPattern::new(
            "private_key",
            r"(?s)(?<mask>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z))",
        ),
        // `user:password`, or a long token, before the host of a URL.
        SecretPattern::new(
            "url_credentials",
            r#"://(?<mask>[^\s/@"'\[]*:[^\s/"']+|[A-Za-z0-9_-]{20,})@"#,
        ),
        // A key with a vendor's prefix.
        SecretPattern::new("key", &format!("{WORD_START}(?<mask>{vendors})")),
        // A JSON Web Token.
        SecretPattern::new(
            "token",
            r"(?<mask>eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
        ),
        // The value of an `Authorization` header.
        SecretPattern::new("token", r"(?:Bearer|bearer|Basic) +(?<mask>[A-Za-z0-9._~+/=-]{16,})"),
        // The path of a Slack or Discord webhook.
        SecretPattern::new(
            "token",
            r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/(?<mask>[A-Za-z0-9/_-]{16,})",
        ),
        // `curl -u user:password`.
        SecretPattern::new(
            "url_credentials",
            r#"curl [^\n|;&]*?(?:-u|--user)[ =]\\?["']?(?<mask>[^\s:"'$]+:[^\s"'\\]+)"#,
        ),
        // A quoted value, as in `password = "two words"`.
        SecretPattern::new(
            "secret",
            &format!(
                r#"{SECRET_NAME}\\?["']? *[=:] *\\?["'](?<mask>[^\s"'\\\[$,)][^\n"'\\]{{5,200}})\\?["']"#
            ),
        ),
        // The value of a flag, as in `--token value`.
        SecretPattern::new(
            "secret",
            &format!(r#"--[a-z-]*{SECRET_NAME} +\\?["']?(?<mask>[^\s"'\\<\[$-][^\s"'\\;&]{{7,}})"#),
        ),
        // A bare value, as in `PASSWORD=value`.
        SecretPattern::new(
            "secret",
            &format!(
                r#"{SECRET_NAME}\\?["']? *[=:] *\\?["']?(?<mask>[^\s"'\\,;&()<>\[\]{{}}$=][^\s"'\\,;&()<>]{{5,}})"#
            ),
        ),
        // A mail address.
        SecretPattern::new(
            "mail",
            &format!(
                r"{WORD_START}(?<mask>[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{{2,}})"
            ),
        ),
        // The user's name in the path of a home folder.
        SecretPattern::new(
            "home",
            r#"(?:/home/|/Users/|(?i:[a-z]:(?:\\+|/)users(?:\\+|/)))(?<mask>[^\s/\\"'`:;,()<>\[\]]+)"#,
        ),
        // The same in a path with dashes for slashes, as in the names of Claude Code's folders.
        SecretPattern::new(
            "home",
            r"(?:^|[^A-Za-z0-9-]|\\[nt])(?:[A-Z]-)?-(?:home|Users)-(?<mask>[A-Za-z0-9]+)",
        ),
    ]
});

/// The key of a JSON member whose value is a secret, whatever its shape.
static SECRET_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{SECRET_NAME}$")).expect("a fixed pattern"));

/// Masks texts and JSON values in place, and counts what it has masked.
#[derive(Debug, Default)]
pub struct Redactor {
    masked_by_kind: BTreeMap<&'static str, u64>,
}

impl Redactor {
    /// Masks every secret in `text`.
    pub fn text(&mut self, text: &mut String) {
        for pattern in PATTERNS.iter() {
            let replace = |found: &Captures<'_>| self.mask_match(pattern.kind, text, found);
            if let Cow::Owned(masked) = pattern.regex.replace_all(text, replace) {
                *text = masked;
            }
        }
    }

    /// Masks every string and key. A member named `*_json` holds JSON, and stays valid.
    pub fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(elements) => {
                for element in elements {
                    self.value(element);
                }
            }
            Value::Object(members) => self.object(members),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn object(&mut self, members: &mut Map<String, Value>) {
        // A key cannot be changed in place, so the object is built again, in the same order.
        let unmasked = std::mem::take(members);
        for (mut key, mut value) in unmasked {
            self.member_value(&key, &mut value);
            self.text(&mut key);
            // Masking can make two keys the same.
            while members.contains_key(&key) {
                key.push('_');
            }
            members.insert(key, value);
        }
    }

    /// Masks the `value` of a member, in the light of its `key`.
    fn member_value(&mut self, key: &str, value: &mut Value) {
        let Value::String(text) = value else {
            self.value(value);
            return;
        };
        if key.ends_with("_json")
            && let Ok(mut inner) = serde_json::from_str::<Value>(text)
        {
            self.value(&mut inner);
            *text = inner.to_string();
        } else if !text.is_empty() && SECRET_KEY.is_match(key) {
            *text = self.mask("secret");
        } else {
            self.text(text);
        }
    }

    /// A match that was `found` in `text`, with a mask in place of its secret.
    fn mask_match(&mut self, kind: &'static str, text: &str, found: &Captures<'_>) -> String {
        let whole = found.get_match();
        let secret = found.name("mask").unwrap_or(whole);
        let before = &text[whole.start()..secret.start()];
        let after = &text[secret.end()..whole.end()];
        let mask = self.mask(kind);
        format!("{before}{mask}{after}")
    }

    /// Counts one secret, and returns its mask, such as `[KEY]`.
    fn mask(&mut self, kind: &'static str) -> String {
        *self.masked_by_kind.entry(kind).or_default() += 1;
        format!("[{}]", kind.to_uppercase())
    }

    /// Such as `masked 3 values (home 2, key 1)`, and a warning that this is best effort.
    pub fn summary(&self) -> String {
        let total = counted(self.masked_by_kind.values().sum(), "value");
        let mut counts = Vec::new();
        for (kind, count) in &self.masked_by_kind {
            counts.push(format!("{} {count}", kind.replace('_', " ")));
        }
        let by_kind =
            if counts.is_empty() { String::new() } else { format!(" ({})", counts.join(", ")) };
        format!(
            "masked {total}{by_kind}. Redaction is best effort, so read the result before you share it"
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
