//! Posts one request until the server has taken it or refused it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use gateway_codec::{Error, Result};
use gateway_manifest::Tls;
use hyper::StatusCode;
use hyper::header::RETRY_AFTER;
use hyper::http::response::Parts;
use url::Url;

use super::connection::{Connection, Dialler};
use super::request::Request;
use crate::http::tls;
use crate::spine::{Outage, Part, Service};

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct Transport {
    service: Arc<Service>,
    dialler: Dialler,
    idle: Mutex<Vec<Connection>>,
    /// All of the URL that a log may show.
    server: String,
}

impl Transport {
    pub fn new(service: &Arc<Service>, base: &Url, tls: &Tls) -> anyhow::Result<Self> {
        let tls = if base.scheme() == "https" {
            let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
            Some((tls::connector(tls)?, host.try_into().context("`url` has an invalid host")?))
        } else {
            ensure!(*tls == Tls::default(), "`tls` is set, but `url` does not start with https://");
            None
        };
        let server = base.origin().ascii_serialization();
        let dialler = Dialler { origin: server.parse().context("`url` has an invalid host")?, tls };
        Ok(Self { service: service.clone(), dialler, idle: Mutex::default(), server })
    }

    /// Rides out whatever is not the row's own fault.
    pub async fn deliver(&self, request: &Request) -> Result<()> {
        let outcome = self.retry(request).await;
        self.service.counters.answered.add(1);
        outcome
    }

    async fn retry(&self, request: &Request) -> Result<()> {
        let mut outage = Outage::new(&self.service, Part::Sink);
        loop {
            let answer = self.post(request).await;
            let cause = match answer.as_ref().map(|head| head.status) {
                Ok(status) if status.is_success() => return Ok(()),
                Ok(status) if blames_the_message(status) => {
                    return Err(Error::new(format!("the server answered {status}")));
                }
                Ok(status) if status.is_redirection() => {
                    format!("the server answered {status}, and redirects are not followed")
                }
                Ok(status) => format!("the server answered {status}"),
                Err(error) => format!("{error:#}"),
            };
            let pause =
                answer.ok().and_then(|head| retry_after(head.headers.get(RETRY_AFTER)?.to_str().ok()?));
            let backoff = outage.retry(format!("{}: {cause}", self.server));
            tokio::join!(backoff, tokio::time::sleep(pause.unwrap_or_default()));
        }
    }

    async fn post(&self, request: &Request) -> anyhow::Result<Parts> {
        let idle = self.idle().pop().filter(Connection::is_usable);
        if let Some(connection) = idle {
            match self.post_on(connection, request).await {
                // A server may close an idle connection at any time, which is no outage.
                Err(error) if error.is::<hyper::Error>() => {}
                outcome => return outcome,
            }
        }
        // Boxed, so that the usual request does not carry a handshake's state around.
        self.post_on(Box::pin(self.dialler.connect()).await?, request).await
    }

    async fn post_on(&self, mut connection: Connection, request: &Request) -> anyhow::Result<Parts> {
        let head = connection.post(request.clone()).await?;
        self.idle().extend(Some(connection).filter(Connection::is_usable));
        Ok(head)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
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
