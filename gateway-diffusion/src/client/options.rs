//! How to reach a server.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use crate::session::Limits;

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// Has no `Debug`, so that the password cannot reach a log.
#[derive(Clone)]
pub struct Options {
    /// `ws://` or `wss://`, a host, and optionally a port and a path in place of `/diffusion`.
    pub url: String,
    /// `None` opens an anonymous session.
    pub principal: Option<String>,
    pub password: Option<String>,
    pub session_properties: BTreeMap<String, String>,
    /// A PEM file with the authorities to trust in place of the system's.
    pub ca: Option<PathBuf>,
    /// The longest pause between two attempts to connect.
    pub reconnect_interval: Duration,
    pub connect_timeout: Duration,
    /// A larger value is skipped and reported as lost.
    pub max_message_size: usize,
}

/// Never quotes the URL, where somebody may have put a secret.
#[derive(Debug, thiserror::Error)]
pub enum OptionsError {
    #[error("the Diffusion URL {0}")]
    Url(&'static str),
    #[error("a Diffusion password needs a principal")]
    PasswordWithoutPrincipal,
    #[error("certificate authorities are given, but the Diffusion URL is `ws://`; TLS needs `wss://`")]
    CaWithoutTls,
    #[error("the {0} must be at least 1 ms and at most a day")]
    Duration(&'static str),
    #[error("the maximum message size must be at least 1")]
    MessageSize,
    #[error("cannot use the certificate authorities in {}: {reason}", path.display())]
    Ca { path: PathBuf, reason: String },
    #[error("this system has no certificate authorities to trust; name a file of them in `tls.ca`")]
    NoSystemAuthorities,
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
}

impl Options {
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            principal: None,
            password: None,
            session_properties: BTreeMap::new(),
            ca: None,
            reconnect_interval: Duration::from_secs(5),
            connect_timeout: Duration::from_secs(10),
            max_message_size: 16 << 20,
        }
    }

    pub(super) fn limits(&self) -> Result<Limits, OptionsError> {
        let checked = |duration, name| match (Duration::from_millis(1)..=LONGEST_WAIT).contains(&duration) {
            true => Ok(duration),
            false => Err(OptionsError::Duration(name)),
        };
        if self.max_message_size == 0 {
            return Err(OptionsError::MessageSize);
        }
        Ok(Limits {
            reconnect_interval: checked(self.reconnect_interval, "reconnect interval")?,
            connect_timeout: checked(self.connect_timeout, "connect timeout")?,
            max_message_size: self.max_message_size,
        })
    }
}
