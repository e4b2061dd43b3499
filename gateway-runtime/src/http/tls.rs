//! TLS from PEM files, for both ends.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, ensure};
use gateway_manifest::{Setting, Tls};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

const WRONG_KEY: &str = "`tls.key` does not fit `tls.cert`";
const NO_KEY: &str = "`tls.key` holds no PEM private key (an encrypted one cannot be read)";

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but needs no long C build")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

pub fn acceptor(tls: &Tls) -> anyhow::Result<TlsAcceptor> {
    let (chain, key) = identity(tls)?.context("`tls` needs `cert` and `key`")?;
    let verifier = match &tls.ca {
        Some(ca) => {
            WebPkiClientVerifier::builder_with_provider(authorities(ca)?.into(), provider()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, key)
        .context(WRONG_KEY)?;
    Ok(Arc::new(config).into())
}

pub fn connector(tls: &Tls) -> anyhow::Result<TlsConnector> {
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(tls.ca.as_ref().map_or_else(system_authorities, authorities)?);
    let config = match identity(tls)? {
        Some((chain, key)) => config.with_client_auth_cert(chain, key).context(WRONG_KEY)?,
        None => config.with_no_client_auth(),
    };
    Ok(Arc::new(config).into())
}

fn identity(tls: &Tls) -> anyhow::Result<Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)>> {
    let Some((cert, key)) = tls.cert.as_ref().zip(tls.key.as_ref()) else { return Ok(None) };
    // The parser's own errors may quote the file.
    let key = PrivateKeyDer::from_pem_slice(&read("key", key)?).ok().context(NO_KEY)?;
    Ok(Some((certificates("cert", cert)?, key)))
}

fn authorities(path: &Setting) -> anyhow::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    certificates("ca", path)?.into_iter().try_for_each(|ca| roots.add(ca)).context("`tls.ca` is invalid")?;
    Ok(roots)
}

fn system_authorities() -> anyhow::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    ensure!(!roots.is_empty(), "this system has no certificate authorities: install them, or set `tls.ca`");
    Ok(roots)
}

fn certificates(name: &str, path: &Setting) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(name, path)?).collect();
    found
        .ok()
        .filter(|found| !found.is_empty())
        .with_context(|| format!("`tls.{name}` holds no PEM certificate"))
}

/// The error leaves the setting out, since it may be a key that was taken for its path.
fn read(name: &str, path: &Setting) -> anyhow::Result<Vec<u8>> {
    let pem =
        fs::read(path.text()).with_context(|| format!("cannot read the file that `tls.{name}` names"))?;
    Ok(pem.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&pem).to_vec())
}
