//! Why a request failed, and whether and when to send it again.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};

use super::log;
use crate::output::text::terminal;

const RETRIES: usize = 3;
/// A rate limit that lasts longer is an error, because a waiting runner is billed.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// What GitHub asks for when a rate limit names no time.
const DEFAULT_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Failure {
    pub method: Method,
    /// The path of the first request. A redirect's target is never kept, since it can be a
    /// credential.
    pub path: String,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Status(StatusCode, String),
    /// The server did nothing, and will listen again after this long.
    RateLimit(Duration),
    Network(String),
    /// The answer arrived and is of no use. Asking again would not help.
    Answer(String),
}

impl Cause {
    pub fn from_status(status: StatusCode, headers: &HeaderMap, message: String) -> Self {
        match rate_limit(status, headers, &message) {
            Some(wait) => Self::RateLimit(wait),
            None => Self::Status(status, message),
        }
    }

    /// Keeps the innermost error only: the outer ones repeat the URL.
    pub fn from_transport(error: &(dyn Error + 'static)) -> Self {
        let innermost = std::iter::successors(Some(error), |&error| error.source()).last();
        Self::Network(innermost.unwrap_or(error).to_string())
    }
}

fn rate_limit(status: StatusCode, headers: &HeaderMap, message: &str) -> Option<Duration> {
    if !matches!(status.as_u16(), 403 | 429) {
        return None;
    }
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
    if let Some(seconds) = number("retry-after") {
        return Some(Duration::from_secs(seconds.into()));
    }
    for prefix in ["x-ratelimit", "ratelimit"] {
        if number(&format!("{prefix}-remaining")) == Some(0)
            && let Some(reset) = number(&format!("{prefix}-reset"))
        {
            let left = i64::from(reset) - jiff::Timestamp::now().as_second();
            return Some(Duration::from_secs(left.max(0).unsigned_abs() + 1));
        }
    }
    (status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit"))
        .then_some(DEFAULT_WAIT)
}

impl Failure {
    pub fn status(&self) -> Option<u16> {
        match &self.cause {
            Cause::Status(status, _) => Some(status.as_u16()),
            _ => None,
        }
    }

    /// The fault may pass, and the server may have acted on the request all the same.
    pub fn is_transient(&self) -> bool {
        match &self.cause {
            Cause::Status(status, _) => status.is_server_error(),
            Cause::Network(_) => true,
            Cause::RateLimit(_) | Cause::Answer(_) => false,
        }
    }

    pub fn is_short_rate_limit(&self) -> bool {
        matches!(self.cause, Cause::RateLimit(wait) if wait <= LONGEST_WAIT)
    }

    /// Adds `remedy` if the token may be to blame. Both forges hide private things behind 404.
    pub fn or_lacks(self, remedy: &str) -> anyhow::Error {
        match self.status() {
            Some(401 | 403 | 404) => anyhow::anyhow!("{self}. {remedy}"),
            _ => self.into(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match &self.cause {
            Cause::Status(status, message) if message.is_empty() => status.to_string(),
            Cause::Status(status, message) => format!("{status} ({message})"),
            Cause::RateLimit(wait) => format!("rate limited for {} s", wait.as_secs()),
            Cause::Network(message) | Cause::Answer(message) => message.clone(),
        };
        write!(f, "{} {}: {}", self.method, self.path, terminal(&cause))
    }
}

impl Error for Failure {}

/// Turns "there is no such thing, or no longer" into `None`.
pub fn unless_gone<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(failure) if matches!(failure.status(), Some(404 | 410)) => Ok(None),
        other => other.map(Some),
    }
}

/// Runs `attempt` a bounded number of times, for as long as it fails in a way that `worth_it`
/// accepts.
pub async fn retry<T, F: Future<Output = Result<T, Failure>>>(
    attempt: impl FnMut() -> F,
    worth_it: impl FnMut(&Failure) -> bool,
) -> Result<T, Failure> {
    attempt
        .retry(ExponentialBuilder::default().with_max_times(RETRIES))
        .when(worth_it)
        .adjust(|failure, planned| match failure.cause {
            Cause::RateLimit(wait) => planned.map(|planned| planned.max(wait)),
            _ => planned,
        })
        .notify(|failure, wait| {
            log::progress(&format!("{failure}; trying again in {} s", wait.as_secs()));
        })
        .await
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)], message: &str) -> Option<u64> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        rate_limit(StatusCode::from_u16(status).unwrap(), &headers, message)
            .map(|wait| wait.as_secs())
    }

    #[test]
    fn tells_rate_limits_from_refusals() {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")];
        let left = [("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "1")];
        assert_eq!(wait(403, &[("retry-after", "7")], ""), Some(7));
        assert_eq!(wait(403, &spent, ""), Some(1));
        assert_eq!(wait(403, &left, "a secondary rate limit"), Some(60));
        assert_eq!(wait(429, &[("retry-after", "soon")], ""), Some(60));
        assert_eq!(wait(403, &left, "Resource not accessible"), None);
        assert_eq!(wait(404, &spent, ""), None);
    }
}
