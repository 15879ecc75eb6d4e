//! Which server is called, and with which key. No error here quotes a URL or a line of the env
//! file, as either may hold a secret.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::Uri;

use super::Voice;
use super::secrets::Secrets;
use crate::model::figures::counted;
use crate::sys::env::Env;

const DEFAULT_BASE: &str = "https://api.openai.com/v1";
const DEFAULT_ENV_FILE: &str = ".env";
const KEY_NAMES: [&str; 2] = ["OPENAI_API_KEY", "API_KEY"];
const BASE_NAMES: [&str; 2] = ["OPENAI_API_BASE", "API_BASE"];

/// What the flags say.
pub struct Given<'a> {
    pub key: Option<&'a str>,
    pub base: Option<&'a str>,
    pub env_file: Option<&'a Path>,
}

pub struct Endpoint {
    /// May hold credentials. Show `host` instead.
    pub url: Uri,
    /// With its port, if the URL has one.
    pub host: String,
    pub key: Option<String>,
    pub secrets: Secrets,
}

impl Endpoint {
    pub fn resolve(given: &Given<'_>, env: &Env, voice: Voice) -> anyhow::Result<Self> {
        let in_env = |names: [&str; 2]| names.into_iter().find_map(|name| filled(env.var(name)));
        let (flag_key, env_key) = (filled(given.key), in_env(KEY_NAMES));
        let own_base = filled(given.base).or(in_env(BASE_NAMES));
        let is_settled = flag_key.or(env_key).and(own_base).is_some();
        let file = if is_settled { BTreeMap::new() } else { env_file(given, env, voice)? };
        let in_file = |names: [&str; 2]| {
            names.into_iter().find_map(|name| filled(file.get(name).map(String::as_str)))
        };

        let base = own_base.or(in_file(BASE_NAMES)).unwrap_or(DEFAULT_BASE);
        let is_default = base.trim_end_matches('/') == DEFAULT_BASE;
        // An env file comes with whatever folder one is in, so it must not steer the user's key.
        let trusts_base = own_base.is_some() || is_default;
        if !trusts_base && flag_key.is_none() && env_key.is_some() {
            (voice.warn)(
                "only the env file names this server, so the key in your environment is not sent to it. Name the server with --api-base if you trust it",
            );
        }
        let key = flag_key.or(env_key.filter(|_| trusts_base)).or(in_file(KEY_NAMES));
        ensure!(
            key.is_some() || !is_default,
            "there is no API key. Set OPENAI_API_KEY, or name a server that needs none with --api-base"
        );
        ensure!(
            key.is_none_or(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
            "the API key has a space or another character that cannot be sent"
        );

        let (url, host) = completions_url(base)
            .context("the base URL is not valid. Expected one such as http://localhost:8080/v1")?;
        let keys = [key, env_key].into_iter().flatten().map(str::to_owned);
        let secrets = Secrets::new(keys.chain(credentials_in(&url)));
        let endpoint = Self { url, host, key: key.map(str::to_owned), secrets };
        if endpoint.url.scheme_str() == Some("http") && !endpoint.is_loopback() {
            (voice.warn)(&format!("the connection to {} is not encrypted", endpoint.host));
        }
        Ok(endpoint)
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
    }
}

fn filled(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// The URL to post to, and its host.
fn completions_url(base: &str) -> Option<(Uri, String)> {
    let base: Uri = base.parse().ok()?;
    let scheme = base.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
    let authority = base.authority()?.as_str();
    let host = authority.rsplit('@').next().filter(|host| !host.is_empty())?;
    // A password with a bare `/` or `?` ends the authority early, and would pass for the host.
    if host.rsplit(']').next()?.contains(':') && base.port().is_none() {
        return None;
    }
    let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    let query = base.query().map(|query| format!("?{query}")).unwrap_or_default();
    let url = format!("{scheme}://{authority}{path}/chat/completions{query}");
    Some((url.parse().ok()?, host.to_owned()))
}

/// The user information, plain and as basic authentication sends it, and the query's values.
fn credentials_in(url: &Uri) -> Vec<String> {
    let pairs = url.query().unwrap_or_default().split('&');
    let mut found: Vec<_> =
        pairs.filter_map(|pair| Some(pair.split_once('=')?.1.to_owned())).collect();
    if let Some((who, _)) = url.authority().and_then(|all| all.as_str().rsplit_once('@')) {
        let (user, password) = who.split_once(':').unwrap_or((who, ""));
        let basic = BASE64_STANDARD.encode(format!("{user}:{password}"));
        found.extend([user.to_owned(), password.to_owned(), basic]);
    }
    found
}

fn env_file(
    given: &Given<'_>,
    env: &Env,
    voice: Voice,
) -> anyhow::Result<BTreeMap<String, String>> {
    // dotenvy expands `$NAME` from the process's environment, which would let the file pass off
    // the user's key as its own. So it never sees a dollar sign.
    const DOLLAR: &str = "\u{e000}";
    let path = env.cwd.join(given.env_file.unwrap_or(Path::new(DEFAULT_ENV_FILE)));
    if given.env_file.is_none() && !path.is_file() {
        return Ok(BTreeMap::new());
    }
    let bytes = std::fs::read(&path)
        .with_context(|| format!("{}: cannot read this env file", path.display()))?;
    let text = String::from_utf8_lossy(&bytes).replace("\\$", DOLLAR).replace('$', DOLLAR);
    let lines: Vec<_> =
        dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes()).collect();
    let damaged = lines.iter().filter(|line| line.is_err()).count() as u64;
    if damaged > 0 {
        let lines = counted(damaged, "line");
        (voice.warn)(&format!("{}: skipped {lines} that cannot be read", path.display()));
    }
    Ok(lines
        .into_iter()
        .flatten()
        .map(|(name, value)| (name, value.replace(DOLLAR, "$")))
        .collect())
}
