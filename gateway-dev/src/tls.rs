//! Throwaway certificates, for servers on loopback.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

/// A new authority, and a server's and a client's certificate that it signed. Its own key is never kept.
pub struct Certificates {
    /// The authority's certificate, for clients to trust.
    pub ca_pem: String,
    pub server_config: Arc<ServerConfig>,
    pub server: Identity,
    pub client: Identity,
}

/// A certificate and its key, as PEM.
pub struct Identity {
    pub cert_pem: String,
    pub key_pem: String,
}

impl Certificates {
    /// Certifies `localhost`, `127.0.0.1` and `::1`.
    pub fn generate() -> anyhow::Result<Self> {
        Self::for_hosts(&["localhost", "127.0.0.1", "::1"])
    }

    pub fn for_hosts(hosts: &[&str]) -> anyhow::Result<Self> {
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, "gateway-dev authority");
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        let mut server =
            CertificateParams::new(hosts.iter().map(|&host| host.to_owned()).collect::<Vec<_>>())?;
        server.distinguished_name.push(DnType::CommonName, "gateway-dev server");
        server.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let certificate = server.signed_by(&key, &authority)?;
        let server = Identity { cert_pem: certificate.pem(), key_pem: key.serialize_pem() };
        let chain = vec![certificate.into()];

        let (mut client, client_key) = (CertificateParams::default(), KeyPair::generate()?);
        client.distinguished_name.push(DnType::CommonName, "gateway-dev client");
        let cert_pem = client.signed_by(&client_key, &authority)?.pem();
        let client = Identity { cert_pem, key_pem: client_key.serialize_pem() };

        #[expect(deprecated, reason = "ring builds quickly everywhere, but has no post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        Ok(Self { ca_pem: authority.pem(), server_config: Arc::new(config), server, client })
    }
}
