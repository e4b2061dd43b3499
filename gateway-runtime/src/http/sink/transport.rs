//! Posts one request until the server has taken it or refused it.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use gateway_codec::{Error, Result};
use gateway_manifest::Tls;
use reqwest::header::{CONTENT_LENGTH, RETRY_AFTER};
use reqwest::{Client, Response, StatusCode, Url, redirect};

use super::request::Request;
use crate::backoff::Backoff;
use crate::http::tls;
use crate::spine::Service;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(30);
/// Time that a large body gets besides.
const SLOWEST_BYTES_A_SECOND: u64 = 100_000;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
/// An answer is read only so that its connection can be used again.
const LONGEST_ANSWER: usize = 64 << 10;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Transport {
    service: Arc<Service>,
    client: Client,
    /// All of the URL that a log may show.
    server: String,
}

impl Transport {
    pub fn new(service: &Arc<Service>, base: &Url, tls: &Tls) -> anyhow::Result<Self> {
        let client = tls::client(tls, base.scheme() == "https")?
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none())
            .user_agent(concat!("gatewayc/", env!("CARGO_PKG_VERSION")))
            .no_proxy()
            .build()
            .context("cannot make the HTTP client")?;
        Ok(Self { service: service.clone(), client, server: base.origin().ascii_serialization() })
    }

    /// Rides out whatever is not the row's own fault.
    pub async fn deliver(&self, request: &Request) -> Result<()> {
        let outcome = self.retry(request).await;
        self.service.counters.answered.add(1);
        outcome
    }

    async fn retry(&self, request: &Request) -> Result<()> {
        let mut backoff = Backoff::default();
        loop {
            let (cause, pause) = match self.post(request).await {
                Ok((status, _)) if status.is_success() => return Ok(()),
                Ok((status, _)) if blames_the_message(status) => {
                    return Err(Error::new(format!("the server answered {status}")));
                }
                Ok((status, pause)) if status.is_redirection() => {
                    (format!("the server answered {status}, and redirects are not followed"), pause)
                }
                Ok((status, pause)) => (format!("the server answered {status}"), pause),
                Err(error) => (format!("{:#}", anyhow::Error::new(error.without_url())), None),
            };
            tracing::error!(service = self.service.name(), server = self.server, "holding messages: {cause}");
            self.service.counters.retries.add(1);
            tokio::join!(backoff.wait(), tokio::time::sleep(pause.unwrap_or_default()));
        }
    }

    async fn post(&self, request: &Request) -> reqwest::Result<(StatusCode, Option<Duration>)> {
        let Request { url, headers, body } = request;
        let post = (self.client.post(url.clone()).headers(headers.clone()))
            // The client leaves out a length of 0, which some servers insist on.
            .header(CONTENT_LENGTH, body.len())
            .timeout(TIMEOUT + Duration::from_secs(body.len() as u64 / SLOWEST_BYTES_A_SECOND));
        let response = post.body(body.clone()).send().await?;
        let pause = response.headers().get(RETRY_AFTER).and_then(|value| retry_after(value.to_str().ok()?));
        let status = response.status();
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, discard(response)).await;
        Ok((status, pause))
    }
}

/// Any other failure may pass, or be mended, without the message changing.
fn blames_the_message(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 409 | 412 | 413 | 414 | 415 | 422 | 431)
}

fn retry_after(text: &str) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().map(Duration::from_secs).ok().or_else(until_date).map(|pause| pause.min(LONGEST_RETRY_AFTER))
}

async fn discard(mut response: Response) {
    let mut length = 0;
    while length <= LONGEST_ANSWER
        && let Ok(Some(chunk)) = response.chunk().await
    {
        length += chunk.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_bounded() {
        assert_eq!(retry_after("2"), Some(Duration::from_secs(2)));
        assert_eq!(retry_after("86400"), Some(LONGEST_RETRY_AFTER));
        assert_eq!(retry_after("Fri, 31 Dec 9999 23:59:59 GMT"), Some(LONGEST_RETRY_AFTER));
        assert_eq!(retry_after("Thu, 01 Jan 1970 00:00:00 GMT"), None);
        assert_eq!(retry_after("soon"), None);
    }
}
