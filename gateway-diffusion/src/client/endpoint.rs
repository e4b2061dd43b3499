//! Opens WebSocket connections to one server.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_with_config};

use super::options::{Options, OptionsError};
use super::truncate::Truncating;
use crate::Outage;
use crate::protocol::{ConnectionRequest, Login, TOPIC_HEADER_SIZE};

pub(super) type Socket = WebSocketStream<Truncating<MaybeTlsStream<TcpStream>>>;

/// Notifications and replies stay whole up to this size, however small the limit on values.
const SMALLEST_FRAME_CAP: usize = 1 << 20;

pub(super) struct Endpoint {
    /// The URL up to its query.
    base: String,
    host: String,
    port: u16,
    tls: Option<(TlsConnector, ServerName<'static>)>,
    login: Option<Login>,
    session_properties: BTreeMap<String, String>,
    frame_cap: usize,
}

impl Endpoint {
    pub fn new(options: Options) -> Result<Self, OptionsError> {
        const SHAPE: OptionsError = OptionsError::Url("must look like `ws://host:port` or `wss://host:port`");
        let uri: Uri = options.url.trim().parse().map_err(|_| SHAPE)?;
        let (scheme, default_port) = match uri.scheme_str().map(str::to_ascii_lowercase).as_deref() {
            Some("ws") => ("ws", 80),
            Some("wss") => ("wss", 443),
            _ => return Err(SHAPE),
        };
        let authority = uri.authority().filter(|authority| !authority.host().is_empty()).ok_or(SHAPE)?;
        if authority.as_str().contains('@') || uri.query().is_some() {
            return Err(OptionsError::Url("cannot hold a login or a query; use `principal` and `password`"));
        }
        let port = match authority.as_str() == authority.host() {
            true => default_port,
            false => authority.port_u16().ok_or(OptionsError::Url("has an invalid port"))?,
        };
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        let path = if uri.path() == "/" { "/diffusion" } else { uri.path() };

        let tls = match (scheme, options.ca.as_deref()) {
            ("ws", None) => None,
            ("ws", Some(_)) => return Err(OptionsError::CaWithoutTls),
            (_, ca) => Some((connector(ca)?, ServerName::try_from(host.clone()).map_err(|_| SHAPE)?)),
        };
        let login = match (options.principal, options.password) {
            (None, Some(_)) => return Err(OptionsError::PasswordWithoutPrincipal),
            (principal, password) => {
                principal.map(|principal| Login { principal, password: password.map(String::into_bytes) })
            }
        };
        Ok(Self {
            base: format!("{scheme}://{authority}{path}"),
            host,
            port,
            tls,
            login,
            session_properties: options.session_properties,
            // One byte over the limit shows the session that a value was too large.
            frame_cap: options.max_message_size.saturating_add(TOPIC_HEADER_SIZE + 1).max(SMALLEST_FRAME_CAP),
        })
    }

    pub async fn connect(self: Arc<Self>, version: u8) -> Result<Socket, Outage> {
        let failed = |step: &str, cause: &dyn std::error::Error| {
            Outage::Transport(format!("{step} {} failed: {cause}", self.base))
        };
        let tcp = TcpStream::connect((self.host.as_str(), self.port))
            .await
            .and_then(|tcp| tcp.set_nodelay(true).map(|()| tcp))
            .map_err(|cause| failed("connecting to", &cause))?;
        let stream = match &self.tls {
            None => MaybeTlsStream::Plain(tcp),
            Some((connector, name)) => MaybeTlsStream::Rustls(
                connector.connect(name.clone(), tcp).await.map_err(|cause| failed("TLS with", &cause))?,
            ),
        };
        let query = ConnectionRequest::query(version, self.login.as_ref(), &self.session_properties);
        let config = WebSocketConfig::default()
            .max_frame_size(Some(self.frame_cap))
            .max_message_size(Some(self.frame_cap));
        let stream = Truncating::new(stream, self.frame_cap);
        // Given a stream, tungstenite's errors quote neither the URL nor a response's body.
        let upgrade = client_async_with_config(format!("{}?{query}", self.base), stream, Some(config)).await;
        upgrade.map(|(socket, _)| socket).map_err(|cause| failed("the WebSocket upgrade at", &cause))
    }
}

fn connector(ca: Option<&Path>) -> Result<TlsConnector, OptionsError> {
    let roots = match ca {
        Some(path) => read_roots(path).map_err(|reason| OptionsError::Ca { path: path.into(), reason })?,
        None => system_roots()?,
    };
    #[expect(deprecated, reason = "ring builds quickly everywhere, but has no post-quantum key exchange")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Arc::new(config).into())
}

fn read_roots(path: &Path) -> Result<RootCertStore, String> {
    let file = std::fs::read(path).map_err(|error| error.to_string())?;
    let mut roots = RootCertStore::empty();
    for certificate in
        CertificateDer::pem_slice_iter(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file))
    {
        let certificate = certificate.map_err(|_| "it is not valid PEM")?;
        roots.add(certificate).map_err(|error| error.to_string())?;
    }
    if roots.is_empty() { Err("it holds no PEM certificate".into()) } else { Ok(roots) }
}

fn system_roots() -> Result<RootCertStore, OptionsError> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() { Err(OptionsError::NoSystemAuthorities) } else { Ok(roots) }
}
