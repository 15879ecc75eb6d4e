//! Which server is called, and with which key. No error here quotes a URL, which may hold a secret.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::Uri;

use super::env_file;
use super::logger::Logger;
use super::secrets::Secrets;
use crate::sys::env::Env;

const DEFAULT_BASE: &str = "https://api.openai.com/v1";
const KEY_VARIABLES: [&str; 2] = ["OPENAI_API_KEY", "API_KEY"];
const BASE_VARIABLES: [&str; 2] = ["OPENAI_API_BASE", "API_BASE"];

pub struct EndpointFlags<'a> {
    pub key: Option<&'a str>,
    pub base: Option<&'a str>,
    pub env_file: Option<&'a Path>,
}

pub struct ModelEndpoint {
    /// May hold credentials. Show `host` instead.
    pub url: Uri,
    /// With its port, if the URL has one.
    pub host: String,
    pub key: Option<String>,
    pub secrets: Secrets,
}

/// The key and the base URL that one place gives. A blank value counts as none.
struct KeyAndBase<'a> {
    key: Option<&'a str>,
    base: Option<&'a str>,
}

impl<'a> KeyAndBase<'a> {
    fn from_variables(look_up: impl Fn(&str) -> Option<&'a str>) -> Self {
        Self {
            key: KEY_VARIABLES.into_iter().find_map(|name| non_blank(look_up(name))),
            base: BASE_VARIABLES.into_iter().find_map(|name| non_blank(look_up(name))),
        }
    }
}

impl ModelEndpoint {
    /// Takes the key and the server from the flags, else the environment, else the env file.
    pub fn resolve(flags: &EndpointFlags<'_>, env: &Env, logger: Logger) -> anyhow::Result<Self> {
        let in_flags = KeyAndBase { key: non_blank(flags.key), base: non_blank(flags.base) };
        let in_env = KeyAndBase::from_variables(|name| env.var(name));
        let users_key = in_flags.key.or(in_env.key);
        let users_base = in_flags.base.or(in_env.base);
        let file = if users_key.is_some() && users_base.is_some() {
            BTreeMap::new()
        } else {
            env_file::read(flags.env_file, &env.cwd, logger)?
        };
        let in_file = KeyAndBase::from_variables(|name| file.get(name).map(String::as_str));

        let base = users_base.or(in_file.base).unwrap_or(DEFAULT_BASE);
        let is_default_base = base.trim_end_matches('/') == DEFAULT_BASE;
        // An env file comes with whatever folder one is in, so it must not steer the user's key.
        let trusts_base = users_base.is_some() || is_default_base;
        let key = if trusts_base {
            users_key.or(in_file.key)
        } else {
            if in_flags.key.is_none() && in_env.key.is_some() {
                logger.warn(
                    "only the env file names this server, so the key in your environment is not sent to it. Name the server with --api-base if you trust it",
                );
            }
            in_flags.key.or(in_file.key)
        };
        ensure!(
            key.is_some() || !is_default_base,
            "there is no API key. Set OPENAI_API_KEY, or name a server that needs none with --api-base"
        );
        ensure!(
            key.is_none_or(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
            "the API key has a space or another character that cannot be sent"
        );

        let (url, host) = completions_url(base)
            .context("the base URL is not valid. Expected one such as http://localhost:8080/v1")?;
        let secrets = collect_secrets(key, in_env.key, &url);
        let endpoint = Self { url, host, key: key.map(str::to_owned), secrets };
        if endpoint.url.scheme_str() == Some("http") && !endpoint.is_loopback() {
            logger.warn(&format!("the connection to {} is not encrypted", endpoint.host));
        }
        Ok(endpoint)
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
    }
}

fn non_blank(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// The URL to post to, and its host.
fn completions_url(base: &str) -> Option<(Uri, String)> {
    let base: Uri = base.parse().ok()?;
    let scheme = base.scheme_str()?;
    let authority = base.authority()?.as_str();
    let host = after_last('@', authority);
    if !matches!(scheme, "http" | "https") || host.is_empty() {
        return None;
    }
    // A password with a bare `/` or `?` ends the authority early, and would pass for the host. The
    // colons of an IPv6 address are inside its brackets.
    let seems_to_have_port = after_last(']', host).contains(':');
    if seems_to_have_port && base.port().is_none() {
        return None;
    }

    let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    let mut url = format!("{scheme}://{authority}{path}/chat/completions");
    if let Some(query) = base.query() {
        url.push('?');
        url.push_str(query);
    }
    Some((url.parse().ok()?, host.to_owned()))
}

/// All of `text` if it has no `separator`.
fn after_last(separator: char, text: &str) -> &str {
    match text.rsplit_once(separator) {
        Some((_, after)) => after,
        None => text,
    }
}

/// The key in the environment is a secret even if it is not the one in use.
fn collect_secrets(key: Option<&str>, env_key: Option<&str>, url: &Uri) -> Secrets {
    let mut secrets = Vec::new();
    if let Some(key) = key {
        secrets.push(key.to_owned());
    }
    if let Some(key) = env_key {
        secrets.push(key.to_owned());
    }
    secrets.extend(credentials_in(url));
    Secrets::new(secrets)
}

/// The query's values, and the user information, plain and as basic authentication sends it.
fn credentials_in(url: &Uri) -> Vec<String> {
    let mut credentials = Vec::new();
    for pair in url.query().unwrap_or_default().split('&') {
        if let Some((_, value)) = pair.split_once('=') {
            credentials.push(value.to_owned());
        }
    }
    if let Some(authority) = url.authority()
        && let Some((user_info, _)) = authority.as_str().rsplit_once('@')
    {
        let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
        credentials.push(user.to_owned());
        credentials.push(password.to_owned());
        credentials.push(BASE64_STANDARD.encode(format!("{user}:{password}")));
    }
    credentials
}
