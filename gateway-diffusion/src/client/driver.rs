//! The task that gives a session its socket and its clock.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Instant;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::sync::{mpsc, watch};
use tokio::time::Sleep;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::endpoint::{Endpoint, Socket};
use crate::Outage;
use crate::session::{Action, Session};

/// A burst ends after this many frames or bytes, about a millisecond's work, so that subscribers are
/// flushed, pings are answered and other tasks run.
const BURST_FRAMES: usize = 1024;
const BURST_BYTES: usize = 1 << 20;

/// The open connection's number, or else why there is none.
pub(super) type Connection = Result<u64, Option<Outage>>;

pub(super) type Command = Box<dyn FnOnce(&mut Session) + Send>;

enum Transport {
    None,
    Connecting(BoxFuture<'static, Result<Socket, Outage>>),
    Open(Box<Socket>),
}

pub(super) struct Driver {
    session: Session,
    endpoint: Arc<Endpoint>,
    commands: mpsc::UnboundedReceiver<Command>,
    connection: watch::Sender<Connection>,
    transport: Transport,
    /// Frames that the socket was not ready for.
    unsent: VecDeque<Vec<u8>>,
    timer: Pin<Box<Sleep>>,
}

impl Driver {
    pub fn new(
        session: Session,
        endpoint: Endpoint,
        commands: mpsc::UnboundedReceiver<Command>,
        connection: watch::Sender<Connection>,
    ) -> Self {
        let timer = Box::pin(tokio::time::sleep_until(Instant::now().into()));
        let endpoint = Arc::new(endpoint);
        Self {
            session,
            endpoint,
            commands,
            connection,
            transport: Transport::None,
            unsent: VecDeque::new(),
            timer,
        }
    }

    pub async fn run(mut self) {
        poll_fn(|cx| self.poll(cx)).await;
        if let Transport::Open(socket) = &mut self.transport {
            // The session has ended. A server that is not listening any more is not waited for.
            SinkExt::close(socket.as_mut()).now_or_never();
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let now = Instant::now();
        self.take_commands(cx, now);
        if let Err(outage) = self.read(cx, now) {
            self.fail(outage, now);
        }
        let deadline = self.session.advance(now);
        let connection = self.session.connection().map_err(Option::<&Outage>::cloned);
        if *self.connection.borrow() != connection {
            self.connection.send_modify(|known| *known = connection);
        }
        if self.session.is_closed() {
            return Poll::Ready(());
        }
        if let Err(error) = self.act(cx) {
            self.fail(lost(error), now);
            cx.waker().wake_by_ref();
        }
        if let Some(deadline) = deadline {
            self.wake_by(deadline, cx, now);
        }
        Poll::Pending
    }

    fn take_commands(&mut self, cx: &mut Context<'_>, now: Instant) {
        // tokio's own budget ends this loop if commands keep coming.
        while let Poll::Ready(command) = self.commands.poll_recv(cx) {
            match command {
                Some(command) => command(&mut self.session),
                None => return self.session.close(now),
            }
        }
    }

    fn read(&mut self, cx: &mut Context<'_>, now: Instant) -> Result<(), Outage> {
        if let Transport::Connecting(attempt) = &mut self.transport
            && let Poll::Ready(socket) = attempt.poll_unpin(cx)
        {
            self.transport = Transport::Open(Box::new(socket?));
        }
        let Transport::Open(socket) = &mut self.transport else { return Ok(()) };
        let mut bytes = 0;
        for _ in 0..BURST_FRAMES {
            let Poll::Ready(message) = socket.poll_next_unpin(cx) else { return Ok(()) };
            match message.transpose().map_err(lost)? {
                Some(Message::Binary(message)) => {
                    self.session.receive(&message, now);
                    bytes += message.len();
                }
                Some(Message::Close(_)) | None => {
                    return Err(Outage::Transport("the server closed the connection".into()));
                }
                Some(_) => {}
            }
            // A session that is not open may have given this connection up, and must be heard first.
            if bytes >= BURST_BYTES || !self.session.is_open() {
                break;
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    /// Never waits for the socket, so a server that does not read cannot stop this side from reading.
    fn act(&mut self, cx: &mut Context<'_>) -> Result<(), Error> {
        while let Some(action) = self.session.next_action() {
            match action {
                Action::Send(frame) => self.unsent.push_back(frame),
                Action::Disconnect => self.disconnect(),
                Action::Connect { version } => {
                    self.transport = Transport::Connecting(self.endpoint.clone().connect(version).boxed());
                    cx.waker().wake_by_ref();
                }
            }
        }
        let Transport::Open(socket) = &mut self.transport else { return Ok(()) };
        while !self.unsent.is_empty()
            && socket.poll_ready_unpin(cx)?.is_ready()
            && let Some(frame) = self.unsent.pop_front()
        {
            socket.start_send_unpin(Message::binary(frame))?;
        }
        match socket.poll_flush_unpin(cx) {
            Poll::Ready(flushed) => flushed,
            Poll::Pending => Ok(()),
        }
    }

    fn fail(&mut self, outage: Outage, now: Instant) {
        self.disconnect();
        self.session.fail(outage, now);
    }

    fn disconnect(&mut self) {
        self.transport = Transport::None;
        self.unsent.clear();
    }

    /// Every frame moves the deadline back. Waking early once is cheaper than moving the timer each time.
    fn wake_by(&mut self, deadline: Instant, cx: &mut Context<'_>, now: Instant) {
        if self.timer.is_elapsed() || deadline < self.timer.deadline().into_std() {
            self.timer.as_mut().reset(deadline.into());
        }
        if deadline <= now || self.timer.poll_unpin(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
    }
}

fn lost(cause: Error) -> Outage {
    Outage::Transport(format!("the connection was lost: {cause}"))
}
