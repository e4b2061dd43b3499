//! TLS from PEM files, for both ends.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, ensure};
use gateway_manifest::{Setting, Tls};
use reqwest::{Certificate, ClientBuilder, Identity};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

const NO_KEY: &str = "`tls.key` holds no PEM private key (an encrypted one cannot be read)";

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but needs no long C build")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn acceptor(tls: &Tls) -> anyhow::Result<TlsAcceptor> {
    let provider = Arc::new(provider());
    let (cert, key) = tls.cert.as_ref().zip(tls.key.as_ref()).context("`tls` needs `cert` and `key`")?;
    let verifier = match &tls.ca {
        Some(ca) => {
            let mut roots = RootCertStore::empty();
            certificates("ca", ca)?
                .into_iter()
                .try_for_each(|ca| roots.add(ca))
                .context("`tls.ca` is invalid")?;
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    // The parser's own errors may quote the file.
    let key = PrivateKeyDer::from_pem_slice(&read("key", key)?).ok().context(NO_KEY)?;
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(certificates("cert", cert)?, key)
        .context("`tls.key` does not fit `tls.cert`")?;
    Ok(Arc::new(config).into())
}

pub fn client(tls: &Tls, is_https: bool) -> anyhow::Result<ClientBuilder> {
    // This fails only if a provider is installed already.
    let _ = provider().install_default();
    let mut client = ClientBuilder::new();
    if !is_https {
        ensure!(*tls == Tls::default(), "`tls` is set, but `url` does not start with https://");
        // Plain HTTP must work on a system that has no certificates to load.
        return Ok(client.tls_certs_only([]));
    }
    if let Some(ca) = &tls.ca {
        let roots = certificates("ca", ca)?
            .iter()
            .map(|ca| Certificate::from_der(ca))
            .collect::<Result<Vec<_>, _>>()?;
        client = client.tls_certs_only(roots);
    }
    if let Some((cert, key)) = tls.cert.as_ref().zip(tls.key.as_ref()) {
        certificates("cert", cert)?;
        let (cert, key) = (read("cert", cert)?, read("key", key)?);
        let both = if cert == key { cert } else { [cert, key].join(&b'\n') };
        client = client.identity(Identity::from_pem(&both).ok().context(NO_KEY)?);
    }
    Ok(client)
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
