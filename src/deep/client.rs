//! `POST /chat/completions`, with retries.

use std::cell::Cell;
use std::time::{Duration, SystemTime};

use anyhow::bail;
use serde::Serialize;
use serde_json::{Value, json};
use ureq::{Agent, Proxy};

use super::Voice;
use super::endpoint::Endpoint;
use super::reply::Reply;
use crate::export::redact::Redactor;
use crate::model::figures::{bytes, counted, duration};
use crate::model::units::{Time, Tokens};
use crate::render::text;

const ATTEMPTS: u32 = 4;
/// A request that timed out may have been billed, so fewer of them are made.
const ATTEMPTS_IF_SLOW: u32 = 2;
/// It doubles with each attempt.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const REPLY_BYTES: u64 = 8_000_000;
const ERROR_WIDTH: usize = 300;
/// OpenAI's newer models take only the first name, and some other servers only the second.
const LENGTH_FIELD: &str = "max_completion_tokens";
const OLD_LENGTH_FIELD: &str = "max_tokens";

#[derive(Clone, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

pub struct Client {
    agent: Agent,
    endpoint: Endpoint,
    length_field: Cell<&'static str>,
    voice: Voice,
}

/// Why one attempt gave no reply.
struct Failure {
    /// Free of secrets.
    what: String,
    /// How many attempts in all this kind of failure is worth.
    attempts: u32,
    wait: Option<Duration>,
}

impl Failure {
    fn new(attempts: u32, what: impl Into<String>) -> Self {
        Self { what: what.into(), attempts, wait: None }
    }
}

impl Client {
    pub fn new(endpoint: Endpoint, timeout: Duration, voice: Voice) -> Self {
        let config = Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(if endpoint.is_loopback() { None } else { Proxy::try_from_env() })
            .user_agent(concat!("ctxrot/", env!("CARGO_PKG_VERSION")))
            .build();
        Self { agent: config.new_agent(), endpoint, length_field: LENGTH_FIELD.into(), voice }
    }

    /// Neither the reply nor the error holds a credential.
    pub fn chat(&self, model: &str, messages: &[Message], most: Tokens) -> anyhow::Result<Reply> {
        let (host, mut attempt) = (&self.endpoint.host, 1);
        let model = model.strip_prefix("openai/").unwrap_or(model);
        loop {
            let request =
                json!({"model": model, "messages": messages, self.length_field.get(): most});
            let failure = match self.attempt(&request) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            // The server wants the other name for the limit.
            if request.get(self.length_field.get()).is_none() {
                continue;
            }
            let what = &failure.what;
            match attempt {
                _ if attempt < failure.attempts => {}
                1 => bail!("{host} {what}"),
                _ => bail!("gave up after {}: {host} {what}", counted(attempt.into(), "attempt")),
            }
            let wait = failure.wait.unwrap_or(FIRST_WAIT * 2u32.pow(attempt - 1));
            let seconds = duration(wait.as_secs_f64());
            (self.voice.warn)(&format!("trying again in {seconds}: {host} {what}"));
            std::thread::sleep(wait);
            attempt += 1;
        }
    }

    fn attempt(&self, request: &Value) -> Result<Reply, Failure> {
        let mut post = self.agent.post(&self.endpoint.url).content_type("application/json");
        if let Some(key) = &self.endpoint.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request.to_string()).map_err(|error| self.broken(&error))?;
        let body = response.body_mut().with_config().limit(REPLY_BYTES).read_to_vec();
        let body = body.map_err(|error| self.broken(&error))?;
        let body = String::from_utf8_lossy(&body);
        let status = response.status().as_u16();
        let refusal = |attempts| {
            Failure::new(attempts, format!("answered {status}: {}", self.explanation(&body)))
        };
        Err(match status {
            200..=299 => match Reply::parse(&body, &self.endpoint.secrets) {
                Some(reply) => return Ok(reply),
                None => Failure::new(
                    ATTEMPTS,
                    format!("sent no chat completion, but: {}", self.explanation(&body)),
                ),
            },
            300..=399 => Failure::new(
                1,
                format!("answered {status}, and redirects are not followed. Check --api-base"),
            ),
            // The body is left out, as it often quotes a part of the key.
            401 if self.endpoint.key.is_some() => {
                Failure::new(1, "refused the key (401). Check --api-key or OPENAI_API_KEY")
            }
            401 => Failure::new(1, "wants a key (401). Pass --api-key, or set OPENAI_API_KEY"),
            429 if body.contains("insufficient_quota") => refusal(1),
            408 | 429 | 500.. => {
                let header = response.headers().get("retry-after");
                let wait =
                    header.and_then(|text| retry_after(text.to_str().ok()?, SystemTime::now()));
                Failure { wait, ..refusal(ATTEMPTS) }
            }
            400 | 422 if body.contains(LENGTH_FIELD) => {
                self.length_field.set(OLD_LENGTH_FIELD);
                refusal(1)
            }
            _ => refusal(1),
        })
    }

    fn broken(&self, error: &ureq::Error) -> Failure {
        let unreachable = || format!("could not be reached: {}", self.shown(&error.to_string()));
        match error {
            ureq::Error::Timeout(_) => {
                Failure::new(ATTEMPTS_IF_SLOW, "did not answer in time. See --timeout")
            }
            ureq::Error::BodyExceedsLimit(_) => {
                Failure::new(1, format!("sent a reply of over {}", bytes(REPLY_BYTES)))
            }
            ureq::Error::Io(_) | ureq::Error::Protocol(_) => Failure::new(ATTEMPTS, unreachable()),
            _ => Failure::new(1, unreachable()),
        }
    }

    /// What a body that is no reply says.
    fn explanation(&self, body: &str) -> String {
        let Ok(json) = serde_json::from_str::<Value>(body) else { return self.shown(body) };
        let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
        self.shown(places.into_iter().find_map(Value::as_str).unwrap_or(&json.to_string()))
    }

    /// Secrets go before the cut, which could leave half of one.
    fn shown(&self, said: &str) -> String {
        let mut said = self.endpoint.secrets.hide_all(said.trim());
        Redactor::default().text(&mut said);
        if said.is_empty() { "(nothing)".to_owned() } else { text::clip(&said, ERROR_WIDTH) }
    }
}

/// The header holds seconds or a date.
fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
        Some(Time::from_timestamp(date)?.seconds_since(Time::from_system(now)?))
    };
    let seconds = header.trim().parse::<f64>().ok().or_else(until_date)?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT.as_secs_f64())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_capped() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        let waits = ["7", "86400", "Sun, 09 Sep 2001 01:46:49 GMT", "-1", "NaN", "soon"]
            .map(|header| retry_after(header, now).map(|wait| wait.as_secs()));
        assert_eq!(waits, [Some(7), Some(60), Some(9), Some(0), None, None]);
    }
}
