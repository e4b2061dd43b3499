//! The vendor's client publishes JSON, a compiled gateway moves it, and Confluent's client reads Avro.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use gateway_dev::diffusion::{self, Server};
use gateway_dev::kafka::Kafka;
use gateway_dev::registry::Registry;
use serde_json::{Map, Value, json};

use crate::process::{Process, here, within_time};
use crate::vendor_client::{PASSWORD, PRINCIPAL, VendorClient};

const ORDERS: usize = 600;
const PATHS: [&str; 5] = ["orders", "orders/eu", "orders/eu/de", "orders/us", "orders/日本 (1)"];

#[tokio::test]
async fn every_order_arrives_equal_and_in_order_per_path() {
    let login = Some((PRINCIPAL.into(), PASSWORD.into()));
    let server = Server::start(diffusion::Options { login, ..Default::default() }).await.unwrap();
    let (kafka, registry) = (Kafka::start().unwrap(), Registry::start(Default::default()).await.unwrap());
    kafka.control(|cluster| cluster.create_topic("orders", 4, 1)).unwrap();
    let data = tempfile::tempdir().unwrap();
    let _gateway = Process::start(
        Command::new(env!("CARGO_BIN_EXE_interop-gateway"))
            .args(["--service", "orders"])
            .env("DIFFUSION_URL", server.url())
            .env("DIFFUSION_PRINCIPAL", PRINCIPAL)
            .env("DIFFUSION_PASSWORD", PASSWORD)
            .env("KAFKA", kafka.address())
            .env("REGISTRY", registry.url())
            .env("GATEWAY_DATA_DIR", data.path()),
    );
    let mut vendor = VendorClient::connect(server.url()).await;
    within_time(server.subscribed("orders")).await;

    let mut random = Rng::with_seed(6);
    let mut expected: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for number in 0..ORDERS {
        let index = random.usize(..PATHS.len());
        let (path, way) = (PATHS[index], ["set", "stream"][index % 2]);
        let history = expected.entry(path.into()).or_default();
        // Half are small changes to the path's last order, which travel as deltas.
        let mut order =
            history.last().filter(|_| random.bool()).cloned().unwrap_or_else(|| order(&mut random));
        order["number"] = number.into();
        vendor
            .run(json!({"do": way, "path": path, "type": "json", "value": untidy(&order, &mut random)}))
            .await;
        history.push(order);
    }

    let mut reader =
        Process::start(Command::new(here(".venv/bin/python")).arg(here("peers/read_avro.py")).args([
            kafka.address(),
            registry.url(),
            &ORDERS.to_string(),
            "orders",
        ]));
    let mut received: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for _ in 0..ORDERS {
        let mut record = reader.receive().await;
        received.entry(record["key"].as_str().unwrap().into()).or_default().push(record["value"].take());
    }
    assert!(received.keys().eq(expected.keys()));
    for (received, expected) in received.values().flatten().zip(expected.values().flatten()) {
        assert_eq!(received, expected);
    }
    assert_eq!(registry.subjects(), ["orders-value"]);
}

/// An order as a reader of the schema sees it.
fn order(random: &mut Rng) -> Value {
    let lines: Vec<_> = (0..random.usize(..4) * random.usize(..30))
        .map(|_| json!({"quantity": random.i32(..) >> random.u8(..32), "price": f64::from(random.i16(..)) / 4.0}))
        .collect();
    let labels: Map<_, _> = (0..random.usize(..4))
        .map(|size| (text(random), (0..size).map(|_| text(random)).collect()))
        .collect();
    json!({
        "number": 0,
        "side": if random.bool() { "BUY" } else { "SELL" },
        "urgent": random.bool(),
        "note": random.bool().then(|| text(random)),
        // JavaScript's numbers hold 53 bits.
        "reference": if random.bool() { json!(random.i64(..) >> random.u8(11..64)) } else { json!(text(random)) },
        "customer": customer(random),
        "lines": lines,
        "labels": labels,
    })
}

fn customer(random: &mut Rng) -> Value {
    json!({"name": text(random), "referrer": random.bool().then(|| customer(random))})
}

fn text(random: &mut Rng) -> String {
    let characters = ['a', 'Z', '7', ' ', '"', '\\', '\n', 'é', '語', '😀'];
    (0..random.usize(..12) * random.usize(..12))
        .map(|_| characters[random.usize(..characters.len())])
        .collect()
}

/// The same order as a producer may write it: keys in any order, and defaults at times left out.
fn untidy(order: &Value, random: &mut Rng) -> Value {
    let mut fields: Vec<_> = order.as_object().unwrap().clone().into_iter().collect();
    if random.u8(..4) == 0 {
        fields.retain(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)));
        random.shuffle(&mut fields);
    }
    fields.into_iter().collect()
}
