//! The vendor's client writes to one server, and judges what a compiled gateway makes of it on another.

use std::process::Command;

use gateway_dev::diffusion::Server;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::{Process, within_time};
use crate::vendor_client::{PASSWORD, PRINCIPAL, VendorClient};

struct Relay {
    writer: VendorClient,
    judge: VendorClient,
    _gateway: (Process, TempDir),
    source: Server,
    target: Server,
}

impl Relay {
    async fn start(service: &str) -> Self {
        let source = Server::start(Default::default()).await.unwrap();
        let target = Server::start(Default::default()).await.unwrap();
        let data = tempfile::tempdir().unwrap();
        let gateway = Process::start(
            Command::new(env!("CARGO_BIN_EXE_interop-gateway"))
                .args(["--service", service])
                .envs([("DIFFUSION_URL", source.url()), ("REMOTE_URL", target.url())])
                .envs([("DIFFUSION_PRINCIPAL", PRINCIPAL), ("DIFFUSION_PASSWORD", PASSWORD)])
                .env("GATEWAY_DATA_DIR", data.path()),
        );
        let (writer, judge) =
            tokio::join!(VendorClient::connect(source.url()), VendorClient::connect(target.url()));
        Self { writer, judge, _gateway: (gateway, data), source, target }
    }

    async fn replica() -> Self {
        let mut relay = Self::start("replica").await;
        within_time(relay.source.subscribed("data")).await;
        relay.judge.run(json!({"do": "select", "selector": "?copy//"})).await;
        relay
    }

    async fn specification(&mut self, path: &str) -> Value {
        self.judge.run(json!({"do": "specification", "path": path})).await
    }
}

#[tokio::test]
async fn types_deltas_and_removals_are_replicated() {
    let mut relay = Relay::replica().await;
    let padding = "ab".repeat(2000);
    for number in 10..30 {
        let values = [
            ("json", json!({"n": number, "padding": padding, "m": [number]})),
            ("string", json!(format!("{number}{padding}"))),
            ("binary", json!(format!("{padding}{number}"))),
            ("int64", json!(number.to_string())),
            ("double", json!(f64::from(number) + 0.5)),
        ];
        for (kind, value) in values {
            relay
                .writer
                .run(json!({"do": "stream", "path": format!("data/{kind}"), "type": kind, "value": value}))
                .await;
            assert_eq!(relay.judge.event().await, json!({"path": format!("copy/{kind}"), "value": value}));
        }
    }
    // Whole values would take 200 kB.
    let (theirs, ours) = (relay.source.update_bytes(), relay.target.update_bytes());
    assert!(theirs < 100_000 && ours < 20_000, "both clients send deltas: {theirs}, {ours}");
    for kind in ["json", "string", "binary", "int64", "double"] {
        let expected = json!({"type": kind.to_uppercase(), "properties": {}});
        assert_eq!(relay.specification(&format!("copy/{kind}")).await, expected);
    }
    relay.writer.run(json!({"do": "remove", "selector": "data/json"})).await;
    assert_eq!(relay.judge.event().await, json!({"path": "copy/json", "ended": "REMOVED"}));
}

#[tokio::test]
async fn a_time_series_keeps_its_events_and_ranges() {
    let mut relay = Relay::replica().await;
    relay.judge.run(json!({"do": "watchEvents", "path": "copy/series", "type": "string"})).await;
    let mut properties =
        json!({"TIME_SERIES_RETAINED_RANGE": "limit 50", "TIME_SERIES_SUBSCRIPTION_RANGE": "last 5s"});
    let add = json!({"do": "add", "path": "data/series", "type": "string", "timeSeries": true, "properties": properties});
    relay.writer.run(add).await;
    for (sequence, value) in ["a", "a", "b"].into_iter().enumerate() {
        relay
            .writer
            .run(json!({"do": "append", "path": "data/series", "type": "string", "value": value}))
            .await;
        let event = relay.judge.event().await;
        assert_eq!((&event["sequence"], &event["value"]), (&json!(sequence), &json!(value)));
    }
    properties["TIME_SERIES_EVENT_VALUE_TYPE"] = "string".into();
    assert_eq!(
        relay.specification("copy/series").await,
        json!({"type": "TIME_SERIES", "properties": properties})
    );
}

#[tokio::test]
async fn a_subscription_to_a_missing_topic_brings_it() {
    let mut relay = Relay::start("onDemand").await;
    relay.writer.run(json!({"do": "set", "path": "fx/gbp", "type": "double", "value": 1.25})).await;
    within_time(relay.target.handled("fx")).await;
    relay.judge.run(json!({"do": "select", "selector": "fx/gbp"})).await;
    assert_eq!(relay.judge.event().await, json!({"path": "fx/gbp", "value": 1.25}));
    let properties = json!({"PERSISTENT": "false", "PUBLISH_VALUES_ONLY": "true"});
    assert_eq!(relay.specification("fx/gbp").await, json!({"type": "DOUBLE", "properties": properties}));
}

#[tokio::test]
async fn the_vendors_own_handler_reads_our_servers_notification() {
    let mut relay = Relay::replica().await;
    relay.judge.run(json!({"do": "watchMissing", "branch": "want"})).await;
    VendorClient::connect(relay.target.url())
        .await
        .run(json!({"do": "select", "selector": "want/this"}))
        .await;
    assert_eq!(relay.judge.event().await, json!({"missing": "want/this"}));
}
