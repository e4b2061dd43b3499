//! TLS, mutual TLS and SASL, set up as users of Java and X4 do.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gateway_dev::registry::{self, Registry};
use gateway_interop_tests::broker::{broker, certificates};
use gateway_interop_tests::gateway::Gateway;
use gateway_interop_tests::java::Java;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::json;

use super::{numbered, start};

const RECORDS: usize = 20;
const PASSWORD: &str = r#"login "secret";"#;

/// Every password ends in `secret`. A test's own settings replace these.
const SETTINGS: [(&str, &str); 8] = [
    ("TRUST_STORE", "trust.jks"),
    ("KEY_STORE", "client.jks"),
    ("STORE_PASSWORD", "store-secret"),
    ("KEY_PASSWORD", "key-secret"),
    ("MECHANISM", "SCRAM-SHA-512"),
    ("LOGIN", "gateway"),
    ("PASSWORD", PASSWORD),
    ("GATEWAY_DRAIN_SECONDS", "1"),
];

/// Two new topics, of which the first holds records.
struct Relay {
    from: String,
    to: String,
}

impl Relay {
    async fn new(java: &mut Java) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let relay = Self { from: format!("from-{number}"), to: format!("to-{number}") };
        java.create(&relay.from, 1).await;
        java.create(&relay.to, 1).await;
        java.write(&relay.from, "STRING", &numbered(0..RECORDS)).await;
        relay
    }

    async fn start(&self, service: &str, server: &str, own: &[(&str, &str)]) -> Gateway {
        let ends = [("SERVER", server), ("FROM", &self.from), ("TO", &self.to)];
        start(service, &[&SETTINGS[..], &ends, own].concat()).await
    }

    async fn completes(&self, java: &mut Java, mut gateway: Gateway) {
        assert_eq!(java.read(&self.to, "STRING", RECORDS).await, numbered(0..RECORDS));
        assert_eq!(gateway.stop().await, Some(0));
        assert!(!gateway.log().contains("secret"));
    }
}

/// The service reads and writes through that listener.
async fn relays(java: &mut Java, service: &str, listener: &str, own: &[(&str, &str)]) {
    let relay = Relay::new(java).await;
    let gateway = relay.start(service, broker().await.address(listener), own).await;
    relay.completes(java, gateway).await;
}

async fn add_user(java: &mut Java, name: &str, mechanism: &str) {
    java.run(json!({"do": "user", "name": name, "mechanism": mechanism, "password": PASSWORD})).await;
}

#[tokio::test]
async fn every_kind_of_trust_store_works() {
    let mut java = Java::start().await;
    for store in ["trust.jks", "trust.p12", "root.crt"] {
        relays(&mut java, "trust-store", "TLS", &[("TRUST_STORE", store)]).await;
    }
}

#[tokio::test]
async fn every_kind_of_key_store_works() {
    let mut java = Java::start().await;
    for store in ["client.jks", "client.p12", "client-legacy.p12", "openssl.p12", "client.pem"] {
        relays(&mut java, "key-store", "MUTUAL", &[("KEY_STORE", store)]).await;
    }
    let one_line =
        std::fs::read_to_string(certificates().join("client-encrypted.key")).unwrap().replace('\n', " ");
    relays(&mut java, "pem-text", "MUTUAL", &[("KEY", &one_line)]).await;
}

#[tokio::test]
async fn pasted_logins_work() {
    let mut java = Java::start().await;
    let jaas = r#"org.apache.kafka.common.security.plain.PlainLoginModule required
        username="gateway" password="login \"secret\";";"#;
    for (mechanism, store) in [("SCRAM-SHA-256", "trust.jks"), ("SCRAM-SHA-512", "trust.p12")] {
        add_user(&mut java, "gateway", mechanism).await;
        relays(&mut java, "pasted", "SCRAM", &[("MECHANISM", mechanism), ("TRUST_STORE", store)]).await;
        relays(&mut java, "whole-jaas", "PLAIN", &[("JAAS", jaas), ("TRUST_STORE", store)]).await;
    }
}

#[tokio::test]
async fn x4s_file_and_login_work() {
    let mut java = Java::start().await;
    relays(&mut java, "x4", "MUTUAL", &[]).await;
    relays(&mut java, "x4-login", "PLAIN", &[]).await;
}

#[tokio::test]
async fn a_refused_login_is_an_outage_that_ends_by_itself() {
    let mut java = Java::start().await;
    // The first is refused as a source, and the second as a sink.
    for service in ["pasted", "into-pasted"] {
        let relay = Relay::new(&mut java).await;
        java.run(json!({"do": "user", "name": service, "mechanism": "SCRAM-SHA-512", "password": "other"}))
            .await;
        let gateway = relay.start(service, broker().await.address("SCRAM"), &[("LOGIN", service)]).await;
        gateway.logs("invalid credentials").await;
        add_user(&mut java, service, "SCRAM-SHA-512").await;
        relay.completes(&mut java, gateway).await;
    }
}

#[tokio::test]
async fn an_unverified_broker_is_an_outage_that_loses_nothing() {
    let mut java = Java::start().await;
    let server = broker().await.address("TLS");
    let other_name = server.replace("127.0.0.1", "localhost");
    for (refused, address, store, mended) in [
        ("into-trust-store", server, "stranger.crt", ("into-trust-store", server)),
        ("system-trust", server, "", ("trust-store", server)),
        ("trust-store", &other_name, "trust.jks", ("any-host", &other_name)),
    ] {
        let relay = Relay::new(&mut java).await;
        let mut gateway = relay.start(refused, address, &[("TRUST_STORE", store)]).await;
        gateway.logs("certificate verify failed").await;
        gateway.stop().await;
        assert!(java.read(&relay.to, "STRING", 0).await.is_empty());
        let gateway = relay.start(mended.0, mended.1, &[]).await;
        relay.completes(&mut java, gateway).await;
    }
}

#[tokio::test]
async fn a_store_that_cannot_be_used_stops_the_start() {
    let relay = Relay { from: "a".into(), to: "b".into() };
    let wrong = "wrong-secret";
    for (own, reason) in [
        (
            &[("STORE_PASSWORD", wrong)][..],
            "\"trust.jks\" (`ssl.truststore.location`): its password is wrong",
        ),
        (&[("STORE_PASSWORD", wrong), ("TRUST_STORE", "trust.p12")], "its password is wrong"),
        (&[("KEY_PASSWORD", wrong)], "(`ssl.keystore.location`): the private key's password is wrong"),
        (&[("KEY_PASSWORD", ""), ("KEY_STORE", "client.pem")], "the private key's password is wrong"),
        (&[("KEY_STORE", "trust.jks")], "no private key"),
        (&[("KEY_STORE", "trust.p12")], "no private key"),
        (&[("KEY_STORE", "client.key")], "no certificate"),
        (&[("KEY_STORE", "absent.jks")], "No such file"),
        (&[("TRUST_STORE", "../certificates.log")], "not JKS, PKCS#12 or PEM"),
    ] {
        let mut gateway = relay.start("key-store", broker().await.address("MUTUAL"), own).await;
        assert_eq!(gateway.process.ended().await, Some(2));
        assert!(gateway.log().contains(reason) && !gateway.log().contains("secret"), "{reason}");
    }
}

#[tokio::test]
async fn the_registry_takes_the_same_stores() {
    let options = registry::Options { tls: Some(Arc::new(mutual_tls())), ..Default::default() };
    let registry = Registry::start(options).await.unwrap();
    let mut java = Java::start().await;
    java.create("counts", 1).await;
    let settings = [&SETTINGS[..], &[("SERVER", registry.url()), ("TO", "counts")]].concat();
    start("registry", &settings).await.take(r#"{"count": 3}"#).await;
    assert_eq!(registry.subjects(), ["counts-value"]);
    assert_eq!(java.read("counts", "BYTES", 1).await.len(), 1);
}

fn mutual_tls() -> ServerConfig {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but needs no long C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let certificate = |name| CertificateDer::from_pem_file(certificates().join(name)).unwrap();
    let key = PrivateKeyDer::from_pem_file(certificates().join("broker.key")).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate("root.crt")).unwrap();
    let verifier =
        WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    builder
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![certificate("broker.crt")], key)
        .unwrap()
}
