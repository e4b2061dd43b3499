//! The HTTP connector's settings.

use gateway_codec::template::Template;
use serde::{Deserialize, Serialize};

use crate::Setting;

/// Paths of PEM files. `cert` and `key` come together or not at all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tls {
    pub cert: Option<Setting>,
    pub key: Option<Setting>,
    /// For a source, asks for client certificates from these authorities. For a sink, replaces the system's.
    pub ca: Option<Setting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HttpSource {
    /// `port`, which is on loopback, or `address:port`.
    pub listen: Setting,
    /// What a request must bear as `Authorization: Bearer …`.
    pub token: Option<Setting>,
    pub tls: Option<Tls>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HttpSink {
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    pub tls: Tls,
}

impl HttpSource {
    /// The address that `listen` names.
    pub fn address(listen: &str) -> Option<std::net::SocketAddr> {
        let port = listen.strip_prefix("localhost:").or(listen.strip_prefix(':')).unwrap_or(listen);
        port.parse().map(|port| (std::net::Ipv4Addr::LOCALHOST, port).into()).or_else(|_| listen.parse()).ok()
    }

    /// Whether only those who hold a token or a certificate are let in.
    pub fn is_guarded(&self) -> bool {
        self.token.is_some() || self.tls.as_ref().is_some_and(|tls| tls.ca.is_some())
    }
}
