//! The other party of both HTTP ends: a server that records and follows a script, and a client.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gateway_dev::tls::{Certificates, Identity};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Request, Response};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

use crate::world::{Gateway, Launch, until};

pub const ANSWER_BODY: &str = "the server's private words";

#[derive(Clone)]
pub struct Seen {
    pub target: String,
    pub headers: HeaderMap,
    pub body: String,
    pub at: Instant,
}

/// It ends with the test's runtime.
pub struct Recorder {
    pub url: String,
    seen: Mutex<Vec<Seen>>,
    /// The next statuses, after which it answers 204.
    script: Mutex<VecDeque<u16>>,
    /// While this is true, a request for `/held` gets no answer.
    pub holds: watch::Sender<bool>,
}

impl Recorder {
    pub async fn start(script: &[u16], tls: Option<&Certificates>) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let recorder = Arc::new(Self {
            url: format!("{}://{}", tls.map_or("http", |_| "https"), listener.local_addr().unwrap()),
            seen: Mutex::default(),
            script: Mutex::new(script.iter().copied().collect()),
            holds: watch::Sender::new(true),
        });
        let (shared, tls) = (recorder.clone(), tls.map(|tls| TlsAcceptor::from(tls.server_config.clone())));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                match &tls {
                    Some(tls) => drop(
                        tls.accept(stream).await.map(|stream| tokio::spawn(shared.clone().serve(stream))),
                    ),
                    None => drop(tokio::spawn(shared.clone().serve(stream))),
                }
            }
        });
        recorder
    }

    async fn serve(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let answer = service_fn(|request| self.answer(request));
        let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), answer).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        assert_eq!(head.method, "POST");
        let body = String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned();
        let seen = Seen { target: head.uri.to_string(), headers: head.headers, body, at: Instant::now() };
        self.seen.lock().unwrap().push(seen);
        if head.uri == "/held" {
            self.holds.subscribe().wait_for(|holds| !holds).await.unwrap();
        }
        let status = self.script.lock().unwrap().pop_front().unwrap_or(204);
        let response = Response::builder().status(status).header("location", format!("{}/moved", self.url));
        let response = if status == 429 { response.header("retry-after", "1") } else { response };
        Ok(response.body(ANSWER_BODY.into()).unwrap())
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub async fn sees(&self, count: usize) {
        assert!(until(|| (self.seen.lock().unwrap().len() >= count).then_some(())).await.is_some());
    }
}

/// The URL of the gateway's one HTTP source.
pub async fn url_of(gateway: &Gateway) -> String {
    let found = until(|| Some(gateway.log().split_once("listening on ")?.1.split_once(' ')?.0.to_owned()));
    found.await.expect("the gateway does not listen")
}

pub fn client_builder() -> reqwest::ClientBuilder {
    #[expect(deprecated, reason = "the same provider as the gateway's")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(40))
}

pub fn post(url: &str, body: impl Into<reqwest::Body>) -> reqwest::RequestBuilder {
    client_builder().build().unwrap().post(url).body(body)
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

pub async fn send(request: reqwest::RequestBuilder) -> Answer {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Answer { status, headers, body: response.text().await.unwrap() }
}

pub fn with_tls(launch: Launch, identity: &Identity, ca_pem: &str) -> Launch {
    let files = [("CERT", &*identity.cert_pem), ("KEY", &identity.key_pem), ("CA", ca_pem)];
    files.into_iter().fold(launch, |launch, (name, pem)| launch.file(name, pem).env(name, name))
}
