//! Serves health and metrics. It changes nothing, and shows no message or secret.

mod health;
mod metrics;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use gateway_manifest::HttpSource;
use http_body_util::Full;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::spine::Service;

const MOST_CONNECTIONS: usize = 128;
/// For a connection's one request.
const TIMEOUT: Duration = Duration::from_secs(5);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    let address = HttpSource::address(address.trim());
    let address = address.context("GATEWAY_MONITOR must be a port, or an IP address and a port")?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    tracing::info!(url = %format_args!("http://{}", listener.local_addr()?), "serving health and metrics");
    Ok(listener)
}

pub async fn serve(listener: TcpListener, services: Arc<[Arc<Service>]>) {
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        if connections.len() >= MOST_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(connect(stream, services.clone()))),
            Err(_) => sleep(AFTER_FAILED_ACCEPT).await,
        }
    }
}

async fn connect(stream: TcpStream, services: Arc<[Arc<Service>]>) {
    let respond = service_fn(|request: hyper::Request<_>| {
        let (status, content_type, body) = answer(request.method(), request.uri().path(), &services);
        let mut response = Response::new(Full::new(Bytes::from(body)));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        async { Ok::<_, Infallible>(response) }
    });
    let mut server = http1::Builder::new();
    let connection =
        server.keep_alive(false).half_close(true).serve_connection(TokioIo::new(stream), respond);
    let _ = timeout(TIMEOUT, connection).await;
}

fn answer(method: &Method, path: &str, services: &[Arc<Service>]) -> (StatusCode, &'static str, String) {
    let report = |services: &[Arc<Service>], passes: fn(&health::Health) -> bool| {
        let (passed, report) = health::report(services, passes);
        let status = if passed { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
        (status, "application/json", format!("{report}\n"))
    };
    let named = path.strip_prefix("/readyz/").map(|name| percent_decode_str(name).decode_utf8_lossy());
    let named = named.and_then(|name| services.iter().position(|service| service.name() == name));
    match (path, named) {
        _ if method != Method::GET && method != Method::HEAD => {
            (StatusCode::METHOD_NOT_ALLOWED, "text/plain", "only GET is taken\n".into())
        }
        ("/healthz", _) => report(services, health::Health::is_alive),
        ("/readyz", _) => report(services, health::Health::is_ready),
        (_, Some(index)) => report(&services[index..=index], health::Health::is_ready),
        ("/metrics", _) => {
            (StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", metrics::render(services))
        }
        _ => (
            StatusCode::NOT_FOUND,
            "text/plain",
            "try /healthz, /readyz, /readyz/SERVICE or /metrics\n".into(),
        ),
    }
}
