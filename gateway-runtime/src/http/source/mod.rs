//! Takes messages from requests, and answers each once the sink has dealt with them.

mod answer;
mod feeder;
mod handler;
mod head;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use gateway_manifest::{HttpSource, Setting};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::tls;
use crate::spine::{Inlet, Phase, Service, Source, Task};
use handler::Handler;

/// Half of the files that a process may usually open.
const MOST_CONNECTIONS: usize = 512;
/// For the handshake and for a request's head, and so also for an idle connection.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_HEAD: usize = 16 << 10;
/// A connection is then closed after its current request, so that others get a turn.
const KEPT_ALIVE: Duration = Duration::from_secs(60);
/// How long that request may take, so that a client that never reads its answer is dropped.
const LAST_REQUEST: Duration = Duration::from_secs(600);
/// How long a client gets to read its last answer.
const LINGER: Duration = Duration::from_secs(2);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

struct Server {
    service: Arc<Service>,
    listener: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    token: Option<String>,
}

pub fn source(service: &Arc<Service>, settings: &HttpSource) -> anyhow::Result<Box<dyn Source>> {
    let address = HttpSource::address(settings.listen.text().trim());
    let address = address.context("`listen` must be a port, or an IP address and a port")?;
    let token = settings.token.as_ref().map(Setting::text).map(|token| token.trim().to_owned());
    ensure!(token.as_deref() != Some(""), "`token` is empty");
    ensure!(
        address.ip().is_loopback() || settings.is_guarded(),
        "{address} is not a loopback address, so it needs a `token`, or `tls.ca` for client certificates"
    );
    let tls = settings.tls.as_ref().map(tls::acceptor).transpose()?;
    let listener =
        std::net::TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    listener.set_nonblocking(true)?;
    Ok(Box::new(Server { service: service.clone(), listener, tls, token }))
}

impl Source for Server {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let Self { service, listener, tls, token } = *self;
        Box::pin(async move {
            let listener = TcpListener::from_std(listener)?;
            let scheme = if tls.is_some() { "https" } else { "http" };
            let address = listener.local_addr()?;
            tracing::info!(service = service.name(), "listening on {scheme}://{address}");

            let (jobs, queued) = mpsc::unbounded_channel();
            let handler = Arc::new(Handler::new(service.clone(), token, jobs));
            let (fed, inlet) = (service.clone(), inlets.swap_remove(0));
            let feeder = tokio::task::spawn_blocking(move || feeder::run(&fed, inlet, queued));
            let (closing, mut connections) = (watch::Sender::new(()), JoinSet::new());
            let accept = async {
                loop {
                    while connections.try_join_next().is_some() {}
                    if connections.len() >= MOST_CONNECTIONS {
                        connections.join_next().await;
                    }
                    match listener.accept().await {
                        Ok((stream, _)) => {
                            connections.spawn(connect(
                                stream,
                                tls.clone(),
                                handler.clone(),
                                closing.subscribe(),
                            ));
                        }
                        Err(error) => {
                            tracing::error!(service = service.name(), "cannot accept a connection: {error}");
                            sleep(AFTER_FAILED_ACCEPT).await;
                        }
                    }
                }
            };
            let drained = async {
                let fed = feeder.await;
                // Also where the feeder has panicked.
                service.advance(Phase::Draining);
                handler.all_answered().await;
                fed
            };
            let fed = tokio::select! {
                fed = drained => fed,
                never = accept => never,
            };
            drop((listener, closing));
            let _ = timeout(LINGER, async { while connections.join_next().await.is_some() {} }).await;
            Ok(fed?)
        })
    }
}

async fn connect(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    handler: Arc<Handler>,
    closing: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return serve(stream, &handler, closing).await };
    match timeout(HEAD_TIMEOUT, tls.accept(stream)).await {
        Ok(Ok(stream)) => serve(stream, &handler, closing).await,
        Ok(Err(error)) => tracing::warn!(service = handler.service.name(), "a TLS handshake failed: {error}"),
        Err(_) => {}
    }
}

async fn serve(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    handler: &Handler,
    mut closing: watch::Receiver<()>,
) {
    {
        let respond = service_fn(|request| async { Ok::<_, Infallible>(handler.respond(request).await) });
        let mut connection = std::pin::pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEAD_TIMEOUT)
                .max_header_size(LONGEST_HEAD)
                .half_close(true)
                .serve_connection(TokioIo::new(&mut stream), respond)
        );
        tokio::select! {
            _ = &mut connection => {}
            _ = timeout(KEPT_ALIVE, closing.changed()) => {
                connection.as_mut().graceful_shutdown();
                let _ = timeout(LAST_REQUEST, connection).await;
                if closing.has_changed().is_err() {
                    return;
                }
            }
        }
    }
    let _ = timeout(LINGER, linger(stream)).await;
}

/// Closing on a client that is still sending would reset the connection, and lose the refusal.
async fn linger(mut stream: impl AsyncRead + AsyncWrite + Unpin) {
    let _ = stream.shutdown().await;
    let mut ignored = vec![0; LONGEST_HEAD];
    while stream.read(&mut ignored).await.is_ok_and(|length| length > 0) {}
}
