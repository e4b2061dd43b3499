//! One client's connection, from the upgrade to the close.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, bail};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use gateway_diffusion::protocol::{
    ConnectionRequest, ConnectionResponse, Frame, NEWEST_VERSION, OLDEST_VERSION, ONE_WAY, Refusal, Request,
    SessionInfo,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{self, Callback};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config};

use super::hub::{FIRST_NOTICE, SessionId};
use super::locks::Asker;
use super::outbox::Outbox;
use super::{MAX_MESSAGE_SIZE, Options, Shared, services};

const UPGRADE_TIMEOUT: Duration = Duration::from_secs(30);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

type Socket = WebSocketStream<Box<dyn Stream>>;

pub(super) async fn serve(tcp: TcpStream, shared: Arc<Shared>) {
    if let Err(error) = run(tcp, &shared).await {
        tracing::debug!("a connection to the embedded Diffusion server ended: {error:#}");
    }
}

async fn run(tcp: TcpStream, shared: &Shared) -> anyhow::Result<()> {
    let (mut socket, request) = timeout(UPGRADE_TIMEOUT, upgrade(tcp, &shared.options)).await??;
    let version = request.as_ref().map_or(NEWEST_VERSION, |request| request.version.min(NEWEST_VERSION));
    let principal = match admit(request, &shared.options) {
        Ok(principal) => principal,
        Err(refusal) => {
            socket
                .send(Message::binary(ConnectionResponse { version, outcome: Err(refusal) }.encode()))
                .await?;
            return Ok(socket.close(None).await?);
        }
    };

    let outbox = Arc::new(Outbox::new(shared.options.queue_limit));
    let id = shared.hub().open_session(outbox.clone());
    let session = Session { id, principal, outbox, shared };
    let info = SessionInfo {
        id: id.into(),
        ping_period: shared.options.ping_period,
        max_message_size: Some(MAX_MESSAGE_SIZE as u32),
    };
    session.outbox.push_answer(ConnectionResponse { version, outcome: Ok(info) }.encode());
    let (sink, stream) = socket.split();
    tokio::select! {
        ended = session.read(stream) => ended,
        ended = session.write(sink) => ended,
        ended = session.ping(version) => ended,
        () = session.outbox.closed() => Ok(()),
    }
}

async fn upgrade(tcp: TcpStream, options: &Options) -> anyhow::Result<(Socket, Option<ConnectionRequest>)> {
    tcp.set_nodelay(true)?;
    let stream: Box<dyn Stream> = match &options.tls {
        Some(config) => Box::new(TlsAcceptor::from(config.clone()).accept(tcp).await?),
        None => Box::new(tcp),
    };
    let config = WebSocketConfig::default()
        .max_frame_size(Some(MAX_MESSAGE_SIZE))
        .max_message_size(Some(MAX_MESSAGE_SIZE));
    let mut request = None;
    let socket = accept_hdr_async_with_config(stream, ReadRequest(&mut request), Some(config)).await?;
    Ok((socket, request))
}

/// The upgrade always succeeds: a refusal is the first message.
struct ReadRequest<'a>(&'a mut Option<ConnectionRequest>);

impl Callback for ReadRequest<'_> {
    fn on_request(
        self,
        request: &server::Request,
        response: server::Response,
    ) -> Result<server::Response, server::ErrorResponse> {
        let header = |name: &str| request.headers().get(name).map(|value| value.as_bytes());
        *self.0 = ConnectionRequest::decode(request.uri().query().unwrap_or_default(), header).ok();
        Ok(response)
    }
}

/// Gives the session's principal.
fn admit(request: Option<ConnectionRequest>, options: &Options) -> Result<String, Refusal> {
    let ConnectionRequest { version, login, is_recovery } = request.ok_or(Refusal::PROTOCOL_ERROR)?;
    let (principal, password) = login.map(|login| (login.principal, login.password)).unwrap_or_default();
    match &options.login {
        _ if version < OLDEST_VERSION => Err(Refusal::VERSION),
        _ if is_recovery => Err(Refusal::NO_RECOVERY),
        Some((name, secret)) if *name != principal || password.as_deref() != Some(secret.as_bytes()) => {
            Err(Refusal::AUTHENTICATION)
        }
        _ => Ok(principal),
    }
}

struct Session<'a> {
    id: SessionId,
    principal: String,
    outbox: Arc<Outbox>,
    shared: &'a Shared,
}

impl Session<'_> {
    async fn read(&self, mut stream: SplitStream<Socket>) -> anyhow::Result<()> {
        while let Some(message) = stream.next().await {
            let Message::Binary(message) = message? else { continue };
            match Frame::decode(&message).context("the client broke the protocol")? {
                Frame::Request { service, conversation, body } => self.answer(service, conversation, body),
                Frame::Close => {
                    self.shared.hub().end_session(self.id);
                    self.outbox.push_answer(Frame::SessionEnded.encode());
                }
                // Only the answers to pings matter, and some clients answer one-way notices too.
                Frame::Response { conversation: ONE_WAY | FIRST_NOTICE.., .. } | Frame::Error { .. } => {}
                Frame::Response { .. } => {
                    self.shared.pings_answered.fetch_add(1, Ordering::Relaxed);
                }
                Frame::Topic(_) | Frame::SessionEnded => bail!("the client sent a server's frame"),
            }
            self.outbox.room().await;
        }
        Ok(())
    }

    fn answer(&self, service: u32, conversation: u64, body: &[u8]) {
        if let Ok(Some(Request::Lock(lock))) = Request::decode(service, body)
            && let locks = &mut self.shared.hub().locks
            && !locks.are_denied
        {
            let (session, outbox, ends_with_connection) =
                (self.id, self.outbox.clone(), lock.ends_with_connection);
            // It is answered when its turn comes.
            return locks.ask(lock.name, Asker { session, outbox, conversation, ends_with_connection });
        }
        let outcome = services::serve(&mut self.shared.hub(), self.id, &self.principal, service, body);
        self.shared.served.notify_waiters();
        if conversation != ONE_WAY {
            self.outbox.push_answer(match outcome {
                Ok(response) => response.frame(conversation),
                Err(error) => Frame::Error { conversation, error }.encode(),
            });
        }
    }

    async fn write(&self, mut sink: SplitSink<Socket, Message>) -> anyhow::Result<()> {
        loop {
            for frame in self.outbox.take().await {
                sink.feed(Message::Binary(frame)).await?;
            }
            sink.flush().await?;
        }
    }

    async fn ping(&self, version: u8) -> anyhow::Result<()> {
        let period = self.shared.options.ping_period;
        let mut conversation = ONE_WAY;
        while !period.is_zero() {
            sleep(period).await;
            conversation += 1;
            self.outbox.push_update(Request::SystemPing.frame(conversation, version).into());
        }
        std::future::pending().await
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.shared.hub().end_session(self.id);
        self.outbox.close();
    }
}
