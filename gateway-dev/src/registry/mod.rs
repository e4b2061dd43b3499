//! A schema registry that speaks enough of Confluent's API for serializers and deserializers.
//!
//! It checks no compatibility. Tests make it refuse with [`Registry::fail_with`].

mod api;
mod datum;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::serve::Listener;
use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

pub use api::Entry;
pub use datum::{datum, framed};

#[derive(Clone, Default)]
pub struct Options {
    pub tls: Option<Arc<ServerConfig>>,
    /// The `user:password` that every request must carry. Without it, any login is accepted.
    pub user_info: Option<String>,
    /// Such as `/registry`.
    pub path_prefix: Option<String>,
}

/// It stops when dropped.
pub struct Registry {
    url: String,
    state: api::Shared,
    server: JoinHandle<io::Result<()>>,
}

impl Registry {
    pub async fn start(options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let scheme = if options.tls.is_some() { "https" } else { "http" };
        let prefix = options.path_prefix.as_deref();
        let url = format!("{scheme}://{}{}", listener.local_addr()?, prefix.unwrap_or_default());
        let state = api::Shared::new(options.user_info.as_deref());
        let routes = match prefix {
            Some(prefix) => Router::new().nest(prefix, api::routes(&state)),
            None => api::routes(&state),
        };
        let server = match options.tls {
            Some(config) => {
                tokio::spawn(axum::serve(TlsListener(listener, config.into()), routes).into_future())
            }
            None => tokio::spawn(axum::serve(listener, routes).into_future()),
        };
        Ok(Self { url, state, server })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Answers every request with this status, or with `None` works again.
    pub fn fail_with(&self, status: Option<u16>) {
        self.state.lock().fault = status;
    }

    /// How many requests have come, refused ones included.
    pub fn requests(&self) -> usize {
        self.state.lock().requests
    }

    pub fn subjects(&self) -> Vec<String> {
        self.state.lock().subjects.keys().cloned().collect()
    }

    pub fn schema(&self, id: u32) -> Option<String> {
        self.state.lock().entry(id).map(|entry| entry.schema.clone())
    }

    /// Registers an Avro schema, and returns its id.
    pub fn add(&self, subject: &str, schema: &str) -> u32 {
        self.add_entry(subject, Entry { schema: schema.to_owned(), ..Entry::default() })
    }

    /// Stores the entry even if a client could not have registered it.
    pub fn add_entry(&self, subject: &str, entry: Entry) -> u32 {
        self.state.lock().add(subject, &entry.clone().normalised().unwrap_or(entry))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.abort();
    }
}

struct TlsListener(TcpListener, TlsAcceptor);

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (socket, peer) = Listener::accept(&mut self.0).await;
            if let Ok(stream) = self.1.accept(socket).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
