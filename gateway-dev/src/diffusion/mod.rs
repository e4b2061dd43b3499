//! An embedded Diffusion server. It keeps topics in memory, and has no permissions and no conflation.

mod connection;
mod history;
mod hub;
mod locks;
mod outbox;
mod selections;
mod services;
mod topic;

use std::io;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gateway_diffusion::{DataType, Selector, ServiceError, Spec, TopicType};
use hub::Hub;
use outbox::Outbox;
use rustls::ServerConfig;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::{AbortHandle, JoinSet};

const MAX_MESSAGE_SIZE: usize = 64 << 20;
/// The author of events that are appended in process.
const AUTHOR: &str = "server";
/// Accepting fails while the process has no file descriptor to spare.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Options {
    /// 0 takes any free port.
    pub port: u16,
    pub tls: Option<Arc<ServerConfig>>,
    /// The only principal and password to accept. `None` accepts any, and anonymous sessions.
    pub login: Option<(String, String)>,
    /// Zero sends no pings.
    pub ping_period: Duration,
    /// A session is closed when this many bytes of updates wait for it.
    pub queue_limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { port: 0, tls: None, login: None, ping_period: Duration::from_secs(90), queue_limit: 64 << 20 }
    }
}

struct Shared {
    options: Options,
    hub: Mutex<Hub>,
    /// Signalled after every request.
    served: Notify,
    pings_answered: AtomicU64,
}

impl Shared {
    fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A server on loopback. Dropping it stops it.
pub struct Server {
    url: String,
    shared: Arc<Shared>,
    listener: AbortHandle,
}

impl Server {
    pub async fn start(options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await?;
        let scheme = if options.tls.is_some() { "wss" } else { "ws" };
        let url = format!("{scheme}://{}", listener.local_addr()?);
        let shared = Arc::new(Shared {
            options,
            hub: Mutex::default(),
            served: Notify::new(),
            pings_answered: 0.into(),
        });
        Ok(Self { url, listener: tokio::spawn(listen(listener, shared.clone())).abort_handle(), shared })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Succeeds too if the topic is there with the same specification.
    pub fn add(&self, path: &str, spec: Spec) -> Result<(), ServiceError> {
        self.shared.hub().add(path, spec, None).map(|_| ())
    }

    /// Sets a topic, adding it if need be, or appends to a time series. `value` is raw for
    /// [`DataType::Binary`] and CBOR otherwise. Waits for slow subscribers.
    pub async fn set(&self, path: &str, data_type: DataType, value: &[u8]) -> Result<(), ServiceError> {
        while let Some(full) = self.try_set(path, data_type, value)? {
            full.room().await;
        }
        tokio::task::coop::consume_budget().await;
        Ok(())
    }

    /// Gives the queue to wait for, if there is one without room.
    fn try_set(
        &self,
        path: &str,
        data_type: DataType,
        value: &[u8],
    ) -> Result<Option<Arc<Outbox>>, ServiceError> {
        let mut hub = self.shared.hub();
        if hub.topic(path).is_err() {
            hub.add(path, Spec::of(data_type), None)?;
        }
        let topic = hub.topic(path)?;
        topic.check_type(TopicType::Value(data_type))?;
        let full = topic.outboxes().find(|outbox| !outbox.has_room()).cloned();
        if full.is_none() {
            topic.set(value, AUTHOR);
        }
        Ok(full)
    }

    /// Says how many topics were removed.
    pub fn remove(&self, selector: &Selector) -> usize {
        self.shared.hub().remove(selector)
    }

    /// Cuts every session off without a word, as a network fault would. Topics stay.
    pub fn drop_connections(&self) {
        let mut hub = self.shared.hub();
        hub.session_ids().into_iter().filter_map(|id| hub.end_session(id)).for_each(|outbox| outbox.close());
    }

    /// Whether some session's selectors cover the path, which need not have a topic yet.
    pub fn is_subscribed(&self, path: &str) -> bool {
        self.shared.hub().is_subscribed(path)
    }

    /// Waits until [`is_subscribed`](Self::is_subscribed).
    pub async fn subscribed(&self, path: &str) {
        self.until(|| self.is_subscribed(path)).await;
    }

    /// Waits until some session handles missing topics at `path`.
    pub async fn handled(&self, path: &str) {
        self.until(|| self.shared.hub().handler(path).is_some()).await;
    }

    /// Waits until `holds`, which is asked after every request.
    pub async fn until(&self, mut holds: impl FnMut() -> bool) {
        loop {
            let served = self.shared.served.notified();
            if holds() {
                return;
            }
            served.await;
        }
    }

    /// A topic's specification and current value.
    pub fn topic(&self, path: &str) -> Option<(Spec, Option<Vec<u8>>)> {
        self.shared
            .hub()
            .topic(path)
            .ok()
            .map(|topic| (topic.spec.clone(), topic.value().map(<[u8]>::to_vec)))
    }

    /// Refuses the next updates that clients send, one for each error code.
    pub fn refuse_updates(&self, codes: impl IntoIterator<Item = u32>) {
        self.shared.hub().refusals.extend(codes);
    }

    /// Refuses every session lock from now on.
    pub fn deny_locks(&self) {
        self.shared.hub().locks.are_denied = true;
    }

    /// The size of all updates that clients have sent.
    pub fn update_bytes(&self) -> u64 {
        self.shared.hub().update_bytes
    }

    pub fn sessions(&self) -> usize {
        self.shared.hub().session_ids().len()
    }

    /// How many pings all sessions have answered since the start.
    pub fn pings_answered(&self) -> u64 {
        self.shared.pings_answered.load(Ordering::Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Owns the connections, so that they end with it.
async fn listen(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((tcp, _)) => {
                    connections.spawn(connection::serve(tcp, shared.clone()));
                }
                Err(error) => {
                    tracing::warn!("the embedded Diffusion server cannot accept a connection: {error}");
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            },
            Some(_) = connections.join_next() => {}
        }
    }
}
