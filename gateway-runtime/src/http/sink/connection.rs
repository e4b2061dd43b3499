//! One connection to the sink's server. Whoever posts on it also drives it, so a request passes
//! through no other task or thread.

use std::pin::{Pin, pin};
use std::time::Duration;

use anyhow::{Context, bail};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::http::response::Parts;
use hyper::{Request, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_rustls::TlsConnector;
use tower_service::Service;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(30);
/// Time that a large body gets besides.
const SLOWEST_BYTES_A_SECOND: u64 = 100_000;
/// An answer is read only so that its connection can be used again.
const LONGEST_ANSWER: usize = 64 << 10;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Dialler {
    pub origin: Uri,
    pub tls: Option<(TlsConnector, ServerName<'static>)>,
}

impl Dialler {
    pub async fn connect(&self) -> anyhow::Result<Connection> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connect = async {
            let stream = tcp.call(self.origin.clone()).await?.into_inner();
            match &self.tls {
                Some((tls, name)) => Connection::over(tls.connect(name.clone(), stream).await?).await,
                None => Connection::over(stream).await,
            }
        };
        timeout(CONNECT_TIMEOUT, connect).await.ok().context("connecting timed out")?
    }
}

pub struct Connection {
    requests: SendRequest<Full<Bytes>>,
    /// Does the reading and writing. `None` once it has ended.
    driver: Option<Pin<Box<dyn Future<Output = hyper::Result<()>> + Send>>>,
    /// Moving one timer on costs less than a new one for each request.
    deadline: Pin<Box<Sleep>>,
}

impl Connection {
    async fn over(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) -> anyhow::Result<Self> {
        let (requests, driver) = http1::handshake(TokioIo::new(stream)).await?;
        Ok(Self { requests, driver: Some(Box::pin(driver)), deadline: Box::pin(sleep(TIMEOUT)) })
    }

    /// False once the server has closed it, or has not been heard for so long that a firewall may have.
    pub fn is_usable(&self) -> bool {
        self.driver.is_some() && Instant::now() < self.deadline.deadline()
    }

    pub async fn post(&mut self, request: Request<Full<Bytes>>) -> anyhow::Result<Parts> {
        let allowance = Duration::from_secs(request.body().size_hint().lower() / SLOWEST_BYTES_A_SECOND);
        let Self { requests, driver, deadline } = self;
        deadline.as_mut().reset(Instant::now() + TIMEOUT + allowance);
        let mut exchange = pin!(async {
            requests.ready().await?;
            let (head, body) = requests.send_request(request).await?.into_parts();
            let is_read = body.is_end_stream() || timeout(ANSWER_TIMEOUT, discard(body)).await == Ok(true);
            hyper::Result::Ok((head, is_read))
        });
        let (head, is_read) = loop {
            tokio::select! {
                biased;
                outcome = &mut exchange => break outcome?,
                // Its error, if any, also ends the exchange.
                Some(_) = async { Some(driver.as_mut()?.await) } => *driver = None,
                () = &mut *deadline => bail!("the server did not answer in time"),
            }
        };
        driver.take_if(|_| !is_read);
        Ok(head)
    }
}

/// Whether the body has ended.
async fn discard(mut body: Incoming) -> bool {
    let mut length = 0;
    while length <= LONGEST_ANSWER {
        match body.frame().await {
            Some(Ok(frame)) => length += frame.data_ref().map_or(0, Bytes::len),
            ended => return ended.is_none(),
        }
    }
    false
}
