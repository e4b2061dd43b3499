//! The gateway on a real broker, with Java's clients as the other party.

mod data;
mod security;

use std::ops::Range;

use gateway_interop_tests::gateway::Gateway;
use serde_json::{Value, json};

async fn start(service: &str, settings: &[(&str, &str)]) -> Gateway {
    Gateway::start(env!("CARGO_BIN_EXE_kafka-gateway"), service, settings).await
}

/// Records as Java reads them from a topic with one partition. They compress well.
fn numbered(numbers: Range<usize>) -> Vec<Value> {
    let record = |number: usize| {
        let headers = json!([["a", "1"], ["none", null], ["a", "2"]]);
        json!({"partition": 0, "key": number.to_string(), "value": "é".repeat(200), "headers": headers})
    };
    numbers.map(record).collect()
}
