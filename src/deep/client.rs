//! `POST /chat/completions`, with retries.

use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::bail;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::{Value, json};
use ureq::{Agent, Proxy};

use super::completion::ModelCompletion;
use super::endpoint::ModelEndpoint;
use super::logger::Logger;
use super::message::OutboundMessage;
use crate::export::redact::Redactor;
use crate::model::figures::{bytes, counted, duration};
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::render::text;

const MAX_ATTEMPTS: u32 = 4;
/// A request that timed out may have been billed, so fewer of them are made.
const MAX_ATTEMPTS_AFTER_TIMEOUT: u32 = 2;
/// The wait doubles with each attempt.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: u64 = 8_000_000;
/// How many columns of a server's error are shown.
const ERROR_WIDTH: usize = 300;
/// OpenAI's newer models take only the first name, and some other servers only the second.
const LENGTH_FIELD: &str = "max_completion_tokens";
const OLD_LENGTH_FIELD: &str = "max_tokens";

pub struct CompletionClient {
    agent: Agent,
    endpoint: ModelEndpoint,
    /// What this server calls the limit on a reply's length, as far as is known.
    length_field: &'static str,
    logger: Logger,
}

/// A server's answer, whatever its status.
struct HttpResponse {
    status: u16,
    /// The wait that the server asks for before another attempt.
    retry_after: Option<Duration>,
    body: String,
}

/// Why one attempt gave no completion.
struct AttemptFailure {
    /// What the server did, in words that follow its name. Free of secrets.
    description: String,
    /// How many attempts in all this kind of failure is worth.
    max_attempts: u32,
    retry_after: Option<Duration>,
}

impl AttemptFailure {
    fn permanent(description: impl Into<String>) -> Self {
        Self::temporary(1, description)
    }

    fn temporary(max_attempts: u32, description: impl Into<String>) -> Self {
        Self { description: description.into(), max_attempts, retry_after: None }
    }
}

impl CompletionClient {
    pub fn new(endpoint: ModelEndpoint, timeout: Duration, logger: Logger) -> Self {
        let proxy = if endpoint.is_loopback() { None } else { Proxy::try_from_env() };
        let config = Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(proxy)
            .user_agent(concat!("ctxrot/", env!("CARGO_PKG_VERSION")))
            .build();
        Self { agent: config.new_agent(), endpoint, length_field: LENGTH_FIELD, logger }
    }

    /// Neither the completion nor the error holds a credential.
    pub fn complete(
        &mut self,
        model: &str,
        messages: &[OutboundMessage],
        max_tokens: Tokens,
    ) -> anyhow::Result<ModelCompletion> {
        let model = model.strip_prefix("openai/").unwrap_or(model);
        let mut attempt = 1;
        loop {
            let request =
                json!({"model": model, "messages": messages, self.length_field: max_tokens});
            let outcome = match self.post(&request) {
                Ok(response) if self.wants_old_length_field(&response) => {
                    // This does not count as an attempt.
                    self.length_field = OLD_LENGTH_FIELD;
                    continue;
                }
                Ok(response) => self.completion_in(&response),
                Err(error) => Err(self.transport_failure(&error)),
            };
            match outcome {
                Ok(completion) => return Ok(completion),
                Err(failure) => self.wait_or_give_up(&failure, attempt)?,
            }
            attempt += 1;
        }
    }

    fn post(&self, request: &Value) -> Result<HttpResponse, ureq::Error> {
        let mut post = self.agent.post(&self.endpoint.url).content_type("application/json");
        if let Some(key) = &self.endpoint.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request.to_string())?;
        let body = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
        let header = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
        Ok(HttpResponse {
            status: response.status().as_u16(),
            retry_after: header.and_then(|header| retry_after(header, SystemTime::now())),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }

    fn wants_old_length_field(&self, response: &HttpResponse) -> bool {
        self.length_field == LENGTH_FIELD
            && matches!(response.status, 400 | 422)
            && response.body.contains(LENGTH_FIELD)
    }

    /// Waits for the next attempt, or fails if `failure` is not worth one.
    fn wait_or_give_up(&self, failure: &AttemptFailure, attempt: u32) -> anyhow::Result<()> {
        let problem = format!("{} {}", self.endpoint.host, failure.description);
        if attempt >= failure.max_attempts {
            if attempt == 1 {
                bail!("{problem}");
            }
            bail!("gave up after {}: {problem}", counted(attempt.into(), "attempt"));
        }
        let wait = failure.retry_after.unwrap_or(FIRST_WAIT * 2u32.pow(attempt - 1));
        self.logger.warn(&format!("trying again in {}: {problem}", duration(wait.as_secs_f64())));
        thread::sleep(wait);
        Ok(())
    }

    fn completion_in(&self, response: &HttpResponse) -> Result<ModelCompletion, AttemptFailure> {
        if !(200..=299).contains(&response.status) {
            return Err(self.status_failure(response));
        }
        let Some(completion) = ModelCompletion::parse(&response.body, &self.endpoint.secrets)
        else {
            let sent = self.error_in(&response.body);
            let description = format!("sent no chat completion, but: {sent}");
            return Err(AttemptFailure::temporary(MAX_ATTEMPTS, description));
        };
        Ok(completion)
    }

    fn status_failure(&self, response: &HttpResponse) -> AttemptFailure {
        let status = response.status;
        let refusal = || format!("answered {status}: {}", self.error_in(&response.body));
        match status {
            300..=399 => AttemptFailure::permanent(format!(
                "answered {status}, and redirects are not followed. Check --api-base"
            )),
            // The body is left out, as it often quotes a part of the key.
            401 if self.endpoint.key.is_some() => AttemptFailure::permanent(
                "refused the key (401). Check --api-key or OPENAI_API_KEY",
            ),
            401 => AttemptFailure::permanent(
                "wants a key (401). Pass --api-key, or set OPENAI_API_KEY",
            ),
            429 if response.body.contains("insufficient_quota") => {
                AttemptFailure::permanent(refusal())
            }
            408 | 429 | 500.. => AttemptFailure {
                description: refusal(),
                max_attempts: MAX_ATTEMPTS,
                retry_after: response.retry_after,
            },
            _ => AttemptFailure::permanent(refusal()),
        }
    }

    fn transport_failure(&self, error: &ureq::Error) -> AttemptFailure {
        let unreachable = || format!("could not be reached: {}", self.excerpt(&error.to_string()));
        match error {
            ureq::Error::Timeout(_) => AttemptFailure::temporary(
                MAX_ATTEMPTS_AFTER_TIMEOUT,
                "did not answer in time. See --timeout",
            ),
            ureq::Error::BodyExceedsLimit(_) => {
                AttemptFailure::permanent(format!("sent a reply of over {}", bytes(MAX_BODY_BYTES)))
            }
            ureq::Error::Io(_) | ureq::Error::Protocol(_) => {
                AttemptFailure::temporary(MAX_ATTEMPTS, unreachable())
            }
            _ => AttemptFailure::permanent(unreachable()),
        }
    }

    /// What a body that is no completion says, fit to be shown.
    fn error_in(&self, body: &str) -> String {
        let Ok(json) = serde_json::from_str::<Value>(body) else {
            return self.excerpt(body);
        };
        let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
        match places.into_iter().find_map(Value::as_str) {
            Some(message) => self.excerpt(message),
            None => self.excerpt(&json.to_string()),
        }
    }

    /// The start of `message`. Secrets go before the cut, which could leave half of one.
    fn excerpt(&self, message: &str) -> String {
        let mut message = self.endpoint.secrets.hide_all(message.trim());
        Redactor::default().text(&mut message);
        if message.is_empty() { "(nothing)".to_owned() } else { text::clip(&message, ERROR_WIDTH) }
    }
}

/// The wait that a `Retry-After` header asks for, in seconds or as a date.
fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let seconds = match header.trim().parse::<f64>() {
        Ok(seconds) => seconds,
        Err(_) => seconds_until(header, now)?,
    };
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT.as_secs_f64())).ok()
}

fn seconds_until(date: &str, now: SystemTime) -> Option<f64> {
    let timestamp = DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(Time::from_timestamp(timestamp)?.seconds_since(Time::from_system(now)?))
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
